#pragma once

#include <Kokkos_Core.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

namespace Upsweep {

/// Thrown for bad input. The message names the function, the View and the offending values.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace Impl {

// Out of line and no template, or optimising the messages would take much of a call's compile time.
[[gnu::cold, gnu::noinline]] inline std::string concatenate(
    std::initializer_list<std::string_view> pieces) {
  std::string whole;
  for (std::string_view const piece : pieces) whole += piece;
  return whole;
}

inline std::string_view piece_of(std::string_view words) { return words; }

template <class Number>
requires std::is_arithmetic_v<Number>
[[gnu::cold, gnu::noinline]] std::string piece_of(Number number) { return std::to_string(number); }

/// Strings and numbers, one after another.
template <class... Parts>
std::string text(Parts const&... parts) {
  return concatenate({piece_of(parts)...});
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail(std::string_view function, Parts const&... parts) {
  throw Error(text("Upsweep::", function, ": ", parts...));
}

}  // namespace Impl
}  // namespace Upsweep
