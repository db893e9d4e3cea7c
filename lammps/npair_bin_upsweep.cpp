// SPDX-License-Identifier: BSD-3-Clause
#ifdef LMP_KOKKOS

#if __cplusplus < 202002L
#error "Upsweep needs C++20: configure LAMMPS with -D CMAKE_CXX_STANDARD=20"
#endif

#include "npair_bin_upsweep.h"

#include <Upsweep_Pairs.hpp>
#include <algorithm>
#include <cmath>

#include "atom_kokkos.h"
#include "atom_masks.h"
#include "comm.h"
#include "domain.h"
#include "error.h"
#include "upsweep_pair_rules.h"

namespace LAMMPS_NS {

struct NumberRows {
  DAT::t_int_1d atoms;
  KOKKOS_FUNCTION void operator()(int i) const { atoms(i) = i; }
};

/// Fills one of LAMMPS's lists with the pairs of its atoms.
class UpsweepSearch : protected Pointers {
 public:
  using List = NeighListKokkos<LMPDeviceType>;
  using Pointers::Pointers;

  /// Takes LAMMPS's table for each two types, which are numbered from 1.
  void set_reach(double const* const* squared) {
    int const types = atom->ntypes;
    squared_reach_ = DAT::t_xfloat_2d("upsweep:reach", types + 1, types + 1);
    auto const on_host = Kokkos::create_mirror_view(squared_reach_);
    double least = squared[1][1], most = least;
    for (int a = 1; a <= types; ++a) {
      for (int b = 1; b <= types; ++b) {
        on_host(a, b) = squared[a][b];
        least = std::min(least, squared[a][b]);
        most = std::max(most, squared[a][b]);
      }
    }
    Kokkos::deep_copy(squared_reach_, on_host);
    differs_by_type_ = least < most;
    // LAMMPS also lists a pair at exactly that distance.
    reach_ = std::sqrt(most) * (1 + 0x1p-51);
  }

  double reach() const { return reach_; }

  template <class... Sides>
  void build(List& list, Sides const&... sides) {
    list.inum = atom->nlocal;
    list.gnum = 0;
    if (list.inum == 0) return;
    SpecialBonds const bonds = special_bonds();
    if (!differs_by_type_ && bonds.partners.data() == nullptr) return fill(list, sides...);
    atomKK->sync(Device, TYPE_MASK);
    IsListed const is_listed{atomKK->k_type.view<LMPDeviceType>(), squared_reach_, bonds};
    fill(list, sides..., Upsweep::keep(is_listed), Upsweep::store(MarkedIndex{bonds}));
  }

 private:
  template <class... Options>
  void fill(List& list, Options const&... options) {
    atomKK->sync(Device, X_MASK);
    auto const x = Kokkos::subview(atomKK->k_x.view<LMPDeviceType>(),
                                   std::pair(0, atom->nlocal + atom->nghost), Kokkos::ALL);
    for (;;) {
      list.grow(list.inum);
      Kokkos::parallel_for("upsweep:ilist", list.inum, NumberRows{list.d_ilist});
      auto const needed =
          Upsweep::find_pairs(workspace_, x, subdomain(), reach_,
                              Upsweep::padded_rows(list.d_numneigh, list.d_neighbors),
                              Upsweep::owned(list.inum), Upsweep::what_fits, options...);
      if (needed.fits) break;
      // Spare columns save a new table and a second search when rows get a little longer. Short
      // rows vary by more than a fifth, as when a crystal melts.
      auto const longest = double(needed.items);
      list.maxneighs = int(longest + std::max(longest / 5, 3 * std::sqrt(longest)));
    }
    list.k_ilist.modify<LMPDeviceType>();
  }

