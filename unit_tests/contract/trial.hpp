// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A case draws its arguments from a trial, makes its calls through it, and compares the results
// with a serial oracle. Each test in this folder runs all cases, and watches the calls in its way.

#include <Upsweep.hpp>
#include <functional>
#include <support/segments.hpp>

namespace Testing {

/// What lasts from one trial to the next, so that calls meet each other's leftovers.
struct Site {
  explicit Site(Exec const& instance = Exec()) : exec(instance), workspace(instance) {}

  Exec exec;
  Upsweep::Workspace<Exec> workspace;
  Upsweep::OneToMany<int> rows, columns;
  Upsweep::SparseMap<int, Affine> map, map_copy;
  Upsweep::InsertBuffer<int, Affine> inserts;
  Upsweep::EraseBuffer<int> erasures;
};

/// One public call.
struct Step {
  std::function<void()> run;
  bool has_workspace;
  /// Checks that a container is as it was before the call. May be empty.
  std::function<void()> expect_intact;
};

using Watcher = std::function<void(Step const&)>;

// Layouts and first arguments are types, and each combination costs compile time, so they come in
// these two bundles.

/// Contiguous Views, a workspace, and no `init`.
struct Packed {
  using Layout = Kokkos::LayoutRight;
  static constexpr bool packed = true;
  static auto const& where(Site const& site) { return site.workspace; }
};

/// Strided Views, a bare instance, and an `init`.
struct Spread {
  using Layout = Kokkos::LayoutStride;
  static constexpr bool packed = false;
  static auto const& where(Site const& site) { return site.exec; }
};

class Trial {
 public:
  /// A negative `size` is drawn from the seed.
  Trial(Site& at, std::uint64_t seed, int64_t size = -1, Watcher watcher = {});

  std::uint64_t bits() { return engine_(); }
  int64_t between(int64_t low, int64_t high) { return low + int64_t(bits() % (high - low + 1)); }
  bool one_in(int chances) { return bits() % chances == 0; }
  /// From 1 to `high`, each order of magnitude as likely as the next.
  int64_t magnitude(int64_t high);
  /// The length of an output that needs so many items: often less or more.
  int64_t room_for(int64_t needed);

  std::vector<int> integers(int64_t count, int64_t low, int64_t high);
  /// Segments that cover `n` items.
  Offsets offsets(bool with_empties);

  template <class Form>
  void call(std::function<void()> run, std::function<void()> expect_intact = {}) const {
    Step const step{std::move(run), Form::packed, std::move(expect_intact)};
    watcher_ ? watcher_(step) : step.run();
    site.exec.fence();
  }

  Site& site;
  int64_t n = 0;

 private:
  int64_t draw_size(bool huge);

  std::mt19937_64 engine_;
  Watcher watcher_;
};

struct Case {
  char const* name;
  void (*run)(Trial&);
};

using Cases = std::vector<Case>;

Cases scan_cases();
Cases segment_cases();
Cases selection_cases();
Cases sort_cases();
Cases container_cases();
Cases step_cases();
Cases pair_cases();
Cases all_cases();

inline void PrintTo(Case const& c, std::ostream* out) { *out << c.name; }

class EveryCall : public testing::TestWithParam<Case> {};

/// Enough items for several host threads, and for two levels of tiles on a GPU.
inline constexpr int64_t busy_size = 300007;

using Backward = std::remove_const_t<decltype(Upsweep::backward)>;
using Deferred = std::remove_const_t<decltype(Upsweep::deferred)>;
using Descending = std::remove_const_t<decltype(Upsweep::descending)>;
using Native = std::remove_const_t<decltype(Upsweep::native)>;
using Portable = std::remove_const_t<decltype(Upsweep::portable)>;
using Reproducible = std::remove_const_t<decltype(Upsweep::reproducible)>;
using DropNegative = std::remove_const_t<decltype(Upsweep::drop_negative)>;
using Unchecked = std::remove_const_t<decltype(Upsweep::unchecked)>;

}  // namespace Testing
