// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Running a test's calls in every way: by a team or by lanes, tuned or portable, in teams of many
// shapes. One launch covers many lengths, since each group that makes the calls has its own row.

#include <Upsweep_Scan.hpp>
#include <support/operators.hpp>

namespace Testing {

using Policy = Kokkos::TeamPolicy<Exec>;
using Team = Policy::member_type;

inline constexpr bool on_host = std::is_same_v<Exec::memory_space, Kokkos::HostSpace>;

template <class T>
using Row = Kokkos::View<T*, Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// Rows of the given lengths. A gap follows each, which no call may touch.
struct Rows {
  std::vector<int64_t> lengths, starts;
  int64_t size = 0;

  explicit Rows(std::vector<int64_t> row_lengths) : lengths(std::move(row_lengths)) {
    for (int64_t length : lengths) {
      starts.push_back(size);
      size += length + 1;
    }
  }

  int count() const { return int(lengths.size()); }
};

/// Lengths around a warp, a chunk and a tile of each shape of team.
inline Rows usual_rows() {
  auto lengths = sizes_around({16, 32, 132, 1024});
  lengths.insert(lengths.end(), {10, 1000, 9001});
  return Rows(lengths);
}

/// What a test's body knows about its group's row.
struct Task {
  int row;
  int64_t start, n;
  int* faults;

  template <class T>
  KOKKOS_FUNCTION Row<T> of(Vector<T> const& items) const {
    return Row<T>(items.data() + start, n);
  }

  /// Every member and lane runs this, so it also checks that a value reaches them all.
  KOKKOS_FUNCTION void expect(bool right) const {
    if (!right) Kokkos::atomic_inc(faults);
  }
};

template <class T>
KOKKOS_FUNCTION bool same_bits(T const& a, T const& b) {
  for (std::size_t k = 0; k < sizeof(T); ++k) {
    if (reinterpret_cast<char const*>(&a)[k] != reinterpret_cast<char const*>(&b)[k]) return false;
  }
  return true;
}

template <bool Lanes, bool Portable, class Body>
struct Kernel {
  Body body;
  Vector<int64_t> starts, lengths;
  int* faults;

  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if constexpr (Lanes) {
      call(Upsweep::lanes(team), team.league_rank() * team.team_size() + team.team_rank());
    } else {
      call(team, team.league_rank());
    }
  }

  template <class Where>
  KOKKOS_FUNCTION void call(Where const& where, int row) const {
    if (row >= starts.extent_int(0)) return;
    Task const task{row, starts(row), lengths(row), faults};
    if constexpr (Portable) {
      body(where, task, Upsweep::portable);
    } else {
      body(where, task);
    }
  }
};

struct Way {
  bool lanes, portable;
  int team_size, vector_length;
  int scratch_bytes = 0;

  /// Runs `body(where, task, options...)` on each row. Cuts the team size to what the kernel
  /// allows.
  template <class Body>
  void run(Rows const& rows, Body const& body) const {
    // A host backend has only the portable path.
    if (portable) return run_as<!on_host>(rows, body);
    run_as<false>(rows, body);
  }

  template <bool Portable, class Body>
  void run_as(Rows const& rows, Body const& body) const {
    auto const faults = filled(1, 0);
    auto const starts = to_device(rows.starts);
    auto const lengths = to_device(rows.lengths);
    if (lanes) {
      launch(rows.count(), Kernel<true, Portable, Body>{body, starts, lengths, faults.data()});
    } else {
      launch(rows.count(), Kernel<false, Portable, Body>{body, starts, lengths, faults.data()});
    }
    EXPECT_TRUE(holds(faults, {0}));
  }

  template <class Functor>
  void launch(int rows, Functor const& kernel) const {
    auto const policy = [&](int teams, int size) {
      return Policy(teams, size, vector_length).set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
    };
    int const largest = policy(1, 1).team_size_max(kernel, Kokkos::ParallelForTag());
    int const size = std::min(team_size, largest);
    Kokkos::parallel_for(policy(lanes ? (rows + size - 1) / size : rows, size), kernel);
  }
};

template <class Test>
void for_each_way(Test const& test) {
  constexpr int largest = 1 << 20;
  std::vector<std::pair<int, int>> shapes{{1, 1}, {3, 4}, {33, 1}, {largest, 1}};
  if (!on_host) {
    shapes.insert(
        shapes.end(),
        {{3, 1}, {1, 32}, {3, 32}, {32, 1}, {33, 2}, {5, 8}, {128, 1}, {384, 1}, {largest, 16}});
  }
  for (auto const& [team_size, vector_length] : shapes) {
    for (int way = 0; way < (on_host ? 2 : 4); ++way) {
      bool const lanes = way % 2 == 1;
      bool const portable = way >= 2;
      SCOPED_TRACE(testing::Message() << (portable ? "portable " : "") << (lanes ? "lanes" : "team")
                                      << ", " << team_size << " x " << vector_length);
      test(Way{lanes, portable, team_size, vector_length});
      if (testing::Test::HasFailure()) return;
    }
  }
}

}  // namespace Testing
