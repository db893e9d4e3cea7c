// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sort.hpp>
#include <support/by_hand.hpp>

#ifndef KOKKOS_ENABLE_CUDA
#include <hwy/contrib/sort/vqsort.h>

#include <Kokkos_Sort.hpp>
#include <execution>
#include <ips4o.hpp>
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
  }
}

/// The fastest sorts for a CPU. They are not stable, and take a key with its value as one word.
/// Packing those words and unpacking them is not timed, and the sorters are made once.
class UnstablePeers {
 public:
  UnstablePeers(Race& race, Vector<unsigned> const& keys, Vector<unsigned> const& values)
      : keys_(keys), values_(values), words_("words", values.size()) {
    std::size_t const size = keys.size();
    if (values.size() == 0) {
      enter_ips4o(race, keys.data(), std::less<>());
      race.enter("vqsort", [=, this] { vqsort_(keys_.data(), size, hwy::SortAscending()); });
      return;
    }
    race.prepare = [this, prepare = race.prepare] {
      prepare();
      for (std::size_t i = 0; i < words_.size(); ++i) words_(i) = {values_(i), keys_(i)};
    };
    enter_ips4o(race, words_.data(), [](Word const& a, Word const& b) { return a.key < b.key; });
    race.enter("vqsort", [=, this] {
      vqsort_(words_.data(), size, hwy::SortAscending());
      has_run_ = true;
    });
  }

  /// Whether one of them made the last call. Its result is then in the keys and values.
  bool unpack() {
    if (!std::exchange(has_run_, false)) return false;
    for (std::size_t i = 0; i < words_.size(); ++i) {
      keys_(i) = words_(i).key;
      values_(i) = words_(i).value;
    }
    return true;
  }

 private:
  using Word = hwy::K32V32;

  template <class T, class Less>
  void enter_ips4o(Race& race, T* items, Less const& less) {
    auto const make = [&] {
      return ips4o::parallel::make_sorter<T*, ips4o::Config<>, Less>(Exec().concurrency(), less);
    };
    std::shared_ptr<decltype(make())> const sorter(new auto(make()));
    race.enter("IPS4o", [=, this] {
      (*sorter)(items, items + keys_.size());
      has_run_ = true;
    });
  }

  Vector<unsigned> keys_, values_;
  Vector<Word> words_;
  hwy::Sorter vqsort_;
  bool has_run_ = false;
};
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
#ifndef KOKKOS_ENABLE_CUDA
  UnstablePeers unstable(race, keys, values);
#endif
  if (kind != Keys::random)
    race.enter_unverified(
        "random keys", [&] { call(other_keys); }, within(1));
#ifdef KOKKOS_ENABLE_CUDA
  run_agreeing(race, keys, values);
#else
  std::vector<std::uint64_t> ours;
  race.run([&] {
    bool const is_stable = !unstable.unpack();
    if (ours.empty()) ours = {digest(keys), digest(values)};
    return digest(keys) == ours[0] && (!is_stable || digest(values) == ours[1]) &&
           all_of(values.size(), [&](int64_t i) { return unsorted(values(i)) == keys(i); });
  });
#endif
}

void sort_permutation(Race& race) {
  int64_t const size = race.size;
  auto const keys = make_keys(size, Keys::random);
  Vector<unsigned> const order("order", size), spare("spare", 3 * size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::sort_permutation(ws, keys, order); });
  // The peer is given its indices.
  auto const indices = tabulate<unsigned>(
      size, KOKKOS_LAMBDA(int64_t i) { return i; });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.data(), spare.data(), indices.data(),
                                    order.data(), int(size), 0, 32, stream);
  });
#else
  race.enter("serial radix", [&] {
    std::copy_n(keys.data(), size, spare.data());
    std::copy_n(indices.data(), size, order.data());
    serial_radix_sort(size, spare.data(), order.data(), spare.data() + size,
                      spare.data() + 2 * size);
  });
#endif
  run_agreeing(race, order);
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
  add_sizes("sort_permutation", large, sort_permutation);
}

}  // namespace Bench
