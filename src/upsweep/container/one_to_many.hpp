#pragma once

#include <limits>
#include <upsweep/algorithm/sort.hpp>
#include <upsweep/container/rows.hpp>

namespace Upsweep {
namespace Impl {

struct Rebuild;

template <class Rows, class Counts>
struct AddToRows {
  Rows rows;
  Counts counts;

  KOKKOS_FUNCTION void operator()(int64_t r) const {
    if (auto const items = static_cast<int64_t>(counts(r)); items != 0) rows.count(r, items);
  }
};

}  // namespace Impl

/// Rows of indices in CSR form, which kernels can read. Copies are shallow, like Views: capture it
/// again after each call from the host that changes it.
template <class Index, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          class Offset = std::int64_t>
class OneToMany : public Impl::Rows<Index, Offset, std::int64_t> {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: a OneToMany's second parameter is a memory space");
  using Base = Impl::Rows<Index, Offset, std::int64_t>;
  using Arrays = Impl::RowArrays<Index, Offset, std::int64_t>;
  using RowStep = Impl::RowStep;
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
    static_assert(std::is_same_v<typename Offsets::value_type, Offset> &&
                      std::is_same_v<typename Content::value_type, Index>,
                  "Upsweep: lend a OneToMany non-const Views of its own Offset and Index types");
    Impl::Call const call("OneToMany");
    auto const lent = [&](auto const& x) {
      if (x.used > 1 && x.value.stride(0) != 1) call.fail(x.name(), " must have a stride of 1");
      return x;
    };
    call.require_size(Impl::argument("offsets", offsets), 1);
    call.require_apart(lent(Impl::argument("offsets", offsets)),
                       lent(Impl::argument("content", content)));
    adopt(offsets, content, Impl::size_of(offsets) - 1, unknown);
  }

  /// `num_rows() + 1` offsets into the content; none before the first build.
  KOKKOS_FUNCTION Array<Offset> offsets() const {
    return Impl::first_items(offsets_, arrays_.offsets ? arrays_.rows + 1 : 0);
  }

  /// The items of all rows. If only the device knows how many there are, the host waits for
  /// every instance, since it cannot tell which one built them.
  KOKKOS_FUNCTION Array<Index> content() const {
    std::int64_t size = size_;
    if (size == unknown) {
      KOKKOS_IF_ON_DEVICE((size = std::int64_t(arrays_.offsets[arrays_.rows]);))
      KOKKOS_IF_ON_HOST((size = fetch_size();))
    }
    return Impl::first_items(content_, Kokkos::clamp<std::int64_t>(size, 0, arrays_.capacity));
  }

  /// The same, but any wait is for this instance only.
  template <Impl::LocalOnly Where>
  Array<Index> content(Where const& where) const {
    Impl::require_input<Impl::ExecOf<Where>, Array<Index>>();
    auto&& context = Impl::context_of(where);
    return Impl::first_items(content_, size_on(context));
  }

  /// Has `size()`, `[k]`, `begin()` and `end()`.
  KOKKOS_FUNCTION Impl::Row<Index> row(std::int64_t r) const {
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
    Impl::Call const call("OneToMany::zero");
    auto&& context = Impl::context_of(where);
    Impl::require_groups(call, num_rows);
    if (items < 0) call.fail("the number of items is negative: ", items);
    auto const counts =
        Impl::with_room(call, context.exec(), counts_, num_rows, "Upsweep::OneToMany::counts");
    auto const tally =
        Impl::with_room(call, context.exec(), tally_, 1, "Upsweep::OneToMany::tally");
    resize(call, context.exec(), num_rows, items);
    counts_ = counts;
    tally_ = tally;
    arrays_.counts = counts.data();
    arrays_.tally = tally.data();
    arrays_.rows_asked = num_rows;
    Impl::for_each_index("Upsweep::zero rows", context.exec(), arrays_.rows + 1,
                         step<RowStep::zero>());
  }

  /// Adds `counts[r]` to the count of each row `r`. Waits to check them, unless `unchecked`.
  template <Impl::LocalOnly Where, class Counts, class... Options>
  void add_counts(Where const& where, Counts const& counts, Options const&... options) const {
    Impl::require_input<Impl::ExecOf<Where>, Counts>();
    Impl::require_integers<Counts>();
    Impl::Accepts<Impl::Unchecked, Impl::UsePortable, Impl::Label>::check<Options...>();
    Impl::Call const call("OneToMany::add_counts", options...);
    auto&& context = building(call, where);
    auto const input = Impl::argument("counts", counts);
    call.require_size(input, 0);
    Impl::require_valid<Options...>(call, context, input, {.highest = INT64_MAX});
    Impl::for_each_index(
        "Upsweep::add counts", context.exec(), input.used,
        Impl::AddToRows<Base, decltype(Impl::source_of(counts))>{*this, Impl::source_of(counts)});
  }

