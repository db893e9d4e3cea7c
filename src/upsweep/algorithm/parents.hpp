#pragma once

// Conversions between the two descriptions of sorted groups: offsets, and each item's parent.

#include <upsweep/algorithm/expand.hpp>

namespace Upsweep {
namespace Impl {

/// Each item writes the offsets of the groups from its predecessor's up to its own. Since many
/// groups in a row may be empty, it skips whole chunks of them, and further calls take one each.
template <class Parents, class Offsets>
struct WriteOffsets {
  static constexpr int64_t chunk = 32;
  Parents parents;
  int64_t n;
  int64_t groups;
  Offsets offsets;

  int64_t calls() const { return n + 1 + (groups + 1) / chunk; }

  KOKKOS_FUNCTION int64_t parent(int64_t i) const { return i < n ? int64_t(parents(i)) : groups; }

  KOKKOS_FUNCTION void fill(int64_t begin, int64_t end, int64_t offset) const {
    for (int64_t g = begin; g < end; ++g) offsets(g, offset);
  }

  KOKKOS_FUNCTION void operator()(int64_t k) const {
    if (k <= n) {
      int64_t const begin = k > 0 ? parent(k - 1) + 1 : 0;
      int64_t const end = parent(k) + 1;
      if (begin == end) return;
      int64_t const skip_from = Kokkos::min(ceil_div(begin, chunk) * chunk, end);
      fill(begin, skip_from, k);
      fill(Kokkos::max(end / chunk * chunk, skip_from), end, k);
    } else {
      int64_t const begin = (k - n - 1) * chunk;
      int64_t const i = partition_point(0, n, [&](int64_t j) { return parent(j) < begin; });
      if (parent(i) >= begin + chunk - 1) fill(begin, begin + chunk, i);
    }
  }
};

/// Checks `parents`, which waits, and writes their `groups + 1` offsets.
template <class... Options, class Exec, class In, class Offsets>
void write_offsets(Call const& call, Context<Exec>& context, Argument<In> const& parents,
                   int64_t groups, Offsets const& offsets) {
  require_valid<Options...>(call, context, parents, {.highest = groups - 1, .sorted = true});
  WriteOffsets<decltype(source_of(parents.value)), Offsets> const write{
      source_of(parents.value), parents.used, groups, offsets};
  for_each_index("Upsweep::offsets from parents", context.exec(), write.calls(), write);
}

inline void require_groups(Call const& call, int64_t groups) {
  if (groups < 0) call.fail("the number of groups is negative: ", groups);
}

struct ParentsToOffsets {
  template <FromHost Where, class Parents, class Offsets, class... Options>
  void operator()(Where const& where, Parents const& parents, int64_t groups,
                  Offsets const& offsets, Options const&... options) const {
    require_one_device<Where>();
    require_input<ExecOf<Where>, Parents>();
    require_integers<Parents>();
    require_output<ExecOf<Where>, Offsets>();
    Accepts<Unchecked, UsePortable, Label>::check<Options...>();

    Call const call("parents_to_offsets", options...);
    require_groups(call, groups);
    auto const input = argument("parents", parents);
    auto const output = argument("offsets", offsets, groups + 1);
    call.require_size(input, 0);
    call.require_size(output, groups + 1);
    call.require_range(output, input.used);
    call.require_apart(output, input);
    auto&& context = context_of(where);
    write_offsets<Options...>(call, context, input, groups, sink_of(offsets));
  }
};

/// The counts, the `emit` and the total with which `expand` writes parents.
template <class Offsets, class Parents, class Total>
struct ParentWriter {
  using value_type = int64_t;
  Offsets offsets;
  Parents parents;
  Total total;

  KOKKOS_FUNCTION int64_t offset(int64_t s) const { return static_cast<int64_t>(offsets(s)); }
  KOKKOS_FUNCTION int64_t operator()(int64_t s) const { return offset(s + 1) - offset(s); }
  KOKKOS_FUNCTION void operator()(int64_t s, int64_t k, int64_t) const {
    parents(offset(s) + k, s);
  }

  struct End {
    ParentWriter writer;
    KOKKOS_FUNCTION void operator()(int64_t items) const { writer.total(writer.offset(0) + items); }
  };
};

struct OffsetsToParents {
  template <FromHost Where, class Offsets, class Parents, class... Options>
  auto operator()(Where const& where, Offsets const& offsets, Parents const& parents,
                  Options const&... options) const {
    require_one_device<Where>();
    require_input<ExecOf<Where>, Offsets>();
    require_integers<Offsets>();
    require_output<ExecOf<Where>, Parents>();
    Accepts<TotalKind, Unchecked, UsePortable, Label>::check<Options...>();

    Call const call("offsets_to_parents", options...);
    auto const input = argument("offsets", offsets);
    auto const output = argument("parents", parents);
    call.require_size(input, 1);
    call.require_range(output, input.used - 2);
    call.require_all_apart(std::tuple(input), output, total_argument(options...));
    auto&& context = context_of(where);
    require_valid<Options...>(call, context, input, {.highest = INT64_MAX, .sorted = true});
    auto const work = [&](auto total) {
      using Writer = ParentWriter<decltype(source_of(offsets)), decltype(capped_sink_of(parents)),
                                  decltype(total)>;
      Writer const writer{source_of(offsets), capped_sink_of(parents), total};
      run_expand<false, Options...>(context, input.used - 1, writer, writer,
                                    typename Writer::End{writer}, nullptr);
    };
    return with_count(context, work, options...);
  }
};

}  // namespace Impl

/// `parents_to_offsets(where, parents, groups, offsets, options...)`: the `groups + 1` offsets of
/// parents that do not decrease. Waits to check them, unless `unchecked`.
UPSWEEP_IMPL_FUNCTION<Impl::ParentsToOffsets> parents_to_offsets{};

/// `offsets_to_parents(where, offsets, parents, options...)`: `parents[i] = s` for each item `i` of
/// segment `s`. Writes what fits, and returns the length needed, which is the last offset.
UPSWEEP_IMPL_FUNCTION<Impl::OffsetsToParents> offsets_to_parents{};

}  // namespace Upsweep
