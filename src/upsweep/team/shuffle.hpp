#pragma once

// Exchange of values of any type between the lanes of a CUDA warp, and the groups built on it.

#include <cstring>
#include <upsweep/core/basics.hpp>

// Arrays stay in registers only if every loop over them is unrolled.
#ifdef __CUDA_ARCH__
#define UPSWEEP_IMPL_UNROLL _Pragma("unroll")
#define UPSWEEP_IMPL_NO_UNROLL _Pragma("unroll 1")
#else
#define UPSWEEP_IMPL_UNROLL
#define UPSWEEP_IMPL_NO_UNROLL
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

}  // namespace Upsweep::Impl::Collective

#ifdef KOKKOS_ENABLE_CUDA

namespace Upsweep::Impl {

inline constexpr int warp_size = 32;
inline constexpr unsigned whole_warp = 0xffffffffU;

/// A value as the 32-bit words that lanes and blocks exchange.
template <class T>
struct Words {
  static constexpr int count = (sizeof(T) + 3) / 4;
  unsigned word[count] = {};

  Words() = default;
  __device__ explicit Words(T const& value) {
    memcpy(word, static_cast<void const*>(&value), sizeof(T));
  }

  __device__ T value() const {
    T result = blank<T>();
    memcpy(static_cast<void*>(&result), word, sizeof(T));
    return result;
  }
};

template <class T, class Move>
__device__ __forceinline__ T move_words(T const& value, Move const& move) {
  Words<T> words(value);
#pragma unroll
  for (unsigned& word : words.word) word = move(word);
  return words.value();
}

/// The value of the lane `distance` below, within groups of `width` lanes; a lane's own if there
/// is none.
template <class T>
__device__ T shuffle_up(T const& value, int distance, unsigned mask = whole_warp,
                        int width = warp_size) {
  return move_words(value, [=](unsigned w) { return __shfl_up_sync(mask, w, distance, width); });
}

template <class T>
__device__ T shuffle_from(T const& value, int lane, unsigned mask = whole_warp,
                          int width = warp_size) {
  return move_words(value, [=](unsigned w) { return __shfl_sync(mask, w, lane, width); });
}

template <class T>
__device__ T shuffle_down(T const& value, int distance, unsigned mask = whole_warp,
                          int width = warp_size) {
  return move_words(value, [=](unsigned w) { return __shfl_down_sync(mask, w, distance, width); });
}

#ifdef __CUDA_ARCH__
namespace Collective {

template <std::size_t Bytes>
__device__ __forceinline__ void* shared_bytes() {
  alignas(64) __shared__ unsigned char bytes[Bytes];
  return bytes;
}

/// Members in warps of `width()`, of which the last may be short. Kokkos lays a thread's lanes
/// along x, where their number is a power of two, and a team's threads along y. A `Usual` team has
/// one lane and a multiple of four warps, which makes most of the geometry constant.
template <Members Kind, bool Usual = false>
class CudaGroup {
  static constexpr bool repeats = Kind == Members::threads && !Usual;

 public:
  static constexpr bool shuffles = true;
  /// The group is never more than a warp, and may be far less.
  static constexpr bool narrow = Kind == Members::lanes;
  static constexpr bool usual = Usual;
  static constexpr int widest = warp_size;
  /// Whether `sum` exists.
  static constexpr bool adds = __CUDA_ARCH__ >= 800;

  template <class Team>
  __device__ explicit CudaGroup(Team const&) : lanes_(Usual ? 1 : blockDim.x) {
    // Hiding the value keeps the general geometry out of the path that a usual team takes.
    if (repeats) asm volatile("" : "+r"(lanes_));
  }

  /// Returns `f(group)` for this group, or for its faster form if the team is usual.
  template <class F>
  __device__ __forceinline__ auto specialised(F const& f) const {
    if constexpr (repeats) {
      if (blockDim.x == 1 && blockDim.y % (4 * warp_size) == 0) {
        return f(CudaGroup<Kind, true>(*this));
      }
    }
    return f(*this);
  }

  __device__ int rank() const {
    return narrow ? threadIdx.x : Kind == Members::threads ? threadIdx.y : thread();
  }
  __device__ int size() const {
    return narrow ? lanes_ : Kind == Members::threads ? blockDim.y : threads();
  }

  /// How many hardware lanes stand for each member.
  __device__ int stride() const { return repeats ? lanes_ : 1; }
  __device__ int width() const {
    return narrow ? lanes_ : repeats ? warp_size >> __popc(lanes_ - 1) : warp_size;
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
    if (!repeats || threadIdx.x == 0) f();
  }

  __device__ void barrier() const { narrow ? __syncwarp(mask()) : __syncthreads(); }
  __device__ void warp_barrier() const { __syncwarp(mask()); }

  // The value of a hardware lane `distance` below, or of another member of the warp. It means
  // nothing if there is none.
  template <class T>
  __device__ T below(T const& value, int distance) const {
    return shuffle_up(value, distance, mask(), span());
  }
  /// That of the last member in the lower half of a group of `2 * distance` hardware lanes.
  template <class T>
  __device__ T lower_half_end(T const& value, int distance) const {
    return shuffle_from(value, distance - stride(), mask(), 2 * distance);
  }
  template <class T>
  __device__ T previous(T const& value) const {
    return below(value, stride());
  }
  template <class T>
  __device__ T next(T const& value) const {
    return shuffle_down(value, stride(), mask(), span());
  }
  template <class T>
  __device__ T from(T const& value, int source) const {
    return shuffle_from(value, source * stride(), mask(), span());
  }

  /// The wrapping sum of up to 32 small integers, in one instruction. It needs a whole warp.
  template <class T>
  __device__ T sum(T const* values, int count) const {
    int const k = thread() % warp_size;
    T const value = values[k];
    return static_cast<T>(__reduce_add_sync(whole_warp, k < count ? unsigned(value) : 0U));
  }

  /// `PerWarp` values for each warp, apart from Kokkos's scratch. There are three sizes, so that
  /// a kernel's calls share their memory.
  template <class T, int PerWarp>
  __device__ T* slots() const {
    constexpr std::size_t needed = sizeof(T) * PerWarp;
    constexpr std::size_t given = needed <= 16 ? 16 : needed <= 64 ? 64 : 128;
    static_assert(needed <= given);
    return static_cast<T*>(shared_bytes<given * warp_size>());
  }

 private:
  __device__ unsigned thread() const { return threadIdx.y * lanes_ + (Usual ? 0 : threadIdx.x); }
  __device__ unsigned threads() const { return blockDim.y * lanes_; }
  __device__ int span() const { return narrow ? lanes_ : warp_size; }

  // A mask may name lanes past the end of the block.
  __device__ unsigned mask() const {
    if (!narrow) return whole_warp;
    return whole_warp >> (warp_size - lanes_) << threadIdx.y * lanes_ % warp_size;
  }

  unsigned lanes_;
};

template <Members Kind>
struct Shuffling<Kokkos::Cuda, Kind> : std::type_identity<CudaGroup<Kind>> {};

}  // namespace Collective
#endif

}  // namespace Upsweep::Impl

#endif
