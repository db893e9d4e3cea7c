// SPDX-License-Identifier: BSD-3-Clause
// The KOKKOS package's bins, filled only if a list reads them. Upsweep sorts atoms into cells of
// its own.
//
// This file's name must sort before that of the package's own style, so that LAMMPS picks it.

#ifdef LMP_KOKKOS
#ifdef NBIN_CLASS

// clang-format off
NBinStyle(kk/device/on-demand, NBinOnDemand, NB_STANDARD | NB_KOKKOS_DEVICE);
// clang-format on

#elif !defined(UPSWEEP_LAMMPS_NBIN_H)
#define UPSWEEP_LAMMPS_NBIN_H

#include "nbin_kokkos.h"
#include "neigh_list.h"
#include "neighbor.h"
#include "npair.h"

namespace LAMMPS_NS {

/// A style of list that may do without LAMMPS's bins.
class MayNeedNoBins {
 public:
  virtual bool needs_bins() const = 0;

 protected:
  ~MayNeedNoBins() = default;
};

class NBinOnDemand : public NBinKokkos<LMPDeviceType> {
 public:
  using NBinKokkos::NBinKokkos;

  void bin_atoms_setup(int atoms) override {
    if (is_read()) NBinKokkos::bin_atoms_setup(atoms);
  }

  void bin_atoms() override {
    if (is_read()) NBinKokkos::bin_atoms();
  }

 private:
  bool is_read() const {
    for (int k = 0; k < neighbor->nlist; ++k) {
      NPair const* const style = neighbor->lists[k]->np;
      if (style == nullptr || style->nb != this) continue;
      auto const* const ours = dynamic_cast<MayNeedNoBins const*>(style);
      if (ours == nullptr || ours->needs_bins()) return true;
    }
    return false;
  }
};

}  // namespace LAMMPS_NS

#endif
#endif
