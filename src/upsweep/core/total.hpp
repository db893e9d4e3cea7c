#pragma once

// Getting one value, a total or a count, from a kernel to where the caller wants it.

#include <upsweep/core/binned.hpp>
#include <upsweep/core/nesting.hpp>
#include <upsweep/core/options.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// What a kernel calls, once, with its total. Does nothing without a target.
template <class T>
struct Store {
  T* target = nullptr;

  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(U const& value) const {
    if (target) *target = static_cast<T>(value);
  }
};

struct NoTotal {
  template <class T>
  KOKKOS_FUNCTION void operator()(T const&) const {}
};

// Runs `work(Store<T>)` so that the value ends in `*target`, which lies in `Space`.
template <class Space, class Exec, class T, class Work>
void store_into(Context<Exec>& context, T* target, Work const& work) {
  if constexpr (Kokkos::SpaceAccessibility<Exec, Space>::accessible) {
    work(Store<T>{target});
  } else {
    static_assert(Kokkos::SpaceAccessibility<Kokkos::HostSpace, Space>::accessible,
                  "Upsweep: total(view) needs a View on the host or in the execution space");
    Scratch<T, Exec> const staged(context, 1);
    work(Store<T>{staged.data()});
    Memory<Exec>::copy_to_host(context.exec(), target, staged.data(), sizeof(T));
  }
}

/// Runs `work(Store<T>)`, waits, and returns what it stored.
template <class T, class Exec, class Work>
T await_value(Context<Exec>& context, Work const& work) {
  T value = blank<T>();
  store_into<Kokkos::HostSpace>(context, &value, work);
  if (!is_nested<Exec>()) context.exec().fence("Upsweep::wait for a value that the host needs");
  return value;
}

/// Runs `work(store)`, where `store` serves the `total` option, if there is one.
template <class T, class Exec, class Work, class... Options>
void with_total([[maybe_unused]] Context<Exec>& context, Work const& work,
                [[maybe_unused]] Options const&... options) {
  using Total = OptionOf<TotalKind, Options...>;
  if constexpr (std::is_same_v<Total, Absent>) {
    work(Store<T>{});
  } else if constexpr (TotalIsVariable<Options...>) {
    *Impl::get<TotalKind>(options...).variable =
        await_value<typename Total::value_type>(context, work);
  } else {
    auto const& view = Impl::get<TotalKind>(options...).view;
    using View = decltype(Total::view);
    static_assert(View::rank() == 0,
                  "Upsweep: total(view) needs a rank-0 View, such as Kokkos::subview(v, i)");
    store_into<typename View::memory_space>(context, view.data(), work);
  }
}

/// As `with_total`, for a call that returns the value when there is no `total`.
template <class T, class Exec, class Work, class... Options>
auto with_result(Context<Exec>& context, Work const& work, Options const&... options) {
  if constexpr (has<TotalKind, Options...>) {
    with_total<T>(context, work, options...);
  } else {
    return await_value<ResultOf<T>>(context, work);
  }
}

/// As `with_result`, for a count. One that its variable cannot hold is an error.
template <class Exec, class Work, class... Options>
auto with_count(Context<Exec>& context, Work const& work, Options const&... options) {
  using Count = std::conditional_t<has<TotalKind, Options...>, TotalOf<Options...>, int64_t>;
  static_assert(Integer<Count> && sizeof(Count) >= 4,
                "Upsweep: the total(x) of a count needs an integer of 32 or 64 bits");
  if constexpr (TotalIsVariable<Options...>) {
    auto const count = await_value<int64_t>(context, work);
    if (!std::in_range<Count>(count)) fail("total", "its variable is too narrow for ", count);
    *Impl::get<TotalKind>(options...).variable = static_cast<Count>(count);
  } else {
    return with_result<int64_t>(context, work, options...);
  }
}

}  // namespace Upsweep::Impl
