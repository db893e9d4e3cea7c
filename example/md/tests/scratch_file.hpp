// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <filesystem>
#include <md/process.hpp>

namespace Md {

/// A name that all ranks share, and that no test at another number of ranks has.
struct ScratchFile {
  explicit ScratchFile(Process const& on)
      : process(on), path("on_" + std::to_string(on.ranks.size()) + "_ranks.data") {}
  ScratchFile(ScratchFile const&) = delete;
  ScratchFile& operator=(ScratchFile const&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    if (process.is_first()) std::filesystem::remove(path, ignored);
  }

  Process process;
  std::string path;
};

}  // namespace Md
