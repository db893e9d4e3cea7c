// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Halos and exchanges as particle codes write them. Nothing is allocated in a call, a rank copies
// what it sends itself in one kernel, and a GPU stages its messages through pinned memory.

#include <mpi/slab.hpp>

namespace Bench {

inline bool is_one_thread() { return !on_gpu && Exec().concurrency() == 1; }

// By value, so that a store cannot change the body.
template <class Body>
void for_each_in_turn(int n, Body const body) {
  for (int i = 0; i < n; ++i) body(i);
}

/// One thread is faster without a launch.
template <class Body>
void for_each_below(int64_t n, Body const& body) {
  if constexpr (!on_gpu) {
    if (is_one_thread()) return for_each_in_turn(int(n), body);
  }
  if (n > 0) Kokkos::parallel_for(Kokkos::RangePolicy<Exec, Kokkos::IndexType<int>>(0, n), body);
}

/// Lists the indices below `n` that pass a test, by the fastest means of each device. For one
/// thread that may be with a branch or without.
class Appender {
 public:
  explicit Appender(bool branches) : branches_(branches) {}

  template <class Test>
  int list(int64_t n, Vector<int> const& indices, Test const& test) const {
    int count = 0;
    if constexpr (on_gpu) {
      auto const next = counter_;
      Kokkos::deep_copy(Exec(), next, 0);
      for_each_below(
          n, KOKKOS_LAMBDA(int i) {
            if (test(i)) indices(Kokkos::atomic_fetch_inc(&next())) = i;
          });
      Kokkos::deep_copy(Exec(), landed_, next);
      Exec().fence();
      count = landed_();
    } else if (is_one_thread()) {
      count = branches_ ? list_in_turn<true>(int(n), indices.data(), test)
                        : list_in_turn<false>(int(n), indices.data(), test);
    } else {
      Kokkos::parallel_scan(
          n,
          KOKKOS_LAMBDA(int i, int& place, bool last_pass) {
            if (!test(i)) return;
            if (last_pass) indices(place) = i;
            ++place;
          },
          count);
    }
    return count;
  }

 private:
  template <bool Branches, class Test>
  static int list_in_turn(int n, int* out, Test const test) {
    int count = 0;
    for (int i = 0; i < n; ++i) {
      if (Branches && !test(i)) continue;
      out[count] = i;
      count += int(Branches || test(i));
    }
    return count;
  }

  bool branches_;
  Kokkos::View<int> counter_{"counter"};
  Kokkos::View<int, Kokkos::SharedHostPinnedSpace> landed_{"count"};
};

/// Buffers for messages, and their way through MPI.
class Wire {
 public:
  struct Message {
    int rank;
    int64_t first, count;
  };

  explicit Wire(std::size_t bytes)
      : out_("out", bytes),
        in_("in", bytes),
        staged_out_("staged out", on_gpu ? bytes : 0),
        staged_in_("staged in", on_gpu ? bytes : 0) {}

  template <class T>
  T* out() const {
    return reinterpret_cast<T*>(out_.data());
  }

  template <class T>
  T* in() const {
    return reinterpret_cast<T*>(in_.data());
  }

  /// Sends the items at `from`, and receives those for `to`. `meanwhile()` runs while they travel.
  template <class T, class Sends, class Receives, class Work>
  void trade(T const* from, Sends const& sends, T* to, Receives const& receives,
             Work const& meanwhile) const {
    if (sends.empty() && receives.empty()) return meanwhile();
    auto const bytes = [](auto const& all) {
      return (all.back().first + all.back().count) * sizeof(T);
    };
    if constexpr (on_gpu) {
      copy<Pinned, Device>(staged_out_.data(), from, bytes(sends));
      Exec().fence();
    }
    T const* const source = on_gpu ? reinterpret_cast<T const*>(staged_out_.data()) : from;
    T* const target = on_gpu ? reinterpret_cast<T*>(staged_in_.data()) : to;
    MPI_Request requests[4];
    int posted = 0;
    for (Message const& m : receives) {
      MPI_Irecv(target + m.first, int(m.count * sizeof(T)), MPI_BYTE, m.rank, 0, MPI_COMM_WORLD,
                &requests[posted++]);
    }
    for (Message const& m : sends) {
      MPI_Isend(source + m.first, int(m.count * sizeof(T)), MPI_BYTE, m.rank, 0, MPI_COMM_WORLD,
                &requests[posted++]);
    }
    meanwhile();
    MPI_Status statuses[4];
    MPI_Waitall(posted, requests, statuses);
    if constexpr (on_gpu) copy<Device, Pinned>(to, target, bytes(receives));
  }

