// SPDX-License-Identifier: BSD-3-Clause
// The option `native`, and which backend a call picks. The labels of its kernels show that.

#include <Upsweep_Runs.hpp>
#include <Upsweep_Select.hpp>
#include <support/events.hpp>
#include <support/scans.hpp>

namespace Testing {

using Upsweep::native;
using Upsweep::portable;

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
constexpr char const* library = "vendor";
#else
constexpr char const* library = "kokkos";
#endif

#if defined(KOKKOS_ENABLE_CUDA) || \
    (defined(KOKKOS_ENABLE_HIP) && defined(UPSWEEP_ENABLE_GPU_KERNELS))
constexpr char const* own_kernels = "gpu";
#elif defined(KOKKOS_ENABLE_HIP) || defined(KOKKOS_ENABLE_SYCL)
constexpr char const* own_kernels = "portable";
#else
constexpr char const* own_kernels = "host";
#endif

#if defined(UPSWEEP_ENABLE_GPU_KERNELS) || \
    (defined(KOKKOS_ARCH_HOPPER90) && !defined(UPSWEEP_IMPL_UNMEASURED_GPU))
constexpr bool is_native_by_default = false;
#else
constexpr bool is_native_by_default = std::string_view(library) == "vendor";
#endif

struct IsOdd {
  KOKKOS_FUNCTION bool operator()(int64_t x) const { return x % 2 != 0; }
};

/// The second word in the label of a call's first kernel.
template <class Call>
std::string backend_of(Call const& call) {
  call();  // Kokkos may first grow scratch of its own
  auto const kernels = events_of(call).kernels;
  if (kernels.empty()) return "host";  // a lone thread of the host launches nothing
  std::string const label = kernels[0].substr(std::strlen("Upsweep::"));
  return label.substr(0, label.find("::"));
}

template <class... Options>
void expect_backend(std::string const& expected, Options... options) {
  auto const in = filled(100000, 1), out = filled(100000, 0);
  Exec const exec;
  EXPECT_EQ(backend_of([&] { Upsweep::inclusive_scan(exec, in, out, options...); }), expected);
  EXPECT_EQ(backend_of([&] { Upsweep::exclusive_scan(exec, in, out, options...); }), expected);
  EXPECT_EQ(backend_of([&] { Upsweep::reduce(exec, in, options...); }), expected);
  EXPECT_EQ(backend_of([&] { Upsweep::select(exec, in, out, IsOdd{}, options...); }), expected);
}

TEST(Backends, AreThoseThatTheManualNames) {
  expect_backend(is_native_by_default ? library : own_kernels);
  expect_backend("portable", portable);
  expect_backend(library, native);
  expect_backend("kokkos", native, portable);
  auto const reals = filled(100000, 1.F);
  EXPECT_EQ(backend_of([&] { Upsweep::inclusive_scan(Exec(), reals, reals); }), own_kernels);
}

template <class... Options>
void expect_native_scans(int64_t n, Options... options) {
  Upsweep::Workspace const ws{Exec()};
  auto const ints = random_items(n, -1000, 1000);
  auto const least = [](int a, int b) { return std::min(a, b); };
  expect_scans(ws, ints, std::plus<>(), 0, options...);
  expect_scans(ws, ints, least, INT32_MAX, Upsweep::Min{}, options...);
  expect_scans(ws, ints, least, -990, Upsweep::Min{}, Upsweep::init(-990), options...);
  expect_scans(ws, random_items<std::uint16_t>(n, 0, 65535), std::bit_and<std::uint16_t>(),
               std::uint16_t(65535), Upsweep::BitAnd{}, Upsweep::backward, options...);
}

TEST(Native, ScansAsTheKernelsDo) {
  for (int64_t n : {0, 1, 2, 1000, 100003}) {
    expect_native_scans(n, native);
    expect_native_scans(n, native, portable);
  }
}

TEST(Native, StartsFromTheIdentityOfTheOutput) {
  auto const in = to_device<int64_t>({int64_t(1) << 40, 5, 7});
  auto const out = filled(3, 0);
  Upsweep::exclusive_scan(Exec(), in, out, Upsweep::Min{}, native);
  EXPECT_TRUE(holds(out, {INT32_MAX, 0, 5}));
}

TEST(Native, StillChecksCounts) {
  auto const offsets = filled(4, 0);
  Upsweep::counts_to_offsets(Exec(), to_device<int>({2, 1, 3}), offsets, native);
  EXPECT_TRUE(holds(offsets, {0, 2, 3, 6}));
  auto const bad = to_device<int>({2, -1, 3});
  EXPECT_TRUE(
      throws([&] { Upsweep::counts_to_offsets(Exec(), bad, offsets, native); }, {"-1 at index 1"}));
}

template <class... Options>
void expect_native_selections(int64_t n, Options... options) {
  Upsweep::Workspace const ws{Exec()};
  auto const items = random_items(n, 0, 3);
  auto odd_first = items;
  auto const odd = std::stable_partition(odd_first.begin(), odd_first.end(), IsOdd{});
  std::vector const kept(odd_first.begin(), odd);
  auto distinct = items;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());

  auto const in = to_device(items), out = to_device(items);
  EXPECT_EQ(Upsweep::select(ws, out, out, IsOdd{}, options...), std::ssize(kept));
  EXPECT_TRUE(holds(slice(out, 0, std::ssize(kept)), kept));
  EXPECT_EQ(Upsweep::unique(ws, in, out, options...), std::ssize(distinct));
  EXPECT_TRUE(holds(slice(out, 0, std::ssize(distinct)), distinct));
  EXPECT_EQ(Upsweep::partition(ws, in, out, IsOdd{}, options...), std::ssize(kept));
  EXPECT_TRUE(holds(out, odd_first));
  if (kept.empty()) return;
  auto const too_short = slice(out, 0, std::ssize(kept) - 1);
  EXPECT_TRUE(throws([&] { Upsweep::select(ws, in, too_short, IsOdd{}, options...); }, {"needed"}));
}

TEST(Native, SelectsAsTheKernelsDo) {
  for (int64_t n : {0, 1, 1000, 100003}) {
    expect_native_selections(n, native);
    expect_native_selections(n, native, portable);
  }
}

}  // namespace Testing