  /// Each row's count, between `zero` and the first fill.
  Array<std::int64_t const> counts() const {
    return Impl::first_items(counts_, arrays_.tally ? arrays_.rows : 0);
  }

  /// Waits, grows the storage to the counts, and turns them into offsets.
  template <Impl::LocalOnly Where>
  Needed finalize(Where const& where) {
    Impl::Call const call("OneToMany::finalize");
    auto&& context = building(call, where);
    auto const counts = step<RowStep::count>();
    std::int64_t const items =
        Impl::await_fold(context, arrays_.rows + 1, counts, Impl::AddCounts{});
    require_offsets_hold(call, items < 0 ? INT64_MAX : items);
    if (!lent_) {
      auto const content = Impl::with_room(call, context.exec(), content_, items, content_label);
      adopt(offsets_, content, arrays_.rows, unknown);
    }
    Impl::run_job(context, Impl::scan_job(arrays_.rows + 1, counts, offset_sink(), Sum{},
                                          Impl::Maybe<std::int64_t>{}, false, Impl::NoTotal{}));
    size_ = std::min(items, arrays_.capacity);
    return conclude(call, context, items);
  }

  /// Waits, ends appending, and leaves the unused rows empty.
  template <Impl::LocalOnly Where>
  Needed finalize_append(Where const& where) {
    Impl::Call const call("OneToMany::finalize_append");
    auto&& context = building(call, where);
    Impl::for_each_index("Upsweep::close rows", context.exec(), arrays_.rows + 1,
                         step<RowStep::close_append>());
    size_ = std::int64_t(Impl::await_item(context, Impl::source_of(offsets_), arrays_.rows));
    Needed const needed = conclude(call, context, 0);
    require_offsets_hold(call, needed.items);
    return needed;
  }

  /// Waits, and throws unless every row got as many fills as it was counted.
  template <Impl::LocalOnly Where>
  void check_fill(Where const& where) const {
    Impl::Call const call("OneToMany::check_fill");
    auto&& context = building(call, where);
    std::int64_t const bad =
        Impl::await_fold(context, arrays_.rows + 1, step<RowStep::mismatch>(), Min{});
    if (bad == arrays_.rows) call.fail("the fills past the last row do not match their count");
    if (bad < arrays_.rows) {
      std::int64_t const left = Impl::await_item(context, Impl::source_of(counts_), bad);
      call.fail("row ", bad, " got ", std::abs(left), left > 0 ? " fewer" : " more",
                " fills than its count");
    }
    conclude(call, context, 0);
  }

  /// Sorts the items of each row. Takes the options of `sort`.
  template <Impl::LocalOnly Where, class... Options>
  void sort_rows(Where const& where, Options const&... options) const {
    if (arrays_.rows == 0) return;
    Impl::Sort{}(where, content(where), by_offsets(offsets()), options...);
  }

 private:
  friend Impl::Rebuild;
  static constexpr std::int64_t unknown = -1;
  static constexpr char const* content_label = "Upsweep::OneToMany::content";

  void adopt(Array<Offset> const& offsets, Array<Index> const& content, std::int64_t rows,
             std::int64_t size) {
    offsets_ = offsets;
    content_ = content;
    size_ = size;
    arrays_.offsets = offsets.data();
    arrays_.content = content.data();
    arrays_.rows = rows;
    // `append` keeps the number of rows and of items in one word.
    std::uint64_t const most =
        std::min<std::uint64_t>(std::numeric_limits<Offset>::max(),
                                INT64_MAX >> std::bit_width(std::uint64_t(rows)) << 1 | 1);
    arrays_.capacity = std::int64_t(std::min<std::uint64_t>(content.size(), most));
  }

  void require_offsets_hold(Impl::Call const& call, std::int64_t items) const {
    if (items < INT64_MAX && Impl::holds_up_to<Offset>(items)) return;
    call.fail("the Offset type is too narrow for ", items, " items");
  }

  /// Makes what room it can, and forgets the rows. If that throws, they are as they were.
  template <class Exec>
  void resize(Impl::Call const& call, Exec const& exec, std::int64_t rows, std::int64_t items) {
    static_assert(Impl::Reachable<Array<Index>, Exec>,
                  "Upsweep: the execution space cannot reach this container's memory space");
    require_offsets_hold(call, items);
    if (borrowed_.data() != nullptr) {
      OneToMany own;
      own.resize_storage(call, exec, rows, items);
      *this = own;
    } else {
      resize_storage(call, exec, rows, items);
    }
  }

