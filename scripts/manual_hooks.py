# SPDX-License-Identifier: BSD-3-Clause
"""Lets MkDocs take pages whose links are written for the repository, where docs/ is one folder."""

import logging
import os
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parent.parent
TOP_PAGES = {
    "README.md": "index.md",
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
}


def on_files(files, config):
    for name, page in TOP_PAGES.items():
        files.append(File.generated(config, page, abs_src_path=str(ROOT / name)))
    return files


def on_page_markdown(markdown, page, **_):
    def link_in_site(link):
        text, path, anchor = link.groups("")
        target = (Path(page.file.abs_src_path).parent / path).resolve()
        if target.parent == ROOT and target.name in TOP_PAGES:
            target = ROOT / "docs" / TOP_PAGES[target.name]
        if target.is_relative_to(ROOT / "docs"):
            folder = (ROOT / "docs" / page.file.src_uri).parent
            return f"[{text}]({os.path.relpath(target, folder)}{anchor})"
        # The site holds no sources, so it only names them.
        if not target.exists():
            logging.getLogger("mkdocs.hooks").warning(
                "%s links to %s, which is missing", page.file.src_uri, path
            )
        return text

    return re.sub(r"\[([^]\n]+)\]\(([\w./-]+)(#[\w-]+)?\)", link_in_site, markdown)
