// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Kinds of item, each with an operator: the option that names it, and the same for the oracle.

#include <contract/guarded.hpp>

namespace Testing {

/// Floating-point items are small integers, so that every grouping of their sum is exact.
template <class T>
struct Sums {
  using Item = T;
  static auto option() { return Upsweep::Sum{}; }
  static T identity() { return 0; }
  static T item(std::uint64_t bits) { return T(int(bits % 19) - 9); }
  T operator()(T a, T b) const { return T(a + b); }
};

template <class T>
struct Maxima {
  using Item = T;
  static auto option() { return Upsweep::Max{}; }
  static T identity() { return std::numeric_limits<T>::lowest(); }
  static T item(std::uint64_t bits) { return T(bits); }
  T operator()(T a, T b) const { return std::max(a, b); }
};

struct Maps : Compose {
  using Item = Affine;
  static auto option() { return Upsweep::op(Compose{}, identity()); }
  static Affine identity() { return {1, 0}; }
  static Affine item(std::uint64_t bits) { return {unsigned(bits) | 1U, unsigned(bits >> 32)}; }
};

/// Upper triangular matrices of order 2: they do not commute, and their size divides no tile.
struct Triangles {
  struct Item {
    unsigned a, b, c;
  };
  static auto option() { return Upsweep::op(Triangles{}, identity()); }
  static Item identity() { return {1, 0, 1}; }
  static Item item(std::uint64_t bits) {
    return {unsigned(bits) | 1U, unsigned(bits >> 16), unsigned(bits >> 32) | 1U};
  }
  KOKKOS_FUNCTION Item operator()(Item x, Item y) const {
    return {x.a * y.a, x.a * y.b + x.b * y.c, x.c * y.c};
  }
};

template <class Fold>
std::vector<typename Fold::Item> draw_items(Trial& t, int64_t count) {
  std::vector<typename Fold::Item> items(count);
  for (auto& item : items) item = Fold::item(t.bits());
  return items;
}

/// The leftmost operand that the oracle uses.
template <class Fold, class Form>
typename Fold::Item draw_first(Trial& t) {
  return Form::packed ? Fold::identity() : Fold::item(t.bits());
}

/// The option that asks for it; a label stands in where there is no `init`.
template <class Form, class T>
auto starting_at([[maybe_unused]] T const& first) {
  if constexpr (Form::packed) {
    return Upsweep::label("no init");
  } else {
    return Upsweep::init(first);
  }
}

}  // namespace Testing
