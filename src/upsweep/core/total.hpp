#pragma once

// Getting one value, a total or a count, from a kernel to where the caller wants it.

#include <upsweep/core/binned.hpp>
#include <upsweep/core/call.hpp>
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

/// Runs `work(Store<T>)`, waits, and returns what it stored.
template <class T, class Exec, class Work>
T await_value(Context<Exec>& context, Work const& work) {
  context.throw_kept_fault();
  T value = blank<T>();
  if constexpr (Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible) {
    work(Store<T>{&value});
  } else {
    Scratch<T, Exec> const staged(context, 1);
    work(Store<T>{staged.data()});
    if (!context.is_dry()) {
      Memory<Exec>::copy_to_host(context.exec(), &value, staged.data(), sizeof(T));
    }
  }
  if (!context.is_dry()) context.wait("Upsweep::wait for a value that the host needs");
  return value;
}

/// Waits, and returns an item of the device's memory.
template <class Exec, class T>
T await_copy(Context<Exec>& context, T const* item) {
  T value = blank<T>();
  Memory<Exec>::copy_to_host(context.exec(), &value, item, sizeof(T));
  context.wait("Upsweep::wait for a value that the host needs");
  return value;
}

/// Whether a kernel writes the `total` itself. Any other goes through the host, which waits for it:
/// a copy to memory that is not pinned would wait anyway.
template <class Exec, class... Options>
concept TotalOnDevice =
    TotalIsView<Options...> && Reachable<decltype(OptionOf<TotalKind, Options...>::view), Exec>;

template <class Exec, class... Options>
concept TotalOnHost = has<TotalKind, Options...> && !TotalOnDevice<Exec, Options...>;

/// Where the `total` goes.
template <class Exec, class... Options>
TotalOf<Options...>* total_address(Options const&... options) {
  auto const& total = Impl::get<TotalKind>(options...);
  if constexpr (TotalIsView<Options...>) {
    using View = std::remove_cvref_t<decltype(total.view)>;
    static_assert(View::rank() == 0,
                  "Upsweep: total(view) needs a rank-0 View, such as Kokkos::subview(v, i)");
    static_assert(Reachable<View, Exec> || Reachable<View, Kokkos::HostSpace>,
                  "Upsweep: total(view) needs a View on the host or in the execution space");
    return total.view.data();
  } else {
    return total.variable;
  }
}

/// Runs `work(store)`, where `store` serves the `total` option, if there is one.
template <class T, class Exec, class Work, class... Options>
void with_total([[maybe_unused]] Context<Exec>& context, Work const& work,
                [[maybe_unused]] Options const&... options) {
  if constexpr (TotalOnDevice<Exec, Options...>) {
    work(Store<TotalOf<Options...>>{total_address<Exec>(options...)});
  } else if constexpr (has<TotalKind, Options...>) {
    *total_address<Exec>(options...) = await_value<TotalOf<Options...>>(context, work);
  } else {
    work(Store<T>{});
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

}  // namespace Upsweep::Impl
