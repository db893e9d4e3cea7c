// SPDX-License-Identifier: BSD-3-Clause
// One kernel, on Upsweep's tile calls and on CUB's block collectives. Its loads and stores are as
// wide as they can be, so that they hide as little of the collective as they can.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Scan.hpp>
#include <team/cases.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_scan.cuh>

namespace Bench {

constexpr int threads = 256;
constexpr int64_t n = 1 << 28;

template <class T, int N>
struct alignas(sizeof(T) * N) Packet {
  Kokkos::Array<T, N> items;

  __device__ auto& array() { return reinterpret_cast<T(&)[N]>(items); }
};

/// Each team takes `Tiles` consecutive tiles, and calls `Step` on each.
template <class T, class Result, int N, int Tiles, class Step>
struct TileKernel {
  T const* in;
  Result* out;

  __device__ void operator()(Team const& team) const {
    int64_t const first = int64_t(team.league_rank()) * Tiles * threads + team.team_rank();
    T prefix = 0;
    for (int tile = 0; tile < Tiles; ++tile) {
      auto items = reinterpret_cast<Packet<T, N> const*>(in)[first + tile * threads];
      Packet<Result, N> results;
      Step::template run<(Tiles > 1)>(team, items, results, prefix);
      reinterpret_cast<Packet<Result, N>*>(out)[first + tile * threads] = results;
    }
  }
};

struct OurScan {
  template <bool Walks, class T, int N>
  __device__ static void run(Team const& team, Packet<T, N>& in, Packet<T, N>& out, T& prefix) {
    using Upsweep::own;
    if constexpr (Walks) {
      Upsweep::exclusive_scan(team, own(in.items), own(out.items), Upsweep::running(prefix));
    } else {
      Upsweep::exclusive_scan(team, own(in.items), own(out.items));
    }
  }
};

template <cub::BlockScanAlgorithm Algorithm>
struct CubScan {
  template <bool Walks, class T, int N>
  __device__ static void run(Team const&, Packet<T, N>& in, Packet<T, N>& out, T& prefix) {
    using Scan = cub::BlockScan<T, 1, Algorithm, threads>;
    __shared__ typename Scan::TempStorage storage;
    if constexpr (Walks) {
      auto advance = [&](T aggregate) {
        T const earlier = prefix;
        prefix += aggregate;
        return earlier;
      };
      Scan(storage).ExclusiveSum(in.array(), out.array(), advance);
      __syncthreads();
    } else {
      Scan(storage).ExclusiveSum(in.array(), out.array());
    }
  }
};

// A result has the head flag in bit 0 and, if `Both`, the tail flag in bit 1.
template <bool Ours, bool Both>
struct Flags {
  template <bool, class T, int N>
  __device__ static void run(Team const& team, Packet<T, N>& in, Packet<char, N>& out, T&) {
    Packet<int, N> heads, tails{};
    if constexpr (Ours) {
      using Upsweep::own;
      if constexpr (Both) {
        Upsweep::flag_heads_and_tails(team, own(in.items), own(heads.items), own(tails.items));
      } else {
        Upsweep::flag_heads(team, own(in.items), own(heads.items));
      }
    } else {
      using Discontinuity = cub::BlockDiscontinuity<T, 1, threads>;
      __shared__ typename Discontinuity::TempStorage storage;
      auto const differ = [](T a, T b) { return a != b; };
      if constexpr (Both) {
        Discontinuity(storage).FlagHeadsAndTails(heads.array(), tails.array(), in.array(), differ);
      } else {
        Discontinuity(storage).FlagHeads(heads.array(), in.array(), differ);
      }
    }
    for (int k = 0; k < N; ++k) out.items[k] = char(heads.items[k] + 2 * tails.items[k]);
  }
};

template <int N, int Tiles, class Step, class T, class Result>
void enter(Race& race, char const* name, Vector<T> const& in, Vector<Result> const& out) {
  TileKernel<T, Result, N, Tiles, Step> const kernel{in.data(), out.data()};
  race.enter(
      name, [=] { Kokkos::parallel_for(Policy(n / (threads * N * Tiles), threads), kernel); },
      within(1.1));
}

template <class T, int N, int Tiles>
void scan_tiles(Race& race) {
  auto const in = small_items<T>(n);
  Vector<T> const out("out", n);
  enter<N, Tiles, OurScan>(race, "Upsweep", in, out);
  enter<N, Tiles, CubScan<cub::BLOCK_SCAN_RAKING>>(race, "BlockScan", in, out);
  enter<N, Tiles, CubScan<cub::BLOCK_SCAN_RAKING_MEMOIZE>>(race, "BlockScan", in, out);
  enter<N, Tiles, CubScan<cub::BLOCK_SCAN_WARP_SCANS>>(race, "BlockScan", in, out);
  race.run([&] { return spoil(scans_rows(in, out, threads * N * Tiles), out); });
}

template <int N, bool Both>
void flag_tiles(Race& race) {
  auto const in = small_items<int>(n);
  Vector<char> const out("flags", n);
  enter<N, 1, Flags<true, Both>>(race, "Upsweep", in, out);
  enter<N, 1, Flags<false, Both>>(race, "BlockDiscontinuity", in, out);
  auto const is_right = KOKKOS_LAMBDA(int64_t i) {
    bool const head = i % (threads * N) == 0 || in(i - 1) != in(i);
    bool const tail = (i + 1) % (threads * N) == 0 || in(i) != in(i + 1);
    return out(i) == int(head) + 2 * int(Both && tail);
  };
  race.run([&] { return spoil(all_of(n, is_right), out); });
}

void add_tile_cases() {
  add_case("tile scan int32 256 x 1", scan_tiles<int, 1, 1>);
  add_case("tile scan float 256 x 1", scan_tiles<float, 1, 1>);
  add_case("tile scan int32 256 x 4", scan_tiles<int, 4, 1>);
  add_case("tile scan float 256 x 4", scan_tiles<float, 4, 1>);
  add_case("tile scan double 256 x 2", scan_tiles<double, 2, 1>);
  add_case("tile scan int32 256 x 1, 32 in a row", scan_tiles<int, 1, 32>);
  add_case("tile scan int32 256 x 4, 32 in a row", scan_tiles<int, 4, 32>);
  add_case("tile heads int32 256 x 1", flag_tiles<1, false>);
  add_case("tile heads int32 256 x 4", flag_tiles<4, false>);
  add_case("tile heads and tails int32 256 x 4", flag_tiles<4, true>);
}

}  // namespace Bench

#else

// The peers of these cases exist only on CUDA.
void Bench::add_tile_cases() {}

#endif
