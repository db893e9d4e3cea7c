// SPDX-License-Identifier: BSD-3-Clause
// Neighbour lists for LAMMPS's KOKKOS package, from Upsweep::find_pairs.
//
// LAMMPS takes the first style that matches a request, in the order of their headers' names. So
// this file's name must sort before that of the package's own styles.

#ifdef LMP_KOKKOS
#ifdef NPAIR_CLASS

// clang-format off
using NPairUpsweepFull = NPairUpsweep<0, 0, 0>;
using NPairUpsweepHalf = NPairUpsweep<1, 0, 0>;
using NPairUpsweepHalfTri = NPairUpsweep<1, 0, 1>;
using NPairUpsweepNewton = NPairUpsweep<1, 1, 0>;
using NPairUpsweepNewtonTri = NPairUpsweep<1, 1, 1>;
NPairStyle(full/upsweep, NPairUpsweepFull, NP_BIN | NP_KOKKOS_DEVICE | NP_FULL | NP_NEWTON | NP_NEWTOFF | NP_ORTHO | NP_TRI);
NPairStyle(half/newtoff/upsweep, NPairUpsweepHalf, NP_BIN | NP_KOKKOS_DEVICE | NP_HALF | NP_NEWTOFF | NP_ORTHO);
NPairStyle(half/newtoff/tri/upsweep, NPairUpsweepHalfTri, NP_BIN | NP_KOKKOS_DEVICE | NP_HALF | NP_NEWTOFF | NP_TRI);
NPairStyle(half/newton/upsweep, NPairUpsweepNewton, NP_BIN | NP_KOKKOS_DEVICE | NP_HALF | NP_NEWTON | NP_ORTHO);
NPairStyle(half/newton/tri/upsweep, NPairUpsweepNewtonTri, NP_BIN | NP_KOKKOS_DEVICE | NP_HALF | NP_NEWTON | NP_TRI);
// clang-format on

#elif !defined(UPSWEEP_LAMMPS_NPAIR_H)
#define UPSWEEP_LAMMPS_NPAIR_H

#include <memory>

#include "nbin_for_upsweep.h"
#include "npair_kokkos.h"

namespace LAMMPS_NS {

class UpsweepSearch;

/// The base class is the package's own style for the same kind of list. It builds the list in a run
/// whose settings Upsweep does not serve.
template <int Half, int Newton, int Triclinic>
class NPairUpsweep : public NPairKokkos<LMPDeviceType, Half, Newton, 0, Triclinic, 0>,
                     public MayNeedNoBins {
  using Stock = NPairKokkos<LMPDeviceType, Half, Newton, 0, Triclinic, 0>;

 public:
  explicit NPairUpsweep(LAMMPS* instance);
  ~NPairUpsweep() override;

  /// LAMMPS calls this before each run.
  void copy_neighbor_info() override;
  void build(NeighList* list) override;
  bool needs_bins() const override { return !is_served_; }

 private:
  std::unique_ptr<UpsweepSearch> search_;
  bool is_served_ = false;
};

}  // namespace LAMMPS_NS

#endif
#endif
