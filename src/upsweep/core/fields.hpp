// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Several Views that move as one. Item `i` is index `i` of axis 0 in each.

#include <array>
#include <memory>
#include <tuple>
#include <upsweep/core/call.hpp>
#include <vector>

namespace Upsweep {

namespace Impl {

/// What the checks of a call need to know of a View, without its type. It refers to the View.
struct FieldShape {
  void* data;
  int item_bytes;
  int alignment;
  int rank;
  std::array<int64_t, 8> extents, strides;
  /// The same address for all Views of one type of item.
  void const* item_type;
  bool is_const;
  void const* view;
  std::string (*label)(void const* view);

  /// Of the first `rows`.
  Footprint footprint(int64_t rows) const {
    Footprint bytes(data, item_bytes);
    for (int k = 0; k < rank; ++k) {
      bytes.add_axis(k == 0 ? std::min(rows, extents[0]) : extents[k], strides[k]);
    }
    return bytes;
  }
};

template <class T>
inline char type_mark = 0;

template <AnyView View>
FieldShape shape_of(View const& view) {
  using T = ValueOf<View>;
  FieldShape shape{const_cast<T*>(view.data()),
                   sizeof(T),
                   alignof(T),
                   int(View::rank()),
                   {},
                   {},
                   &type_mark<T>,
                   std::is_const_v<typename View::value_type>,
                   &view,
                   [](void const* x) { return std::string(static_cast<View const*>(x)->label()); }};
  for (int k = 0; k < shape.rank; ++k) {
    shape.extents[k] = int64_t(view.extent(k));
    shape.strides[k] = int64_t(view.stride(k));
  }
  return shape;
}

template <class View>
concept FieldView = AnyView<View> &&(View::rank() >= 1);

template <class... Views>
struct NeedsFields
    : std::conjunction<std::bool_constant<(FieldView<Views> && ...)>, NeedsPlainItems<Views>...> {
  static_assert((FieldView<Views> && ...), "Upsweep: a field is a View of rank 1 or more");
};

}  // namespace Impl

/// What `fields` returns.
template <class... Views>
struct FieldList {
  std::tuple<Views...> views;
  /// No item from this one on belongs to the list.
  std::int64_t most_items = INT64_MAX;

  std::array<Impl::FieldShape, sizeof...(Views)> shapes() const {
    return std::apply([](auto const&... x) { return std::array{Impl::shape_of(x)...}; }, views);
  }
};

/// Views of any rank, layout and type of item, for `gather`, `scatter`, `sort_by_key` and `migrate`
/// to move as one.
template <class View, class... Others>
auto fields(View const& view, Others const&... others) {
  if constexpr (Impl::passes<Impl::NeedsFields<View, Others...>>) {
    return FieldList<View, Others...>{{view, others...}};
  } else {
    return Impl::Misused{};
  }
}

/// The same as `fields`, for a list that is built at run time. It keeps its Views alive.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Fields {
  static_assert(Kokkos::is_memory_space_v<MemorySpace>,
                "Upsweep: the parameter of Fields is a memory space");

 public:
  using memory_space = MemorySpace;

  template <class View>
  Fields& add(View const& view) {
    if constexpr (Impl::passes<Impl::NeedsFields<View>>) {
      static_assert(
          Kokkos::SpaceAccessibility<MemorySpace, typename View::memory_space>::assignable,
          "Upsweep: add a View that is in the memory space of the Fields");
      auto const kept = std::make_shared<View const>(view);
      views_.push_back(kept);
      shapes_.push_back(Impl::shape_of(*kept));
    }
    return *this;
  }

  /// How many Views there are.
  int size() const { return int(shapes_.size()); }

  std::vector<Impl::FieldShape> const& shapes() const { return shapes_; }

  /// No item from this one on belongs to the list.
  std::int64_t most_items = INT64_MAX;

 private:
  std::vector<std::shared_ptr<void const>> views_;
  std::vector<Impl::FieldShape> shapes_;
};

namespace Impl {

template <class T>
inline constexpr bool is_field_list = false;
template <class... Views>
inline constexpr bool is_field_list<FieldList<Views...>> = true;

template <class T>
inline constexpr bool is_run_time_fields = false;
template <class Space>
inline constexpr bool is_run_time_fields<Fields<Space>> = true;

template <class T>
concept AnyFields = is_field_list<T> || is_run_time_fields<T>;

/// A View whose items are its rows: all that lies under one index of axis 0.
template <class T>
concept HasRows = AnyView<T> &&(T::rank() >= 2);

/// How many items an input has, or an output has room for. Fields have as many as the shortest.
template <class T>
int64_t length_of(T const& x) {
  if constexpr (is_field_list<T>) {
    return std::apply(
        [&](auto const&... views) {
          return std::min({x.most_items, int64_t(views.extent(0))...});
        },
        x.views);
  } else if constexpr (is_run_time_fields<T>) {
    int64_t length = x.most_items;
    for (FieldShape const& shape : x.shapes()) length = std::min(length, shape.extents[0]);
    return length;
  } else if constexpr (HasRows<T>) {
    return int64_t(x.extent(0));
  } else {
    return size_of(x);
  }
}

}  // namespace Impl

}  // namespace Upsweep
