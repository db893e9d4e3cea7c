#pragma once

// One butterfly of point-to-point messages gives each rank the fold of the ranks before it, that of
// all, and word of any fault. MPI's own collectives would take a round for each, choose
// their own grouping, and need static state to reach the user's operator.

#include <bit>
#include <cstring>
#include <functional>
#include <numeric>
#include <upsweep/mpi/transfers.hpp>
#include <upsweep/mpi/verdict.hpp>

namespace Upsweep::Impl {

/// Works on bytes, so that it is compiled once for all types and operators.
class Butterfly {
 public:
  /// `join(a, b, result)`, where `result` is `a` or `b`.
  using Join = std::function<void(std::byte const*, std::byte const*, std::byte*)>;
  /// Writes this rank's aggregate, unless it has no items, and returns how many it has.
  using Contribute = std::function<int64_t(std::byte*)>;

  /// "Before" is in the direction of the scan. `through` takes in the rank itself, and so is the
  /// next rank's `before`. Each step adds its fold on the outside, which is the nested form that a
  /// floating-point sum needs. `middle` is where the first of two mates ends and the second starts.
  enum Side { all, before, through, middle, own };
  enum Direction { up, down };

  /// Before they send larger aggregates, the ranks must have agreed on the size.
  static constexpr int64_t small_bytes = 2048;

  /// Posts the first step. Aggregates have `bytes`.
  Butterfly(Communicator& comm, Terms terms, int64_t bytes, Join join, Contribute const& contribute,
            Direction direction = up)
      : comm_(comm),
        transfers_(comm, comm.next_tag()),
        join_(std::move(join)),
        bytes_(bytes),
        direction_(direction),
        own_(length(own + 1)),
        other_(room_for(own)) {
    header_.verdict.first = {comm.rank(), terms};
    try {
      own_items_ = contribute(slot(own_, own));
    } catch (std::exception const& error) {
      fault_ = error.what();
      header_.verdict.faulty = comm.rank();
    }
    for (Side const side : {all, through}) include(side, own_items_, fold(own), true);
    plan_steps();
    post();
  }

  Butterfly(Butterfly const&) = delete;
  Butterfly& operator=(Butterfly const&) = delete;
  ~Butterfly() { std::erase(comm_.pending, this); }

  /// Has every wait of the communicator move this exchange on. A rank that waits for it may be
  /// holding up the very round that the others are waiting for.
  void leave_pending() { comm_.pending.push_back(this); }

  /// Takes the steps that need no waiting. Returns whether none is left.
  bool test() {
    (void)comm_.get();  // throws once MPI has ended
    while (step_ < steps_.size() && transfers_.test()) advance();
    return step_ == steps_.size();
  }

  /// If a `contribute` threw, every rank throws the lowest such rank's message.
  void wait() {
    auto const moves_on = [this](bool any, Butterfly* other) {
      return (other != this && !other->test()) || any;
    };
    while (!test() &&
           std::accumulate(comm_.pending.begin(), comm_.pending.end(), false, moves_on)) {
    }
    while (step_ < steps_.size()) {
      transfers_.wait();
      advance();
    }
    int const faulty = header_.verdict.faulty;
    if (faulty == Verdict::nobody) return;
    comm_.broadcast(fault_, faulty);
    throw Error(text(fault_, " (on rank ", faulty, ")"));
  }

  /// The same, for the first exchange of a call.
  void wait(Call const& call) {
    wait();
    header_.verdict.require_same_terms(call);
  }

  int64_t items(Side side) const { return side == own ? own_items_ : header_.items[side]; }

  /// Holds nothing unless that side has items. The fold of `all` has the same bits on every rank.
  std::byte const* fold(Side side) const { return own_.data() + length(side); }

 private:
  struct Header {
    Verdict verdict;
    int64_t items[own] = {};
  };

