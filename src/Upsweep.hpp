#pragma once

// Everything but MPI, which is in <Upsweep_MPI.hpp>.

#include <Upsweep_Flags.hpp>
#include <Upsweep_OneToMany.hpp>
#include <Upsweep_Runs.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Segmented.hpp>
#include <Upsweep_Select.hpp>
#include <Upsweep_Sort.hpp>
