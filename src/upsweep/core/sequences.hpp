// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Kernels read a source, `source(i)`, and write a sink, `sink(i, value)`. Views, `generate` and
// `sink` all become one of the small types here, so a kernel is compiled once for all Views that
// differ only in their traits.

#include <upsweep/core/options.hpp>

namespace Upsweep {
namespace Impl {

template <class F>
struct Generated {
  static_assert(is_closure<F>());
  using value_type = std::remove_cvref_t<std::invoke_result_t<F const&, int64_t>>;
  int64_t n;
  F f;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return f(i); }
};

template <class G>
struct Sink {
  static_assert(is_closure<G>());
  using value_type = void;
  G g;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, T const& value) const {
    g(i, value);
  }
};

template <class T>
struct Contiguous {
  using value_type = std::remove_const_t<T>;
  T* data;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return data[i]; }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    data[i] = static_cast<T>(value);
  }
};

template <class T>
struct Strided {
  using value_type = std::remove_const_t<T>;
  T* data;
  int64_t stride;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return data[i * stride]; }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    data[i * stride] = static_cast<T>(value);
  }
};

/// A source or a sink, walked from its end.
template <class Sequence>
struct Reversed {
  using value_type = typename Sequence::value_type;
  Sequence sequence;
  int64_t last;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const { return sequence(last - i); }

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    sequence(last - i, value);
  }
};

/// Two sources as one.
template <class A, class B>
struct Zipped {
  struct value_type {
    typename A::value_type first;
    typename B::value_type second;
  };
  A first;
  B second;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return {first(i), second(i)};
  }
};

/// A sink that drops what does not fit.
template <class Sequence>
struct Capped {
  using value_type = typename Sequence::value_type;
  Sequence sequence;
  int64_t capacity;

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, U const& value) const {
    if (i < capacity) sequence(i, value);
  }

  KOKKOS_FORCEINLINE_FUNCTION Sequence const& base() const { return sequence; }
};

/// A sink that starts `*skipped` items in.
template <class Out>
struct After {
  Out out;
  int64_t const* skipped;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, T const& item) const {
    out(*skipped + i, item);
  }
};

/// The source whose item `i` is `i * step`.
template <class T>
struct Multiples {
  using value_type = T;
  int64_t step = 1;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int64_t i) const { return static_cast<T>(i * step); }
};

template <class T>
struct Ones {
  using value_type = T;

  KOKKOS_FORCEINLINE_FUNCTION T operator()(int64_t) const { return 1; }
};

/// The sink of a result that nobody wants.
struct Discard {
  using value_type = void;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t, T const&) const {}
};

template <class Out>
inline constexpr bool is_wanted = !std::is_same_v<Out, Discard>;

template <class T>
inline constexpr bool is_generated = false;
template <class F>
inline constexpr bool is_generated<Generated<F>> = true;

template <class T>
inline constexpr bool is_sink = false;
template <class G>
inline constexpr bool is_sink<Sink<G>> = true;

template <class T>
concept AnyView = Kokkos::is_view_v<T>;

template <class T>
concept Vector = AnyView<T> &&(T::rank() == 1);

template <class T>
concept Matrix = AnyView<T> &&(T::rank() == 2);

template <class T>
concept Input = Vector<T> || is_generated<T>;

template <class T>
concept Output = (Vector<T> && !std::is_const_v<typename T::value_type>) || is_sink<T>;

/// The type of an input's or output's items; void for a sink.
template <class T>
using ValueOf = std::remove_cv_t<typename T::value_type>;

template <class T, class Exec>
concept Reachable =
    !AnyView<T> || bool(Kokkos::SpaceAccessibility<Exec, typename T::memory_space>::accessible);

/// Whether all `Checks` of a call's types pass. Each is a class with a `static_assert` and a
/// `value`. None after the first that fails is looked at, and a call compiles its body only if all
/// pass, so that a misuse gives one error.
template <class... Checks>
inline constexpr bool passes = std::conjunction_v<Checks...>;

template <class Exec, class In>
struct NeedsReadable : std::bool_constant<Reachable<In, Exec>> {
  static_assert(Reachable<In, Exec>,
                "Upsweep: the execution space cannot read this input: deep_copy it there first");
};

