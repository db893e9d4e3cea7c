// SPDX-License-Identifier: BSD-3-Clause
#include <set>
#include <support/views.hpp>
#include <upsweep/core/overlap.hpp>

namespace Testing {

using Upsweep::Impl::Footprint;

struct Shape {
  Footprint footprint;
  std::set<int> bytes;
};

Shape random_shape(std::mt19937& engine, char const* memory) {
  int const start = int(engine() % 64);
  int const item = 1 << engine() % 3;
  Shape shape{Footprint(memory + start, item), {}};
  for (int b = 0; b < item; ++b) shape.bytes.insert(start + b);
  for (int rank = int(engine() % 4); rank > 0; --rank) {
    int const extent = int(engine() % 5);
    int const stride = int(engine() % 12);
    shape.footprint.add_axis(extent, stride);
    std::set<int> repeated;
    for (int k = 0; k < extent; ++k) {
      for (int b : shape.bytes) repeated.insert(b + k * stride * item);
    }
    shape.bytes = repeated;
  }
  return shape;
}

TEST(Overlap, AgreesWithSetsOfBytes) {
  std::mt19937 engine(1);
  char const memory[64] = {};
  for (int trial = 0; trial < 20000; ++trial) {
    Shape const a = random_shape(engine, memory);
    Shape const b = random_shape(engine, memory);
    bool shared = false;
    for (int byte : a.bytes) shared = shared || b.bytes.contains(byte);
    ASSERT_EQ(overlap(a.footprint, b.footprint), shared) << "trial " << trial;
  }
}

TEST(Overlap, LongColumnsAreComparedInOneStep) {
  int const row[2] = {};
  Footprint left(row, sizeof(int));
  Footprint right(row + 1, sizeof(int));
  left.add_axis(int64_t(1) << 40, 2);
  right.add_axis(int64_t(1) << 40, 2);
  EXPECT_FALSE(overlap(left, right));
}

}  // namespace Testing
