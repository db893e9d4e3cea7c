# SPDX-License-Identifier: BSD-3-Clause
upsweep_benchmark(bench_team rows.cpp tiles.cpp)
upsweep_benchmark(bench_team_sort sort.cpp)
