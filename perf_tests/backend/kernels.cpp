// SPDX-License-Identifier: BSD-3-Clause
// Each of a backend's kernels beside the portable one, and a copy of the input. It needs no
// vendor's peer, so it runs on any backend.

#include <Upsweep.hpp>
#include <support/by_hand.hpp>

namespace Bench {

using Workspace = Upsweep::Workspace<Exec>;

/// `make(ws, out)` sets up the input, and returns `call(options...)`, which writes to `out`.
template <class T, class Make>
void add_kernel(std::string const& name, int64_t n, Make const& make) {
  add_case(name + ' ' + power_name(n), [=](Race& race) {
    Vector<T> const out("out", n);
    Workspace const ws{Exec()};
    auto const call = make(ws, out);
    race.enter("Upsweep", [&] { call(); });
    race.enter("portable", [&] { call(Upsweep::portable); });
    race.enter_copy(2 * n * sizeof(T));
    run_agreeing(race, out);
  });
}

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(int x) const { return x > 0; }
};

struct WriteOwner {
  int* out;
  KOKKOS_FUNCTION void operator()(int64_t i, int64_t, int64_t at) const { out[at] = int(i); }
};

/// Item `i` is `first + i * step`, modulo `range`.
Vector<int> steps(int64_t n, int64_t first, int64_t step, int64_t range = INT32_MAX) {
  return tabulate<int>(
      n, KOKKOS_LAMBDA(int64_t i) { return (first + i * step) % range; });
}

template <class T, class... Options>
void add_scan(std::string const& name, int64_t n, Options... options) {
  add_kernel<T>(name, n, [=](Workspace const& ws, Vector<T> const& out) {
    return [=, in = small_items<T>(n)](auto... o) {
      Upsweep::exclusive_scan(ws, in, out, options..., o...);
    };
  });
}

void add_kernels(int64_t n) {
  using Out = Vector<int>;
  using Upsweep::unchecked;
  add_scan<int>("scan", n);
  add_scan<double>("scan of double", n);
  add_scan<double>("reproducible scan", n / 2, Upsweep::reproducible);
  add_kernel<int>("reduce", n, [=](Workspace const& ws, Out const& out) {
    return [=, in = small_items<int>(n)](auto... o) {
      Upsweep::reduce(ws, in, Upsweep::total(Kokkos::subview(out, 0)), o...);
    };
  });
  add_kernel<int>("segments by offsets", n, [=](Workspace const& ws, Out const& out) {
    return [=, in = small_items<int>(n), offsets = segments_between(n, 1, 73).offsets](auto... o) {
      Upsweep::segmented_reduce(ws, in, out, Upsweep::by_offsets(offsets), unchecked, o...);
    };
  });
  add_kernel<int>("segments by keys", n, [=](Workspace const& ws, Out const& out) {
    return [=, in = small_items<int>(n), keys = segments_between(n, 1, 73).keys,
            count = Counter("count")](auto... o) {
      Upsweep::segmented_reduce(ws, in, out, Upsweep::by_keys(keys), Upsweep::total(count), o...);
    };
  });
  add_kernel<int>("four columns", n, [=](Workspace const& ws, Out const& out) {
    using Matrix = Kokkos::View<int**, Kokkos::LayoutRight, Exec::memory_space>;
    return [=, in = small_items<int>(n)](auto... o) {
      Upsweep::exclusive_scan(ws, Matrix(in.data(), n / 4, 4), Matrix(out.data(), n / 4, 4),
                              Upsweep::along(0), o...);
    };
  });
  add_kernel<int>("select", n, [=](Workspace const& ws, Out const& out) {
    return [=, in = small_items<int>(n), count = Counter("count")](auto... o) {
      Upsweep::select(ws, in, out, IsPositive{}, Upsweep::total(count), o...);
    };
  });
  add_kernel<int>("expand", n, [=](Workspace const& ws, Out const& out) {
    return [=, counts = steps(n / 4, 0, 5, 8), count = Counter("count")](auto... o) {
      Upsweep::expand(ws, counts, WriteOwner{out.data()}, Upsweep::total(count), unchecked, o...);
    };
  });
  add_kernel<int>("merge", n, [=](Workspace const& ws, Out const& out) {
    return [=, a = steps(n / 2, 0, 2), b = steps(n / 2, 1, 3)](auto... o) {
      Upsweep::merge(ws, a, b, out, unchecked, o...);
    };
  });
  add_kernel<int>("histogram of 256 bins", n / 4, [=](Workspace const& ws, Out const& out) {
    return [=, keys = steps(n / 4, 0, 101, 256)](auto... o) {
      Upsweep::histogram(ws, keys, 256, out, unchecked, o...);
    };
  });
  add_kernel<int>("group into 256 rows", n / 4, [=](Workspace const& ws, Out const& out) {
    return
        [=, keys = steps(n / 4, 0, 101, 256), offsets = Vector<int64_t>("rows", 257)](auto... o) {
          Upsweep::OneToMany<int> rows(offsets, out);
          Upsweep::group_by_key(ws, keys, 256, rows, unchecked, o...);
        };
  });
  add_kernel<int>("sort", n / 4, [=](Workspace const& ws, Out const& out) {
    return [=, keys = steps(n / 4, 0, 1234567891)](auto... o) {
      Kokkos::deep_copy(Exec(), out, keys);
      Upsweep::sort(ws, out, o...);
    };
  });
}

void add_cases() {
  add_kernels(1 << 18);
  add_kernels(on_gpu ? 1 << 28 : 1 << 24);
}

}  // namespace Bench
