// Misuses with Kokkos Kernels.

#include <Upsweep_Sparse.hpp>
#include <contract/misuse/props.hpp>

namespace Misuse {

using Unmanaged = KokkosSparse::CrsMatrix<double, int, Exec, Kokkos::MemoryUnmanaged>;

void of_graphs(OneToMany<short> const& rows, Unmanaged::StaticCrsGraphType& graph) {
  // error: an unmanaged matrix or graph
  to_graph(exec, rows, graph);
}

}  // namespace Misuse
