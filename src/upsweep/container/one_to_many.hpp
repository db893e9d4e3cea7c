// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <limits>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/container/build_steps.hpp>
#include <upsweep/container/row_storage.hpp>
#include <upsweep/container/rows.hpp>

namespace Upsweep {
namespace Impl {

struct Rebuild;

}  // namespace Impl

/// Rows of indices in CSR form, which kernels can read. Copies are shallow, like Views: capture it
/// again after each call from the host that changes it. A copy from before a rebuild keeps the old
/// rows, unless the storage is lent.
template <class Index, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          class Offset = std::int64_t>
class OneToMany : public Impl::Rows<Index, Offset, std::int64_t> {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a OneToMany's second parameter is a memory space");
  using Base = Impl::Rows<Index, Offset, std::int64_t>;
  using Arrays = Impl::RowArrays<Index, Offset, std::int64_t>;
  using RowStep = Impl::RowStep;
  using Storage = Impl::RowStorage<Index, Offset, MemorySpace>;
  using Base::arrays_;
  template <class T>
  using Array = Kokkos::View<T*, MemorySpace>;

 public:
  using memory_space = MemorySpace;

  /// No rows, in storage that grows as needed.
  OneToMany() = default;

  /// In the caller's storage, which never grows. Rows that are there already can be read.
  template <Impl::Vector Offsets, Impl::Vector Content>
  OneToMany(Offsets const& offsets, Content const& content) : lent_(true) {
    constexpr bool has_own_types = std::is_same_v<typename Offsets::value_type, Offset> &&
                                   std::is_same_v<typename Content::value_type, Index>;
    static_assert(has_own_types,
                  "Upsweep: lend a OneToMany non-const Views of its own Offset and Index types");
    Impl::Call const call("OneToMany");
    auto const lent = [&](auto const& x) {
      if (x.used > 1 && x.value.stride(0) != 1) call.fail(x.name(), " must have a stride of 1");
      return x;
    };
    call.require_size(Impl::argument("offsets", offsets), 1);
    call.require_apart(lent(Impl::argument("offsets", offsets)),
                       lent(Impl::argument("content", content)));
    if constexpr (has_own_types) {
      storage_.offsets = offsets;
      storage_.content = content;
    }
    take_shape(Impl::size_of(offsets) - 1);
  }

  /// `num_rows() + 1` offsets into the content; none before the first build.
  KOKKOS_FUNCTION Array<Offset> offsets() const {
    return Impl::first_items(storage_.offsets, arrays_.offsets ? arrays_.rows + 1 : 0);
  }

  /// The items of all rows. If only the device knows how many there are, the host waits for
  /// every instance, since it cannot tell which one built them.
  KOKKOS_FUNCTION Array<Index> content() const {
    std::int64_t size = size_;
    if (size == unknown) {
      KOKKOS_IF_ON_DEVICE((size = std::int64_t(arrays_.offsets[arrays_.rows]);))
      KOKKOS_IF_ON_HOST((size = fetch_size();))
    }
    return Impl::first_items(storage_.content,
                             Kokkos::clamp<std::int64_t>(size, 0, arrays_.capacity));
  }

  /// The same, but any wait is for this instance only.
  template <Impl::LocalOnly Where>
  Array<Index> content(Where const& where) const {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>>) {
      auto&& context = Impl::context_of(where);
      return Impl::first_items(storage_.content, size_on(context));
    } else {
      return {};
    }
  }

  /// The same as `take` of all the storage, so that nobody has to wait for the number of items.
  auto content(Impl::Deferred) const {
    Kokkos::View<Offset, MemorySpace> count;
    if (arrays_.offsets != nullptr) count = Kokkos::subview(storage_.offsets, arrays_.rows);
    return take(Impl::first_items(storage_.content, size_ == unknown ? arrays_.capacity : size_),
                count);
  }

  KOKKOS_FUNCTION RowView<Index> row(std::int64_t r) const {
    Impl::require_readable_here<MemorySpace>();
    return Base::row(r);
  }

