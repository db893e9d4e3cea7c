// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A GPU's radix sort makes all its passes whatever the keys are. So a large sort first looks at a
// sample of them, and takes a shorter way if there is one. The sample only picks the way: whatever
// that relies on is checked on all keys.

#include <upsweep/algorithm/presorted.hpp>

namespace Upsweep::Impl {

/// The place of sample `k` among `n` keys. The golden ratio spreads the places evenly.
KOKKOS_FORCEINLINE_FUNCTION int64_t sample_place(int64_t k, int64_t n) {
  return int64_t((std::uint64_t(k + 1) * 0x9e3779b97f4a7c15U >> 32) * std::uint64_t(n) >> 32);
}

/// The bits in which each key differs from the first.
template <class Key, class Order>
struct KeyChanges {
  using value_type = typename Order::Ordinal;
  Contiguous<Key const> keys;
  Order order;

  KOKKOS_FORCEINLINE_FUNCTION value_type operator()(int64_t i) const {
    return order.ordinal(keys(i)) ^ order.ordinal(keys(0));
  }
  KOKKOS_FORCEINLINE_FUNCTION Contiguous<Key const> const& base() const { return keys; }
};

struct KeySample {
  static constexpr int size = 1024;
  /// How many keys are above the next, and above one that is far on.
  int descents, far_descents;
  std::uint64_t varying;

  KOKKOS_FUNCTION KeySample operator+(KeySample const& b) const {
    return {descents + b.descents, far_descents + b.far_descents, varying | b.varying};
  }
};

template <class Key, class Order>
struct SampleKeys {
  using value_type = KeySample;
  KeyChanges<Key, Order> changes;
  int64_t n, far;

  KOKKOS_FUNCTION KeySample operator()(int64_t k) const {
    int64_t const i = sample_place(k, n - far);
    auto const is_above = [&](int64_t j) {
      return int(changes.order(changes.keys(j), changes.keys(i)));
    };
    return {is_above(i + 1), is_above(i + far), changes(i)};
  }
};

/// Item `k` is 1 if two keys, drawn at random, are the same but for their lowest `shift` bits.
template <class Key, class Order>
struct SameHighBits {
  using value_type = int;
  KeyChanges<Key, Order> changes;
  int64_t n;
  int shift;

  KOKKOS_FUNCTION int operator()(int64_t k) const {
    int64_t const i = sample_place(k, n), j = sample_place(k * k + k + 1, n);
    return int(i != j && (changes(i) ^ changes(j)) >> shift == 0);
  }
};

/// The offsets of the runs of keys that are sorted by some bits, from `shift` on.
template <class Key, class Order>
struct OffsetsOfDigits {
  using value_type = int64_t;
  int64_t n;
  Contiguous<Key> keys;
  Order order;
  int shift;
  int64_t digits;

  KOKKOS_FUNCTION int64_t operator()(int64_t d) const {
    return partition_point(0, n, [&](int64_t i) {
      return (int64_t(order.ordinal(keys(i)) >> shift) & (digits - 1)) < d;
    });
  }
};

template <class Order>
concept HasWideKeys = ByRadix<Order> && !Order::floating && Order::key_bits == 64;

template <class Exec, class Job, class... Options>
class AdaptiveSort {
  using Key = typename Job::Key;
  using Order = typename Job::Order;
  static constexpr auto backend = pick_backend<Exec, sizeof(Key), Options...>();

 public:
  AdaptiveSort(Context<Exec>& context, Job const& job)
      : context_(context),
        job_(job),
        changes_{{job.entries.keys.data}, job.order},
        offsets_(context, (int64_t(1) << top_bits()) + 1) {}

  void run() const {
    AwaitedValue<KeySample, Exec> awaited(context_);
    SampleKeys<Key, Order> const samples{changes_, job_.n, 2 * window_shape(backend, job_).reach};
    run_job<Options...>(context_, scan_job(KeySample::size, samples, Discard{}, Sum{},
                                           Maybe<KeySample>{}, true, awaited.store()));
    // A workspace must be warm for whatever keys come next, and nothing may fail halfway.
    context_.reserve_for([&] {
      sort_outliers<Options...>(context_, job_);
      sort_in_windows(backend, context_, job_);
      await_in_order<Options...>(context_, job_);
      await_varying();
      sort_by(job_.order.bits);
      // A backend may have another method for a key's highest bits alone.
      if constexpr (takes_bits) sort_by({1, Order::key_bits});
    });
    KeySample const sample = awaited.wait();
    constexpr int few = KeySample::size / 24;
    bool const is_local = sample.far_descents == 0;
    if (is_local && sample.descents == 0 && await_in_order<Options...>(context_, job_)) return;
    bool const has_few = sample.descents <= few && sample.far_descents <= few;
    if (has_few && sort_outliers<Options...>(context_, job_)) return;
    if (is_local) {
      sort_in_windows(backend, context_, job_);
      if (await_in_order<Options...>(context_, job_) || sort_outliers<Options...>(context_, job_))
        return;
    }
    sort_varying_bits(sample.varying);
  }

