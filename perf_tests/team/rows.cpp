// SPDX-License-Identifier: BSD-3-Clause
// A team, or a thread's lanes, scans each row of a matrix.

#include <Upsweep_Scan.hpp>
#include <team/cases.hpp>

namespace Bench {

template <class T>
struct Rows {
  using Matrix = Kokkos::View<T**, Kokkos::LayoutRight, Exec::memory_space>;
  Matrix in, out;

  template <class Where>
  KOKKOS_FUNCTION void with_upsweep(Where const& where, int row) const {
    Upsweep::exclusive_scan(where, Kokkos::subview(in, row, Kokkos::ALL),
                            Kokkos::subview(out, row, Kokkos::ALL));
  }

  template <class Nested>
  KOKKOS_FUNCTION void with_kokkos(Nested const& range, int row) const {
    Kokkos::parallel_scan(range, [&](int i, T& sum, bool last_pass) {
      T const item = in(row, i);
      if (last_pass) out(row, i) = sum;
      sum += item;
    });
  }
};

template <class T, bool Lanes, bool Ours>
struct RowKernel : Rows<T> {
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    int const length = this->in.extent_int(1);
    if constexpr (Lanes) {
      int const row = team.league_rank() * team.team_size() + team.team_rank();
      if constexpr (Ours) {
        this->with_upsweep(Upsweep::lanes(team), row);
      } else {
        this->with_kokkos(Kokkos::ThreadVectorRange(team, length), row);
      }
    } else if constexpr (Ours) {
      this->with_upsweep(team, team.league_rank());
    } else {
      this->with_kokkos(Kokkos::TeamThreadRange(team, length), team.league_rank());
    }
  }
};

/// Both kernels run at each of `policies`, and the fastest of each counts.
template <class T, bool Lanes>
void race_rows(Race& race, int rows, int length, std::vector<Policy> const& policies,
               Target target) {
  int64_t const n = int64_t(rows) * length;
  auto const in = small_items<T>(n);
  Vector<T> const out("out", n);
  using Matrix = typename Rows<T>::Matrix;
  Rows<T> const data{Matrix(in.data(), rows, length), Matrix(out.data(), rows, length)};
  for (Policy const& policy : policies) {
    race.enter("Upsweep", [=] { Kokkos::parallel_for(policy, RowKernel<T, Lanes, true>{data}); });
    race.enter(
        Lanes ? "ThreadVectorRange" : "TeamThreadRange",
        [=] { Kokkos::parallel_for(policy, RowKernel<T, Lanes, false>{data}); }, target);
  }
  race.enter_copy(2 * n * sizeof(T));
  race.run([&] { return spoil(scans_rows(in, out, length), out); });
}

template <class T>
void add_rows(std::string const& type, int rows) {
  constexpr int length = 1000;
  Target const target = on_gpu ? faster_by(2) : within(1);
  auto const add = [&](std::string const& shape, std::vector<int> const& sizes) {
    add_case("team scan " + type + ' ' + power_name(rows) + " x 1000, " + shape, [=](Race& race) {
      std::vector<Policy> policies;
      policies.reserve(sizes.size());
      for (int size : sizes) {
        policies.push_back(size > 0 ? Policy(rows, size) : Policy(rows, Kokkos::AUTO));
      }
      race_rows<T, false>(race, rows, length, policies, target);
    });
  };
  add("AUTO", {0});
  if constexpr (on_gpu) {
    add("best team size", {32, 64, 128, 256, 512, 1024});
    for (int size : {32, 128, 256, 1024}) add("team of " + std::to_string(size), {size});
    add_case("lanes scan " + type + ' ' + power_name(rows) + " x 1000", [=](Race& race) {
      race_rows<T, true>(race, rows, length, {Policy(rows / 4, 4, 32)}, {});
    });
  } else if (Exec().concurrency() > 1) {
    add("team of 2", {2});
  }
}

void add_cases() {
  constexpr int rows = on_gpu ? 1 << 18 : 1 << 16;
  add_rows<int>("int32", rows);
  add_rows<double>("double", rows);
  if constexpr (!on_gpu) add_rows<int>("int32", 1 << 7);
  add_tile_cases();
}

}  // namespace Bench
