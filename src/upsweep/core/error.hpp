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

// Cold, or optimising the messages would take much of a call's compile time.
template <class Part>
[[gnu::cold, gnu::noinline]] std::string text(Part const& part) {
  if constexpr (std::is_arithmetic_v<Part>) {
    return std::to_string(part);
  } else {
    return std::string(part);
  }
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail(std::string_view function, Parts const&... parts) {
  std::string message = "Upsweep::" + text(function) + ": ";
  ((message += text(parts)), ...);
  throw Error(message);
}

}  // namespace Impl
}  // namespace Upsweep
