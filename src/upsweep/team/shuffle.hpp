// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The groups of a GPU, whose members exchange values by shuffles.

#include <upsweep/arch/config.hpp>

#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/arch/intrinsics.hpp>
#endif

namespace Upsweep::Impl::Collective {

/// Who counts as a member of a group.
enum class Members {
  lanes,     ///< the vector lanes of one thread
  threads,   ///< the threads of a team, whose lanes all do the same
  everyone,  ///< each lane of each thread
};

/// The group that exchanges values by shuffles; void where a backend has none.
template <class Exec, Members>
struct Shuffling : std::type_identity<void> {};

#if defined(UPSWEEP_IMPL_VENDOR) && defined(UPSWEEP_IMPL_DEVICE_PASS)

template <std::size_t Bytes>
struct alignas(64) AlignedBytes {
  unsigned char bytes[Bytes];
};

template <std::size_t Bytes>
__device__ __forceinline__ void* shared_bytes() {
  UPSWEEP_IMPL_SHARED(storage, AlignedBytes<Bytes>);
  return storage.bytes;
}

/// Members in warps of `width()`, of which the last may be short. A thread's lanes are neighbours
/// in a warp, and their number is a power of two. A `Usual` team has
/// one lane and a multiple of four warps, which makes most of the geometry constant.
template <Members Kind, bool Usual = false>
class ShuffleGroup {
  static constexpr bool repeats = Kind == Members::threads && !Usual;

 public:
  static constexpr bool shuffles = true;
  /// The group is never more than a warp, and may be far less.
  static constexpr bool narrow = Kind == Members::lanes;
  static constexpr bool usual = Usual;
/// Whether `sum` exists.
#ifdef UPSWEEP_IMPL_WARP_REDUCES
  static constexpr bool adds = true;
#else
  static constexpr bool adds = false;
#endif

  template <class Team>
  __device__ explicit ShuffleGroup(Team const&) : lanes_(Usual ? 1 : vector_length()) {
    // Hiding the value keeps the general geometry out of the path that a usual team takes.
    if (repeats) hide_from_compiler(lanes_);
  }

  /// Returns `f(group)` for this group, or for its faster form if the team is usual.
  template <class F>
  __device__ __forceinline__ auto specialised(F const& f) const {
    if constexpr (repeats) {
      if (vector_length() == 1 && team_threads() % (4 * warp_size) == 0) {
        return f(ShuffleGroup<Kind, true>(*this));
      }
    }
    return f(*this);
  }

  __device__ int rank() const {
    return narrow ? vector_index() : Kind == Members::threads ? team_thread_index() : thread();
  }
  __device__ int size() const {
    return narrow ? lanes_ : Kind == Members::threads ? team_threads() : threads();
  }

  /// How many hardware lanes stand for each member.
  __device__ int stride() const { return repeats ? lanes_ : 1; }
  __device__ int width() const {
    return narrow ? lanes_ : repeats ? warp_size >> count_bits(lanes_ - 1) : warp_size;
  }
  __device__ int lane() const { return narrow ? rank() : rank() & (width() - 1); }
  __device__ int warp() const { return narrow ? 0 : thread() / warp_size; }
  __device__ int warps_for(int members) const {
    return unsigned(members * stride() + warp_size - 1) / warp_size;
  }
  __device__ bool one_warp() const { return narrow || (!Usual && threads() <= warp_size); }
  __device__ bool whole_warps() const { return Usual || threads() % warp_size == 0; }

  /// Runs `f` on one of the lanes that stand for this member.
  template <class F>
  __device__ __forceinline__ void once(F const& f) const {
    if (!repeats || vector_index() == 0) f();
  }

  __device__ void barrier() const { narrow ? sync_lanes(mask()) : sync_block(); }
  __device__ void warp_barrier() const { sync_lanes(mask()); }

  /// An inclusive scan over the members of the warp, if this one is `active`. Those come first.
  template <bool Nested, class T, class Op>
  __device__ __forceinline__ T scan(T const& value, Op const& op, bool active) const {
    // Distances count hardware lanes, so that they are constants.
    int const reach = active ? lane() * stride() : 0;
    auto const takes = [reach](int distance) {
      return Nested ? (reach & distance) != 0 : distance <= reach;
    };
    return scan_across_lanes<Nested, warp_size, repeats>(value, op, takes,
                                                         ScanLanes{stride(), 0, span(), mask()});
  }

  // The value of another member of the warp. It means nothing if there is none.
  template <class T>
  __device__ T previous(T const& value) const {
    return shuffle_up(value, stride(), mask(), span());
  }
  template <class T>
  __device__ T next(T const& value) const {
    return shuffle_down(value, stride(), mask(), span());
  }
  template <class T>
  __device__ T from(T const& value, int source) const {
    return shuffle_from(value, source * stride(), mask(), span());
  }

#ifdef UPSWEEP_IMPL_WARP_REDUCES
  /// The wrapping sum of a small integer for each warp, in one instruction. It needs a whole warp.
  template <class T>
  __device__ T sum(T const* values, int count) const {
    int const k = thread() % warp_size;
    T const value = values[k];
    return static_cast<T>(add_lanes(k < count ? int(value) : 0));
  }
#endif

  /// `PerWarp` values for each warp, apart from Kokkos's scratch. There are three sizes, so that
  /// a kernel's calls share their memory.
  template <class T, int PerWarp>
  __device__ T* slots() const {
    constexpr std::size_t needed = sizeof(T) * PerWarp;
    constexpr std::size_t given = needed <= 16 ? 16 : needed <= 64 ? 64 : 128;
    static_assert(needed <= given);
    return static_cast<T*>(shared_bytes<given * warp_size>());
  }

  template <class T>
  struct Buffer {
    T* data;
    int size;
  };

  /// This group's part of so many `Bytes` that the team shares. The parts of threads are cut by
  /// bytes, so that they stay apart whatever type each one holds.
  template <class T, int Bytes>
  __device__ Buffer<T> buffer() const {
    T* const all = static_cast<T*>(shared_bytes<Bytes>());
    if constexpr (narrow) {
      unsigned const part = Bytes / team_threads();
      int const first = int((team_thread_index() * part + sizeof(T) - 1) / sizeof(T));
      return {all + first, int((team_thread_index() + 1) * part / sizeof(T)) - first};
    } else {
      return {all, Bytes / int(sizeof(T))};
    }
  }

 private:
  __device__ unsigned thread() const {
    return team_thread_index() * lanes_ + (Usual ? 0 : vector_index());
  }
  __device__ unsigned threads() const { return team_threads() * lanes_; }
  __device__ int span() const { return narrow ? lanes_ : warp_size; }

  // A mask may name lanes past the end of the block.
  __device__ LaneMask mask() const {
    if (!narrow) return whole_warp;
    return whole_warp >> (warp_size - lanes_) << team_thread_index() * lanes_ % warp_size;
  }

  unsigned lanes_;
};

template <Members Kind>
struct Shuffling<GpuSpace, Kind> : std::conditional<has_gpu_kernels, ShuffleGroup<Kind>, void> {};

#endif

}  // namespace Upsweep::Impl::Collective
