// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Making inputs and checking outputs on the device.

#include <support/race.hpp>

namespace Bench {

using Range = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>;

KOKKOS_INLINE_FUNCTION std::uint32_t scramble(int64_t i) {
  auto x = std::uint64_t(i + 1) * 0x9e3779b97f4a7c15U;
  x = (x ^ x >> 32) * 0xd6e8feb86659fd93U;
  return std::uint32_t(x >> 32);
}

template <class T, class F>
Vector<T> tabulate(int64_t n, F const& f) {
  Vector<T> v(Kokkos::view_alloc(Kokkos::WithoutInitializing, "data"), n);
  Kokkos::parallel_for(
      Range(0, n), KOKKOS_LAMBDA(int64_t i) { v(i) = T(f(i)); });
  return v;
}

/// Items from -3 to 3: their sums are exact in every type, so every peer's result can be checked.
template <class T>
Vector<T> small_items(int64_t n) {
  return tabulate<T>(
      n, KOKKOS_LAMBDA(int64_t i) { return int(scramble(i) % 7) - 3; });
}

template <class F>
bool all_of(int64_t n, F const& f) {
  int64_t wrong = 0;
  Kokkos::parallel_reduce(
      Range(0, n), KOKKOS_LAMBDA(int64_t i, int64_t & sum) { sum += f(i) ? 0 : 1; }, wrong);
  return wrong == 0;
}

/// Returns `verdict`, after overwriting the outputs that it judged.
template <class... T>
bool spoil(bool verdict, Vector<T> const&... outputs) {
  (Kokkos::deep_copy(outputs, T(77)), ...);
  return verdict;
}

struct Plus {
  template <class T>
  KOKKOS_FUNCTION T operator()(T const& a, T const& b) const {
    return T(a + b);
  }
};

template <class T, class Op = Plus>
bool is_exclusive_scan(Vector<T> const& in, Vector<T> const& out, T first = 0, Op op = {}) {
  return all_of(
      in.size(),
      KOKKOS_LAMBDA(int64_t i) { return out(i) == (i == 0 ? first : op(out(i - 1), in(i - 1))); });
}

/// The body of an exclusive scan, as users of `Kokkos::parallel_scan` write it.
template <class T>
struct ScanBody {
  Vector<T> in, out;

  KOKKOS_FUNCTION void operator()(int64_t i, T& sum, bool last_pass) const {
    T const item = in(i);
    if (last_pass) out(i) = sum;
    sum += item;
  }
};

/// `n + 1` prefix sums, by Kokkos.
template <class T>
Vector<T> prefix_sums(Vector<T> const& in) {
  Vector<T> sums("sums", in.size() + 1);
  Kokkos::parallel_scan(
      Range(0, in.size()), KOKKOS_LAMBDA(int64_t i, T & sum, bool last_pass) {
        sum += in(i);
        if (last_pass) sums(i + 1) = sum;
      });
  return sums;
}

/// Segments that cover `n` items, in every form.
struct Segments {
  int64_t count = 0;
  Vector<int> offsets;
  Vector<int> keys;  // the segment of each item

  /// Segment `s` has `length(s)` items. There are `most` at most.
  template <class Length>
  static Segments make(int64_t n, int64_t most, Length const& length) {
    auto const starts = prefix_sums(tabulate<int64_t>(most, length));
    int64_t count = 0;
    Kokkos::parallel_reduce(
        Range(0, most), KOKKOS_LAMBDA(int64_t s, int64_t & sum) { sum += starts(s) < n; }, count);
    auto const offsets = tabulate<int>(
        count + 1, KOKKOS_LAMBDA(int64_t s) { return s < count ? starts(s) : n; });
    Vector<int> const ends("ends", n);
    Kokkos::parallel_for(
        Range(1, count), KOKKOS_LAMBDA(int64_t s) { Kokkos::atomic_inc(&ends(offsets(s))); });
    auto const ended = prefix_sums(ends);
    return {count, offsets,
            tabulate<int>(
                n, KOKKOS_LAMBDA(int64_t i) { return ended(i + 1); })};
  }
};

/// Random lengths from `low` to `high`.
inline Segments segments_between(int64_t n, int64_t low, int64_t high) {
  return Segments::make(
      n, n / (low + high) * 21 / 10 + 9,
      KOKKOS_LAMBDA(int64_t s) { return low + scramble(s) % (high - low + 1); });
}

#ifdef KOKKOS_ENABLE_CUDA
/// Enters `call(scratch, bytes, stream)`, a device-wide CUB call, with its scratch already
/// allocated.
template <class Call>
void enter_cub(Race& race, std::string const& name, Call const& call, Target target = {}) {
  cudaStream_t const stream = Exec().cuda_stream();
  std::size_t needed = 0;
  call(nullptr, needed, stream);
  Vector<char> const scratch("CUB", needed + 1);
  race.enter(
      name, [=]() mutable { call(scratch.data(), needed, stream); }, target);
}
#endif

}  // namespace Bench
