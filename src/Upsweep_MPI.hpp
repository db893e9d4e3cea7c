// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// `Ranks`, and every call that works over it.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Runs.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Segmented.hpp>
#include <Upsweep_Select.hpp>
#include <upsweep/mpi/along.hpp>
#include <upsweep/mpi/deferred.hpp>
#include <upsweep/mpi/exchange.hpp>
#include <upsweep/mpi/migrate.hpp>
#include <upsweep/mpi/migrate_back.hpp>
#include <upsweep/mpi/plan_fetch.hpp>
#include <upsweep/mpi/plan_halo.hpp>
#include <upsweep/mpi/plan_migration.hpp>
#include <upsweep/mpi/rebalance.hpp>
#include <upsweep/mpi/runs.hpp>
#include <upsweep/mpi/scan.hpp>
#include <upsweep/mpi/select.hpp>
#include <upsweep/mpi/sort.hpp>
