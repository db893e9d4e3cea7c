// SPDX-License-Identifier: BSD-3-Clause
// Calls in a CUDA graph.

#include <Kokkos_Graph.hpp>
#include <contract/trial.hpp>
#include <support/events.hpp>
#include <support/rows.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace Testing {

/// The work that `calls` queue on an instance. If they throw, `refusal` has the message.
class Captured {
 public:
  Captured(Exec const& exec, std::function<void()> const& calls) : exec_(exec) {
    EXPECT_EQ(cudaStreamBeginCapture(exec.cuda_stream(), cudaStreamCaptureModeGlobal), cudaSuccess);
    try {
      calls();
    } catch (Upsweep::Error const& error) {
      refusal = error.what();
    }
    cudaGraph_t graph = nullptr;
    EXPECT_EQ(cudaStreamEndCapture(exec.cuda_stream(), &graph), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&ready_, graph, 0), cudaSuccess);
    cudaGraphDestroy(graph);
  }
  ~Captured() { cudaGraphExecDestroy(ready_); }

  void replay() const {
    EXPECT_EQ(cudaGraphLaunch(ready_, exec_.cuda_stream()), cudaSuccess);
    exec_.fence();
  }

  std::string refusal;

 private:
  Exec exec_;
  cudaGraphExec_t ready_ = nullptr;
};

TEST_P(EveryCall, RunsFromAGraphUnlessItWaitsOrAllocates) {
  for (int64_t n : {int64_t(1000), busy_size}) {
    Site site(new_instance());
    std::vector<bool> is_plain;
    for (int round = 0; round < 3; ++round) {
      is_plain.clear();
      Trial warming(site, 5, n, [&](Step const& step) {
        Events const events = events_of(step.run);
        is_plain.push_back(events.fences.empty() && events.allocations.empty());
      });
      GetParam().run(warming);
    }
    std::size_t k = 0;
    Trial trial(site, 5, n, [&](Step const& step) {
      Captured const graph(site.exec, step.run);
      EXPECT_EQ(graph.refusal.empty(), is_plain[k++]) << "call " << k << ": " << graph.refusal;
      if (graph.refusal.empty()) return graph.replay();
      EXPECT_NE(graph.refusal.find("a call in a graph cannot"), std::string::npos) << graph.refusal;
      step.run();
    });
    GetParam().run(trial);
  }
}

/// Keeps the keys below 1000, and puts them in order.
struct SmallKeysInOrder {
  static constexpr int n = 50000;
  static constexpr int rows = 900;

  void operator()() {
    using namespace Upsweep;
    select(ws, keys, kept, IsSmall{}, total(count));
    group_by_key(ws, take(kept, count), rows, groups, deferred);
    gather(ws, kept, groups.content(deferred), sorted, deferred);
  }

  /// Checks that `replay` does the same for new keys and new counts, and keeps their faults.
  void expect_replays(std::function<void()> const& replay) {
    for (unsigned seed : {1, 2, 3}) {
      auto items = random_items<int>(n, 0, rows - 1, seed);
      for (int i = 0; i < n; i += 1 + int(seed)) items[i] = 1000;
      Kokkos::deep_copy(keys, to_device(items));
      replay();
      ws.check();
      std::erase(items, 1000);
      std::sort(items.begin(), items.end());
      EXPECT_TRUE(holds(count, {std::ssize(items)}));
      EXPECT_TRUE(holds(slice(sorted, 0, std::ssize(items)), items));
    }
    for (int key : {950, 960}) {
      Kokkos::deep_copy(keys, key);
      replay();
      EXPECT_TRUE(throws([&] { ws.check(); }, {"group_by_key", std::to_string(key).c_str()}));
    }
  }

  struct IsSmall {
    KOKKOS_FUNCTION bool operator()(int key) const { return key < 1000; }
  };

  Upsweep::Workspace<Exec> ws{new_instance()};
  Vector<int> keys = filled(n, 0), kept = filled(n, 0), sorted = filled(n, 0);
  Scalar<int64_t> count{"count"};
  Upsweep::OneToMany<int> groups;
};

TEST(Graph, ReplaysAChainOnNewDataAndNewCounts) {
  SmallKeysInOrder chain;
  EXPECT_NE(Captured(chain.ws.exec(), std::ref(chain)).refusal.find("cannot allocate"),
            std::string::npos);
  chain();
  Captured const graph(chain.ws.exec(), std::ref(chain));
  ASSERT_EQ(graph.refusal, "");
  chain.expect_replays([&] { graph.replay(); });

  // The graph's scratch must outlive a release, and a call that needs more.
  chain.ws.release();
  Upsweep::sort(chain.ws, filled(1 << 22, 1));
  chain.expect_replays([&] { graph.replay(); });
}

TEST(Graph, EachReplayAddsToAMap) {
  Upsweep::Workspace<Exec> const ws(new_instance());
  Upsweep::SparseMap<int, int> map;
  auto const keys = filled(1000, 0), ones = filled(1000, 1);
  auto const insert = [&] { map.insert(ws, keys, ones, Upsweep::Sum{}, Upsweep::deferred); };
  map.reserve(ws, 3);
  insert();
  insert();
  map.clear();
  EXPECT_NE(Captured(ws.exec(), insert).refusal.find("clear(where)"), std::string::npos);
  map.clear(ws);
  Captured const graph(ws.exec(), insert);
  ASSERT_EQ(graph.refusal, "");
  for (int key : {5, 2, 5}) {
    Kokkos::deep_copy(keys, key);
    graph.replay();
    // This has no new key, so the map does not move, and the graph stays valid.
    map.insert(ws, filled(1, key), filled(1, 1), Upsweep::Sum{});
  }
  ws.check();
  EXPECT_TRUE(holds(map.keys(), {2, 5}));
  EXPECT_TRUE(holds(map.values(), {1001, 2002}));
}

#if KOKKOS_VERSION >= 40700
TEST(Graph, OfKokkosHoldsAChain) {
  SmallKeysInOrder chain;
  chain();
  Exec const exec = chain.ws.exec();
  auto graph = Kokkos::Experimental::create_graph(
      [&](auto const& root) { root.cuda_capture(exec, [&chain](Exec const&) { chain(); }); });
  chain.expect_replays([&] { graph.submit(exec); });
}
#endif

}  // namespace Testing

#endif
