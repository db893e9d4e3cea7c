// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Sources and sinks as the iterators that CUB and rocPRIM take.

#include <iterator>
#include <upsweep/core/basics.hpp>

namespace Upsweep::Impl {

/// What an iterator over a sink refers to.
template <class T, class Out>
struct SinkReference {
  Out out;
  int64_t i;

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it writes through, and stays as it is
  KOKKOS_FORCEINLINE_FUNCTION SinkReference const& operator=(T const& value) const {
    out(i, value);
    return *this;
  }
};

/// Its items are `T`. Its `Reference` is `T` for a source, and a `SinkReference` for a sink.
template <class T, class Sequence, class Reference>
class SequenceIterator {
 public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = T;
  using difference_type = int64_t;
  using pointer = void;
  using reference = Reference;

  KOKKOS_FUNCTION explicit SequenceIterator(Sequence const& sequence, int64_t i = 0)
      : sequence_(sequence), i_(i) {}
  SequenceIterator(SequenceIterator const&) = default;

  /// Both must walk the same sequence, whose functions need not be assignable.
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment,cert-oop54-cpp)
  KOKKOS_FUNCTION SequenceIterator& operator=(SequenceIterator const& other) {
    i_ = other.i_;
    return *this;
  }

  KOKKOS_FORCEINLINE_FUNCTION Reference operator[](int64_t k) const {
    if constexpr (std::is_same_v<Reference, T>) {
      return sequence_(i_ + k);
    } else {
      return {sequence_, i_ + k};
    }
  }
  KOKKOS_FORCEINLINE_FUNCTION Reference operator*() const { return (*this)[0]; }

  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator operator+(int64_t k) const {
    return SequenceIterator(sequence_, i_ + k);
  }
  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator operator-(int64_t k) const { return *this + -k; }
  KOKKOS_FORCEINLINE_FUNCTION int64_t operator-(SequenceIterator const& other) const {
    return i_ - other.i_;
  }
  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator& operator+=(int64_t k) {
    i_ += k;
    return *this;
  }
  KOKKOS_FORCEINLINE_FUNCTION SequenceIterator& operator++() { return *this += 1; }
  KOKKOS_FORCEINLINE_FUNCTION bool operator==(SequenceIterator const& other) const {
    return i_ == other.i_;
  }

 private:
  Sequence sequence_;
  int64_t i_;
};

template <class T, class In>
auto source_iterator(In const& in) {
  return SequenceIterator<T, In, T>(in);
}

template <class T, class Out>
auto sink_iterator(Out const& out) {
  return SequenceIterator<T, Out, SinkReference<T, Out>>(out);
}

}  // namespace Upsweep::Impl
