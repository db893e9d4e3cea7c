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

template <class Part>
std::string text(Part const& part) {
  if constexpr (std::is_arithmetic_v<Part>) {
    return std::to_string(part);
  } else {
    return std::string(part);
  }
}

template <class... Parts>
[[noreturn]] void fail(std::string_view function, Parts const&... parts) {
  throw Error((("Upsweep::" + text(function) + ": ") + ... + text(parts)));
}

}  // namespace Impl
}  // namespace Upsweep
