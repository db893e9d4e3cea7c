// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// `Joined` presents the lines of a View as one sequence, and finding an item there costs a
// division. So a thread copies such a tile to a buffer line by line, works there, and copies the
// results back.

#include <upsweep/backend/host/compress.hpp>
#include <upsweep/backend/jobs/segmented.hpp>
#include <upsweep/core/lines.hpp>

namespace Upsweep::Impl {

/// The items from a given one to the end of its line.
template <class Sequence>
struct Rest {
  Sequence items;
  int64_t size;
};

template <class T>
Rest<Strided<T>> rest_of_line(Joined<T> const& x, int64_t i) {
  return {{&x.at(i), x.lines.step}, x.length.value() - x.length.divide(i).remainder};
}

template <class T>
Rest<Strided<T>> rest_of_line(Reversed<Joined<T>> const& x, int64_t i) {
  Joined<T> const& forward = x.sequence;
  return {{&forward.at(x.last - i), -forward.lines.step},
          forward.length.divide(x.last - i).remainder + 1};
}

template <class T, class Op, class U>
auto rest_of_line(Converted<T, Op, Joined<U>> const& x, int64_t i) {
  auto const [items, size] = rest_of_line(x.source, i);
  return Rest<Converted<T, Op, Strided<U>>>{{items}, size};
}

template <class T, class Op, class U>
auto rest_of_line(Reversed<Converted<T, Op, Joined<U>>> const& x, int64_t i) {
  auto const [items, size] = rest_of_line(Reversed<Joined<U>>{x.sequence.source, x.last}, i);
  return Rest<Converted<T, Op, Strided<U>>>{{items}, size};
}

template <class Sequence>
concept InLines = requires(Sequence sequence) {
  rest_of_line(sequence, 0);
};

/// A tile of a job: the items from `first()` on of `job()`. Most jobs need no buffer.
template <class Job, int TileItems>
class Staged {
 public:
  explicit Staged(Job const& job) : job_(job) {}

  void load(int64_t first, int) { first_ = first; }
  Job const& job() const { return job_; }
  int64_t first() const { return first_; }
  void store(int) {}

 private:
  Job const& job_;
  int64_t first_ = 0;
};

template <class Job, int TileItems>
requires InLines<decltype(Job::in)> &&
    (!Job::writes || InLines<decltype(Job::out)>)class Staged<Job, TileItems> {
  using T = ValueOf<Job>;

 public:
  explicit Staged(Job const& job) : job_(job) {}

  void load(int64_t first, int count) {
    first_ = first;
    for_each_item(job_.in, count, [](auto const& line, int k, T& item) { item = line(k); });
  }

  auto job() {
    auto const out = [&] {
      if constexpr (Job::writes) {
        return Contiguous<T>{buffer_.data()};
      } else {
        return Discard{};
      }
    }();
    return segmented_job(job_.n, Contiguous<T const>{buffer_.data()}, out, job_.sums, job_.op,
                         job_.seed, job_.inclusive);
  }

  int64_t first() const { return 0; }

  void store([[maybe_unused]] int count) {
    if constexpr (Job::writes) {
      for_each_item(job_.out, count, [](auto const& line, int k, T& item) { line(k, item); });
    }
  }

 private:
  template <class Sequence, class Move>
  void for_each_item(Sequence const sequence, int count, Move const& move) {
    for (int done = 0; done < count;) {
      auto const rest = rest_of_line(sequence, first_ + done);
      int const size = int(Kokkos::min<int64_t>(rest.size, count - done));
      T* __restrict const items = buffer_.data() + done;
      for (int k = 0; k < size; ++k) move(rest.items, k, items[k]);
      done += size;
    }
  }

  Job const& job_;
  int64_t first_ = 0;
  Buffer<T, TileItems> buffer_;
};

}  // namespace Upsweep::Impl
