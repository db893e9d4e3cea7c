// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A thread takes a range of the results, and copies the entries between two edits as one block.

#include <upsweep/backend/host/threads.hpp>
#include <upsweep/backend/host/vector.hpp>
#include <upsweep/backend/jobs/splice.hpp>
#include <upsweep/core/scratch.hpp>

namespace Upsweep::Impl {

/// With `streams`, the whole cache lines of a long block are stored without being read first.
inline void copy_block(void* destination, void const* source, std::size_t bytes, bool streams) {
  using V = VectorOf<float, HostTuning::vector_bytes>::type;
  constexpr std::size_t line = HostTuning::cache_line;
  auto* const to = static_cast<char*>(destination);
  auto const* const from = static_cast<char const*>(source);
  std::size_t done = 0;
  if (streams && bytes >= 16 * line) {
    done = -reinterpret_cast<std::uintptr_t>(to) % line;
    std::memcpy(to, from, done);
    for (std::size_t const end = done + (bytes - done) / line * line; done < end;
         done += sizeof(V)) {
      V vector;
      std::memcpy(&vector, from + done, sizeof(V));
      Streamed<char>{{to}}.stream(int64_t(done), vector);
    }
  }
  std::memcpy(to + done, from + done, bytes - done);
}

// By value, so that a store cannot change the job.
template <class Job>
void splice_range(Job const job, int64_t position, int64_t end, bool streams) {
  constexpr int64_t short_block = 16;
  auto const& edits = job.edits;
  int64_t e = edits.first_from(position);
  for (int64_t shift = edits.shift(e);; ++e, ++position) {
    int64_t const stop = e < edits.count ? Kokkos::min(edits.place(e), end) : end;
    if (stop - position > short_block) {
      auto const copy = [&]<class T>(Contiguous<T> to, Contiguous<T> from) {
        copy_block(to.data + position, from.data + (position - shift),
                   (stop - position) * sizeof(T), streams);
      };
      copy(job.to.keys, job.from.keys);
      copy(job.to.values, job.from.values);
      position = stop;
    }
    for (; position < stop; ++position) job.to(position, job.from(position - shift));
    if (position == end) return;
    if (edits.places[e] < 0) {
      job.to(position, {edits.keys[shift++], edits.values[e]});
    } else {
      auto const old = job.from(position - shift);
      job.to(position, {old.key, job.op(old.value, edits.values[e])});
    }
  }
}

template <class Exec, class Job>
void splice_kernel(HostBackend, Context<Exec>& context, Job const& job) {
  if (context.is_dry()) return;
  using Item = ValueOf<decltype(job.from)>;
  int64_t const n = job.end - job.begin;
  bool const streams = n * int64_t(sizeof(Item)) >= HostTuning::min_streaming_bytes;
  run_ranges("Upsweep::host::splice", context.exec(), n, 4 * HostTuning::tile_items<Item>,
             [&](int64_t begin, int64_t end) {
               splice_range(job, job.begin + begin, job.begin + end, streams);
               if (streams) finish_streaming();
             });
}

}  // namespace Upsweep::Impl
