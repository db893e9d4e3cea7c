// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Finding the first item that fails a test, so that an error can name its index and its value.

#include <optional>
#include <upsweep/algorithm/await.hpp>

namespace Upsweep::Impl {

template <class IsBad>
struct NoteFirst {
  IsBad is_bad;
  int64_t* first;

  KOKKOS_FUNCTION void operator()(int64_t i) const {
    if (is_bad(i)) Kokkos::atomic_min(first, i);
  }
};

/// Waits, and returns the first index below `n` for which `is_bad` holds, or `n`. It is slow if
/// there are many, so it is for a call that is about to throw.
template <class Exec, class IsBad>
int64_t locate_first(Context<Exec>& context, int64_t n, IsBad const& is_bad) {
  Scratch<int64_t, Exec> const first(context, 1);
  deliver(context.exec(), Store<int64_t>{first.data()}, n);
  for_each_index("Upsweep::find a fault", context.exec(), n,
                 NoteFirst<IsBad>{is_bad, first.data()});
  return await_copy(context, first.data());
}

template <class T>
struct BadItem {
  int64_t index;
  T value;

  /// The start of a message about the input of this `name`.
  std::string in(std::string_view name) const {
    return text(name, " has ", value, " at index ", index);
  }
};

/// The same as `locate_first`, with the item of `source` at that index. Nothing if none is bad.
template <class Exec, class Source, class IsBad>
std::optional<BadItem<ValueOf<Source>>> locate_bad_item(Context<Exec>& context, int64_t n,
                                                        Source const& source, IsBad const& is_bad) {
  int64_t const index = locate_first(context, n, is_bad);
  if (index == n) return std::nullopt;
  return BadItem<ValueOf<Source>>{index, await_item(context, source, index)};
}

/// Item `i` is 1 if `test(source(i))`, and otherwise 0. Unlike `bool`, `int` is folded in vectors.
template <class Source, class Test>
struct Tested {
  using value_type = int;
  Source source;
  Test test;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int64_t i) const { return int(test(source(i))); }
  KOKKOS_FORCEINLINE_FUNCTION Source const& base() const { return source; }
};

/// Waits, and returns the first of `n` items for which `is_bad(item)` holds. Good data costs one
/// reduction.
template <class... Options, class Exec, class Source, class IsBad>
std::optional<BadItem<ValueOf<Source>>> find_bad_item(Context<Exec>& context, int64_t n,
                                                      Source const& source, IsBad const& is_bad) {
  Tested<Source, IsBad> const flags{source, is_bad};
  if (n == 0 || await_fold<Options...>(context, n, flags, Max{}) == 0) return std::nullopt;
  return locate_bad_item(context, n, source, flags);
}

}  // namespace Upsweep::Impl
