// SPDX-License-Identifier: BSD-3-Clause
// One thread's `Binned` sums are checked against exact arithmetic, and every call against those.

#include <Upsweep_Runs.hpp>
#include <Upsweep_Scan.hpp>
#include <Upsweep_Segmented.hpp>
#include <array>
#include <bit>
#include <cmath>
#include <support/segments.hpp>

namespace Testing {

using namespace Upsweep;
using Impl::Binned;

template <class T>
using Limits = std::numeric_limits<T>;

/// Seeded items that are made of bits, so that they are the same on every machine.
template <class T>
struct Spread {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  static constexpr int places = Limits<T>::digits - 1;
  static constexpr int bias = Limits<T>::max_exponent - 1;

  int lowest;  // exponent; -bias gives subnormals
  int binades;
  bool both_signs = true;
  int random_places = places;
  int drift = 0;  // of the exponents, from the first item to the last

  std::vector<T> operator()(int n) const {
    std::mt19937_64 engine(n + lowest);
    std::vector<T> items(n);
    for (int i = 0; i < n; ++i) {
      int const exponent = bias + lowest + int(engine() % binades) + drift * i / n;
      Bits const sign = both_signs ? engine() % 2 : 0;
      Bits const fraction = engine() % (Bits(1) << random_places) << (places - random_places);
      items[i] =
          std::bit_cast<T>(sign << (8 * sizeof(T) - 1) | Bits(exponent) << places | fraction);
    }
    return items;
  }
};

/// Finite inputs that move the window, cancel, tie, and reach both ends of the range.
template <class T>
std::vector<std::vector<T>> hard_inputs(int n) {
  constexpr int bias = Spread<T>::bias;
  constexpr int places = Spread<T>::places;
  std::vector<std::vector<T>> all;
  for (Spread<T> const& spread : {Spread<T>{0, 30},
                                  {3, 2, false},  // outgrows its window
                                  {-100, 110},
                                  {-70, 75, false, 0},
                                  {-bias, 3},
                                  {-bias, 60},
                                  {bias - 30, 10},
                                  {-bias, 20, true, places, 2 * bias - 50},
                                  {bias - 50, 20, true, places, 50 - 2 * bias}}) {
    all.push_back(spread(n));
  }
  // Ties that the smallest of items decide, after sums inside and far above the window.
  for (int ones : {1, n * 3 / 4}) {
    std::vector<T> items(n, 31);
    T const half = std::ldexp(T(1), std::ilogb(31. * ones) - places - 1);
    T const tiny = std::ldexp(T(1), -110);
    T const cycle[] = {half, tiny, -tiny, -tiny, tiny, half, half};
    for (int i = ones; i < n; ++i) items[i] = cycle[(i - ones) % 7];
    all.push_back(items);
  }
  std::vector<T> pairs = all[2];
  for (int i = 0; i + 5 < n; i += 2) pairs[i + 5] = -pairs[i];
  all.push_back(pairs);
  std::vector<T> zeros(n, -T(0));
  zeros[n / 2] = 0;
  all.push_back(zeros);
  return all;
}

/// A fixed-point number that holds any sum of doubles.
class Exact {
 public:
  void add(double x) {
    int exponent = 0;
    auto const whole = int64_t(std::ldexp(std::frexp(x, &exponent), 53));
    int const place = exponent - 53 - lowest;
    for (int k = 0; k < 2; ++k) {
      int64_t const part = k == 0 ? whole % base : whole / base;
      limbs_[place / bits + k] += part * (int64_t(1) << place % bits);
    }
    for (std::size_t k = place / bits; k + 1 < limbs_.size(); ++k) {
      int64_t const carry = (limbs_[k] + base / 2) >> bits;
      limbs_[k] -= carry * base;
      limbs_[k + 1] += carry;
    }
  }

  long double distance_to(double x) const {
    Exact difference = *this;
    difference.add(-x);
    long double sum = 0;
    for (int64_t limb : difference.limbs_) sum = sum / base + limb;
    return std::abs(std::ldexp(sum, lowest + bits * int(limbs_.size() - 1)));
  }