  // The butterfly takes a power of two of ranks. So the first few pair up, and the even one of each
  // pair plays for both, and then reports to its mate.
  struct Step {
    enum Kind { pair, play, report } kind;
    int partner;
  };

  // A message is a header and the folds of the first `sides`.
  int64_t length(int sides) const { return int64_t(sizeof(Header)) + sides * bytes_; }

  // A rank that disagrees may send more than is due. Long messages go in pieces, and so must be
  // awaited at their exact length.
  int64_t room_for(int sides) const {
    return Kokkos::max(length(sides), int64_t(sizeof(Header)) + own * small_bytes);
  }

  std::byte* slot(std::vector<std::byte>& message, Side side) const {
    return message.data() + length(side);
  }

  void plan_steps() {
    int const rank = comm_.rank();
    int const players = int(std::bit_floor(unsigned(comm_.size())));
    int const pairs = comm_.size() - players;
    bool const paired = rank < 2 * pairs;
    if (paired) steps_.push_back({Step::pair, rank ^ 1});
    if (!paired || rank % 2 == 0) {
      int const player = paired ? rank / 2 : rank - pairs;
      for (int bit = 1; bit < players; bit *= 2) {
        int const opposite = player ^ bit;
        steps_.push_back({Step::play, opposite < pairs ? 2 * opposite : opposite + pairs});
      }
    }
    if (paired) steps_.push_back({Step::report, rank ^ 1});
  }

  void post() {
    if (step_ == steps_.size()) return;
    auto const [kind, partner] = steps_[step_];
    bool const is_report = kind == Step::report;
    int const sides = is_report ? own : 1;
    std::memcpy(own_.data(), &header_, sizeof(Header));
    if (!is_report || partner < comm_.rank()) {
      transfers_.receive(other_.data(), room_for(sides), partner);
    }
    if (!is_report || partner > comm_.rank()) {
      transfers_.send(own_.data(), length(sides), partner);
    }
  }

  void advance() {
    auto const [kind, partner] = steps_[step_++];
    bool const is_lower = partner < comm_.rank();
    bool const comes_first = is_lower == (direction_ == up);
    Header other;
    std::memcpy(static_cast<void*>(&other), other_.data(), sizeof(Header));
    if (kind == Step::report) {
      if (is_lower) {
        header_ = other;
        std::memcpy(own_.data(), other_.data(), length(own));
      }
      Side const edge = comes_first ? before : through;
      header_.items[edge] = header_.items[middle];
      std::copy_n(fold(middle), bytes_, slot(own_, edge));
    } else {
      if (is_lower) std::swap(header_.verdict, other.verdict);
      header_.verdict.extend(other.verdict);
      auto const take_in = [&](Side side) {
        include(side, other.items[all], slot(other_, all), is_lower);
      };
      take_in(all);
      if (kind == Step::pair) {
        take_in(through);
        comes_first ? take_in(middle) : include(middle, own_items_, fold(own), true);
      } else if (comes_first) {
        take_in(before);
        take_in(through);
        if (steps_[0].kind == Step::pair) take_in(middle);
      }
    }
    post();
  }

  void include(Side side, int64_t items, std::byte const* more, bool on_the_left) {
    if (items == 0 || !header_.verdict.is_good()) return;
    std::byte* const held = slot(own_, side);
    if (header_.items[side] == 0) {
      std::copy_n(more, bytes_, held);
    } else if (bytes_ > 0) {
      on_the_left ? join_(more, held, held) : join_(held, more, held);
    }
    header_.items[side] = Sum{}(header_.items[side], items);
  }

  Communicator& comm_;
  Transfers transfers_;
  Join join_;
  int64_t bytes_;
  Direction direction_;
  Header header_;
  std::vector<std::byte> own_;
  std::vector<std::byte> other_;
  int64_t own_items_ = 0;
  std::string fault_;
  std::vector<Step> steps_;
  std::size_t step_ = 0;
};

}  // namespace Upsweep::Impl
