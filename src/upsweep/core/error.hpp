// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <upsweep/core/numbers.hpp>
#include <utility>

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

template <Scalar T>
[[gnu::cold, gnu::noinline]] std::string piece_of(T number) {
  if constexpr (Integral<T> && sizeof(T) <= 8) {
    return std::to_string(number);
  } else {
    using Printed = std::conditional_t<sizeof(T) <= 4, float, double>;
    char digits[32];
    return {digits, std::to_chars(digits, std::end(digits), static_cast<Printed>(number)).ptr};
  }
}

/// Strings and numbers, one after another.
template <class... Parts>
std::string text(Parts const&... parts) {
  return concatenate({piece_of(parts)...});
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail(std::string_view function, Parts const&... parts) {
  throw Error(text("Upsweep::", function, ": ", parts...));
}

/// The public call that this thread is making. It lets an allocator or a backend, far below the
/// call, throw in its name.
inline char const*& current_call() {
  thread_local char const* name = "Workspace";
  return name;
}

/// Sets that name while it is in scope.
class NamedCall {
 public:
  explicit NamedCall(char const* name) : outer_(std::exchange(current_call(), name)) {}
  ~NamedCall() { current_call() = outer_; }
  NamedCall(NamedCall const&) = delete;
  NamedCall& operator=(NamedCall const&) = delete;

 private:
  char const* outer_;
};

/// For checks inside a kernel: aborts unless the condition `holds`, and returns it. On SYCL an
/// abort returns in release builds, so the caller must not go on to an access that the check
/// guards.
[[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool holds_or_abort(bool holds, char const* problem) {
#ifdef UPSWEEP_IMPL_ABORT  // lets a test stand in for such a backend
  if (!holds) UPSWEEP_IMPL_ABORT(problem);
#else
  if (!holds) Kokkos::abort(problem);
#endif
  return holds;
}

/// The same, where nothing is left to guard.
KOKKOS_FORCEINLINE_FUNCTION void abort_unless(bool holds, char const* problem) {
  (void)holds_or_abort(holds, problem);
}

}  // namespace Impl
}  // namespace Upsweep
