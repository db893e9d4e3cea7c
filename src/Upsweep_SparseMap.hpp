// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/sparse_map.hpp>