  /// It is open, since the ghosts stand for the periodic images.
  Upsweep::Box<3> subdomain() const {
    double low[3], high[3];
    std::copy_n(domain->sublo, 3, low);
    std::copy_n(domain->subhi, 3, high);
    if (domain->triclinic != 0) domain->bbox(domain->sublo_lamda, domain->subhi_lamda, low, high);
    Upsweep::Box<3> box;
    for (int axis = 0; axis < 3; ++axis) {
      box.low[axis] = low[axis];
      box.high[axis] = std::max(high[axis], low[axis] + reach_);
    }
    return box;
  }

  /// Has no partners if all pairs are ordinary.
  SpecialBonds special_bonds() const {
    SpecialBonds bonds{};
    bonds.treatments[0] = SpecialBonds::ordinary;
    std::copy_n(neighbor->special_flag + 1, 3, bonds.treatments + 1);
    if (atom->molecular == Atom::ATOMIC ||
        std::ranges::count(bonds.treatments, SpecialBonds::ordinary) == 4) {
      return bonds;
    }
    atomKK->sync(Device, TAG_MASK | SPECIAL_MASK);
    bonds.x = atomKK->k_x.view<LMPDeviceType>();
    bonds.ids = atomKK->k_tag.view<LMPDeviceType>();
    bonds.partners = atomKK->k_special.view<LMPDeviceType>();
    bonds.ends = atomKK->k_nspecial.view<LMPDeviceType>();
    for (int axis = 0; axis < 3; ++axis) {
      bonds.nearest_image[axis] = domain->periodicity[axis] != 0 ? domain->prd_half[axis] : DBL_MAX;
    }
    return bonds;
  }

  Upsweep::Workspace<LMPDeviceType> workspace_{LMPDeviceType()};
  DAT::t_xfloat_2d squared_reach_;
  double reach_ = 0;
  bool differs_by_type_ = false;
};

template <int Half, int Newton, int Triclinic>
NPairUpsweep<Half, Newton, Triclinic>::NPairUpsweep(LAMMPS* instance)
    : Stock(instance), search_(std::make_unique<UpsweepSearch>(instance)) {}

template <int Half, int Newton, int Triclinic>
NPairUpsweep<Half, Newton, Triclinic>::~NPairUpsweep() = default;

template <int Half, int Newton, int Triclinic>
void NPairUpsweep<Half, Newton, Triclinic>::copy_neighbor_info() {
  Stock::copy_neighbor_info();
  search_->set_reach(this->cutneighsq);
  char const* const obstacle = this->exclude != 0        ? "neigh_modify exclude"
                               : this->includegroup != 0 ? "neigh_modify include"
                               : search_->reach() == 0   ? "a cutoff of 0"
                                                         : nullptr;
  // LAMMPS describes its lists only when the requests change, but these settings can change alone.
  if (this->comm->me == 0 && (obstacle != nullptr || !is_served_)) {
    std::string const builder =
        obstacle == nullptr ? "Upsweep" : std::string("LAMMPS's own style, because of ") + obstacle;
    utils::logmesg(this->lmp, "A {} neighbor list is built by {}\n", Half ? "half" : "full",
                   builder);
  }
  is_served_ = obstacle == nullptr;
}

template <int Half, int Newton, int Triclinic>
void NPairUpsweep<Half, Newton, Triclinic>::build(NeighList* list) {
  if (!is_served_) return Stock::build(list);
  auto& rows = *static_cast<UpsweepSearch::List*>(list);
  try {
    if constexpr (Half == 0) {
      search_->build(rows);
    } else if constexpr (Newton == 0) {
      search_->build(rows, Upsweep::half);
    } else {
      search_->build(rows, Upsweep::half, Upsweep::newton);
    }
  } catch (Upsweep::Error const& fault) {
    this->error->one(FLERR, fault.what());
  }
}

template class NPairUpsweep<0, 0, 0>;
template class NPairUpsweep<1, 0, 0>;
template class NPairUpsweep<1, 0, 1>;
template class NPairUpsweep<1, 1, 0>;
template class NPairUpsweep<1, 1, 1>;

}  // namespace LAMMPS_NS

#endif
