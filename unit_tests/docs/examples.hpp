// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The values that comments in the manual's examples give and expect. Braces mark rows, and a bar
// separates the ranks.

#include <prelude.hpp>
#include <sstream>

namespace Examples {

inline int rank = 0;
inline int checks = 0;
inline int failures = 0;

inline std::string own_part(std::string const& text) {
  std::size_t const bar = text.find(" | ");
  return bar == text.npos ? text : rank == 0 ? text.substr(0, bar) : text.substr(bar + 3);
}

template <class T>
Kokkos::View<T*> vector_of(std::string const& all) {
  std::string text = own_part(all);
  std::erase_if(text, [](char c) { return c == '{' || c == '}'; });
  std::istringstream in(text);
  std::vector<T> const items{std::istream_iterator<T>(in), {}};
  Kokkos::View<T*> view("given", items.size());
  Kokkos::deep_copy(view, Kokkos::View<T const*, Kokkos::HostSpace>(items.data(), items.size()));
  return view;
}

template <class T>
Kokkos::View<T**> table_of(std::string const& all) {
  auto const items = vector_of<T>(all);
  auto const rows = int(std::ranges::count(own_part(all), '{'));
  int const width = items.extent_int(0) / rows;
  Kokkos::View<T**> table("given", rows, width);
  Kokkos::parallel_for(
      items.size(), KOKKOS_LAMBDA(int k) { table(k / width, k % width) = items(k); });
  return table;
}

template <class Item>
std::string joined(std::size_t count, Item const& item) {
  std::ostringstream out;
  for (std::size_t k = 0; k < count; ++k) out << (k > 0 ? " " : "") << item(k);
  return out.str();
}

template <class T>
std::string text_of(T const& x) {
  auto const on_host = [](auto const& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  if constexpr (std::is_arithmetic_v<T>) {
    return (std::ostringstream() << std::boolalpha << x).str();
  } else if constexpr (requires { x.num_rows(); }) {
    auto const offsets = on_host(x.offsets());
    auto const content = on_host(x.content());
    return joined(x.num_rows(), [&](auto r) {
      auto const item = [&](auto k) { return content(offsets(r) + k); };
      return '{' + joined(offsets(r + 1) - offsets(r), item) + '}';
    });
  } else if constexpr (T::rank() == 1) {
    return joined(x.size(), on_host(x));
  } else {
    auto const table = on_host(x);
    return joined(x.extent(0), [&](auto r) {
      return '{' + joined(x.extent(1), [&](auto k) { return table(r, k); }) + '}';
    });
  }
}

template <class T>
void expect(T const& x, std::string const& all, char const* file, int line) {
  ++checks;
  std::string const found = text_of(x);
  if (found == own_part(all)) return;
  std::printf("%s:%d: on rank %d, the value is %s\n", file, line, rank, found.c_str());
  ++failures;
}

/// What the examples use without declaring it.
struct Site {
  Upsweep::Workspace<> ws{Exec()};
#if WITH_MPI
  Upsweep::Ranks<> ranks{Exec(), MPI_COMM_WORLD};
#define SITE_NAMES Upsweep::Workspace<> ws, Upsweep::Ranks<> ranks
#define SITE_VALUES site.ws, site.ranks
#else
#define SITE_NAMES Upsweep::Workspace<> ws
#define SITE_VALUES site.ws
#endif
};

/// extract.cmake writes this.
void run_all(Site const& site);

}  // namespace Examples
