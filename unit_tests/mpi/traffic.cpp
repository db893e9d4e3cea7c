// SPDX-License-Identifier: BSD-3-Clause
// Counts what Upsweep asks of MPI, through MPI's profiling interface.

#include <list>
#include <mpi/shares.hpp>

namespace Testing {

struct Traffic {
  int64_t messages = 0;
  int64_t bytes = 0;
  int64_t bytes_awaited = 0;
  int64_t shifts = 0;
  int64_t other_calls = 0;
  int64_t device_buffers = 0;
  int64_t pinned_buffers = 0;
  std::vector<int> receivers;
};

Traffic traffic;

/// Stands in for a GPU-aware MPI: a message in device memory goes through a copy on the host.
struct HostCopy {
  void* receiver;
  std::vector<char> bytes;
};

std::list<HostCopy> host_copies;
/// Other tests leave their messages to the real MPI.
bool stands_in = false;

void* readable(void const* data, [[maybe_unused]] int bytes, [[maybe_unused]] bool receives) {
#ifdef KOKKOS_ENABLE_CUDA
  if (!stands_in) return const_cast<void*>(data);
  cudaPointerAttributes memory{};
  cudaPointerGetAttributes(&memory, data);
  traffic.pinned_buffers += int(memory.type == cudaMemoryTypeHost);
  if (memory.type == cudaMemoryTypeDevice) {
    ++traffic.device_buffers;
    host_copies.push_back({receives ? const_cast<void*>(data) : nullptr, std::vector<char>(bytes)});
    cudaMemcpy(host_copies.back().bytes.data(), data, bytes, cudaMemcpyDeviceToHost);
    return host_copies.back().bytes.data();
  }
#endif
  return const_cast<void*>(data);
}

}  // namespace Testing

int MPI_Isend(void const* data, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  ++Testing::traffic.messages;
  Testing::traffic.receivers.push_back(to);
  Testing::traffic.bytes += std::int64_t(count) * size;
  return PMPI_Isend(Testing::readable(data, count * size, false), count, type, to, tag, comm,
                    request);
}

int MPI_Irecv(void* data, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  int size = 0;
  MPI_Type_size(type, &size);
  Testing::traffic.bytes_awaited += std::int64_t(count) * size;
  return PMPI_Irecv(Testing::readable(data, count * size, true), count, type, from, tag, comm,
                    request);
}

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
  int const status = PMPI_Waitall(count, requests, statuses);
  for (auto const& [receiver, bytes] : std::exchange(Testing::host_copies, {})) {
    if (receiver == nullptr) continue;
    Testing::copy_bytes<Testing::Exec::memory_space, Kokkos::HostSpace>(receiver, bytes.data(),
                                                                        bytes.size());
  }
  return status;
}

int MPI_Sendrecv(void const* out, int count, MPI_Datatype out_type, int to, int out_tag, void* in,
                 int room, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status* status) {
  ++Testing::traffic.shifts;
  return PMPI_Sendrecv(out, count, out_type, to, out_tag, in, room, in_type, from, in_tag, comm,
                       status);
}

#define COUNT_CALLS(name, parameters, arguments) \
  int name parameters {                          \
    ++Testing::traffic.other_calls;              \
    return P##name arguments;                    \
  }
#define COUNT_FOLD(name)                                                                   \
  COUNT_CALLS(name, (void const* a, void* b, int n, MPI_Datatype t, MPI_Op o, MPI_Comm c), \
              (a, b, n, t, o, c))
#define COUNT_GATHER(name)                                                                        \
  COUNT_CALLS(name,                                                                               \
              (void const* a, int n, MPI_Datatype s, void* b, int m, MPI_Datatype t, MPI_Comm c), \
              (a, n, s, b, m, t, c))

COUNT_FOLD(MPI_Allreduce)
COUNT_FOLD(MPI_Scan)
COUNT_FOLD(MPI_Exscan)
COUNT_GATHER(MPI_Allgather)
COUNT_GATHER(MPI_Alltoall)
COUNT_CALLS(MPI_Bcast, (void* a, int n, MPI_Datatype t, int root, MPI_Comm c), (a, n, t, root, c))
COUNT_CALLS(MPI_Send, (void const* a, int n, MPI_Datatype t, int to, int tag, MPI_Comm c),
            (a, n, t, to, tag, c))
