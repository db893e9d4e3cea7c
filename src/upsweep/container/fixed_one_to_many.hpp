// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/container/rows.hpp>

namespace Upsweep {

/// A `OneToMany` of `NumRows` rows and at most `Capacity` items, which a team builds. It is a
/// handle on a `Storage`, in team scratch or wherever the caller has one. With no capacity it only
/// counts.
template <class Index, int NumRows, int Capacity, class Offset = int>
class FixedOneToMany : public Impl::Rows<Index, Offset, int> {
  static_assert(NumRows >= 0 && Capacity >= 0 && std::in_range<Offset>(Capacity),
                "Upsweep: the sizes may not be negative, and Offset must hold the capacity");

 public:
  /// Plain bytes, with no meaning before `zero`.
  class Storage {
    friend FixedOneToMany;
    Impl::Tally tally_;
    int counts_[NumRows + 1];
    Offset offsets_[NumRows + 1];
    Index content_[Capacity + 1];
  };

  /// The bytes to ask of `set_scratch_size`.
  static constexpr std::size_t shmem_size() { return sizeof(Storage) + alignof(Storage); }

  KOKKOS_FUNCTION explicit FixedOneToMany(Storage* storage) {
    if (!Impl::holds_or_abort(
            storage != nullptr,
            "Upsweep::FixedOneToMany: no storage: ask for shmem_size() bytes of scratch")) {
      return;
    }
    this->arrays_ = {storage->offsets_, storage->content_, storage->counts_, &storage->tally_,
                     NumRows,           Capacity,          NumRows};
  }

  /// From `team.team_scratch(level)`.
  template <class Exec>
  KOKKOS_FUNCTION explicit FixedOneToMany(Kokkos::ScratchMemorySpace<Exec> const& scratch)
      : FixedOneToMany(
            static_cast<Storage*>(scratch.get_shmem_aligned(sizeof(Storage), alignof(Storage)))) {}

  /// Empties every row, before counting or appending.
  template <Impl::TeamHandle Team>
  KOKKOS_FUNCTION void zero(Team const& team) const {
    this->each_row(team, NumRows, [&](std::int64_t r) { this->arrays_.zero(r); });
  }

  /// The items of all rows, as one.
  KOKKOS_FUNCTION RowView<Index> content() const {
    auto const& arrays = this->arrays_;
    return {arrays.content, arrays.content + (arrays.offsets ? arrays.offsets[NumRows] : 0)};
  }
};

}  // namespace Upsweep