  /// Sends so many items to one rank, and returns how many another has sent.
  template <class T>
  int shift(T const* from, int count, int to_rank, T* to, int from_rank) const {
    int arriving = 0;
    MPI_Sendrecv(&count, 1, MPI_INT, to_rank, 0, &arriving, 1, MPI_INT, from_rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    trade(from, std::array{Message{to_rank, 0, count}}, to,
          std::array{Message{from_rank, 0, arriving}}, [] {});
    return arriving;
  }

 private:
  using Device = Exec::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

  template <class To, class From>
  static void copy(void* to, void const* from, std::size_t bytes) {
    Kokkos::deep_copy(Exec(), Kokkos::View<char*, To>(static_cast<char*>(to), bytes),
                      Kokkos::View<char const*, From>(static_cast<char const*>(from), bytes));
  }

  Vector<char> out_, in_;
  Kokkos::View<char*, Pinned> staged_out_, staged_in_;
};

using Triple = Kokkos::Array<double, 3>;

inline Triple* triples_of(Triples const& view) { return reinterpret_cast<Triple*>(view.data()); }

/// Sends each ghost straight to its rank: pack, `Irecv`, `Isend`, unpack. It has the lists of a
/// plan, as `int`s, and a table of the 27 shifts.
class DirectHalo {
 public:
  DirectHalo(Slab const& slab, Upsweep::MigrationPlan<> const& plan) : wire_(24 * slab.room) {
    auto const& state = *Upsweep::Impl::Access::state(plan);
    auto const sent = state.routes.sent.of(slab.world.rank);
    auto const received = state.routes.received.of(slab.world.rank);
    own_ = int(sent.count);
    first_own_ = int(received.first);
    to_others_ = int(state.routes.sent.items) - own_;
    from_others_ = int(plan.size()) - own_;
    auto const others = [&](auto const& layout, std::vector<Wire::Message>& messages) {
      for (auto const& [rank, first, count] : layout.list) {
        if (rank == slab.world.rank) continue;
        messages.push_back({rank, rank > slab.world.rank ? first - own_ : first, count});
      }
    };
    others(state.routes.sent, sends_);
    others(state.routes.received, receives_);
    copy_lists(state.order, state.item_mask(), sent.first, slab.box.high);
  }

  /// The entries for others come first.
  void copy_lists(Vector<int64_t> const& order, int64_t mask, int64_t first_own, Triple sides) {
    using Upsweep::Impl::ImageField;
    int64_t const own = own_, others = to_others_;
    auto const entry = KOKKOS_LAMBDA(int64_t k) {
      return order(k >= others ? first_own + k - others : k < first_own ? k : k + own);
    };
    atoms_ = tabulate<int>(
        own + others, KOKKOS_LAMBDA(int64_t k) { return entry(k) & mask; });
    images_ = tabulate<unsigned char>(
        own + others, KOKKOS_LAMBDA(int64_t k) {
          int64_t const e = entry(k);
          return 13 + ImageField::of(e, 0) + 3 * ImageField::of(e, 1) + 9 * ImageField::of(e, 2);
        });
    shifts_ = tabulate<Triple>(
        27, KOKKOS_LAMBDA(int64_t k) {
          return Triple{sides[0] * double(k % 3 - 1), sides[1] * double(k / 3 % 3 - 1),
                        sides[2] * double(int(k / 9) - 1)};
        });
  }

