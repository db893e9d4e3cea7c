upsweep_benchmark(bench_team rows.cpp tiles.cpp)
