upsweep_test_program(test_team scan.cpp neighbours.cpp tile.cpp contract.cpp)
# On a host backend, the thread count is the largest team size.
upsweep_add_test(NAME team THREADS 4 COMMAND test_team)
