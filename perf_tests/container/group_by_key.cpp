// SPDX-License-Identifier: BSD-3-Clause
#include <Kokkos_Sort.hpp>
#include <Upsweep_OneToMany.hpp>
#include <support/by_hand.hpp>

namespace Bench {

constexpr int64_t large = on_gpu ? 1 << 26 : 1 << 23;

/// The peers' rows are in any order, so this only checks that each item is in its row, once.
bool is_grouped(Vector<int> const& keys, Vector<int> const& content) {
  Vector<int> const seen("seen", large);
  return all_of(
      large, KOKKOS_LAMBDA(int64_t p) {
        return Kokkos::atomic_fetch_add(&seen(content(p)), 1) == 0 &&
               (p == 0 || keys(content(p - 1)) <= keys(content(p)));
      });
}

void enter_atomics(Race& race, Vector<int> const& keys, int rows, Vector<int> const& content) {
  Vector<int> const next("next", rows);
  auto const count = KOKKOS_LAMBDA(int i) { Kokkos::atomic_inc(&next(keys(i))); };
  auto const fill = KOKKOS_LAMBDA(int i) {
    content(Kokkos::atomic_fetch_add(&next(keys(i)), 1)) = i;
  };
  race.enter(
      "atomics",
      [=] {
        Kokkos::deep_copy(Exec(), next, 0);
        Kokkos::parallel_for(large, count);
        Kokkos::parallel_scan(Range(0, rows), ScanBody<int>{next, next});
        Kokkos::parallel_for(large, fill);
      },
      on_gpu ? within(1.25) : Target{});
}

struct KeyIsBin {
  int rows;

  template <class Keys>
  KOKKOS_FUNCTION int bin(Keys const& keys, int i) const {
    return keys(i);
  }
  KOKKOS_FUNCTION int max_bins() const { return rows; }
  template <class Keys>
  KOKKOS_FUNCTION bool operator()(Keys const&, int, int) const {
    return false;
  }
};

void group_by_key(Race& race, int rows, bool nearly_sorted) {
  auto const keys = tabulate<int>(
      large, KOKKOS_LAMBDA(int64_t i)->int64_t {
        return (nearly_sorted
                    ? Kokkos::min<int64_t>(i / (large / rows) + (scramble(i) % 16 == 0), rows - 1)
                    : scramble(i) % rows);
      });
  Vector<int> const content("content", large);
  Upsweep::Workspace const ws{Exec()};
  Upsweep::OneToMany<int> result(Vector<int64_t>("offsets", rows + 1), content);
  race.enter("Upsweep", [&] { Upsweep::group_by_key(ws, keys, rows, result); });
  enter_atomics(race, keys, rows, content);
#ifdef KOKKOS_ENABLE_CUDA
  // CUB is given its indices, and owes no offsets.
  auto const indices = tabulate<int>(
      large, KOKKOS_LAMBDA(int64_t i) { return i; });
  Vector<int> const sorted("sorted", large);
  enter_cub(
      race, "CUB",
      [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
        cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), sorted.data(), indices.data(),
                                        content.data(), int(large), 0,
                                        std::bit_width(unsigned(rows - 1)), stream);
      },
      within(1.25));
#endif
  Kokkos::BinSort<Vector<int>, KeyIsBin, Exec::device_type, int> bins(Exec(), keys, KeyIsBin{rows});
  race.enter_unverified(
      "BinSort",
      [&] {
        Kokkos::deep_copy(Exec(), bins.bin_count_atomic, 0);
        bins.create_permute_vector(Exec());
      },
      on_gpu ? within(1.25) : faster_by(2));
  race.run([&] { return spoil(is_grouped(keys, content), content); });
}

void add_cases() {
  for (bool nearly_sorted : {false, true}) {
    std::string const keys = nearly_sorted ? "nearly sorted" : "random";
    add_case("group_by_key, 256 rows, " + keys,
             [=](Race& race) { group_by_key(race, 256, nearly_sorted); });
    add_case("group_by_key, n/16 rows, " + keys,
             [=](Race& race) { group_by_key(race, large / 16, nearly_sorted); });
  }
}

}  // namespace Bench
