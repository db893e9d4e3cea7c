// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Moving test data to and from the device, and comparing it.

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <cstring>
#include <random>
#include <upsweep/core/basics.hpp>
#include <upsweep/core/error.hpp>
#include <vector>

// In a release build on SYCL, a kernel's abort prints its message and returns.
#if defined(KOKKOS_ENABLE_SYCL) && defined(NDEBUG)
#define EXPECT_KERNEL_ABORT(call, message)                                                        \
  EXPECT_EXIT((dup2(2, 1), call, std::fflush(stdout), std::_Exit(0)), testing::ExitedWithCode(0), \
              message)
#else
#define EXPECT_KERNEL_ABORT EXPECT_DEATH
#endif

namespace Testing {

using std::int64_t;
using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
using Vector = Kokkos::View<T*, Exec::memory_space>;
template <class T>
using Scalar = Kokkos::View<T, Exec::memory_space>;

// Copying bytes instantiates deep_copy once, not once for each type: it is slow to compile.
template <class To, class From>
void copy_bytes(void* to, void const* from, std::size_t bytes) {
  if constexpr (std::is_same_v<Exec::memory_space, Kokkos::HostSpace>) {
    if (bytes > 0) std::memcpy(to, from, bytes);  // unlike deep_copy, also in a parallel region
  } else {
    Kokkos::deep_copy(Kokkos::View<char*, To>(static_cast<char*>(to), bytes),
                      Kokkos::View<char const*, From>(static_cast<char const*>(from), bytes));
  }
}

template <class T>
Vector<T> to_device(std::vector<T> const& items, std::string const& label = "items") {
  Vector<T> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), items.size());
  copy_bytes<Exec::memory_space, Kokkos::HostSpace>(view.data(), items.data(),
                                                    items.size() * sizeof(T));
  return view;
}

template <class T>
Vector<T> filled(int64_t n, T const& value, std::string const& label = "filled") {
  return to_device(std::vector<T>(n, value), label);
}

/// The items of a contiguous View of any rank, in memory order.
template <class View, class T = typename View::non_const_value_type>
std::vector<T> to_host(View const& view) {
  std::vector<T> items(view.size(), Upsweep::Impl::blank<T>());
  copy_bytes<Kokkos::HostSpace, typename View::memory_space>(items.data(), view.data(),
                                                             items.size() * sizeof(T));
  return items;
}

template <class View>
auto slice(View const& view, int64_t begin, int64_t end) {
  return View(view, std::pair(begin, end));
}

/// Seeded items from `low` to `high`.
template <class T>
std::vector<T> random_items(int64_t n, T low, T high, unsigned seed = 1) {
  std::mt19937_64 engine(seed);
  std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<int64_t>,
                     std::uniform_real_distribution<double>>
      draw(low, high);
  std::vector<T> items(n);
  for (T& item : items) item = static_cast<T>(draw(engine));
  return items;
}

/// Compares bits, so that NaNs and signed zeros count, and names the first difference.
template <class T>
testing::AssertionResult same(std::vector<T> const& actual, std::vector<T> const& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " items, not " << expected.size();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison)
    if (std::memcmp(&actual[i], &expected[i], sizeof(T)) == 0) continue;
    return testing::AssertionFailure()
           << "item " << i << " of " << actual.size() << " is " << testing::PrintToString(actual[i])
           << ", not " << testing::PrintToString(expected[i]);
  }
  return testing::AssertionSuccess();
}

template <class View>
testing::AssertionResult holds(View const& view,
                               std::vector<typename View::non_const_value_type> const& expected) {
  return same(to_host(view), expected);
}

/// Whether `call` throws an `Upsweep::Error` whose message has all of `parts`.
template <class Call>
testing::AssertionResult throws(Call const& call, std::initializer_list<char const*> parts) {
  try {
    call();
  } catch (Upsweep::Error const& error) {
    for (char const* part : parts) {
      if (std::strstr(error.what(), part) != nullptr) continue;
      return testing::AssertionFailure() << "'" << part << "' is not in: " << error.what();
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

/// Prints a hash of the bits, which CTest compares between thread counts.
template <class T>
void print_hash(std::vector<T> const& items) {
  std::string_view const bytes(reinterpret_cast<char const*>(items.data()),
                               items.size() * sizeof(T));
  std::printf("hash %zu\n", std::hash<std::string_view>()(bytes));
}

}  // namespace Testing
