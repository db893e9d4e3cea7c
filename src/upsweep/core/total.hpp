// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Getting one value, a total or a count, from a kernel to where the caller wants it.

#include <cstring>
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

/// Stands in for a member that a class does not need, and ignores its constructor's arguments.
struct Unneeded {
  template <class... Arguments>
  explicit Unneeded(Arguments const&...) {}
};
template <bool IsNeeded, class T>
using MemberIf = std::conditional_t<IsNeeded, T, Unneeded>;

/// A value that a kernel stores and the host then waits for.
template <class T, class Exec>
class AwaitedValue {
 public:
  // The kernel must be able to write the host's stack. That the host can read the device's memory,
  // as it can where memory is unified, would not be enough.
  static constexpr bool is_remote =
      !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;
  static constexpr bool is_pinned = is_remote && CanPin<Exec> && sizeof(T) <= pinned_slot_bytes;
  static constexpr bool is_staged = is_remote && !is_pinned;

  explicit AwaitedValue(Context<Exec>& context) : context_(context), staged_(context, 1) {
    context.throw_kept_fault();
    if constexpr (is_pinned) {
      context.require_direct_to_wait();
      slot_.borrow(context.exec());
      std::memcpy(slot_.data(), static_cast<void const*>(&value_), sizeof(T));
    }
  }
  AwaitedValue(AwaitedValue const&) = delete;
  AwaitedValue& operator=(AwaitedValue const&) = delete;

  ~AwaitedValue() {
    // After a throw, a kernel may still be about to write what the next borrower reads.
    if (is_pinned && is_pending_)
      fence(context_.exec(), "Upsweep::wait for a value that is dropped");
  }

  Store<T> store() {
    is_pending_ = !context_.is_dry();
    if constexpr (is_staged) {
      return {staged_.data()};
    } else {
      return {is_pinned ? static_cast<T*>(slot_.data()) : &value_};
    }
  }

  T wait() {
    if (context_.is_dry()) return value_;
    if constexpr (is_staged) context_.copy_to_host(&value_, staged_.data(), sizeof(T));
    context_.wait("Upsweep::wait for a value that the host needs");
    is_pending_ = false;
    if constexpr (is_pinned) std::memcpy(static_cast<void*>(&value_), slot_.data(), sizeof(T));
    return value_;
  }

 private:
  Context<Exec>& context_;
  MemberIf<is_staged, Scratch<T, Exec>> staged_;
  PinnedSlot<Exec, void> slot_;
  bool is_pending_ = false;
  T value_ = blank<T>();
};

/// Runs `work(Store<T>)`, waits, and returns what it stored.
template <class T, class Exec, class Work>
T await_value(Context<Exec>& context, Work const& work) {
  AwaitedValue<T, Exec> value(context);
  work(value.store());
  return value.wait();
}

/// Waits, and returns an item of the device's memory.
template <class Exec, class T>
T await_copy(Context<Exec>& context, T const* item) {
  T value = blank<T>();
  context.copy_to_host(&value, item, sizeof(T));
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

/// Takes a kernel's fold, a `T`, to the `total` option. Without that option, a call that `Returns`
/// the fold gets it from `finish`. Give the kernel `store()`, and call `finish` once it is queued.
template <class T, bool Returns, class Exec, class... Options>
class TotalTarget {
  static constexpr bool has_total = has<TotalKind, Options...>;
  static constexpr bool waits = has_total ? TotalOnHost<Exec, Options...> : Returns;
  using Value = std::conditional_t<has_total, TotalOf<Options...>,
                                   std::conditional_t<Returns, ResultOf<T>, T>>;

 public:
  explicit TotalTarget(Context<Exec>& context, [[maybe_unused]] Options const&... options)
      : awaited_(context) {
    if constexpr (has_total) total_ = total_address<Exec>(options...);
  }

  Store<Value> store() {
    if constexpr (waits) {
      return awaited_.store();
    } else {
      return {total_};
    }
  }

  auto finish() {
    if constexpr (waits && has_total) {
      *total_ = awaited_.wait();
    } else if constexpr (waits) {
      return awaited_.wait();
    }
  }

 private:
  Value* total_ = nullptr;
  MemberIf<waits, AwaitedValue<Value, Exec>> awaited_;
};

/// Runs `work(store)`, where `store` serves the `total` option, if there is one.
template <class T, class Exec, class Work, class... Options>
void with_total(Context<Exec>& context, Work const& work, Options const&... options) {
  TotalTarget<T, false, Exec, Options...> target(context, options...);
  work(target.store());
  target.finish();
}

}  // namespace Upsweep::Impl
