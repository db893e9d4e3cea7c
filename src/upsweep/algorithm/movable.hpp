// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The checks of arguments whose items move as they are: an input or an output, the rows of a View
// of any rank, or fields.

#include <upsweep/core/fields.hpp>

namespace Upsweep::Impl {

/// An argument of which a call touches the first `at_most` items. Rows count as touched in full.
template <class T>
Argument<T> items_argument(char const* role, T const& value, int64_t at_most = INT64_MAX) {
  if constexpr (AnyFields<T>) {
    return {role, value, std::min(at_most, length_of(value))};
  } else {
    return argument(role, value, HasRows<T> ? INT64_MAX : at_most);
  }
}

[[gnu::cold]] inline std::string name_of(char const* role, FieldShape const& shape) {
  return text(role, " \"", shape.label(shape.view), "\"");
}

/// The name of an argument in a message about its length. Of fields, it names the shortest.
template <class T>
std::string name_of_shortest(Argument<T> const& x) {
  if constexpr (AnyFields<T>) {
    for (FieldShape const& shape : x.value.shapes()) {
      if (shape.extents[0] == length_of(x.value)) return name_of(x.role, shape);
    }
  }
  return x.name();
}

template <class T>
void require_length(Call const& call, Argument<T> const& x, int64_t needed) {
  if constexpr (HasRows<T> || AnyFields<T>) {
    if (length_of(x.value) >= needed) return;
    call.fail(name_of_shortest(x), " has ", length_of(x.value), HasRows<T> ? " rows" : " items",
              ", but ", needed, " are needed");
  } else {
    call.require_size(x, needed);
  }
}

/// The shapes of an argument's Views.
template <class T>
auto shapes_of([[maybe_unused]] T const& x) {
  if constexpr (AnyFields<T>) {
    return x.shapes();
  } else if constexpr (AnyView<T>) {
    return std::array{shape_of(x)};
  } else {
    return std::array<FieldShape, 0>{};
  }
}

template <class In, class Out>
void require_same_rows([[maybe_unused]] Call const& call, [[maybe_unused]] Argument<In> const& in,
                       [[maybe_unused]] Argument<Out> const& out) {
  if constexpr (HasRows<In> || AnyFields<In>) {
    auto const from = shapes_of(in.value);
    auto const to = shapes_of(out.value);
    if (from.size() != to.size()) {
      call.fail(in.role, " has ", from.size(), " fields, but ", out.role, " has ", to.size());
    }
    for (std::size_t f = 0; f < from.size(); ++f) {
      FieldShape const& a = from[f];
      FieldShape const& b = to[f];
      if (b.is_const) call.fail(name_of(out.role, b), " has const items");
      if (a.rank != b.rank || (is_run_time_fields<In> && a.item_type != b.item_type)) {
        call.fail(name_of(in.role, a), " and ", name_of(out.role, b),
                  " differ in their rank or in the type of their items");
      }
      for (int k = 1; k < a.rank; ++k) {
        if (a.extents[k] == b.extents[k]) continue;
        call.fail(name_of(in.role, a), " has extent ", a.extents[k], " on axis ", k, ", but ",
                  name_of(out.role, b), " has ", b.extents[k]);
      }
    }
  }
}

/// The memory that a call touches in each View of an argument.
template <class T>
class TouchedViews {
 public:
  explicit TouchedViews(Argument<T> const& x) : role(x.role), shapes(shapes_of(x.value)) {
    bytes.reserve(shapes.size());
    for (FieldShape const& shape : shapes) bytes.push_back(shape.footprint(x.used));
  }

  char const* role;
  decltype(shapes_of(std::declval<T>())) shapes;
  std::vector<Footprint> bytes;
};

/// As `same_items`.
inline bool same_view(FieldShape const& a, FieldShape const& b) {
  bool same = a.data == b.data && a.rank == b.rank && a.item_bytes == b.item_bytes;
  for (int k = 0; same && k < a.rank; ++k) same = a.strides[k] == b.strides[k] || a.extents[k] < 2;
  return same;
}

/// Throws if an output shares an item with itself, with `other`, or with `in`. But if the call
/// `MayBeInPlace`, a View of the output may be exactly one of `in`. Returns whether any is.
template <bool MayBeInPlace = false, class Out, class In = Absent, class Other = Absent>
bool require_items_apart(Call const& call, Argument<Out> const& out,
                         Argument<In> const& in = absent_argument(),
                         Argument<Other> const& other = absent_argument()) {
  if constexpr (!AnyFields<Out>) {
    MayBeInPlace ? call.require_apart_or_in_place(out, in) : call.require_apart(out, in);
    call.require_apart(out, other);
    return same_items(in.value, out.value);
  } else {
    TouchedViews const written(out);
    bool in_place = false;
    auto const compare = [&](std::size_t w, auto const& views, std::size_t end, bool may_be_same) {
      for (std::size_t k = 0; k < end; ++k) {
        if (!overlap(written.bytes[w], views.bytes[k])) continue;
        if (!may_be_same || !same_view(written.shapes[w], views.shapes[k])) {
          call.fail(name_of(out.role, written.shapes[w]), " overlaps ",
                    name_of(views.role, views.shapes[k]));
        }
        in_place = true;
      }
    };
    TouchedViews const inputs(in);
    TouchedViews const others(other);
    for (std::size_t w = 0; w < written.shapes.size(); ++w) {
      if (written.bytes[w].repeats_an_item()) {
        call.fail(name_of(out.role, written.shapes[w]), " has a stride of 0");
      }
      compare(w, written, w, false);
      compare(w, inputs, inputs.shapes.size(), MayBeInPlace);
      compare(w, others, others.shapes.size(), false);
    }
    return in_place;
  }
}

template <class Exec, class In, class Out>
struct NeedsRows {
  static constexpr bool same_rank = requires {
    requires In::rank()
    == Out::rank();
  };
  static constexpr bool value =
      same_rank && Reachable<In, Exec> && Reachable<Out, Exec> && requires(Out out) {
    *out.data() = *out.data();
  };
  static_assert(
      value,
      "Upsweep: rows move from a View to a non-const one of the same rank, both in memory "
      "that the execution space can reach");
};

/// An input and an output between which items move as they are.
template <class Exec, class In, class Out>
struct NeedsMovable
    : std::conjunction<
          std::conditional_t<HasRows<In> || HasRows<Out>, NeedsRows<Exec, In, Out>,
                             std::conjunction<NeedsInput<Exec, In>, NeedsOutput<Exec, Out>>>,
          NeedsPlainItems<In>> {};

template <class Exec, class In, class Out>
requires AnyFields<In> || AnyFields<Out>
struct NeedsMovable<Exec, In, Out> : std::false_type {
  static_assert(sizeof(In) == 0,
                "Upsweep: fields(...) move to as many fields(...), and a Fields to a Fields");
};

template <class Exec, class... Ins, class... Outs>
requires(sizeof...(Ins) ==
         sizeof...(Outs)) struct NeedsMovable<Exec, FieldList<Ins...>, FieldList<Outs...>>
    : std::conjunction<NeedsMovable<Exec, Ins, Outs>...> {
};

template <class Exec, class A, class B>
struct NeedsMovable<Exec, Fields<A>, Fields<B>>
    : std::bool_constant<Kokkos::SpaceAccessibility<Exec, A>::accessible &&
                         Kokkos::SpaceAccessibility<Exec, B>::accessible> {
  static_assert(NeedsMovable::value,
                "Upsweep: the execution space cannot reach the memory space of these Fields");
};

}  // namespace Upsweep::Impl
