#include <Upsweep_MPI.hpp>
#include <support/data.hpp>

namespace Bench {

double largest_of_all_ranks(double x) {
  MPI_Allreduce(MPI_IN_PLACE, &x, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return x;
}

int sum_of_lower_ranks(int own, int rank) {
  int sum = 0;
  MPI_Exscan(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return rank == 0 ? 0 : sum;
}

void scan_by_hand(Vector<int> const& in, Vector<int> const& out, int rank) {
  int own = 0;
  Kokkos::parallel_scan(in.size(), ScanBody<int>{in, out}, own);
  int const before = sum_of_lower_ranks(own, rank);
  if (rank > 0)
    Kokkos::parallel_for(
        out.size(), KOKKOS_LAMBDA(int64_t i) { out(i) += before; });
}

void scan(Race& race, int64_t n, int rank, int size) {
  auto const in = small_items<int>(n);
  Vector<int> const out("out", n);
  int own = 0;
  Kokkos::parallel_scan(n, ScanBody<int>{in, out}, own);
  int const before = sum_of_lower_ranks(own, rank);

  Upsweep::Ranks const ranks(Exec(), MPI_COMM_WORLD);
  Upsweep::Workspace const ws{Exec()};
  race.largest = largest_of_all_ranks;
  race.enter("Upsweep", [&] { Upsweep::exclusive_scan(ranks, in, out); });
  race.enter_copy(2 * n * int64_t(sizeof(int)));
  if (size == 1) {
    race.enter(
        "local call", [&] { Upsweep::exclusive_scan(ws, in, out); }, within(1.1));
  } else {
    race.enter(
        "parallel_scan, MPI_Exscan, add", [&] { scan_by_hand(in, out, rank); },
        faster_by(on_gpu ? 3 : 1.5));
  }
  race.run([&] { return spoil(is_exclusive_scan(in, out, before), out); });
}

}  // namespace Bench

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    constexpr std::int64_t n = Bench::on_gpu ? 1 << 28 : 1 << 26;
    Bench::add_case("scan int32 " + Bench::power_name(n) + ", ranks: " + std::to_string(size),
                    [=](Bench::Race& race) { Bench::scan(race, n / size, rank, size); });
    status = Bench::run_cases(argc, argv, rank > 0);
  }
  MPI_Finalize();
  return status;
}