 private:
  /// For some bits alone, a vendor's sort would tell -0.0 from 0.0.
  static constexpr bool takes_bits = !Order::floating;
  static constexpr bool is_wide = HasWideKeys<Order>;

  static Bits range_of(std::uint64_t varying) {
    return {varying == 0 ? 0 : std::countr_zero(varying), int(std::bit_width(varying))};
  }
  static int passes_of(Bits bits) { return Passes{bits.begin, bits.end}.count(); }

  std::uint64_t await_varying() const {
    return await_fold<Options...>(context_, job_.n, changes_, BitOr{});
  }

  void sort_by(Bits bits) const {
    Order order = job_.order;
    order.bits = bits;
    sort_arrays<Options...>(context_, job_.n, job_.entries.keys, job_.entries.values, order);
  }

  void sort_varying_bits([[maybe_unused]] std::uint64_t sampled) const {
    Bits bits = job_.order.bits;
    if constexpr (takes_bits) {
      if (passes_of(range_of(sampled)) < passes_of(bits) ||
          (is_wide && range_of(sampled).end < bits.end)) {
        bits = range_of(await_varying());
      }
    }
    if constexpr (is_wide) {
      if (bits.end - bits.begin > top_bits() + 24 && are_spread(bits.end)) {
        return sort_from_top(bits.end);
      }
    }
    sort_by(bits);
  }

  /// So many of the highest bits tell keys apart into runs that fit a window.
  int top_bits() const { return std::max(int(std::bit_width(std::uint64_t(job_.n))) - 11, 16); }

  /// Whether those runs are about as short as they would be for random keys.
  bool are_spread(int top) const {
    constexpr int expected = 4;
    SameHighBits<Key, Order> const same{changes_, job_.n, top - top_bits()};
    return await_fold<Options...>(context_, int64_t(expected) << top_bits(), same, Sum{}) <=
           4 * expected;
  }

  /// Sorts by the highest bits, and then each run of the same by merging.
  void sort_from_top(int top) const {
    int const shift = top - top_bits();
    int64_t const digits = int64_t(1) << top_bits();
    sort_by({shift, top});
    Contiguous<int64_t> const offsets{offsets_.data()};
    transform_each(
        backend, context_, digits + 1,
        OffsetsOfDigits<Key, Order>{job_.n, job_.entries.keys, job_.order, shift, digits}, offsets);
    using Segments = SortBounds<Contiguous<int64_t>, false>;
    segmented_sort_kernel(backend, context_,
                          SegmentedSortJob<Job, Segments>{job_, {{digits, offsets}}});
  }

  Context<Exec>& context_;
  Job job_;
  KeyChanges<Key, Order> changes_;
  /// Every way has these, so that all find their large scratch at the same depth of the stack.
  MemberIf<is_wide, Scratch<int64_t, Exec>> offsets_;
};

/// Whether the size and the options of a sort let it wait for a sample.
template <class Exec, class... Options>
constexpr bool may_adapt(int64_t n) {
  return std::is_same_v<Exec, GpuSpace> && waits_to_check<Options...> &&
         !has<CountKind, Options...> && n >= tuning_row.min_adaptive_sort_items && n <= INT32_MAX;
}

/// The same as `sort_arrays`. For many keys on a GPU it waits, unless the options forbid that.
template <class... Options, class Exec, class Key, class Values, class Order>
void sort_adaptively(Context<Exec>& context, int64_t n, Contiguous<Key> const& keys,
                     Values const& values, Order const& order) {
  using Job = SortJob<Key, ValueOf<Values>, Order>;
  constexpr auto backend = pick_backend<Exec, sizeof(Key), Options...>();
  if constexpr (ByRadix<Order> && sizeof(Key) >= 4 && waits_to_check<Options...> &&
                !has<CountKind, Options...> && SortsInWindows<decltype(backend), Job>) {
    if (may_adapt<Exec, Options...>(n) && !context.is_dry() && order.bits.begin < order.bits.end &&
        !is_capturing(context.exec())) {
      return AdaptiveSort<Exec, Job, Options...>(context, {n, {keys, values}, order}).run();
    }
  }
  // This stands for the offsets above, so that a workspace which is warm for that is so for this.
  MemberIf<HasWideKeys<Order> && SortsInWindows<decltype(backend), Job>,
           Scratch<int64_t, Exec>> const level(context, 0);
  sort_arrays<Options...>(context, n, keys, values, order);
}

}  // namespace Upsweep::Impl
