// SPDX-License-Identifier: BSD-3-Clause
#include <cmath>
#include <contract/trial.hpp>

namespace Testing {

Trial::Trial(Site& at, std::uint64_t seed, int64_t size, Watcher watcher)
    : site(at), engine_(seed), watcher_(std::move(watcher)) {
  // Only a long run gets as far as the seeds of huge inputs.
  n = size >= 0 ? size : draw_size(seed % 256 == 255);
}

int64_t Trial::draw_size(bool huge) {
  if (huge) return between(1 << 20, 10 << 20);
  if (one_in(6)) return between(0, one_in(2) ? 3 : 70);
  if (one_in(3)) return magnitude(busy_size);
  // A tile is a power of two on the host, and some items for each of 256 threads on a GPU.
  int64_t const tile = one_in(2) ? int64_t(1) << between(5, 16) : 256 * between(1, 80);
  int64_t const tiles = between(1, 6);
  return tiles * tile + between(-1, 1);
}

int64_t Trial::magnitude(int64_t high) {
  return std::llround(std::pow(std::max<int64_t>(high, 1), double(between(0, 1000)) / 1000));
}

int64_t Trial::room_for(int64_t needed) {
  return one_in(3) ? between(0, needed) : needed + between(0, 2);
}

std::vector<int> Trial::integers(int64_t count, int64_t low, int64_t high) {
  std::vector<int> items(count);
  for (int& item : items) item = int(between(low, high));
  return items;
}

Offsets Trial::offsets(bool with_empties) {
  int64_t const longest = magnitude(2 * n);
  bool const uniform = one_in(3);
  int64_t const grain = one_in(4) ? 256 : 1;  // puts heads at the edges of tiles
  Offsets result{0};
  while (result.back() < n) {
    int64_t const length = ((uniform ? longest : magnitude(longest)) + grain - 1) / grain * grain;
    result.push_back(int(std::min(n, result.back() + length)));
  }
  for (int64_t k = with_empties ? between(0, 4) : 0; k > 0; --k) {
    int64_t const last = int64_t(result.size()) - 1;
    int64_t const at = one_in(2) ? between(0, last) : last * between(0, 1);
    result.insert(result.begin() + at, magnitude(20000), int(result[at]));
  }
  return result;
}

Cases all_cases() {
  Cases all;
  for (Cases const& some : {scan_cases(), segment_cases(), selection_cases(), sort_cases(),
                            container_cases(), step_cases(), pair_cases()}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, EveryCall, testing::ValuesIn(all_cases()),
                         testing::PrintToStringParamName());

}  // namespace Testing
