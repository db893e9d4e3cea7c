// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/events.hpp>
#include <support/segments.hpp>
#include <support/sorting.hpp>

namespace Testing {

/// The first `k` of each segment's order, padded with -1, and then one more item that is untouched.
std::vector<int> first_of(std::vector<int> const& order, Offsets const& offsets, int k) {
  std::vector<int> first;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (int i = offsets[s]; i < offsets[s] + k; ++i) {
      first.push_back(i < offsets[s + 1] ? order[i] : -1);
    }
  }
  first.push_back(-7);
  return first;
}

TEST(TopK, IsTheStartOfTheStableOrder) {
  for (int n : {0, 5, 4097, 70001}) {
    auto falling = indices_below(n);
    std::reverse(falling.begin(), falling.end());
    for (auto const& items : {random_items(n, 0, INT32_MAX), random_items(n, 0, 50), falling}) {
      auto const keys = to_device(items);
      auto const order = stable_order(items), by_digit = stable_order(items, ByLastDigit{});
      for (int k : {0, 1, 10, 500, 9000}) {
        SCOPED_TRACE(testing::Message() << k << " of " << n);
        auto const out = filled(k + 1, -7);
        Upsweep::top_k(Exec(), keys, k, out);
        EXPECT_TRUE(holds(out, first_of(order, {0, n}, k)));
        Upsweep::top_k(Exec(), keys, k, out, Upsweep::compare(ByLastDigit{}), Upsweep::portable);
        EXPECT_TRUE(holds(out, first_of(by_digit, {0, n}, k)));
      }
    }
  }
}

TEST(TopK, OfEachSegment) {
  for (int longest : {40, 2000}) {
    Offsets const offsets = offsets_from(9000, {0, 1, 15, 16, 17, longest});
    // The lowest of these go last, and equal what a kernel pads with.
    auto const items = random_items(9003, INT32_MIN, INT32_MIN + 20);
    auto const order = order_in_segments(items, offsets, std::greater<>());
    for (int k : {1, 16, 17}) {
      auto const out = filled(k * (std::ssize(offsets) - 1) + 1, -7);
      Upsweep::top_k(Exec(), to_device(items), k, out, Upsweep::by_offsets(to_device(offsets)),
                     Upsweep::descending);
      EXPECT_TRUE(holds(out, first_of(order, offsets, k))) << longest << ' ' << k;
    }
  }
}

TEST(TopK, OfATakenInputWithoutAWait) {
  auto items = random_items(20000, INT32_MAX - 50, INT32_MAX);
  auto const keys = to_device(items);
  auto const out = filled(11, -7);
  Upsweep::Workspace const ws{Exec()};
  for (int count : {12345, 4}) {
    auto const held = to_device<int>({count});
    auto const taken = Upsweep::take(keys, Scalar<int>(held.data()));
    EXPECT_TRUE(events_of([&] { Upsweep::top_k(ws, taken, 10, out); }).fences.empty());
    items.resize(count);
    EXPECT_TRUE(holds(out, first_of(stable_order(items), {0, count}, 10)));
  }
}

TEST(TopK, BadArguments) {
  auto const keys = to_device<int>({3, 1, 2});
  auto const call = [&](int k, auto const& out) { Upsweep::top_k(Exec(), keys, k, out); };
  EXPECT_TRUE(throws([&] { call(-1, filled(3, 0)); }, {"top_k", "k is -1"}));
  EXPECT_TRUE(throws([&] { call(2, filled(1, 0, "few")); }, {"\"few\" has 1", "2"}));
  EXPECT_TRUE(throws([&] { call(4, filled(4, 0U)); }, {"signed"}));
  EXPECT_TRUE(throws([&] { call(2, keys); }, {"overlaps"}));
}

}  // namespace Testing
