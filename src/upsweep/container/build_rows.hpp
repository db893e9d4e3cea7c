#pragma once

#include <upsweep/container/one_to_many.hpp>

namespace Upsweep {
namespace Impl {
template <class Index, class F>
struct WriteRows;
}

/// What the functor of `build_rows` calls with each item of its row.
template <class Index>
class RowWriter {
 public:
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Item item) {
    if (!Impl::survives_as<Index>(item)) too_large_ = true;
    if (size_ < room_) items_[size_] = static_cast<Index>(item);
    ++size_;
  }

 private:
  template <class, class>
  friend struct Impl::WriteRows;

  KOKKOS_FUNCTION RowWriter(Index* items, std::int64_t room) : items_(items), room_(room) {}

  Index* items_;
  std::int64_t room_;
  std::int64_t size_ = 0;
  bool too_large_ = false;
};

namespace Impl {

template <class Index, class F>
struct WriteRows {
  static_assert(is_closure<F>());
  F f;

  /// The length of row `r`, of which `room` items are written; -1 if one is no `Index`.
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator()(int64_t r, Index* items, int64_t room) const {
    RowWriter<Index> writer(items, room);
    f(r, writer);
    return writer.too_large_ ? -1 : writer.size_;
  }
};

template <class Write>
struct MeasureRow {
  Write write;
  int64_t* sizes;

  KOKKOS_FUNCTION void operator()(int64_t r) const { sizes[r] = write(r, nullptr, 0); }
};

template <class Write, class Index>
struct FillRow {
  Write write;
  int64_t const* starts;
  Capped<Contiguous<Index>> content;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    int64_t const first = Kokkos::min(starts[r], content.capacity);
    write(r, content.sequence.data + first, Kokkos::min(starts[r + 1], content.capacity) - first);
  }
};

struct BuildRows {
  template <FromHost Where, std::integral Count, class F, class Index, class... Types,
            class... Options>
  Needed operator()(Where const& where, Count const& count, F const& f,
                    OneToMany<Index, Types...>& rows, Options const&... options) const {
    using Exec = ExecOf<Where>;
    require_one_device<Where>();
    static_assert(std::is_invocable_v<F const&, int64_t, RowWriter<Index>&>,
                  "Upsweep: build_rows needs an f(row, RowWriter<Index>& add) const");
    Accepts<UsePortable, Label>::check<Options...>();

    Call const call("build_rows", options...);
    auto const num_rows = int64_t(count);
    require_groups(call, num_rows);
    auto&& context = context_of(where);
    using Write = WriteRows<Index, F>;
    Scratch<int64_t, Exec> const scratch(context, num_rows + 1);
    int64_t* const starts = scratch.data();
    for_each_index("Upsweep::count rows", context.exec(), num_rows, MeasureRow<Write>{{f}, starts});
    auto const items = await_value<int64_t>(context, [&](auto store) {
      run_job<Options...>(
          context, scan_job(num_rows, Contiguous<int64_t const>{starts},
                            Contiguous<int64_t>{starts}, AddCounts{}, Maybe<int64_t>{}, false,
                            Both<Store<int64_t>, Store<int64_t>>{{starts + num_rows}, store}));
    });
    if (items < 0) call.fail("an item does not fit the Index type");
    auto const write = [&](int64_t fitting, auto const& offsets, auto const& content) {
      copy(pick_backend<Exec, 0, Options...>(), context, fitting + 1, Contiguous<int64_t>{starts},
           offsets);
      for_each_index("Upsweep::write rows", context.exec(), fitting,
                     FillRow<Write, Index>{{f}, starts, content});
    };
    return Rebuild::run(call, context, rows, num_rows, items, true, write);
  }
};

}  // namespace Impl

/// `build_rows(where, num_rows, f, rows, options...)`: row `r` holds the items that `f(r, add)`
/// passes to `add`, a `RowWriter<Index>&`, in that order. Waits, and returns what is `Needed`.
///
/// `f` runs twice for each row, to count and to write, so it must be pure.
UPSWEEP_IMPL_FUNCTION<Impl::BuildRows> build_rows{};

}  // namespace Upsweep
