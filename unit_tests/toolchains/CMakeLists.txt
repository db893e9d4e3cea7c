# SPDX-License-Identifier: BSD-3-Clause
# scripts/check-cuda compiles the probe. This target shows it to clang-tidy.
add_library(toolchain_probe OBJECT EXCLUDE_FROM_ALL kernels.cpp)
upsweep_configure(toolchain_probe)