 private:
  static constexpr int lowest = -1130;
  static constexpr int bits = 30;
  static constexpr int64_t base = 1 << bits;
  std::array<int64_t, 75> limbs_{};
};

/// What every call must give: one thread's sums of each segment, after the `first`.
template <class T>
ExpectedSegments<T> serial_sums(std::vector<T> const& items, Offsets const& offsets,
                                Impl::Maybe<T> const& first = {}, bool reverse = false) {
  ExpectedSegments<T> result{items, items, {}};
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    Impl::Maybe<Binned<T>> sum{Binned<T>(first.value), first.present};
    T last = first.value;
    for (int k = offsets[s]; k < offsets[s + 1]; ++k) {
      int const i = reverse ? offsets[s + 1] - 1 - k + offsets[s] : k;
      append(Sum{}, sum, Binned<T>(items[i]));
      result.exclusive[i] = last;
      result.inclusive[i] = last = sum.value.rounded();
    }
    result.sums.push_back(last);
  }
  return result;
}

template <class T>
Offsets whole(std::vector<T> const& items) {
  return {0, int(items.size())};
}

template <class T>
std::vector<T> scanned(std::vector<T> const& items) {
  auto const view = to_device(items);
  inclusive_scan(Exec(), view, view, reproducible);
  return to_host(view);
}

template <class T>
void expect_bound() {
  for (auto const& items : hard_inputs<T>(3000)) {
    auto const sums = scanned(items);
    Exact exact;
    long double largest = 0;
    for (std::size_t i = 0; i < items.size(); ++i) {
      exact.add(items[i]);
      largest = std::max<long double>(largest, std::abs(items[i]));
      long double const gap =
          std::nextafter(std::abs(sums[i]), Limits<T>::max()) - std::abs(sums[i]);
      ASSERT_LE(exact.distance_to(sums[i]), gap / 2 + i * largest * 0x1p-80L) << i;
    }
  }
}

TEST(Reproducible, MeetsItsBound) {
  expect_bound<float>();
  expect_bound<double>();
}

// Two items that are close enough lose no digit, so their sum is the processor's.
template <class T>
void expect_plain_pairs() {
  for (int lowest = -Spread<T>::bias; lowest + 26 <= Spread<T>::bias; ++lowest) {
    auto const items = Spread<T>{lowest, 27}(100);
    for (int i = 1; i < 100; ++i) {
      T const sum = (Binned<T>(items[i - 1]) + Binned<T>(items[i])).rounded();
      ASSERT_TRUE(same<T>({sum}, {items[i - 1] + items[i]}));
    }
  }
}

TEST(Reproducible, RoundsToNearestEven) {
  expect_plain_pairs<float>();
  expect_plain_pairs<double>();
  EXPECT_TRUE(same(scanned<double>({1, 0x1p-53, 0x1p-79}), {1, 1, 1 + 0x1p-52}));
  EXPECT_TRUE(same(scanned<float>({1, 0x1p-24, 0x1p-79}), {1, 1, 1 + 0x1p-23}));
}

template <class T>
void expect_special_values() {
  T const inf = Limits<T>::infinity();
  T const nan = Limits<T>::quiet_NaN();
  T const most = Limits<T>::max();
  T const least = Limits<T>::denorm_min();
  EXPECT_TRUE(same(scanned<T>({1e-30, 1e18, -1e18, 1}), {1e-30, 1e18, 0, 1}));
  EXPECT_TRUE(same(scanned<T>({1, inf, 1, -inf, 1}), {1, inf, inf, nan, nan}));
  EXPECT_TRUE(same(scanned<T>({-inf, most, -nan}), {-inf, -inf, nan}));
  EXPECT_TRUE(same(scanned<T>({-most, -most, most, most}), {-most, -inf, -most, 0}));
  EXPECT_TRUE(same(scanned<T>({-0., -0., 0., -0.}), {-0., -0., 0., 0.}));
  EXPECT_TRUE(same(scanned<T>({-least, least, least}), {-least, 0, least}));
  EXPECT_TRUE(same<T>({reduce(Exec(), Vector<T>(), reproducible)}, {0}));
}

