// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The checks of a call's arguments. A kernel cannot throw, so they abort.

#include <cstdio>
#include <upsweep/core/error.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl::Collective {

template <class T>
KOKKOS_FUNCTION constexpr void require_small() {
  static_assert(CopiesAsBytes<T>,
                "Upsweep: items must be trivially copyable. If copying their bytes is safe, "
                "specialise Upsweep::copies_as_bytes<T> as true");
  static_assert(sizeof(T) <= 64,
                "Upsweep: inside a kernel an item may take 64 bytes at most: split it, or make "
                "the call from the host");
}

/// `count` items of `bytes` each, `step` bytes apart.
struct Span {
  int64_t begin = 0, count = 0, bytes = 0, step = 0;

  KOKKOS_FUNCTION int64_t end() const { return begin + (count - 1) * step + bytes; }
};

template <class T>
concept MayHaveGaps =
    Vector<T> && !OneOf<typename T::array_layout, Kokkos::LayoutLeft, Kokkos::LayoutRight>;

/// The first `used` items of a View; nothing for anything else.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Span span_of([[maybe_unused]] T const& x,
                                         [[maybe_unused]] int64_t used) {
  if constexpr (AnyView<T>) {
    constexpr int64_t bytes = sizeof(ValueOf<T>);
    Span span{reinterpret_cast<std::intptr_t>(x.data()), Kokkos::min(used, size_of(x)), bytes,
              bytes};
    if constexpr (MayHaveGaps<T>) {
      if (span.count > 1) span.step *= static_cast<int64_t>(x.stride(0));
    }
    return span;
  } else {
    return {};
  }
}

/// Whether two spans whose bounds cross share a byte.
KOKKOS_INLINE_FUNCTION bool collide(Span const& a, Span const& b) {
  if (a.step == b.step && a.step > 0) {
    int64_t const shift = ((a.begin - b.begin) % a.step + a.step) % a.step;
    return shift < b.bytes || shift + a.bytes > a.step;
  }
  for (int64_t i = 0, at = a.begin; i < a.count; ++i, at += a.step) {
    // Only the last item of `b` that starts before this one ends can reach into it.
    int64_t const reach = at + a.bytes - 1 - b.begin;
    if (reach < 0) continue;
    int64_t const k = b.step > 0 ? Kokkos::min(reach / b.step, b.count - 1) : 0;
    if (b.begin + k * b.step + b.bytes > at) return true;
  }
  return false;
}

/// Checks the first `n` items of the arguments of one call. An abort may return, so the call then
/// works on `items()`.
class Check {
 public:
  KOKKOS_FORCEINLINE_FUNCTION Check(char const* function, int64_t n) : function_(function), n_(n) {
    if (n < 0) fail("Upsweep: the number of items is negative", n);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool passed() const { return passed_; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t items() const { return passed_ ? n_ : 0; }

  template <class Flags>
  KOKKOS_FORCEINLINE_FUNCTION void enough_flags(Flags const& flags) {
    if (size_of(flags) < n_) fail("Upsweep: there are fewer flags than items", size_of(flags));
  }

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION void enough_values(Values const& values) {
    if (size_of(values) < n_) fail("Upsweep: there are fewer values than keys", size_of(values));
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void room_in(Out const& out) {
    if (size_of(out) < n_) fail("Upsweep: the output is shorter than the input", size_of(out));
  }

  /// The items of `Out` can hold every index.
  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void wide_enough(Out const& out) {
    if (holds_up_to<ValueOf<Out>>(n_ - 1)) return;
    fail("Upsweep: the output's items are too narrow for the indices", size_of(out));
  }

  /// `out` shares no item with itself or with any of `others`.
  template <class Out, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void apart(Out const& out, Others const&... others) {
    if constexpr (MayHaveGaps<Out>) {
      if (span_of(out, n_).step == 0) fail("Upsweep: the output has a stride of 0", size_of(out));
    }
    if ((overlap(out, others) || ...)) {
      fail("Upsweep: an output overlaps another argument", size_of(out));
    }
  }

  /// Returns whether `out` is exactly `in`.
  template <class Out, class In>
  KOKKOS_FORCEINLINE_FUNCTION bool apart_or_in_place(Out const& out, In const& in) {
    Span const a = span_of(out, n_);
    Span const b = span_of(in, n_);
    bool const in_place = AnyView<Out> && a.begin == b.begin && a.bytes == b.bytes &&
                          (a.step == b.step || a.count < 2);
    in_place ? apart(out) : apart(out, in);
    return in_place;
  }

 private:
  template <class A, class B>
  KOKKOS_FORCEINLINE_FUNCTION bool overlap(A const& x, B const& y) const {
    Span const a = span_of(x, n_);
    Span const b = span_of(y, n_);
    if (a.count == 0 || b.count == 0 || a.end() <= b.begin || b.end() <= a.begin) return false;
    return !(MayHaveGaps<A> || MayHaveGaps<B>) || collide(a, b);
  }

  // A device can only pass on a fixed text.
  KOKKOS_FORCEINLINE_FUNCTION void fail(char const* problem, [[maybe_unused]] int64_t length) {
    KOKKOS_IF_ON_HOST((fail_on_host(function_, problem, length, n_);))
    KOKKOS_IF_ON_DEVICE((abort_unless(false, problem);))
    passed_ = false;
  }

  [[gnu::cold, gnu::noinline]] static void fail_on_host(char const* function, char const* problem,
                                                        long long length, long long n) {
    char text[200];
    std::snprintf(text, sizeof(text), "%s: length %lld, in %s of %lld items", problem, length,
                  function, n);
    abort_unless(false, text);
  }

  [[maybe_unused]] char const* function_;  // only the host prints it
  int64_t n_;
  bool passed_ = true;
};

}  // namespace Upsweep::Impl::Collective
