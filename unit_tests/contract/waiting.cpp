// SPDX-License-Identifier: BSD-3-Clause
// Which calls wait. A fence shows a wait that Upsweep means. On CUDA, a stream that is held shut
// also shows any call of the runtime that waits without one.

#include <contract/trial.hpp>
#include <support/events.hpp>
#include <support/sorting.hpp>

namespace Testing {

#ifdef KOKKOS_ENABLE_CUDA
enum { shut, opened, timed_out };

__global__ void hold_shut(int volatile* gate) {
  for (long long const start = clock64(); *gate == shut;) {
    if (clock64() - start > 100000000) *gate = timed_out;
  }
}

/// Whether `call` returns only once the work before it on `exec` is done.
inline bool synchronises(Exec const& exec, std::function<void()> const& call) {
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> const memory("gate");
  int volatile* const gate = memory.data();
  hold_shut<<<1, 1, 0, exec.cuda_stream()>>>(gate);
  call();
  bool const waited = *gate == timed_out;
  *gate = opened;
  exec.fence();
  return waited;
}
#endif

struct IsEven {
  KOKKOS_FUNCTION bool operator()(int64_t x) const { return x % 2 == 0; }
};

struct EmitsNothing {
  KOKKOS_FUNCTION void operator()(int64_t, int64_t, int64_t) const {}
};

struct ListsItself {
  KOKKOS_FUNCTION void operator()(int64_t r, Upsweep::RowWriter<int>& add) const { add(r); }
};

TEST(Waiting, IsAsTheManualSays) {
  using namespace Upsweep;
  constexpr int n = 40000;
  Exec const exec = new_instance();
  Workspace const ws(exec);
  auto const in = to_device(indices_below(n));
  auto const ones = filled(n - 1, 1);
  auto const out = filled(2 * n, 0), more = filled(n, 0), few = filled(n - 1, 0);
  Scalar<int64_t> const count("count");
  Kokkos::View<int64_t, Kokkos::SharedHostPinnedSpace> const pinned("pinned");
  Kokkos::View<int64_t, Kokkos::HostSpace> const on_host("on the host");
  Vector<Kokkos::Array<float, 2>> const points("points", 9);
  Scalar<int> const few_points("few points");
  Kokkos::deep_copy(few_points, 9);
  int64_t variable = 0;
  OneToMany<int> rows;
  SparseMap<int, int> map, copy;

  auto const expect = [&](bool waits, int line, std::function<void()> const& call) {
    SCOPED_TRACE(testing::Message() << "the call on line " << line);
    call();  // to allocate, and to load the kernels
    call();
    ws.check();
    EXPECT_EQ(!events_of(call).fences.empty(), waits);
#ifdef KOKKOS_ENABLE_CUDA
    ws.check();
    EXPECT_EQ(synchronises(exec, call), waits);
#endif
    ws.check();
  };
#define QUEUES(...) expect(false, __LINE__, [&] { __VA_ARGS__; })
#define WAITS(...) expect(true, __LINE__, [&] { __VA_ARGS__; })

  QUEUES(inclusive_scan(ws, in, out));
  QUEUES(inclusive_scan(exec, in, out));
  QUEUES(inclusive_scan(ws, in, out, by_keys(in)));
  QUEUES(reduce(exec, in, total(count)));
  QUEUES(reduce(ws, in, total(pinned)));
  expect(!Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible, __LINE__,
         [&] { reduce(ws, in, total(on_host)); });
  WAITS(reduce(ws, in, total(variable)));
  WAITS(reduce(ws, in));
  QUEUES(flag_heads(ws, in, out));
  QUEUES(adjacent_difference(exec, more, more));

  QUEUES(counts_to_offsets(ws, ones, out));
  QUEUES(counts_to_offsets(ws, ones, out, total(count)));
  WAITS(counts_to_offsets(exec, ones, out));
  QUEUES(counts_to_offsets(exec, ones, out, unchecked));

  WAITS(select(ws, in, out, IsEven{}));
  QUEUES(select(exec, in, out, IsEven{}, total(count)));
  QUEUES(select(ws, in, few, IsEven{}, total(count)));
  WAITS(select(exec, in, few, IsEven{}, total(count)));
  QUEUES(select(exec, in, few, IsEven{}, total(count), what_fits));
  QUEUES(select(exec, in, few, IsEven{}, total(count), unchecked));
  QUEUES(partition(ws, in, out, IsEven{}, total(count)));
  QUEUES(reduce_by_key(ws, in, in, out, more, total(count)));
  WAITS(expand(ws, ones, EmitsNothing{}, total(count)));
  QUEUES(expand(ws, ones, EmitsNothing{}, total(count), unchecked));

  WAITS(segmented_reduce(ws, in, out, by_offsets(in)));
  QUEUES(segmented_reduce(ws, in, out, by_offsets(in), unchecked));
  QUEUES(segmented_reduce(ws, in, out, by_parents(in, n), unchecked));
  WAITS(inclusive_scan(ws, in, out, by_ranges(in, in)));
  QUEUES(inclusive_scan(ws, in, out, by_ranges(in, in), deferred));
  WAITS(is_sorted(ws, in));
  QUEUES(is_sorted(exec, in, total(count)));
  QUEUES(sort_by_key(exec, more, out));
  WAITS(sort(ws, more, by_offsets(in)));
  QUEUES(sort(ws, more, by_offsets(in), unchecked));
  WAITS(merge(ws, in, in, out));
  QUEUES(merge(ws, in, in, out, unchecked));
  QUEUES(top_k(ws, more, 1, out));
  WAITS(lower_bound(ws, in, in, out));
  QUEUES(lower_bound(ws, in, in, out, unchecked));
  WAITS(gather(ws, in, in, out));
  QUEUES(gather(ws, in, in, out, unchecked));
  WAITS(scatter(ws, in, in, out));
  QUEUES(scatter(ws, in, in, out, unchecked));

  Kokkos::deep_copy(count, n / 2);
  QUEUES(inclusive_scan(ws, take(in, count), out));
  QUEUES(sort(ws, take(more, count)));
  QUEUES(gather(ws, in, in, out, deferred));
  QUEUES(scatter(ws, in, in, out, deferred));
  QUEUES(histogram(ws, take(in, count), n, out, deferred));
  QUEUES(group_by_key(ws, take(in, count), n, rows, deferred));

  WAITS(group_by_key(ws, in, n, rows));
  QUEUES(rows.content(ws));
  QUEUES(group_by_key(ws, in, n, rows, unchecked));
  WAITS(rows.content(ws));
  QUEUES(histogram(ws, in, n, out, unchecked));
  WAITS(build_rows(ws, n, ListsItself{}, rows));
  QUEUES(rows.zero(ws, n));
  QUEUES(rows.add_counts(ws, ones, unchecked));
  WAITS(rows.zero(ws, n), rows.finalize(ws));
  WAITS(find_pairs(ws, points, Box<2>{.high = {1, 1}}, 1, rows));
  QUEUES(find_pairs(ws, take(points, few_points), Box<2>{.high = {1, 1}}, 1, rows, owned(9),
                    deferred));
  WAITS(map.insert(ws, in, in));
  QUEUES(map.lookup(ws, in, out));
  QUEUES(map.reserve(ws, 2 * n));
  QUEUES(copy.assign(ws, map));
  QUEUES(map.insert(ws, take(in, count), in, deferred));
  QUEUES(map.erase(ws, in, deferred));
  QUEUES(map.find(ws, take(in, count), out));
  QUEUES(map.clear(ws));
#undef QUEUES
#undef WAITS
}

}  // namespace Testing