TEST(Reproducible, SpecialValues) {
  expect_special_values<float>();
  expect_special_values<double>();
}

template <class T, class... Options>
void expect_serial_sums(std::vector<T> const& items, Impl::Maybe<T> const& first,
                        Options const&... options) {
  auto const expected = serial_sums(items, whole(items), first, is_backward<Options...>);
  auto const in = to_device(items);
  auto const out = to_device(items);
  T sum = 7;
  inclusive_scan(Exec(), in, out, reproducible, total(sum), options...);
  EXPECT_TRUE(holds(out, expected.inclusive));
  EXPECT_TRUE(same({sum}, expected.sums));
  EXPECT_TRUE(same<T>({reduce(Exec(), in, reproducible, options...)}, expected.sums));
  exclusive_scan(Exec(), in, in, Sum{}, reproducible, total(sum), options...);
  EXPECT_TRUE(holds(in, expected.exclusive));
}

template <class T>
std::vector<std::vector<T>> all_inputs(int n) {
  auto all = hard_inputs<T>(n);
  all.push_back(Spread<T>{Spread<T>::bias - 2, 3}(n));  // overflows, and comes back
  all.push_back(all[0]);
  all.back()[n / 3] = -Limits<T>::infinity();
  all.back()[n * 2 / 3] = Limits<T>::infinity();
  return all;
}

TEST(Reproducible, ScansAndReductions) {
  for (auto const& items : all_inputs<double>(50021)) {
    expect_serial_sums(items, {});
    expect_serial_sums(items, {0.1, true}, init(0.1), backward);
    expect_serial_sums(items, {}, portable);
  }
  for (auto const& items : all_inputs<float>(50021)) expect_serial_sums(items, {});
  for (int64_t n : sizes_around({8, 576, 1024, 4608, 8192, 9216})) {
    expect_serial_sums(Spread<double>{0, 30}(int(n)), {});
    expect_serial_sums(Spread<float>{0, 30}(int(n)), {});
  }
}

// FNV-1a, since `std::hash` differs between libraries.
template <class T>
std::uint64_t seeded_scan_hash() {
  auto const sums = scanned(Spread<T>{-90, 70, true, Spread<T>::places, 60}(1'000'003));
  print_hash(sums);
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (T sum : sums) hash = (hash ^ std::bit_cast<typename Spread<T>::Bits>(sum)) * 0x100000001b3U;
  return hash;
}

TEST(Reproducible, RepeatsOnEveryMachine) {
  EXPECT_EQ(seeded_scan_hash<double>(), 1940897186173446381U);
  EXPECT_EQ(seeded_scan_hash<float>(), 11205781359973287893U);
}

/// Takes only a `double`, so it would not compile if it got the accumulator.
struct WriteDouble {
  double* items;

  template <std::same_as<double> T>
  KOKKOS_FUNCTION void operator()(int64_t i, T value) const {
    items[i] = value;
  }
};

TEST(Reproducible, EveryViewAndSink) {
  int const n = 20011;
  auto const floats = Spread<float>{-20, 90}(n);
  std::vector<double> const items(floats.begin(), floats.end());
  auto const expected = serial_sums(items, whole(items));

  auto padded = items;
  padded.insert(padded.begin(), 0);
  auto const misaligned = slice(to_device(padded), 1, n + 1);
  inclusive_scan(Exec(), misaligned, misaligned, reproducible);
  EXPECT_TRUE(holds(misaligned, expected.inclusive));

  std::vector<float> pairs(2 * n);
  for (int i = 0; i < n; ++i) pairs[2 * i] = floats[i];
  auto const matrix = to_device(pairs);
  Kokkos::View<float const*, Kokkos::LayoutStride, Exec::memory_space> const column(
      matrix.data(), Kokkos::LayoutStride(n, 2));
  auto const out = filled(n, 0.);
  Scalar<double> const sum("sum");
  exclusive_scan(Exec(), column, sink(WriteDouble{out.data()}), reproducible, total(sum));
  EXPECT_TRUE(holds(out, expected.exclusive));
  EXPECT_TRUE(holds(sum, expected.sums));
}

