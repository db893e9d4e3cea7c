#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_merge.cuh>
#else
#include <hwy/contrib/sort/vqsort.h>

#include <Kokkos_Sort.hpp>
#include <execution>
#include <numeric>
#endif

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 23;

enum class Keys { random, equal, sorted, four };

Vector<unsigned> make_keys(int64_t size, Keys kind) {
  return tabulate<unsigned>(
      size, KOKKOS_LAMBDA(int64_t i)->int64_t {
        if (kind == Keys::equal) return 0x12345678;
        if (kind == Keys::sorted) return i * ((int64_t(1) << 32) / size);
        return kind == Keys::four ? scramble(scramble(i) % 4) : scramble(i);
      });
}

#ifdef KOKKOS_ENABLE_CUDA
/// Four passes end in the arrays where they began, so there is nothing to copy back.
void enter_peers(Race& race, Vector<unsigned> const& keys, Vector<unsigned> const& values,
                 bool has_target) {
  int64_t const size = race.size;
  Vector<unsigned> const spare("spare", 2 * size);
  // Which type of count is faster depends on the values.
  auto const enter = [&](auto n) {
    enter_cub(
        race, "CUB",
        [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
          cub::DoubleBuffer k(keys.data(), spare.data());
          cub::DoubleBuffer v(values.data(), spare.data() + size);
          if (values.size() > 0) {
            cub::DeviceRadixSort::SortPairs(scratch, bytes, k, v, n, 0, 32, stream);
          } else {
            cub::DeviceRadixSort::SortKeys(scratch, bytes, k, n, 0, 32, stream);
          }
        },
        has_target ? within(1.05) : Target{});
  };
  enter(int(size));
  enter(size);
}
#else
void serial_radix_sort(int64_t size, unsigned* keys, unsigned* values, unsigned* other_keys,
                       unsigned* other_values) {
  int starts[4][256] = {};
  for (int64_t i = 0; i < size; ++i) {
    for (int pass = 0; pass < 4; ++pass) ++starts[pass][keys[i] >> 8 * pass & 255];
  }
  for (int pass = 0; pass < 4; ++pass) {
    std::exclusive_scan(starts[pass], starts[pass] + 256, starts[pass], 0);
    for (int64_t i = 0; i < size; ++i) {
      int const to = starts[pass][keys[i] >> 8 * pass & 255]++;
      other_keys[to] = keys[i];
      other_values[to] = values[i];
    }
    std::swap(keys, other_keys);
    std::swap(values, other_values);
  }
}

void enter_peers(Race& race, Vector<unsigned> const& keys, Vector<unsigned> const& values,
                 bool has_target) {
  int64_t const size = race.size;
  if (!has_target) return;
  if (values.size() > 0) {
    Vector<unsigned> const spare("spare", 2 * size);
    race.enter(
        "serial radix",
        [=] {
          serial_radix_sort(size, keys.data(), values.data(), spare.data(), spare.data() + size);
        },
        faster_by(2.5));
  } else {
    race.enter(
        "Kokkos::sort", [=] { Kokkos::sort(Exec(), keys); }, faster_by(10));
    race.enter(
        "std with TBB",
        [=] { std::sort(std::execution::par_unseq, keys.data(), keys.data() + size); }, within(1));
    race.enter("vqsort", [=] { hwy::Sorter()(keys.data(), size, hwy::SortAscending()); });
  }
}
#endif

void sort(Race& race, Keys kind, bool with_values) {
  int64_t const size = race.size;
  auto const unsorted = make_keys(size, kind);
  auto const random = make_keys(size, Keys::random);
  Vector<unsigned> const keys("keys", size), other_keys("other keys", size);
  Vector<unsigned> const values("values", with_values ? size : 0);
  auto const tags = tabulate<unsigned>(
      values.size(), KOKKOS_LAMBDA(int64_t i) { return i; });
  Upsweep::Workspace const ws{Exec()};
  race.prepare = [&] {
    Kokkos::deep_copy(keys, unsorted);
    if (kind != Keys::random) Kokkos::deep_copy(other_keys, random);
    Kokkos::deep_copy(values, tags);
  };
  auto const call = [&](Vector<unsigned> const& v) {
    with_values ? Upsweep::sort_by_key(ws, v, values) : Upsweep::sort(ws, v);
  };
  race.enter("Upsweep", [&] { call(keys); });
  enter_peers(race, keys, values, kind == Keys::random);
  if (kind != Keys::random)
    race.enter_unverified(
        "random keys", [&] { call(other_keys); }, within(1));
  run_agreeing(race, keys, values);
}

void merge(Race& race) {
  int64_t const size = race.size;
  auto const keys = tabulate<unsigned>(
      size, KOKKOS_LAMBDA(int64_t i) { return i % (size / 2) * 64 + scramble(i) % 64; });
  Vector<unsigned> const a(keys, std::pair<int64_t, int64_t>(0, size / 2));
  Vector<unsigned> const b(keys, std::pair(size / 2, size));
  Vector<unsigned> const out("out", size);
  Upsweep::Workspace const ws{Exec()};
  // No peer checks the order of its inputs.
  race.enter("Upsweep", [&] { Upsweep::merge(ws, a, b, out, Upsweep::unchecked); });
  race.enter("checked", [&] { Upsweep::merge(ws, a, b, out); });
  race.enter_copy(8 * size, on_gpu ? within(1.5) : Target{});
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceMerge::MergeKeys(scratch, bytes, a.data(), int(size / 2), b.data(), int(size / 2),
                                out.data(), cuda::std::less<>(), stream);
  });
#else
  race.enter(
      "std::merge",
      [&] { std::merge(a.data(), a.data() + size / 2, b.data(), b.data() + size / 2, out.data()); },
      faster_by(2));
#endif
  run_agreeing(race, out);
}

void add_cases() {
  for (bool with_values : {true, false}) {
    for (auto const& keys : {std::pair(Keys::random, "random"),
                             {Keys::equal, "equal"},
                             {Keys::sorted, "sorted"},
                             {Keys::four, "four distinct"}}) {
      add_sizes(std::string(with_values ? "sort_by_key, " : "sort, ") + keys.second, large,
                [=](Race& race) { sort(race, keys.first, with_values); });
    }
  }
  add_sizes("merge", large, merge);
}

}  // namespace Bench