  /// If one other rank sends, its ghosts can arrive `in_place`, and need no unpacking.
  template <bool Shifts, class T>
  void forward(T const* in, T* ghosts, bool in_place = false) const {
    gather<Shifts>(in, 0, to_others_, wire_.out<T>());
    bool const is_direct = in_place && receives_.size() == 1;
    T* const arrived = is_direct ? ghosts + (first_own_ > 0 ? 0 : own_) : wire_.in<T>();
    wire_.trade(wire_.out<T>(), sends_, arrived, receives_,
                [&] { gather<Shifts>(in, to_others_, own_, ghosts + first_own_); });
    if (is_direct) return;
    int const first_own = first_own_, own = own_;
    for_each_below(
        from_others_, KOKKOS_LAMBDA(int k) { ghosts[k < first_own ? k : k + own] = arrived[k]; });
  }

  void reverse(Triple const* ghosts, Triple* f) const {
    auto* const packed = wire_.out<Triple>();
    int const first_own = first_own_, own = own_;
    for_each_below(
        from_others_, KOKKOS_LAMBDA(int k) { packed[k] = ghosts[k < first_own ? k : k + own]; });
    wire_.trade(packed, receives_, wire_.in<Triple>(), sends_,
                [&] { add(ghosts + first_own, to_others_, own, f); });
    add(wire_.in<Triple>(), 0, to_others_, f);
  }

  template <bool Shifts, class T>
  void gather(T const* in, int first, int count, T* out) const {
    int const* const atoms = atoms_.data() + first;
    unsigned char const* const images = images_.data() + first;
    Triple const* const shifts = shifts_.data();
    for_each_below(
        count, KOKKOS_LAMBDA(int k) { out[k] = moved<Shifts>(in[atoms[k]], shifts, images + k); });
  }

  template <bool Shifts, class T>
  KOKKOS_FORCEINLINE_FUNCTION static T moved(T const& x, [[maybe_unused]] Triple const* shifts,
                                             [[maybe_unused]] unsigned char const* image) {
    if constexpr (Shifts) {
      Triple const& shift = shifts[*image];
      return {x[0] + shift[0], x[1] + shift[1], x[2] + shift[2]};
    } else {
      return x;
    }
  }

  void add(Triple const* in, int first, int count, Triple* f) const {
    int const* const atoms = atoms_.data() + first;
    if (is_one_thread()) {
      for_each_below(
          count, KOKKOS_LAMBDA(int k) {
            Triple const item = in[k];
            for (int a = 0; a < 3; ++a) f[atoms[k]][a] += item[a];
          });
    } else {
      for_each_below(
          count, KOKKOS_LAMBDA(int k) {
            for (int a = 0; a < 3; ++a) Kokkos::atomic_add(&f[atoms[k]][a], in[k][a]);
          });
    }
  }

 private:
  Wire wire_;
  int own_ = 0, first_own_ = 0, to_others_ = 0, from_others_ = 0;
  std::vector<Wire::Message> sends_, receives_;
  Vector<int> atoms_;
  Vector<unsigned char> images_;
  Vector<Triple> shifts_;
};

/// LAMMPS's `borders` and `exchange`, which go through the atoms once for each axis or face.
class AxisByAxis {
 public:
  struct Atom {
    Triple x, v;
    int64_t id;
  };

  explicit AxisByAxis(Slab const& slab, bool branches = true)
      : slab_(slab),
        wire_(24 * slab.room),
        appender_(branches),
        list_("list", slab.room + 1),
        more_("more", slab.room) {}

