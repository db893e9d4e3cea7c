// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// What the misuses are made of. Nothing here is linked.

#include <Upsweep.hpp>

namespace Misuse {

using namespace Upsweep;
using Exec = Kokkos::DefaultExecutionSpace;

/// Memory that no execution space can reach.
struct FarSpace {
  using memory_space = FarSpace;
  using execution_space = Exec;
  using device_type = Kokkos::Device<Exec, FarSpace>;
  using size_type = std::size_t;
  static constexpr char const* name() { return "Far"; }
};

template <class T>
T& any();
template <class T>
Kokkos::View<T>& view();
template <class T>
Kokkos::View<T, FarSpace>& far();

template <int Bytes>
struct Blob {
  char bytes[Bytes];
  Blob operator+(Blob const&) const;
  Blob operator*(Blob const&) const;
};

struct Ordered {
  int x;
  bool operator<(Ordered const&) const;
};

struct Owning {
  Owning();
  Owning(Owning const&);
  Owning operator+(Owning const&) const;
};

struct TakesNothing {
  bool operator()() const;
};

struct TakesAnything {
  template <class... Arguments>
  int operator()(Arguments const&...) const;
};

extern Exec exec;
extern Kokkos::View<int*> ints;
extern Kokkos::View<float*> floats;
extern Kokkos::View<int**> matrix;
extern int count;

}  // namespace Misuse
