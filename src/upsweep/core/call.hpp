// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <tuple>
#include <upsweep/core/error.hpp>
#include <upsweep/core/overlap.hpp>
#include <upsweep/core/sequences.hpp>
#include <utility>

namespace Upsweep::Impl {

/// An input or output of a call, of which the call may touch the first `used` items.
template <class T>
struct Argument {
  char const* role;
  T const& value;
  int64_t used;

  [[gnu::cold, gnu::noinline]] std::string name() const {
    if constexpr (AnyView<T>) {
      return text(role, " \"", value.label(), "\"");
    } else {
      return role;
    }
  }

  Footprint footprint() const {
    Footprint bytes;  // in the outer scope, where g++ returns it without a copy
    if constexpr (AnyView<T>) {
      bytes = Footprint(value.data(), sizeof(ValueOf<T>));
      if constexpr (T::rank() > 0) {
        for (int k = 0; k < int(T::rank()); ++k) {
          bytes.add_axis(T::rank() == 1 ? used : int64_t(value.extent(k)), value.stride(k));
        }
      }
    }
    return bytes;
  }
};

template <class T>
Argument<T> argument(char const* role, T const& value, int64_t at_most = INT64_MAX) {
  return {role, value, Kokkos::min(at_most, size_of(value))};
}

/// Stands for an argument that a call does not have.
inline Argument<Absent> absent_argument() {
  static constexpr Absent none;
  return argument("", none);
}

/// The `total` option as an output; only a View can overlap another.
template <class... Options>
auto total_argument([[maybe_unused]] Options const&... options) {
  if constexpr (TotalIsView<Options...>) {
    return argument("total", Impl::get<TotalKind>(options...).view);
  } else {
    return absent_argument();
  }
}

/// Whether item `i` of one View is item `i` of the other, for every `i` that both have.
template <class A, class B>
bool same_items([[maybe_unused]] A const& a, [[maybe_unused]] B const& b) {
  if constexpr (AnyView<A> && AnyView<B>) {
    if constexpr (A::rank() == B::rank() && sizeof(ValueOf<A>) == sizeof(ValueOf<B>)) {
      bool same = static_cast<void const*>(a.data()) == b.data();
      for (int k = 0; k < int(A::rank()); ++k) {
        same = same && (a.stride(k) == b.stride(k) || a.extent(k) < 2);
      }
      return same;
    } else {
      return false;
    }
  } else {
    return false;
  }
}

/// One public call: its profiling region, and the checks of its arguments, which throw in its name.
class Call {
 public:
  template <class... Options>
  explicit Call(char const* function, [[maybe_unused]] Options const&... options)
      : function_(function), named_(function), profiled_(Kokkos::Tools::profileLibraryLoaded()) {
    if (!profiled_) return;
    std::string region = text("Upsweep::", function);
    if constexpr (has<Label, Options...>)
      region += text(" [", Impl::get<Label>(options...).name, "]");
    Kokkos::Profiling::pushRegion(region);
  }

  ~Call() {
    if (profiled_) Kokkos::Profiling::popRegion();
  }

  Call(Call const&) = delete;
  Call& operator=(Call const&) = delete;

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... parts) const {
    Impl::fail(function_, parts...);
  }

  char const* name() const { return function_; }

  template <class T>
  void require_size(Argument<T> const& x, int64_t needed) const {
    if (x.used < 0) fail(x.name(), " has a negative length, ", x.used);
    if (is_generated<T> && x.used > max_items) {
      fail(x.name(), " has ", x.used, " items, but a call takes 2^50 at most");
    }
    if (x.used < needed) fail(x.name(), " has ", x.used, " items, but ", needed, " are needed");
  }

  /// For a call on the indices below `n`.
  void require_count(int64_t n) const {
    if (n < 0) fail("the number of items is negative: ", n);
    if (n > max_items) fail("there are ", n, " items, but a call takes 2^50 at most");
  }

  /// Inputs that describe the same items.
  template <class A, class B>
  void require_same_size(Argument<A> const& a, Argument<B> const& b) const {
    require_size(a, 0);
    if (a.used != b.used)
      fail(a.name(), " has ", a.used, " items, but ", b.name(), " has ", b.used);
  }

  /// An output of indices or counts must hold the largest.
  template <class Out>
  void require_range(Argument<Out> const& out, int64_t largest) const {
    if (holds_up_to<ValueOf<Out>>(largest)) return;
    fail("the items of ", out.name(), " are too narrow for ", largest);
  }

  /// `written` shares no item with itself or with any of `others`. Only Views can overlap, so any
  /// other argument, such as an absent `total`, costs nothing.
  template <class T, class... Others>
  void require_apart([[maybe_unused]] Argument<T> const& written,
                     [[maybe_unused]] Argument<Others> const&... others) const {
    if constexpr (AnyView<T>) {
      if (T::rank() == 0 && written.value.data() == nullptr)
        fail(written.name(), " is not allocated");
      Footprint const bytes = written.footprint();
      if (bytes.repeats_an_item()) fail(written.name(), " has a stride of 0");
      [[maybe_unused]] auto const check = [&]<class Other>(Argument<Other> const& other) {
        if (!AnyView<Other> || !overlap(bytes, other.footprint())) return;
        fail(written.name(), " (", written.used, " items) overlaps ", other.name(), " (",
             other.used, " items)");
      };
      (check(others), ...);
    }
  }

  /// None of `written` shares an item with another, or with any of the tuple `read`.
  template <class Read, class T, class... Others>
  void require_all_apart(Read const& read, Argument<T> const& written,
                         Argument<Others> const&... others) const {
    std::apply([&](auto const&... inputs) { require_apart(written, others..., inputs...); }, read);
    if constexpr (sizeof...(Others) > 0) require_all_apart(read, others...);
  }

  template <class Out, class In>
  void require_apart_or_in_place(Argument<Out> const& out, Argument<In> const& in) const {
    same_items(in.value, out.value) ? require_apart(out) : require_apart(out, in);
  }

  /// For a call that writes a result for each item, and `extra` more, perhaps in place.
  template <class In, class Out>
  void require_room_for_each(Argument<In> const& in, Argument<Out> const& out,
                             int64_t extra = 0) const {
    require_size(in, 0);
    require_size(out, in.used + extra);
    require_apart_or_in_place(out, in);
  }

 private:
  char const* function_;
  NamedCall named_;
  bool profiled_;
};

}  // namespace Upsweep::Impl
