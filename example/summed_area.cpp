// SPDX-License-Identifier: BSD-3-Clause
// A summed-area table: after a scan along each axis of an image, the sum of any rectangle takes
// four look-ups. Here it finds the brightest square.

#include <Upsweep_Scan.hpp>
#include <cstdio>

using Exec = Kokkos::DefaultExecutionSpace;

bool run() {
  constexpr int height = 1080;
  constexpr int width = 1920;
  constexpr int side = 64;
  constexpr int spot_y = 300;
  constexpr int spot_x = 1234;
  Kokkos::View<unsigned char**> const image("image", height, width);
  Kokkos::parallel_for(
      "draw", height * width, KOKKOS_LAMBDA(int i) {
        int const y = i / width;
        int const x = i % width;
        bool const in_spot = y >= spot_y && y < spot_y + side && x >= spot_x && x < spot_x + side;
        image(y, x) = (in_spot ? 200 : 0) + (x * 7 + y * 13) % 50;
      });

  // A border of zeros spares the look-ups a special case. The bytes are summed as int.
  Kokkos::View<int**> const table("table", height + 1, width + 1);
  auto const inside = Kokkos::subview(table, std::pair(1, height + 1), std::pair(1, width + 1));
  Upsweep::Workspace const ws{Exec()};
  Upsweep::inclusive_scan(ws, image, inside, Upsweep::along(0));
  Upsweep::inclusive_scan(ws, inside, inside, Upsweep::along(1));

  // The brightness goes in the high bits and the place in the low ones, so one Max finds both.
  constexpr int across = width - side + 1;
  auto const square = KOKKOS_LAMBDA(std::int64_t i) {
    int const y = int(i / across);
    int const x = int(i % across);
    int const sum =
        table(y + side, x + side) - table(y, x + side) - table(y + side, x) + table(y, x);
    return std::int64_t(sum) << 32 | i;
  };
  std::int64_t const best =
      Upsweep::reduce(ws, Upsweep::generate((height - side + 1) * across, square), Upsweep::Max{});
  int const place = int(best & INT32_MAX);
  std::printf("The brightest %d x %d square is at row %d, column %d. Its sum is %d.\n", side, side,
              place / across, place % across, int(best >> 32));
  return place == spot_y * across + spot_x;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return run() ? 0 : 1;
}