  /// Appends the ghosts to the positions, and returns how many there are.
  int64_t borders() const {
    Triple* const x = triples_of(slab_.x);
    int64_t end = slab_.n;
    for (int axis = 0; axis < 3; ++axis) {
      // The ghosts of earlier axes are passed on too, which fills the edges and corners.
      int64_t const candidates = end;
      for (int const direction : {-1, 1}) {
        bool const is_below = direction < 0;
        double const face = slab_.low(axis) + (is_below ? Slab::width : slab_.side - Slab::width);
        int const count = appender_.list(
            candidates, list_, KOKKOS_LAMBDA(int i) { return (x[i][axis] < face) == is_below; });
        int const to = slab_.next(axis, direction), rank = slab_.world.rank;
        Triple shift = {};
        if (is_below ? to >= rank : to <= rank) shift[axis] = -direction * slab_.box.high[axis];
        int const* const chosen = list_.data();
        Triple* const out = to == rank ? x + end : wire_.out<Triple>();
        for_each_below(
            count, KOKKOS_LAMBDA(int k) {
              Triple const& from = x[chosen[k]];
              out[k] = {from[0] + shift[0], from[1] + shift[1], from[2] + shift[2]};
            });
        end +=
            to == rank ? count : wire_.shift(out, count, to, x + end, slab_.next(axis, -direction));
      }
    }
    return end - slab_.n;
  }

  /// Returns the new number of atoms.
  int64_t exchange() const {
    Triple* const x = triples_of(slab_.x);
    Triple* const v = triples_of(slab_.v);
    int64_t* const id = slab_.id.data();
    int n = int(slab_.n);
    for (int axis = 0; axis < 3; ++axis) {
      if (slab_.next(axis, 1) == slab_.world.rank) continue;
      double const low = slab_.low(axis), high = low + slab_.side;
      auto const has_left = KOKKOS_LAMBDA(int i) { return x[i][axis] < low || x[i][axis] >= high; };
      int const leaving = appender_.list(n, list_, has_left);
      n -= leaving;
      Atom* const out = wire_.out<Atom>();
      int const* const leavers = list_.data();
      for_each_below(
          leaving, KOKKOS_LAMBDA(int k) {
            out[k] = {x[leavers[k]], v[leavers[k]], id[leavers[k]]};
          });
      fill_holes(n, leaving, has_left);

      // Both neighbours get all leavers, and keep their own.
      for (int direction = 1; direction >= (slab_.world.size > 2 ? -1 : 1); direction -= 2) {
        Atom* const in = wire_.in<Atom>();
        int const offered = wire_.shift(out, leaving, slab_.next(axis, direction), in,
                                        slab_.next(axis, -direction));
        int const kept = appender_.list(
            offered, list_,
            KOKKOS_LAMBDA(int k) { return in[k].x[axis] >= low && in[k].x[axis] < high; });
        for_each_below(
            kept, KOKKOS_LAMBDA(int k) {
              Atom const& atom = in[leavers[k]];
              x[n + k] = atom.x;
              v[n + k] = atom.v;
              id[n + k] = atom.id;
            });
        n += kept;
      }
    }
    return n;
  }

  /// Pairs the holes below `staying` with the survivors above it, without a wait.
  template <class HasLeft>
  void fill_holes(int staying, int leaving, HasLeft const& has_left) const {
    if (leaving == 0) return;
    Triple* const x = triples_of(slab_.x);
    Triple* const v = triples_of(slab_.v);
    int64_t* const id = slab_.id.data();
    int const* const leavers = list_.data();
    int* const fillers = more_.data();
    auto const next = counters_;
    Kokkos::deep_copy(Exec(), next, 0);
    for_each_below(
        leaving, KOKKOS_LAMBDA(int k) {
          if (!has_left(staying + k)) fillers[Kokkos::atomic_fetch_inc(&next(0))] = staying + k;
        });
    for_each_below(
        leaving, KOKKOS_LAMBDA(int k) {
          int const hole = leavers[k];
          if (hole >= staying) return;
          int const filler = fillers[Kokkos::atomic_fetch_inc(&next(1))];
          x[hole] = x[filler];
          v[hole] = v[filler];
          id[hole] = id[filler];
        });
  }

 private:
  Slab const& slab_;
  Wire wire_;
  Appender appender_;
  Vector<int> list_, more_;
  Vector<int> counters_{"counters", 2};
};

}  // namespace Bench
