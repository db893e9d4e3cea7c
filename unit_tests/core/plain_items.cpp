// SPDX-License-Identifier: BSD-3-Clause
// Items with a hand-written copy constructor, as the three-vectors of MD codes have.

#include <Upsweep.hpp>
#include <support/sorting.hpp>

namespace Testing {

template <class T, int N>
struct Vec {
  T x[N];

  KOKKOS_FUNCTION Vec() : x{} {}
  KOKKOS_FUNCTION explicit Vec(int value) {
    for (T& part : x) part = T(value);
  }
  KOKKOS_FUNCTION Vec(Vec const& other) { *this = other; }
  KOKKOS_FUNCTION ~Vec() {}  // NOLINT(modernize-use-equals-default)
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  KOKKOS_FUNCTION Vec& operator=(Vec const& other) {
    for (int k = 0; k < N; ++k) x[k] = other.x[k];
    return *this;
  }
  KOKKOS_FUNCTION Vec& operator+=(Vec const& other) {
    for (int k = 0; k < N; ++k) x[k] += other.x[k];
    return *this;
  }
  KOKKOS_FUNCTION bool operator<(Vec const& other) const { return x[0] < other.x[0]; }
  KOKKOS_FUNCTION bool operator==(Vec const& other) const { return x[0] == other.x[0]; }
};

}  // namespace Testing

template <class T, int N>
inline constexpr bool Upsweep::copies_as_bytes<Testing::Vec<T, N>> = true;

namespace Testing {

struct StartsOdd {
  template <class V>
  KOKKOS_FUNCTION bool operator()(V const& v) const {
    return int(v.x[0]) % 2 != 0;
  }
};

template <class V>
std::vector<V> vectors_of(std::vector<int> const& values) {
  return {values.begin(), values.end()};
}

TEST(PlainItems, AreScannedSortedAndStored) {
  using V = Vec<double, 3>;
  auto const values = random_items(30011, 0, 99);
  auto const items = to_device(vectors_of<V>(values));
  auto const out = to_device(vectors_of<V>(values));
  auto sums = values;
  std::inclusive_scan(sums.begin(), sums.end(), sums.begin());
  Upsweep::inclusive_scan(Exec(), items, out);
  EXPECT_TRUE(holds(out, vectors_of<V>(sums)));

  Upsweep::SparseMap<int, V> map;
  map.insert(Exec(), filled(values.size(), 4), items, Upsweep::Sum{});
  EXPECT_TRUE(holds(map.values(), {V(sums.back())}));

  Upsweep::sort_by_key(Exec(), to_device(values), items);
  EXPECT_TRUE(holds(items, vectors_of<V>(picked(values, stable_order(values)))));
}

// Kernels move items of 8 bytes as words.
TEST(PlainItems, AreKeysAndAreSelected) {
  using V = Vec<float, 2>;
  auto values = random_items(30011, 0, 99);
  auto const items = to_device(vectors_of<V>(values));
  Upsweep::sort(Exec(), items);
  int64_t const odd = Upsweep::select(Exec(), items, items, StartsOdd{});
  std::sort(values.begin(), values.end());
  std::erase_if(values, [](int value) { return value % 2 == 0; });
  EXPECT_TRUE(holds(slice(items, 0, odd), vectors_of<V>(values)));
}

}  // namespace Testing
