#pragma once

#include <Upsweep_Scan.hpp>
#include <upsweep/mpi/scan.hpp>
