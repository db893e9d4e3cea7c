// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/numbers.hpp>

namespace Upsweep {
namespace Impl {

struct OperatorKind {};

// Unsigned arithmetic wraps, provided that it is not promoted to int first.
template <class T>
using Wrapping = std::common_type_t<UnsignedOf<T>, unsigned>;

template <class T>
inline constexpr bool is_kokkos_array = false;
template <class T, std::size_t N>
inline constexpr bool is_kokkos_array<Kokkos::Array<T, N>> = true;

// In a requires-expression, nvcc would find an operator that a later using-directive brings in, and
// then refuse to call it.
template <class T, class = void>
inline constexpr bool has_plus = false;
template <class T>
inline constexpr bool has_plus<T, decltype(void(std::declval<T&>() + std::declval<T&>()))> = true;

template <class T, class = void>
inline constexpr bool has_add_to = false;
template <class T>
inline constexpr bool has_add_to<T, decltype(void(std::declval<T&>() += std::declval<T>()))> = true;

}  // namespace Impl

struct Sum : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    if constexpr (Impl::Integer<T>) {
      return static_cast<T>(Impl::Wrapping<T>(a) + Impl::Wrapping<T>(b));
    } else if constexpr (Impl::Floating<T>) {
      return Impl::add_in_order(a, b);
    } else if constexpr (Impl::has_plus<T const>) {
      return a + b;
    } else if constexpr (Impl::is_kokkos_array<T> && !Impl::has_add_to<T>) {
      T sum = a;
      for (std::size_t k = 0; k < T::size(); ++k) sum[k] = (*this)(a[k], b[k]);
      return sum;
    } else {
      T sum = a;  // Kokkos's reducers ask only for +=
      sum += b;
      return sum;
    }
  }
};

struct Prod : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    if constexpr (std::is_same_v<T, bool>) {
      return a && b;
    } else if constexpr (Impl::Integer<T>) {
      return static_cast<T>(Impl::Wrapping<T>(a) * Impl::Wrapping<T>(b));
    } else {
      return a * b;
    }
  }
};

/// `Min` and `Max` keep the first of equal items. They skip NaNs, which keeps them associative.
struct Min : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return Impl::is_less(b, a) || Impl::is_nan(a) ? b : a;
  }
};

struct Max : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return Impl::is_less(a, b) || Impl::is_nan(a) ? b : a;
  }
};

struct BitAnd : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a & b);
  }
};

struct BitOr : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a | b);
  }
};

struct BitXor : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(a ^ b);
  }
};

/// `All` and `Any` read an item as true when it is not zero, and give 0 or 1.
struct All : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(Impl::is_nonzero(a) && Impl::is_nonzero(b));
  }
};

struct Any : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const& b) const {
    return static_cast<T>(Impl::is_nonzero(a) || Impl::is_nonzero(b));
  }
};

/// `First` and `Last` have no identity.
struct First : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const& a, T const&) const {
    return a;
  }
};

struct Last : Impl::OperatorKind {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION constexpr T operator()(T const&, T const& b) const {
    return b;
  }
};

namespace Impl {

/// Adds counts. Once one is negative, or their sum does not fit, the result stays out of range: it
/// is negative, or for an unsigned type the highest value.
struct AddCounts {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T a, T b) const {
    T const sum = Sum{}(a, b);
    if constexpr (SignedInteger<T>) {
      return sum | ((a | b) & ~highest_of<T>);
    } else {
      return sum < a ? T(-1) : sum;
    }
  }
};

template <class F>
struct UserOp : OperatorKind {
  static_assert(is_closure<F>());
  F f;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& a, T const& b) const {
    return static_cast<T>(f(a, b));
  }
};

// Kernels get only `op`: the identity is never an operand, and may be large.
template <class F, class Identity>
struct UserMonoid : OperatorKind {
  UserOp<F> op;
  Identity identity;
};

template <class Op>
concept HasUserIdentity = requires(Op op) {
  op.identity;
};

template <class Op>
concept HasIdentity = OneOf<Op, Sum, Prod, Min, Max, BitAnd, BitOr, BitXor, All, Any, AddCounts> ||
    HasUserIdentity<Op>;

template <class T>
concept DeclaresSum = !Number<T> && requires {
  Kokkos::reduction_identity<T>::sum();
};

template <class T>
concept DeclaresProd = !Number<T> && requires {
  Kokkos::reduction_identity<T>::prod();
};

template <class T, HasIdentity Op>
KOKKOS_FUNCTION T identity([[maybe_unused]] Op const& op) {
  if constexpr (HasUserIdentity<Op>) {
    return static_cast<T>(op.identity);
  } else if constexpr (std::is_same_v<Op, Sum> && DeclaresSum<T>) {
    return Kokkos::reduction_identity<T>::sum();
  } else if constexpr (std::is_same_v<Op, Prod> && DeclaresProd<T>) {
    return Kokkos::reduction_identity<T>::prod();
  } else if constexpr (OneOf<Op, Prod, All> && Number<T>) {
    return T(1);
  } else if constexpr (OneOf<Op, Prod, All>) {
    static_assert(Number<T>, "Upsweep: Prod and All have no identity for this type: pass init(v)");
    return blank<T>();
  } else if constexpr (std::is_same_v<Op, BitAnd>) {
    return static_cast<T>(~std::conditional_t<std::is_same_v<T, bool>, int, T>());
  } else if constexpr (!OneOf<Op, Min, Max>) {
    return T();
  } else if constexpr (Floating<T>) {
    return std::is_same_v<Op, Min> ? infinity<T>() : T(-infinity<T>());
  } else if constexpr (Integral<T>) {
    return std::is_same_v<Op, Min> ? T(highest_of<T>)
           : SignedInteger<T>      ? T(-highest_of<T> - 1)
                                   : T(0);
  } else {
    static_assert(Scalar<T>, "Upsweep: Min and Max have no identity for this type: pass init(v)");
    return blank<T>();
  }
}

/// Swapping the operands never changes a bit. (`Min` of floats tells -0.0 from 0.0.)
template <class Op, class T>
concept Commutes = (std::is_arithmetic_v<T> && OneOf<Op, Sum, Prod, All, Any>) ||
                   (std::is_integral_v<T> && OneOf<Op, Min, Max, BitAnd, BitOr, BitXor, AddCounts>);

/// A sum that zeros can pad and subtraction can undo.
template <class Op, class T>
concept ExactSum = std::is_same_v<Op, Sum> && Integer<T>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T minus(T const& a, T const& b) {
  if constexpr (Integer<T>) {
    return static_cast<T>(Wrapping<T>(a) - Wrapping<T>(b));
  } else {
    return a - b;
  }
}

template <class Op>
struct Swapped {
  Op op;

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(T const& a, T const& b) const {
    return op(b, a);
  }
};

}  // namespace Impl

/// A user's operator `f(earlier, later)`. It must be associative, and need not commute.
template <class F>
KOKKOS_FUNCTION Impl::UserOp<F> op(F const& f) {
  return {{}, f};
}

template <class F, class Identity>
KOKKOS_FUNCTION Impl::UserMonoid<F, Identity> op(F const& f, Identity const& identity) {
  return {{}, {{}, f}, identity};
}

}  // namespace Upsweep
