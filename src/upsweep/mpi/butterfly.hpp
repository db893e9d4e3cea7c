// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A scan and an all-reduce in one, by recursive doubling: in step k, a rank exchanges its fold with
// the rank whose number differs in bit k. That gives each rank the fold of the ranks before it,
// that of all, and any rank's fault. MPI's own collectives would take a round for each of these,
// choose their own grouping, and need static state to reach the user's operator.

#include <bit>
#include <cstring>
#include <functional>
#include <upsweep/mpi/agreement.hpp>
#include <upsweep/mpi/transfers.hpp>

namespace Upsweep::Impl {

/// Works on bytes, so that it is compiled once for all types and operators.
class Butterfly : public Progress {
 public:
  /// `join(a, b, result)`, where `result` is `a` or `b`.
  using Join = std::function<void(std::byte const*, std::byte const*, std::byte*)>;
  /// Writes this rank's aggregate, unless it has no items, and returns how many it has.
  using Contribute = std::function<int64_t(std::byte*)>;

  /// The folds that a rank keeps, each over some of the ranks, in the direction of the scan:
  /// - `before`: the ranks that come before this one.
  /// - `through`: those and this one, which is the next rank's `before`.
  /// - `middle`: for two ranks that are paired, the ranks up to and including the first of the two.
  ///
  /// Each step applies its fold to the whole of what is held. A floating-point sum needs that
  /// nested form, so as not to step down from one rank to the next.
  enum Side { all, before, through, middle, own };
  enum Direction { up, down };

  /// Before they send larger aggregates, the ranks must have agreed on the size.
  static constexpr int64_t small_bytes = 2048;

  /// Posts the first step. Aggregates have `bytes`.
  Butterfly(Communicator& comm, CallSignature signature, int64_t bytes, Join join,
            Contribute const& contribute, Direction direction = up)
      : comm_(comm),
        tag_(comm.next_tag()),
        transfers_(comm, tag_),
        join_(std::move(join)),
        bytes_(bytes),
        direction_(direction),
        own_(length(own + 1)),
        other_(room_for(own)) {
    header_.agreement.first = {comm.rank(), signature};
    fault_ = comm.take_kept_fault();
    try {
      if (fault_.empty()) own_items_ = contribute(slot(own_, own));
    } catch (std::exception const& error) {
      fault_ = text(error.what(), " (on rank ", comm.rank(), ")");
    }
    if (!fault_.empty()) header_.agreement.faulty = comm.rank();
    for (Side const side : {all, through}) include(side, own_items_, fold(own), true);
    plan_steps();
    post();
  }

  Butterfly(Butterfly const&) = delete;
  Butterfly& operator=(Butterfly const&) = delete;
  ~Butterfly() override { std::erase(comm_.pending, this); }

  /// Lets the waits of other exchanges on the communicator advance this one too. Otherwise a rank
  /// that waits for this exchange could deadlock with one that waits for a later exchange.
  void leave_pending() { comm_.pending.push_back(this); }

  bool test() override {
    (void)comm_.get();  // throws once MPI has ended
    while (step_ < steps_.size() && transfers_.test()) advance();
    return step_ == steps_.size();
  }

  /// If a `contribute` threw, or a fault was kept, every rank throws the lowest such rank's
  /// message.
  void wait() {
    comm_.keep_pending_going(*this);
    while (step_ < steps_.size()) {
      transfers_.wait();
      advance();
    }
    int const faulty = header_.agreement.faulty;
    if (faulty == Agreement::nobody) return;
    comm_.uncompared = 0;  // or check() would throw for the same mistake again
    comm_.broadcast(fault_, faulty);
    throw Error(fault_);
  }

  /// The same, for the first exchange of a call.
  void wait(Call const& call) {
    wait();
    header_.agreement.require_same_signature(call);
  }

  /// Once no step is left: whether `wait` will return.
  bool is_good() const { return header_.agreement.is_good(); }

  /// Once no step is left, the call's other messages may use the tag.
  int tag() const { return tag_; }

  int64_t items(Side side) const { return side == own ? own_items_ : header_.items[side]; }

  /// Holds nothing unless that side has items. The fold of `all` has the same bits on every rank.
  std::byte const* fold(Side side) const { return own_.data() + length(side); }

 private:
  struct Header {
    Agreement agreement;
    int64_t items[own] = {};
  };

  // Recursive doubling needs a power of two of ranks. So the first few ranks form pairs. The even
  // rank of a pair takes part in the exchanges for both, and then reports the result to the odd
  // one.
  struct Step {
    enum Kind { pair, exchange, report } kind;
    int partner;
  };

  // A message is a header and the folds of the first `sides`.
  int64_t length(int sides) const { return int64_t(sizeof(Header)) + sides * bytes_; }

  // The size of a receive. A rank whose call does not match may send a longer message than this one
  // expects, so there is room for any small one. A long message goes in pieces, and so must be
  // received at its exact length.
  int64_t room_for(int sides) const {
    return Kokkos::max(length(sides), int64_t(sizeof(Header)) + own * small_bytes);
  }

  std::byte* slot(std::vector<std::byte>& message, Side side) const {
    return message.data() + length(side);
  }

  void plan_steps() {
    int const rank = comm_.rank();
    int const participants = int(std::bit_floor(unsigned(comm_.size())));
    int const pairs = comm_.size() - participants;
    bool const paired = rank < 2 * pairs;
    if (paired) steps_.push_back({Step::pair, rank ^ 1});
    if (!paired || rank % 2 == 0) {
      int const participant = paired ? rank / 2 : rank - pairs;
      for (int bit = 1; bit < participants; bit *= 2) {
        int const opposite = participant ^ bit;
        steps_.push_back({Step::exchange, opposite < pairs ? 2 * opposite : opposite + pairs});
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
      if (is_lower) std::swap(header_.agreement, other.agreement);
      header_.agreement.extend(other.agreement);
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
    if (items == 0 || !header_.agreement.is_good()) return;
    std::byte* const held = slot(own_, side);
    if (header_.items[side] == 0) {
      std::copy_n(more, bytes_, held);
    } else if (bytes_ > 0) {
      on_the_left ? join_(more, held, held) : join_(held, more, held);
    }
    header_.items[side] = Sum{}(header_.items[side], items);
  }

  Communicator& comm_;
  int tag_;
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