COUNT_CALLS(MPI_Barrier, (MPI_Comm c), (c))

namespace Testing {

Traffic traffic_of(std::function<void()> const& call) {
  traffic = {};
  stands_in = true;
  call();
  stands_in = false;
  return traffic;
}

/// A round is log2(P) messages of a header and a fold. If P is no power of two, some ranks send
/// one, and others two more, of which one has four folds.
void expect_rounds(int rounds, int64_t fold_bytes, std::function<void()> const& call) {
  int const steps = std::bit_width(unsigned(world_size())) - 1;
  int const pairs = world_size() - (1 << steps);
  bool const reports = rank_in() < 2 * pairs && rank_in() % 2 == 0;
  int const messages = rank_in() >= 2 * pairs ? steps : reports ? steps + 2 : 1;
  Traffic const seen = traffic_of(call);
  EXPECT_EQ(seen.messages, rounds * messages);
  EXPECT_EQ(seen.bytes, 80 * rounds * messages + fold_bytes * (messages + 3 * int(reports)));
  EXPECT_EQ(seen.other_calls, 0);
  EXPECT_EQ(seen.device_buffers, 0);
}

TEST(Traffic, TheScanFamilySendsAFewBytesInLogarithmicSteps) {
  auto const ranks = world();
  for (int64_t n : {10, 100000}) {
    auto const in = to_device(random_items(n, 0, 1));
    auto const out = filled(n, 0);
    auto const more = filled(n, 0);
    Kokkos::View<int**, Kokkos::LayoutRight> const matrix(out.data(), n / 5, 5);
    expect_rounds(1, 4, [&] { inclusive_scan(ranks, in, out); });
    expect_rounds(1, 4, [&] { inclusive_scan(ranks, in, out, nonblocking).wait(); });
    expect_rounds(1, 4, [&] { reduce(ranks, in); });
    expect_rounds(2, 4, [&] { flag_heads(ranks, in, out); });
    expect_rounds(3, 4 + 1, [&] { flag_tails(ranks, in, out); });
    expect_rounds(2, 4, [&] { adjacent_difference(ranks, in, out); });
    expect_rounds(2, 0, [&] { select(ranks, in, out, IsOdd{}); });
    expect_rounds(4, 4, [&] { unique(ranks, in, out); });
    expect_rounds(3, 4 + 8, [&] { inclusive_scan(ranks, out, out, by_keys(in)); });
    expect_rounds(4, 4 + 12, [&] { run_length_encode(ranks, in, out, more); });
    expect_rounds(2, 5 * 4, [&] { inclusive_scan(ranks, matrix, matrix, along(0)); });
  }
}

// A long message goes in pieces, so a receive that is too long would wait for pieces without end.
TEST(Traffic, ALongRowIsAwaitedAtItsOwnLength) {
  auto const ranks = world();
  auto const surplus = [&](int64_t columns) {
    Kokkos::View<int**, Kokkos::LayoutRight> const row("row", 1, columns);
    Traffic const seen = traffic_of([&] { inclusive_scan(ranks, row, row, along(0)); });
    return reduce(ranks, filled(1, int(seen.bytes_awaited - seen.bytes)));
  };
  EXPECT_EQ(surplus(10000), surplus(20000));
}

/// A sort shifts log2(P) times for the ranks' lengths, as often for the counts to send, and three
/// times as often in each step of its search.
int64_t search_steps(Traffic const& seen) {
  return (seen.shifts / std::bit_width(unsigned(world_size() - 1)) - 2) / 3;
}

TEST(Traffic, ASortFindsItsSplittersInAFewSteps) {
  if (world_size() == 1) GTEST_SKIP();
  auto const ranks = world();
  int const n = 1 << 14;
  for (int highest : {0, 1 << 30}) {
    auto const keys = to_device(random_items(n, 0, highest, rank_in()));
    Traffic const seen = traffic_of([&] { sort_by_key(ranks, keys, filled(n, 0)); });
    EXPECT_LE(search_steps(seen), highest > 0 ? 2 : 1);
    EXPECT_EQ(seen.other_calls, 0);
    // Equal keys stay where they are, and no key is sent twice.
    EXPECT_LE(seen.bytes, 80 * seen.messages + (highest > 0 ? 8 * n : 0));
  }
}

TEST(Traffic, ASortSendsToTheNextRankFirst) {
  auto const ranks = world();
  int const size = world_size();
  auto const keys = to_device(random_items(1000, 0, 1 << 30, rank_in()));
  auto const receivers = traffic_of([&] { sort(ranks, keys); }).receivers;
  ASSERT_GE(std::ssize(receivers), size - 1);
  for (int k = 1; k < size; ++k) EXPECT_EQ(receivers.end()[k - size], (rank_in() + k) % size);
}

TEST(Traffic, KeysThatAreNearlyInPlaceGoOnlyToNeighbours) {
  auto const ranks = world();
  int const n = 1 << 14;
  std::vector<int> items(n);
  std::iota(items.begin(), items.end(), rank_in() * n);
  Traffic const in_place = traffic_of([&] { sort(ranks, to_device(items)); });

  auto moved = items;
  bool const has_lower = rank_in() > 0;
  bool const has_higher = rank_in() + 1 < world_size();
  for (int k = 0; k < 10; ++k) {
    moved[k] -= has_lower ? 10 : 0;
    moved[n - 1 - k] += has_higher ? 10 : 0;
  }
  auto const keys = to_device(moved);
  Traffic const seen = traffic_of([&] { sort(ranks, keys); });
  EXPECT_TRUE(holds(keys, items));
  int const neighbours = int(has_lower) + int(has_higher);
  EXPECT_EQ(seen.messages - in_place.messages, neighbours);
  EXPECT_EQ(seen.bytes - in_place.bytes, neighbours * 10 * 4);
  EXPECT_EQ(seen.other_calls, 0);
}

/// A device whose memory is its own, but that the host can reach.
struct UnifiedDevice {
  using memory_space = Kokkos::AnonymousSpace;
};

TEST(Traffic, UnifiedMemoryIsStagedUnlessMpiIsGpuAware) {
  static_assert(
      Kokkos::SpaceAccessibility<Kokkos::HostSpace, UnifiedDevice::memory_space>::accessible);
  EXPECT_TRUE(Impl::must_stage<UnifiedDevice>(false));
  EXPECT_FALSE(Impl::must_stage<UnifiedDevice>(true));
  EXPECT_FALSE(Impl::must_stage<Kokkos::DefaultHostExecutionSpace>(false));
}

TEST(Traffic, AMigrationSendsEachItemOnceFromMemoryThatMpiCanRead) {
  constexpr bool on_gpu = !std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>;
  for (bool const aware : {false, true}) {
    auto const ranks =
        aware ? Ranks(Exec(), MPI_COMM_WORLD, gpu_aware) : Ranks(Exec(), MPI_COMM_WORLD);
    std::vector<int> destinations(1000, rank_in());
    destinations.resize(3000, (rank_in() + 1) % world_size());
    MigrationPlan<> plan;
    EXPECT_EQ(
        traffic_of([&] { plan = plan_migration(ranks, to_device(destinations)); }).other_calls, 0);

    auto const v = strided(destinations);
    Traffic const seen = traffic_of([&] { migrate(ranks, plan, v, v, unchecked); });
    EXPECT_TRUE(same(from_strided(v), std::vector(3000, rank_in())));
    int const peers = int(world_size() > 1);
    EXPECT_EQ(seen.messages, peers);
    EXPECT_EQ(seen.bytes, peers * 2000 * 4);
    EXPECT_EQ(seen.other_calls, 0);
    EXPECT_EQ(seen.device_buffers, on_gpu && aware ? 2 * peers : 0);
    EXPECT_EQ(seen.pinned_buffers, on_gpu && !aware ? 2 * peers : 0);
  }
}

}  // namespace Testing
