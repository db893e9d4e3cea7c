// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <Upsweep_Sparse.hpp>
#include <support/views.hpp>

namespace Testing {

using Matrix = KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, int>;

}  // namespace Testing
