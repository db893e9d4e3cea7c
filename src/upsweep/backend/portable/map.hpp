// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// An element-wise transform. Each thread loads a batch of items before it stores any, because a GPU
// needs several loads in flight from each thread. Neighbouring threads take neighbouring items.

#include <upsweep/backend/portable/for_each.hpp>
#include <upsweep/core/scratch.hpp>
#include <upsweep/core/sequences.hpp>

namespace Upsweep::Impl {

/// Written out inside `MapJob`, this test would hold for every source in CUDA 12.2.
template <class In>
concept HasEdge = requires(In const& in) {
  in.edge();
};

/// Writes `in(i)` to `out(i)` for each `i` from `begin` up to `end`. If `edge` is an index, which
/// is next to that range, it gets `in.edge()`.
template <class In, class Out>
struct MapJob {
  int64_t begin;
  int64_t end;
  In in;
  Out out;
  int64_t edge = -1;

  KOKKOS_FUNCTION void write_edge() const {
    if constexpr (HasEdge<In>) out(edge, in.edge());
  }
};

/// Each `width` threads share `width * batch` consecutive items.
template <class Job>
struct MapBatch {
  static constexpr int width = 32;
  static constexpr int batch = sizeof(decltype(std::declval<Job>().in(0))) <= 16 ? 8 : 1;
  Job job;

  template <int... K>
  KOKKOS_FORCEINLINE_FUNCTION void whole(int64_t first, std::integer_sequence<int, K...>) const {
    decltype(job.in(0)) const items[] = {job.in(first + K * width)...};
    (job.out(first + K * width, items[K]), ...);
  }

  KOKKOS_FUNCTION void operator()(int64_t thread) const {
    int64_t const first = (thread & -width) * batch + (thread & (width - 1));
    int64_t const last = first + (batch - 1) * width;
    if (first >= job.begin && last < job.end) {
      whole(first, std::make_integer_sequence<int, batch>());
    } else {
      for (int64_t i = first; i <= last && i < job.end; i += width) {
        if (i >= job.begin) job.out(i, job.in(i));
      }
    }
    if (thread == 0) job.write_edge();
  }
};

template <class Backend, class Exec, class Job>
void map_kernel(Backend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  using Batch = MapBatch<Job>;
  int64_t const threads = (job.end / (Batch::width * Batch::batch) + 1) * Batch::width;
  for_each_index("Upsweep::portable::map", context.exec(), threads, Batch{job});
}

/// Queues `out(i, in(i))` for each `i` below `n`.
template <class Backend, class Exec, class In, class Out>
void transform(Backend backend, Context<Exec>& context, int64_t n, In const& in, Out const& out) {
  if (n > 0) map_kernel(backend, context, MapJob<In, Out>{0, n, in, out});
}

template <class In, class Out>
struct MapOne {
  In in;
  Out out;

  KOKKOS_FUNCTION void operator()(int64_t i) const { out(i, in(i)); }
};

/// The same for a source that waits for one load after another, as a search does. A device's thread
/// would take a batch of those in turn, so it gets only one.
template <class Backend, class Exec, class In, class Out>
void transform_each(Backend backend, Context<Exec>& context, int64_t n, In const& in,
                    Out const& out) {
  if constexpr (RunsOnHost<Exec>) {
    transform(backend, context, n, in, out);
  } else if (n > 0 && !context.is_dry()) {
    for_each_index("Upsweep::portable::map", context.exec(), n, MapOne<In, Out>{in, out});
  }
}

/// A source that is safe to read while the output is written. If the output is the same View, so
/// that it will be `overwritten`, this is a copy in scratch.
template <class Exec, class In>
class StableSource {
  using T = ValueOf<In>;

 public:
  template <class Backend>
  StableSource(Backend backend, Context<Exec>& context, In const& in, int64_t n, bool overwritten)
      : copy_(context, overwritten ? n : 0), source_(in) {
    if constexpr (OneOf<In, Contiguous<T const>, Strided<T const>>) {
      if (!overwritten) return;
      transform(backend, context, n, in, Contiguous<T>{copy_.data()});
      source_.data = copy_.data();
      if constexpr (requires { in.stride; }) source_.stride = 1;
    }
  }

  In const& source() const { return source_; }

 private:
  Scratch<T, Exec> copy_;
  In source_;
};

}  // namespace Upsweep::Impl
