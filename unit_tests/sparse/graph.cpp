// SPDX-License-Identifier: BSD-3-Clause
#include <Upsweep_Sparse.hpp>
#include <support/rows.hpp>

namespace Testing {

using namespace Upsweep;

template <class Ordinal, class Size>
using Graph = typename KokkosSparse::CrsMatrix<double, Ordinal, Exec::device_type, void,
                                               Size>::StaticCrsGraphType;

TEST(Graph, SharesArraysWhoseTypesAgree) {
  OneToMany<int, Exec::memory_space, int> rows, back;
  group_by_key(Exec(), to_device<int>({2, 0, -1, 2}), 4, rows, drop_negative);
  Graph<int, int> graph;
  to_graph(Exec(), rows, graph);
  EXPECT_EQ(graph.numRows(), 4);
  EXPECT_EQ(graph.entries.data(), rows.content().data());
  EXPECT_EQ(graph.row_map.data(), rows.offsets().data());
  from_graph(Exec(), graph, back);
  EXPECT_EQ(back.content().data(), graph.entries.data());
  EXPECT_EQ(back.offsets().data(), graph.row_map.data());

  auto rebuilt = back;
  group_by_key(Exec(), to_device<int>({0, 0}), 1, rebuilt);
  rows = {};
  graph = {};
  EXPECT_EQ(lists_of(back), (Lists{{1}, {}, {0, 3}, {}}));
  EXPECT_EQ(lists_of(rebuilt), (Lists{{0, 1}}));
}

TEST(Graph, StaysThroughARebuild) {
  using Rows = OneToMany<int, Exec::memory_space, int>;
  for (bool lent : {false, true}) {
    Rows rows = lent ? Rows(filled(3, 0), filled(3, 0)) : Rows();
    group_by_key(Exec(), to_device<int>({1, 0, 1}), 2, rows);
    Graph<int, int> graph;
    to_graph(Exec(), rows, graph);
    group_by_key(Exec(), to_device<int>({0, 0}), 2, rows);
    EXPECT_TRUE(holds(graph.row_map, {0, 1, 3}));
    EXPECT_TRUE(holds(graph.entries, {1, 0, 2}));
  }
}

TEST(Graph, ConvertsOtherTypesIfTheyFit) {
  Graph<std::int16_t, std::size_t> graph;
  to_graph(Exec(), OneToMany<int>(to_device<int64_t>({0, 0, 2}), to_device<int>({5, 1})), graph);
  auto const too_wide = OneToMany<int>(to_device<int64_t>({0, 1}), filled(1, 40000));
  EXPECT_TRUE(throws([&] { to_graph(Exec(), too_wide, graph); }, {"to_graph", "40000"}));
  OneToMany<int> back;
  from_graph(Exec(), graph, back);
  EXPECT_EQ(lists_of(back), (Lists{{}, {5, 1}}));
}

TEST(Graph, ConstEntriesAreCopied) {
  auto const entries = to_device<int>({5, 1});
  auto const row_map = to_device<int>({0, 0, 2});
  OneToMany<int, Exec::memory_space, int> rows;
  from_graph(Exec(), Graph<int const, int>(entries, row_map), rows);
  EXPECT_EQ(rows.offsets().data(), row_map.data());
  EXPECT_NE(rows.content().data(), entries.data());
  EXPECT_EQ(lists_of(rows), (Lists{{}, {5, 1}}));
}

}  // namespace Testing
