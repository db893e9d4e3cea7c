// SPDX-License-Identifier: BSD-3-Clause
// A real View of more than 2^32 items. It takes 13 GB, so only a device with that much runs it.

#include <contract/trial.hpp>

namespace Testing {

using Byte = std::uint8_t;

/// As a loop, writes each item by the rule. As a reduction, counts the items that break it.
template <class Rule>
struct ByRule {
  Byte* items;
  Rule rule;

  KOKKOS_FUNCTION void operator()(int64_t i) const { items[i] = rule(i); }
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t& wrong) const {
    wrong += int64_t(items[i] != rule(i));
  }
};

// The input repeats 0 to 250. No power of two is a multiple of that, so a cut index shows.
inline constexpr int64_t byte_period = 251;

struct CyclingBytes {
  KOKKOS_FUNCTION Byte operator()(int64_t i) const { return Byte(i % byte_period); }
};

struct ScannedBytes {
  KOKKOS_FUNCTION Byte operator()(int64_t i) const {
    int64_t const last = i % byte_period;
    return Byte(i / byte_period * (byte_period * (byte_period - 1) / 2) + last * (last + 1) / 2);
  }
};

struct NonzeroByte {
  KOKKOS_FUNCTION bool operator()(Byte x) const { return x != 0; }
};

struct SelectedBytes {
  KOKKOS_FUNCTION Byte operator()(int64_t i) const { return Byte(i % (byte_period - 1) + 1); }
};

struct SortedBytes {
  int64_t cycles;
  KOKKOS_FUNCTION Byte operator()(int64_t i) const { return Byte(i / cycles); }
};

struct AddBytes {
  KOKKOS_FUNCTION Byte operator()(Byte a, Byte b) const { return Byte(a + b); }
};

using LongRange = Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>>;

template <class Rule>
int64_t count_wrong(Vector<Byte> const& items, int64_t n, Rule const& rule) {
  int64_t wrong = 0;
  Kokkos::parallel_reduce(LongRange(0, n), ByRule<Rule>{items.data(), rule}, wrong);
  return wrong;
}

void expect_cycles(int64_t cycles) {
  int64_t const n = cycles * byte_period;
  Upsweep::Workspace const ws{Exec()};
  Vector<Byte> const in("in", n), out("out", n);
  Kokkos::parallel_for(LongRange(0, n), ByRule<CyclingBytes>{in.data(), {}});

  Upsweep::inclusive_scan(ws, in, out);
  EXPECT_EQ(count_wrong(out, n, ScannedBytes{}), 0);
  EXPECT_EQ(Upsweep::select(ws, in, out, NonzeroByte{}), n - cycles);
  EXPECT_EQ(count_wrong(out, n - cycles, SelectedBytes{}), 0);
  Upsweep::inclusive_scan(ws, in, out, Upsweep::op(AddBytes{}));
  EXPECT_EQ(count_wrong(out, n, ScannedBytes{}), 0);
  Upsweep::sort(ws, in);
  EXPECT_EQ(count_wrong(in, n, SortedBytes{cycles}), 0);
}

inline std::size_t free_device_bytes() {
  std::size_t free_bytes = 0;
#ifdef KOKKOS_ENABLE_CUDA
  std::size_t all_bytes = 0;
  EXPECT_EQ(cudaMemGetInfo(&free_bytes, &all_bytes), cudaSuccess);
#endif
  return free_bytes;
}

TEST(Large, AMillionItems) { expect_cycles(4000); }

TEST(Large, AViewPastTwoToThe32) {
  if (free_device_bytes() < std::size_t(16) << 30) GTEST_SKIP() << "needs a GPU with 16 GiB free";
  // So many that even the selection passes 2^32.
  expect_cycles((int64_t(1) << 32) / (byte_period - 1) + 1000);
}

}  // namespace Testing
