// SPDX-License-Identifier: BSD-3-Clause
// The calls that find where segments and runs begin, or that convert between their forms.

#include <Upsweep_Flags.hpp>
#include <Upsweep_Segmented.hpp>
#include <support/by_segment.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_adjacent_difference.cuh>
#endif

namespace Bench {

template <class Flag, bool Tails>
void flag(Race& race) {
  int64_t const size = race.size;
  auto const keys = segments_between(size, 1, 7).keys;
  Vector<Flag> const flags("flags", size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] {
    Tails ? Upsweep::flag_tails(ws, keys, flags) : Upsweep::flag_heads(ws, keys, flags);
  });
  race.enter_copy(size * (4 + sizeof(Flag)), within(on_gpu ? 1.15 : 1.5));
  auto const by_hand = KOKKOS_LAMBDA(int64_t i) {
    flags(i) = Flag(i == (Tails ? size - 1 : 0) || keys(i) != keys(Tails ? i + 1 : i - 1));
  };
  race.enter("parallel_for", [&] { Kokkos::parallel_for(Range(0, size), by_hand); });
  run_agreeing(race, flags);
}

void adjacent_difference(Race& race) {
  int64_t const size = race.size;
  auto const in = small_items<int>(size);
  Vector<int> const out("out", size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::adjacent_difference(ws, in, out); });
  race.enter_copy(8 * size);
  auto const by_hand = KOKKOS_LAMBDA(int64_t i) { out(i) = in(i) - (i > 0 ? in(i - 1) : 0); };
  race.enter("parallel_for", [&] { Kokkos::parallel_for(Range(0, size), by_hand); });
#ifdef KOKKOS_ENABLE_CUDA
  enter_cub(race, "CUB", [&](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DeviceAdjacentDifference::SubtractLeftCopy(scratch, bytes, in.data(), out.data(),
                                                    int(size), cuda::std::minus<>(), stream);
  });
#endif
  run_agreeing(race, out);
}

struct NameItems {
  Vector<int> offsets, parents;

  KOKKOS_FUNCTION void operator()(int64_t s) const {
    for (int i = offsets(s), end = offsets(s + 1); i < end; ++i) parents(i) = int(s);
  }

  template <class Nested>
  KOKKOS_FUNCTION void operator()(int64_t s, Nested const& range) const {
    Kokkos::parallel_for(range(offsets(s), offsets(s + 1)), [&](int i) { parents(i) = int(s); });
  }
};

void offsets_to_parents(Race& race) {
  Segments const segments = segments_between(race.size, 0, 36);
  Vector<int> const parents("parents", race.size);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::offsets_to_parents(ws, segments.offsets, parents); });
  race.enter_copy(4 * (race.size + segments.count));
  NameItems const by_hand{segments.offsets, parents};
  enter_by_segment(race, segments.count, by_hand, by_hand);
  run_agreeing(race, parents);
}

void parents_to_offsets(Race& race) {
  int64_t const size = race.size;
  Segments const segments = segments_between(size, 0, 36);
  auto const parents = segments.keys;
  auto const count = int(segments.count);
  Vector<int> const offsets("offsets", count + 1);
  Upsweep::Workspace const ws{Exec()};
  race.enter("Upsweep", [&] { Upsweep::parents_to_offsets(ws, parents, count, offsets); });
  race.enter("unchecked",
             [&] { Upsweep::parents_to_offsets(ws, parents, count, offsets, Upsweep::unchecked); });
  race.enter_copy(4 * (size + count));
  auto const by_hand = KOKKOS_LAMBDA(int64_t i) {
    int const last = i < size ? parents(i) : count;
    for (int s = i > 0 ? parents(i - 1) + 1 : 0; s <= last; ++s) offsets(s) = int(i);
  };
  race.enter("parallel_for", [&] { Kokkos::parallel_for(Range(0, size + 1), by_hand); });
  run_agreeing(race, offsets);
}

void add_cases() {
  constexpr int64_t large = on_gpu ? 1 << 28 : 1 << 26;
  add_sizes("flag_heads into bytes", large, flag<char, false>);
  add_sizes("flag_heads into int32", large, flag<int, false>);
  add_sizes("flag_tails into bytes", large, flag<char, true>);
  add_sizes("adjacent_difference", large, adjacent_difference);
  add_sizes("offsets_to_parents", large, offsets_to_parents);
  add_sizes("parents_to_offsets", large, parents_to_offsets);
}

}  // namespace Bench