  template <class Exec>
  void resize_storage(Impl::Call const& call, Exec const& exec, std::int64_t rows,
                      std::int64_t items) {
    if (lent_) {
      adopt(offsets_, content_, std::min(rows, Impl::size_of(offsets_) - 1), unknown);
    } else {
      adopt(Impl::with_room(call, exec, offsets_, rows + 1, "Upsweep::OneToMany::offsets"),
            Impl::with_room(call, exec, content_, items, content_label), rows, unknown);
    }
    arrays_.tally = nullptr;
  }

  std::int64_t fetch_size() const {
    if constexpr (std::is_same_v<MemorySpace, Kokkos::HostSpace>) {
      return std::int64_t(arrays_.offsets[arrays_.rows]);
    } else {
      Offset size = 0;
      Kokkos::deep_copy(size, Kokkos::subview(offsets_, arrays_.rows));
      return std::int64_t(size);
    }
  }

  template <class Exec>
  std::int64_t size_on(Impl::Context<Exec>& context) const {
    if (size_ != unknown) return size_;
    auto const size =
        std::int64_t(Impl::await_item(context, Impl::source_of(offsets_), arrays_.rows));
    return std::clamp<std::int64_t>(size, 0, arrays_.capacity);
  }

  template <class Where>
  decltype(auto) building(Impl::Call const& call, Where const& where) const {
    Impl::require_output<Impl::ExecOf<Where>, Array<Index>>();
    if (arrays_.tally == nullptr) call.fail("call zero() first");
    return Impl::context_of(where);
  }

  template <RowStep Step>
  Impl::EachRow<Step, Arrays> step() const {
    return {arrays_};
  }

  Impl::ClampedOffsets<Offset> offset_sink() const { return {arrays_.offsets, arrays_.capacity}; }

  template <class Exec>
  Needed conclude(Impl::Call const& call, Impl::Context<Exec>& context, std::int64_t items) const {
    Impl::Tally const seen = Impl::await_item(context, Impl::source_of(tally_), 0);
    if (seen.too_large != 0) call.fail("an item does not fit the Index type");
    return arrays_.needed(seen, items);
  }

  Array<Offset> offsets_;
  Array<Index> content_;
  Array<std::int64_t> counts_;
  Array<Impl::Tally> tally_;
  /// Keeps offsets alive that belong to someone else. A rebuild leaves them, and their content.
  Array<Offset const> borrowed_;
  std::int64_t size_ = 0;
  bool lent_ = false;
};

namespace Impl {

template <class T>
inline constexpr bool is_one_to_many = false;
template <class... Types>
inline constexpr bool is_one_to_many<OneToMany<Types...>> = true;

/// What the calls that build a whole `OneToMany` need of it.
struct Rebuild {
  /// Makes room, and calls `write(rows, offsets, content)` with the number of rows that fit and two
  /// sinks that cut off what does not. `items` may be an upper bound, unless `exact`.
  template <class Exec, class Rows, class Write>
  static Needed run(Call const& call, Context<Exec>& context, Rows& rows, int64_t num_rows,
                    int64_t items, bool exact, Write const& write) {
    Rows result = rows;
    result.resize(call, context.exec(), num_rows, items);
    write(result.num_rows(), result.offset_sink(),
          capped_sink_of(first_items(result.content_, result.capacity())));
    bool const fits = result.num_rows() == num_rows && items <= result.capacity();
    if (exact) result.size_ = fits ? items : result.size_on(context);
    rows = result;
    return {num_rows, items, fits};
  }

  /// Whether the storage is the caller's, and has no room for so many items.
  template <class Rows>
  static bool is_short_of(Rows const& rows, int64_t items) {
    return rows.lent_ && rows.capacity() < items;
  }

  template <class Rows, class... Inputs>
  static void require_apart(Call const& call, Rows const& rows, Argument<Inputs> const&... inputs) {
    call.require_all_apart(std::tuple(inputs...), argument("offsets", rows.offsets_),
                           argument("content", rows.content_));
  }

  /// Rows that show Views which they may not overwrite.
  template <class Rows, class Offsets, class Content>
  static Rows borrow(Offsets const& offsets, Content const& content) {
    using Offset = typename Rows::offset_type;
    Rows rows;
    if (offsets.size() == 0) return rows;
    rows.borrowed_ = offsets;
    rows.adopt(decltype(rows.offsets_)(const_cast<Offset*>(offsets.data()), offsets.size()),
               content, size_of(offsets) - 1, Rows::unknown);
    return rows;
  }

  /// The offsets, in a View that keeps them alive.
  template <class Rows>
  static auto shared_offsets(Rows const& rows) {
    return rows.borrowed_.data() ? rows.borrowed_ : decltype(rows.borrowed_)(rows.offsets());
  }
};

}  // namespace Impl
}  // namespace Upsweep