TEST(Reproducible, Segments) {
  auto const inputs = all_inputs<double>(70001);
  std::size_t turn = 0;
  for (Offsets const& offsets : shapes()) {
    SCOPED_TRACE(turn);
    auto items = inputs[turn++ % inputs.size()];
    items.resize(offsets.back(), 1);
    auto const in = to_device(items);
    auto const out = to_device(items);
    auto const bounds = by_offsets(to_device(offsets));
    auto const keys = to_device(parents_of(offsets));

    auto const expected = serial_sums(items, offsets);
    inclusive_scan(Exec(), in, out, bounds, reproducible);
    EXPECT_TRUE(holds(out, expected.inclusive));
    exclusive_scan(Exec(), in, out, by_keys(keys), reproducible);
    EXPECT_TRUE(holds(out, expected.exclusive));
    auto const sums = filled(int64_t(expected.sums.size()), 7.);
    segmented_reduce(Exec(), in, sums, bounds, reproducible);
    EXPECT_TRUE(holds(sums, expected.sums));

    auto const runs = serial_sums(items, without_empties(offsets), {0.1, true}).sums;
    auto const names = filled(int64_t(runs.size()), 0);
    auto const run_sums = filled(int64_t(runs.size()), 7.);
    reduce_by_key(Exec(), keys, in, names, sink(WriteDouble{run_sums.data()}), init(0.1),
                  reproducible);
    EXPECT_TRUE(holds(run_sums, runs));
  }
}

// Rows and columns take different kernels.
TEST(Reproducible, AlongEitherAxis) {
  for (auto const& [lines, length] : {std::pair(3, 9001), std::pair(70, 300)}) {
    int const n = lines * length;
    auto const items = Spread<double>{-50, 100}(n);
    auto const expected = serial_sums(items, offsets_from(n, {length}));
    for (bool const columns : {false, true}) {
      Kokkos::LayoutStride const layout(lines, columns ? 1 : length, length, columns ? lines : 1);
      auto const laid_out = [&](std::vector<double> const& rows) {
        auto result = rows;
        for (int i = 0; i < n; ++i) {
          result[i / layout.dimension[1] * layout.stride[0] +
                 i % layout.dimension[1] * layout.stride[1]] = rows[i];
        }
        return result;
      };
      auto const data = to_device(laid_out(items));
      Kokkos::View<double**, Kokkos::LayoutStride, Exec::memory_space> const matrix(data.data(),
                                                                                    layout);
      auto const sums = filled(lines, 7.);
      inclusive_scan(Exec(), matrix, matrix, along(1), total(sums), reproducible);
      EXPECT_TRUE(holds(data, laid_out(expected.inclusive)));
      EXPECT_TRUE(holds(sums, expected.sums));
    }
  }
}

struct Constant {
  double value;
  KOKKOS_FUNCTION double operator()(int64_t) const { return value; }
};

TEST(Reproducible, HoldsManyItems) {
  double const item = -0x1.fffffffffffffp4;  // at the top of its bin
  Binned<double> sum(item);
  for (int doublings = 1; doublings <= 52; ++doublings) {
    sum = sum + sum;
    ASSERT_EQ(sum.rounded(), std::ldexp(item, doublings));
  }
  bool const on_host = std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;
  int64_t const n = (int64_t(1) << (on_host ? 25 : 33)) + 12345;
  EXPECT_EQ(reduce(Exec(), generate(n, Constant{item}), reproducible), item * double(n));
}

TEST(Reproducible, AcceptsWhatIsExactAnyway) {
  EXPECT_EQ(reduce(Exec(), to_device<int>({1, 2, 4}), reproducible), 7);
  EXPECT_EQ(reduce(Exec(), to_device<double>({1, 4, 2}), Max{}, reproducible), 4);
}

}  // namespace Testing
