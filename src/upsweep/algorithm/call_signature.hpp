// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/core/accumulator.hpp>
#include <upsweep/core/call.hpp>
#include <upsweep/core/segments.hpp>

namespace Upsweep::Impl {

/// What all ranks of a call must have in common, as a few hashes. Ranks exchange these in their
/// first message, so that calls which do not match throw where they would otherwise hang or mix
/// their data.
struct CallSignature {
  std::uint32_t function = 0;
  std::uint32_t item_bytes = 0;
  std::uint32_t details = 0;  // types, options and extents
  std::uint32_t init = 0;

  bool operator==(CallSignature const&) const = default;

  static constexpr std::uint32_t hash(std::uint32_t seed, int64_t x) {
    return std::uint32_t(((seed + std::uint64_t(x) + 1) * 0x9e3779b97f4a7c15U) >> 32);
  }

  template <class... Numbers>
  CallSignature with(Numbers... numbers) const {
    CallSignature more = *this;
    ((more.details = hash(more.details, int64_t(numbers))), ...);
    return more;
  }

  template <class... Types>
  CallSignature with_types() const {
    return with(4 * sizeof(Types) + 2 * Floating<Types> + SignedInteger<Types>...);
  }

  /// A number is hashed by its value, so that ranks may pass it in different types. Anything else
  /// is hashed by its bytes, but only if the compiler can clear its padding, which may differ.
  template <class T>
  void add_init(T const& value) {
    init = hash(init, 1);
    if constexpr (is_complex<T>) {
      add_init(value.real());
      add_init(value.imag());
    } else if constexpr (Scalar<T>) {
      bool const is_count = survives_as<int64_t>(value);
      init = hash(init, is_count ? int64_t(value) : from_bytes<int64_t>(double(value)));
    } else {
      alignas(T) unsigned char bytes[sizeof(T)];
      std::memcpy(bytes, static_cast<void const*>(&value), sizeof(T));
      if constexpr (!std::has_unique_object_representations_v<T>) {
#if __has_builtin(__builtin_clear_padding)
        if constexpr (!std::is_trivially_copyable_v<T>)
          return;
        else
          __builtin_clear_padding(reinterpret_cast<T*>(bytes));
#else
        return;
#endif
      }
      for (unsigned char const byte : bytes) init = hash(init, byte);
    }
  }
};

/// Tells the built-in operators apart, but not those of users.
template <class Op, class... BuiltIn>
constexpr int number_of_operator() {
  int number = 0;
  (void)((++number, std::is_same_v<Op, BuiltIn>) || ...);
  return number;
}

/// The signature of a call whose input has `Item`s.
template <class Item, class... Options>
CallSignature signature_of(Call const& call, [[maybe_unused]] Options const&... options) {
  CallSignature signature{0, sizeof(Item)};
  for (char const letter : std::string_view(call.name())) {
    signature.function = CallSignature::hash(signature.function, letter);
  }
  if constexpr (has<InitKind, Options...> && !has<Unchecked, Options...>) {
    signature.add_init(Impl::get<InitKind>(options...).value);
  }
  constexpr int op = number_of_operator<OperatorOf<Options...>, Sum, Prod, Min, Max, BitAnd, BitOr,
                                        BitXor, All, Any, First, Last, void>();
  return signature.with_types<Item>().with(has<Backward, Options...>, has<SegmentsKind, Options...>,
                                           SegmentedByKeys<Options...>, op);
}

}  // namespace Upsweep::Impl
