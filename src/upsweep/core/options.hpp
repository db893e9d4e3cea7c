// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <upsweep/core/operators.hpp>

namespace Upsweep {
namespace Impl {

// An option derives from its kind, or is one. A call takes at most one option of each kind.
struct InitKind {};
struct TotalKind {};
struct Backward {};
struct UsePortable {};
struct UseNative {};
struct Reproducible {};
struct Unchecked {};
struct Deferred {};
struct WhatFits {};
struct DropNegative {};

struct Label {
  std::string name;
};

template <class T>
struct Init : InitKind {
  using value_type = T;
  T value;
};

template <class T>
struct TotalInVariable : TotalKind {
  using value_type = T;
  T* variable;
};

template <class View>
struct TotalInView : TotalKind {
  using value_type = typename View::non_const_value_type;
  View view;
};

template <class Kind, class... Options>
inline constexpr int count_of = (0 + ... + int(std::is_base_of_v<Kind, Options>));

template <class Kind, class... Options>
inline constexpr bool has = count_of<Kind, Options...> > 0;

template <class... Kinds>
struct Accepts {
  template <class... Options>
  struct Given {
    static constexpr bool known = (0 + ... + count_of<Kinds, Options...>) == sizeof...(Options);
    static constexpr bool distinct = ((count_of<Kinds, Options...> <= 1) && ...);
    static_assert(known,
                  "Upsweep: this call does not take one of these options. An operator goes in "
                  "op(f), an initial value in init(v) and a result in total(x)");
    static_assert(distinct, "Upsweep: an option is given twice: remove one");
    static constexpr bool value = known && distinct;
  };
};

/// The first argument of a kind. A default goes last.
template <class Kind, class Option, class... Rest>
KOKKOS_FORCEINLINE_FUNCTION constexpr auto const& get(Option const& option, Rest const&... rest) {
  if constexpr (std::is_base_of_v<Kind, Option>) {
    return option;
  } else {
    return Impl::get<Kind>(rest...);
  }
}

/// Stands for an option, input or output that a call does not have.
struct Absent {
  using value_type = void;
};

template <class Kind, class Default, class... Options>
struct Find : std::type_identity<Default> {};

template <class Kind, class Default, class Option, class... Rest>
struct Find<Kind, Default, Option, Rest...>
    : std::conditional_t<std::is_base_of_v<Kind, Option>, std::type_identity<Option>,
                         Find<Kind, Default, Rest...>> {};

template <class Kind, class... Options>
using OptionOf = typename Find<Kind, Absent, Options...>::type;

/// The type that the `total` holds; void if there is none.
template <class... Options>
using TotalOf = typename OptionOf<TotalKind, Options...>::value_type;

template <class... Options>
concept TotalIsView = requires(OptionOf<TotalKind, Options...> total) {
  total.view;
};

template <class... Options>
concept TotalIsVariable = has<TotalKind, Options...> && !TotalIsView<Options...>;

/// Whether a call checks its data on the device, and keeps what it finds in its workspace.
template <class... Options>
inline constexpr bool defers = has<Deferred, Options...> && !has<Unchecked, Options...>;

/// Whether it waits for that check instead.
template <class... Options>
inline constexpr bool waits_to_check = !has<Deferred, Options...> && !has<Unchecked, Options...>;

template <class... Options>
using OperatorOf = typename Find<OperatorKind, Sum, Options...>::type;

}  // namespace Impl

/// The leftmost operand; with `backward`, the rightmost.
template <class T>
KOKKOS_FUNCTION Impl::Init<T> init(T const& value) {
  return {{}, value};
}

/// Where the total or count goes. Into a View that the execution space can reach, the call does not
/// wait for it.
template <class T>
KOKKOS_FUNCTION auto total(T&& target) {
  using Target = std::remove_cvref_t<T>;
  if constexpr (Kokkos::is_view_v<Target>) {
    static_assert(!std::is_const_v<typename Target::value_type>,
                  "Upsweep: total(x) cannot write to a View of const");
    return Impl::TotalInView<Target>{{}, target};
  } else {
    static_assert(std::is_same_v<T, Target&>,
                  "Upsweep: total(x) needs a variable that it can write, or a View");
    return Impl::TotalInVariable<Target>{{}, &target};
  }
}

/// Adds a name to the call's profiling region.
inline Impl::Label label(std::string name) { return {std::move(name)}; }

/// Suffix scan: `out[i] = in[i] op in[i + 1] op ...`
inline constexpr Impl::Backward backward{};

/// Sums of `float` and `double` get the same bits on every backend, and however they are divided.
inline constexpr Impl::Reproducible reproducible{};

/// Skips the checks of the data, and any wait for them. Bad data is then undefined behaviour.
inline constexpr Impl::Unchecked unchecked{};

/// Checks the data on the device, and returns nothing, so the call does not wait. The `Workspace`
/// or `Ranks` keeps a fault for `check()`.
inline constexpr Impl::Deferred deferred{};

/// Results that have no room are lost, and the call reports the room needed, where it would throw.
inline constexpr Impl::WhatFits what_fits{};

/// An item with a negative key, row, column or destination is left out, where the call would throw.
inline constexpr Impl::DropNegative drop_negative{};

/// Use the pure Kokkos kernels, as on a backend that has no tuned ones.
inline constexpr Impl::UsePortable portable{};

/// Give a scan, `reduce` or selection to CUB or rocPRIM. On other backends, and with `portable`,
/// give it to `Kokkos::parallel_scan` or `parallel_reduce`.
inline constexpr Impl::UseNative native{};

}  // namespace Upsweep