  using Base::add_counts;
  using Base::check_fill;
  using Base::finalize;
  using Base::finalize_append;
  using Base::sort_rows;

  /// Starts a build in the user's kernels, with `num_rows` empty rows. Appending, and finalizing in
  /// a team, cannot grow the storage: they have room for `items`.
  template <Impl::LocalOnly Where>
  void zero(Where const& where, std::int64_t num_rows, std::int64_t items = 0) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>>) {
      Impl::Call const call("OneToMany::zero");
      auto&& context = Impl::context_of(where);
      Impl::require_groups(call, num_rows);
      if (items < 0) call.fail("the number of items is negative: ", items);
      OneToMany next = resized(call, context.exec(), num_rows, items);
      next.storage_.reserve_counts(call, context.exec(), num_rows);
      next.arrays_.counts = next.storage_.counts.data();
      next.arrays_.tally = next.storage_.tally.data();
      next.arrays_.rows_asked = num_rows;
      become(next);
      Impl::for_each_index("Upsweep::zero rows", context.exec(), arrays_.rows + 1,
                           step<RowStep::zero>());
      pad_lent_offsets(context);
    }
  }

  /// Adds `counts[r]` to the count of each row `r`. Waits to check them, unless `deferred` or
  /// `unchecked`.
  template <Impl::LocalOnly Where, class Counts, class... Options>
  void add_counts(Where const& where, Counts const& counts, Options const&... options) const {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>,
                               Impl::NeedsIntegers<Impl::Role::counts, Impl::ExecOf<Where>, Counts>,
                               Impl::Accepts<Impl::Unchecked, Impl::Deferred, Impl::UsePortable,
                                             Impl::Label>::Given<Options...>,
                               Impl::NeedsDeferrable<Where, Options...>>) {
      Impl::Call const call("OneToMany::add_counts", options...);
      auto&& context = building(call, where);
      auto const input = Impl::argument("counts", counts);
      call.require_size(input, 0);
      Impl::with_valid<Options...>(call, context, input, Impl::Constraint{.highest = INT64_MAX},
                                   [&]<class Valid>(Valid const& valid) {
                                     Impl::for_each_index(
                                         "Upsweep::add counts", context.exec(), input.used,
                                         Impl::AddToRows<Base, Valid>{*this, valid});
                                   });
    }
  }

  /// Each row's count, between `zero` and the first fill.
  Array<std::int64_t const> counts() const {
    return Impl::first_items(storage_.counts, arrays_.tally ? arrays_.rows : 0);
  }

  /// Waits, grows the storage to the counts, and turns them into offsets. Rows that do not fit are
  /// an error, unless `what_fits`, as is a negative one, unless `drop_negative`.
  template <Impl::LocalOnly Where, class... Options>
  Needed finalize(Where const& where,
                  Options const&... options) requires(!Impl::has<Impl::Deferred, Options...>) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>,
                               Impl::Accepts<Impl::WhatFits, Impl::DropNegative,
                                             Impl::Label>::Given<Options...>>) {
      Impl::Call const call("OneToMany::finalize", options...);
      auto&& context = building(call, where);
      auto const counts = step<RowStep::count>();
      auto const [seen, items] = Impl::await_value<Impl::Counted>(context, [&](auto store) {
        Impl::run_job(context, Impl::scan_job(arrays_.rows + 1, counts, Impl::Discard{},
                                              Impl::AddCounts{}, Impl::Maybe<std::int64_t>{}, true,
                                              Impl::StoreCounted{arrays_.tally, store}));
      });
      require_sound(call, Impl::faults_at_finalize(seen, items));
      if (seen.negative_row < 0 && !Impl::has<Impl::DropNegative, Options...>) {
        call.fail(Impl::negative_row_text(seen.negative_row));
      }
      require_offsets_hold(call, items);

      // A copy that is left with the old content must not see offsets that pass its end.
      bool const moves_offsets = !lent_ && items > arrays_.capacity && storage_.shares_offsets();
      OneToMany next = *this;
      if (moves_offsets) next.storage_.offsets = {};
      if (!lent_) next.storage_.reserve(call, context.exec(), arrays_.rows, items);
      next.take_shape(arrays_.rows);
      next.most_items_ = std::max(most_items_, items);
      Needed const needed = next.arrays_.needed(seen, items);
      Impl::require_fit<Options...>(call, needed, arrays_.rows, next.arrays_.capacity);
      Impl::run_job(context, Impl::scan_job(arrays_.rows + 1, counts, next.offset_sink(), Sum{},
                                            Impl::Maybe<std::int64_t>{}, false,
                                            Impl::StartFilling<Arrays>{next.arrays_}));
      next.know_size(std::min(items, next.arrays_.capacity));
      *this = next;
      pad_lent_offsets(context);
      context.wait("Upsweep::wait for the offsets, which any instance may go on to fill");
      return needed;
    } else {
      return {};
    }
  }

  /// The same without a wait. The rows have only the room that `zero` left them.
  template <Impl::LocalOnly Where, class... Options>
  void finalize(Where const& where,
                Options const&... options) requires Impl::has<Impl::Deferred, Options...> {
    if constexpr (defers_step<Where,
                              Impl::Accepts<Impl::WhatFits, Impl::DropNegative, Impl::Deferred,
                                            Impl::Label>,
                              Options...>) {
      Impl::Call const call("OneToMany::finalize", options...);
      auto&& context = building(call, where);
      Impl::Scratch<std::int64_t, Impl::ExecOf<Where>> const items(context, 1);
      Impl::EndCounting<Arrays> const end{notes<Options...>(context),
                                          Impl::has<Impl::DropNegative, Options...>};
      Impl::run_job(context, Impl::scan_job(arrays_.rows + 1, step<RowStep::count>(),
                                            Impl::OffsetsIfSound<Arrays>{arrays_},
                                            Impl::AddCounts{}, Impl::Maybe<std::int64_t>{0, true},
                                            false, Impl::Store<std::int64_t>{items.data()}));
      Impl::deliver(context.exec(), end, items.data());
      pad_lent_offsets(context);
    }
  }

  /// Waits, ends appending, and leaves the unused rows empty. A row that had no room is an error,
  /// unless `what_fits`.
  template <Impl::LocalOnly Where, class... Options>
  Needed finalize_append(Where const& where, Options const&... options) requires(
      !Impl::has<Impl::Deferred, Options...>) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>,
                               Impl::Accepts<Impl::WhatFits, Impl::Label>::Given<Options...>>) {
      Impl::Call const call("OneToMany::finalize_append", options...);
      auto&& context = building(call, where);
      context.throw_kept_fault();
      close_rows(context);
      know_size(std::int64_t(Impl::await_copy(context, arrays_.offsets + arrays_.rows)));
      Impl::Tally const seen = Impl::await_copy(context, arrays_.tally);
      require_sound(call, seen.faults);
      Needed const needed = arrays_.needed(seen, 0);
      require_offsets_hold(call, needed.items);
      Impl::require_fit<Options...>(call, needed, arrays_.rows, arrays_.capacity);
      return needed;
    } else {
      return {};
    }
  }

  /// The same without a wait.
  template <Impl::LocalOnly Where, class... Options>
  void finalize_append(Where const& where,
                       Options const&... options) requires Impl::has<Impl::Deferred, Options...> {
    if constexpr (defers_step<Where, Impl::Accepts<Impl::WhatFits, Impl::Deferred, Impl::Label>,
                              Options...>) {
      Impl::Call const call("OneToMany::finalize_append", options...);
      auto&& context = building(call, where);
      Impl::EndAppending<Arrays> const end{notes<Options...>(context)};
      close_rows(context);
      Impl::deliver(context.exec(), end, arrays_.tally);
    }
  }

  /// Waits, and throws unless every row got as many fills as it was counted.
  // Without the options, Clang would let this hide the form for teams.
  template <Impl::LocalOnly Where, class... Options>
  void check_fill(Where const& where, Options const&... options) const
      requires(!Impl::has<Impl::Deferred, Options...>) {
    if constexpr (Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>,
                               Impl::Accepts<Impl::Label>::Given<Options...>>) {
      Impl::Call const call("OneToMany::check_fill", options...);
      auto&& context = building(call, where);
      std::int64_t const bad =
          Impl::await_fold(context, arrays_.rows + 1, step<RowStep::mismatch>(), Min{});
      if (bad <= arrays_.rows) {
        call.fail(Impl::mismatch_text(
            bad, bad < arrays_.rows ? Impl::await_copy(context, arrays_.counts + bad) : 0));
      }
      require_sound(call, Impl::await_copy(context, arrays_.tally).faults);
    }
  }

  /// The same without a wait.
  template <Impl::LocalOnly Where, class... Options>
  void check_fill(Where const& where,
                  Options const&... options) const requires Impl::has<Impl::Deferred, Options...> {
    if constexpr (defers_step<Where, Impl::Accepts<Impl::Deferred, Impl::Label>, Options...>) {
      Impl::Call const call("OneToMany::check_fill", options...);
      auto&& context = building(call, where);
      Impl::run_job(context, Impl::scan_job(arrays_.rows + 1, step<RowStep::mismatch>(),
                                            Impl::Discard{}, Min{}, Impl::Maybe<std::int64_t>{},
                                            true, Impl::EndFilling<Arrays>{notes(context)}));
    }
  }

  /// Sorts the items of each row. Takes the options of `sort`.
  template <Impl::LocalOnly Where, class... Options>
  void sort_rows(Where const& where, Options const&... options) const {
    if (arrays_.rows == 0) return;
    if constexpr (Impl::has<Impl::Deferred, Options...>) {
      Impl::Sort{}(where, content(deferred).items, by_offsets(offsets()), options...);
    } else {
      Impl::Sort{}(where, content(where), by_offsets(offsets()), options...);
    }
  }

 private:
  friend Impl::Rebuild;
  static constexpr std::int64_t unknown = -1;

  template <class Where, class Known, class... Options>
  static constexpr bool defers_step =
      Impl::passes<Impl::NeedsStorageIn<Impl::ExecOf<Where>, MemorySpace>,
                   typename Known::template Given<Options...>,
                   Impl::NeedsDeferrable<Where, Options...>>;

  /// Points the arrays at the storage, which holds so many rows.
  void take_shape(std::int64_t rows) {
    size_ = unknown;
    arrays_.offsets = storage_.offsets.data();
    arrays_.content = storage_.content.data();
    arrays_.rows = rows;
    // `append` keeps the number of rows and of items in one word.
    std::uint64_t const most =
        std::min<std::uint64_t>(std::numeric_limits<Offset>::max(),
                                INT64_MAX >> std::bit_width(std::uint64_t(rows)) << 1 | 1);
    arrays_.capacity = std::int64_t(std::min<std::uint64_t>(storage_.content.size(), most));
  }

  /// Lent storage may be rebuilt through a copy, so its size is always read from the offsets.
  void know_size(std::int64_t size) { size_ = lent_ ? unknown : size; }

  static void require_sound(Impl::Call const& call, int faults) {
    if (faults != 0) call.fail(Impl::problem_text(faults));
  }

  void require_offsets_hold(Impl::Call const& call, std::int64_t items) const {
    if (items < INT64_MAX && Impl::holds_up_to<Offset>(items)) return;
    call.fail("the Offset type is too narrow for ", items, " items");
  }

  /// Whether a build must go to other storage, since someone else still reads this.
  bool must_move() const { return borrowed_.data() != nullptr || (!lent_ && storage_.is_shared()); }

  /// The container that a build writes to, with what room it can have. This one stays as it is
  /// until it `become`s that.
  template <class Exec>
  OneToMany resized(Impl::Call const& call, Exec const& exec, std::int64_t rows, std::int64_t items,
                    bool no_headroom = false) const {
    OneToMany next;
    next.lent_ = lent_;
    next.most_items_ = most_items_;
    if (!must_move()) {
      next.storage_ = storage_;
    } else if (!spare_.is_shared()) {
      next.storage_ = spare_;
    }
    if (no_headroom && !lent_ && Impl::size_of(next.storage_.content) < items) {
      next.storage_.content = {};
    }
    next.resize(call, exec, rows, items);
    return next;
  }

  template <class Exec>
  void resize(Impl::Call const& call, Exec const& exec, std::int64_t rows, std::int64_t items) {
    require_offsets_hold(call, items);
    if (!lent_) storage_.reserve(call, exec, rows, items);
    most_items_ = std::max(most_items_, items);
    take_shape(std::min(rows, Impl::size_of(storage_.offsets) - 1));
  }

  /// Storage that a copy still reads becomes the spare. A program that keeps a copy of each build
  /// thus takes turns between two, and does not allocate.
  void become(OneToMany& next) {
    Storage const old = borrowed_.data() == nullptr ? storage_ : Storage();
    *this = std::exchange(next, {});
    bool const is_kept = !lent_ && old.offsets.data() != storage_.offsets.data() &&
                         old.content.data() != storage_.content.data() && old.is_shared();
    static_cast<Storage&>(spare_) = is_kept ? old : Storage();
  }

  /// A copy of lent rows shares the offsets, and may have more rows. To it, the rest are empty.
  template <class Exec>
  void pad_lent_offsets(Impl::Context<Exec>& context) const {
    std::int64_t const unused = Impl::size_of(storage_.offsets) - (arrays_.rows + 1);
    if (!lent_ || unused == 0) return;
    Offset* const last = arrays_.offsets + arrays_.rows;
    Impl::transform(Impl::pick_backend<Exec, 0>(), context, unused,
                    Impl::Strided<Offset const>{last, 0}, Impl::Contiguous<Offset>{last + 1});
  }

  template <class Exec>
  void close_rows(Impl::Context<Exec>& context) const {
    Impl::for_each_index("Upsweep::close rows", context.exec(), arrays_.rows + 1,
                         step<RowStep::close_append>());
    pad_lent_offsets(context);
  }

  std::int64_t fetch_size() const {
    if constexpr (std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
      return std::int64_t(arrays_.offsets[arrays_.rows]);
    } else {
      Offset size = 0;
      Kokkos::deep_copy(size, Kokkos::subview(storage_.offsets, arrays_.rows));
      return std::int64_t(size);
    }
  }

  template <class Exec>
  std::int64_t size_on(Impl::Context<Exec>& context) const {
    if (size_ != unknown) return size_;
    context.throw_kept_fault();
    auto const size = std::int64_t(Impl::await_copy(context, arrays_.offsets + arrays_.rows));
    return std::clamp<std::int64_t>(size, 0, arrays_.capacity);
  }

  template <class Where>
  decltype(auto) building(Impl::Call const& call, Where const& where) const {
    if (arrays_.tally == nullptr) call.fail("call zero() first");
    return Impl::context_of(where);
  }

  template <RowStep Step>
  Impl::EachRow<Step, Arrays> step() const {
    return {arrays_};
  }

  Impl::ClampedOffsets<Offset> offset_sink() const { return arrays_.offset_sink(); }

  template <class... Options, class Exec>
  Impl::BuildNotes<Arrays> notes(Impl::Context<Exec>& context) const {
    return {arrays_, context.deferred_note("rows"), !Impl::has<Impl::WhatFits, Options...>};
  }

  Storage storage_;
  Impl::NotCopied<Storage> spare_;
  /// Keeps offsets alive that belong to someone else. A rebuild leaves them, and their content.
  Array<Offset const> borrowed_;
  std::int64_t size_ = 0;
  /// The most that a build has asked for. A `deferred` one gets this room, even in other storage.
  std::int64_t most_items_ = 0;
  bool lent_ = false;
};

}  // namespace Upsweep
