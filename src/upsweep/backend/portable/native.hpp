// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The option `native` on Kokkos's own `parallel_scan` and `parallel_reduce`. A selection is the
// portable one, on this scan.

#include <upsweep/backend/jobs/native.hpp>
#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

struct KokkosNative {};

template <class Job>
struct KokkosFold {
  using T = ValueOf<Job>;
  // Some of Kokkos's backends move whole words.
  using value_type = std::conditional_t<(sizeof(T) < sizeof(int)), int, T>;
  Job job;

  KOKKOS_FUNCTION void init(value_type& sum) const { sum = identity<T>(job.op); }

  KOKKOS_FUNCTION void join(value_type& sum, value_type const& more) const {
    sum = job.op(T(sum), T(more));
  }
};

template <class Job>
struct KokkosReduce : KokkosFold<Job> {
  KOKKOS_FUNCTION void operator()(int64_t i, typename KokkosFold<Job>::value_type& sum) const {
    this->join(sum, this->job.in(i));
  }
};

template <class Job>
struct KokkosScan : KokkosFold<Job> {
  KOKKOS_FUNCTION void operator()(int64_t i, typename KokkosFold<Job>::value_type& sum,
                                  bool is_final) const {
    auto const before = ValueOf<Job>(sum);
    this->join(sum, this->job.in(i));
    if (!is_final) return;
    NativeResults<Job> const results{this->job};
    this->job.inclusive ? results.inclusive(i, ValueOf<Job>(sum)) : results.exclusive(i, before);
  }
};

template <class Job>
struct DeliverFold {
  NativeResults<Job> results;
  typename KokkosFold<Job>::value_type const* fold;

  KOKKOS_FUNCTION void operator()(int64_t) const { results.fold(ValueOf<Job>(*fold)); }
};

template <class Exec, class Job>
void scan_kernel(KokkosNative, Context<Exec>& context, Job const& job) {
  using Word = typename KokkosFold<Job>::value_type;
  char const* const label =
      Job::writes ? "Upsweep::kokkos::parallel_scan" : "Upsweep::kokkos::parallel_reduce";
  Scratch<Word, Exec> const fold(context, Job::writes ? 0 : 1);
  if (context.is_dry()) return;
  if constexpr (LocksWhileRunning<Exec>) {
    // This loop is what Kokkos would run on one thread, but it takes no lock.
    if (runs_on_caller<Exec>()) {
      return run_on_caller(label, context.exec(), [&] {
        KokkosScan<Job> const body{{job}};
        Word sum{};
        body.init(sum);
        for (int64_t i = 0; i < job.n; ++i) body(i, sum, true);
      });
    }
  }
  Kokkos::RangePolicy<Exec, Kokkos::IndexType<int64_t>> const all(context.exec(), 0, job.n);
  if constexpr (Job::writes) {
    Kokkos::parallel_scan(label, all, KokkosScan<Job>{{job}});
  } else {
    using Result = Kokkos::View<Word, typename Exec::memory_space, Kokkos::MemoryUnmanaged>;
    Kokkos::parallel_reduce(label, all, KokkosReduce<Job>{{job}}, Result(fold.data()));
    for_each_index("Upsweep::write total", context.exec(), 1, DeliverFold<Job>{{job}, fold.data()});
  }
}

}  // namespace Upsweep::Impl
