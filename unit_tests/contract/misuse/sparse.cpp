// SPDX-License-Identifier: BSD-3-Clause
// Misuses with Kokkos Kernels.

#include <Upsweep_Sparse.hpp>
#include <contract/misuse/props.hpp>

namespace Misuse {

using Unmanaged = KokkosSparse::CrsMatrix<double, int, Exec, Kokkos::MemoryUnmanaged>;

void of_graphs(OneToMany<short> const& rows, Unmanaged::StaticCrsGraphType& graph) {
  // error: an unmanaged matrix or graph
  to_graph(exec, rows, graph);
  // error: sort_rows needs a CrsMatrix
  sort_rows(exec, ints);
  // error: the rows and columns must be integers
  assemble(exec, floats, ints, floats, 1, 1, any<KokkosSparse::CrsMatrix<float, int, Exec>>());
}

}  // namespace Misuse