template <class Exec, class Out>
struct NeedsWritable : std::bool_constant<Reachable<Out, Exec>> {
  static_assert(Reachable<Out, Exec>,
                "Upsweep: the execution space cannot write this output: use a View in its memory");
};

template <class Exec, class In>
struct NeedsInput : std::conjunction<std::bool_constant<Input<In>>, NeedsReadable<Exec, In>> {
  static_assert(Input<In>, "Upsweep: an input must be a rank-1 View or generate(n, f)");
};

template <class Exec, class Out>
struct NeedsOutput : std::conjunction<std::bool_constant<Output<Out>>, NeedsWritable<Exec, Out>> {
  static_assert(Output<Out>,
                "Upsweep: an output must be a rank-1 View of non-const items, or sink(g)");
};

/// For an input whose items a kernel copies as they are, as a selection or a sort does.
template <class In>
struct NeedsPlainItems {
  static constexpr bool is_small = sizeof(ValueOf<In>) <= 1024;
  static_assert(CopiesAsBytes<ValueOf<In>>,
                "Upsweep: the input's items must be trivially copyable. If copying their bytes is "
                "safe, specialise Upsweep::copies_as_bytes<T> as true");
  static_assert(is_small, "Upsweep: the input's items may take 1 KiB at most");
  static constexpr bool value = CopiesAsBytes<ValueOf<In>> && is_small;
};

template <class Exec, class In>
using NeedsItems = std::conjunction<NeedsInput<Exec, In>, NeedsPlainItems<In>>;

/// How many items an input has, or an output has room for.
template <class T>
KOKKOS_FUNCTION int64_t size_of([[maybe_unused]] T const& x) {
  if constexpr (AnyView<T>) {
    return static_cast<int64_t>(x.size());
  } else if constexpr (is_generated<T>) {
    return x.n;
  } else {
    return INT64_MAX;
  }
}

template <class T, Vector View>
KOKKOS_FUNCTION auto items_of(View const& view) {
  if constexpr (OneOf<typename View::array_layout, Kokkos::LayoutLeft, Kokkos::LayoutRight>) {
    return Contiguous<T>{view.data()};
  } else {
    return Strided<T>{view.data(), static_cast<int64_t>(view.stride(0))};
  }
}

template <class In>
KOKKOS_FUNCTION auto source_of(In const& in) {
  if constexpr (AnyView<In>) {
    return items_of<ValueOf<In> const>(in);
  } else {
    return in;
  }
}

template <class Out>
KOKKOS_FUNCTION auto sink_of(Out const& out) {
  if constexpr (AnyView<Out>) {
    return items_of<ValueOf<Out>>(out);
  } else {
    return out;
  }
}

/// The sink of an output whose length the data decides.
template <class Out>
KOKKOS_FUNCTION auto capped_sink_of(Out const& out) {
  if constexpr (AnyView<Out>) {
    return Capped<decltype(sink_of(out))>{sink_of(out), size_of(out)};
  } else {
    return out;
  }
}

template <bool Reverse, class Sequence>
KOKKOS_FUNCTION auto reversed_if(Sequence const& sequence, [[maybe_unused]] int64_t n) {
  if constexpr (Reverse && is_wanted<Sequence>) {
    return Reversed<Sequence>{sequence, n - 1};
  } else {
    return sequence;
  }
}

}  // namespace Impl

/// What `generate` and `sink` return, for a class that keeps one as a member.
template <class F>
using Generated = Impl::Generated<F>;
template <class G>
using Sink = Impl::Sink<G>;

/// An input of `n` items, whose item `i` is `f(i)`. `f` may run more than once for an index.
template <class F>
KOKKOS_FUNCTION auto generate(std::int64_t n, F const& f) {
  static_assert(std::is_invocable_v<F const&, std::int64_t>,
                "Upsweep: generate(n, f) needs an f that takes an index: f(std::int64_t) const");
  if constexpr (std::is_invocable_v<F const&, std::int64_t>) {
    return Impl::Generated<F>{n, f};
  } else {
    return Impl::Generated<Impl::Ones<int>>{};
  }
}

/// An output that calls `g(position, value)` exactly once for each result, in any order.
template <class G>
KOKKOS_FUNCTION Impl::Sink<G> sink(G const& g) {
  return {g};
}

}  // namespace Upsweep
