# SPDX-License-Identifier: BSD-3-Clause
"""The medians in perf_tests/results, which the manual's tables and plots are made from."""

import json
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "perf_tests" / "results"

# Yardsticks, and other forms of Upsweep's own call. All other entrants are peers.
NO_PEERS = re.compile(
    "Upsweep|copy|(un)?checked|deferred|reproducible|with bits|random keys|one whole sort|AUTO|lanes"
    "|ours with a round|our rows in CSR form|its messages alone"
)


def cases_in(path):
    """Returns {case: {entrant: microseconds}} for JSON in Google Benchmark's format."""
    return {
        run["run_name"].split("/iterations:")[0]: {
            key[3:]: time for key, time in run.items() if key.startswith("us:")
        }
        for run in json.loads(path.read_text())["benchmarks"]
    }


def matching(results, pattern):
    """Returns a match and the times for each case of a file such as gpu/scan that fits a pattern."""
    cases = cases_in(FOLDER / f"{results}.json")
    found = [(m, times) for case, times in cases.items() if (m := re.fullmatch(pattern, case))]
    if not found:
        raise ValueError(f"no case of {results} matches '{pattern}'")
    return found


def fastest_peer(times, pattern=None):
    """Returns None if there is none."""
    peers = [
        name
        for name in times
        if (re.fullmatch(pattern, name) if pattern else not NO_PEERS.fullmatch(name))
    ]
    return min(peers, key=times.get, default=None)
