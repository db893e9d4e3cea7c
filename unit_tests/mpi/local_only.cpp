// Must not compile: CTest looks for the message of each call.

#include <Upsweep_MPI.hpp>

void misuse(Upsweep::Ranks<> const& ranks, Kokkos::View<int*> const& v) {
  Upsweep::parents_to_offsets(ranks, v, 1, v);
  Upsweep::inclusive_scan(ranks, v, v, Upsweep::by_offsets(v));
  Upsweep::sort(ranks, v, Upsweep::by_offsets(v));
}
