// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// The course of a call that moves items by a plan: check, pack, send, move what stays, and unpack.
// It is the same whether the call blocks or not, and whoever hears of a fault.

#include <optional>
#include <upsweep/algorithm/movable.hpp>
#include <upsweep/mpi/moves.hpp>
#include <upsweep/mpi/pending.hpp>
#include <upsweep/mpi/plan.hpp>

namespace Upsweep::Impl {

/// Ranks must agree on the shape of a row.
template <class In>
CallSignature with_row_shape(CallSignature signature, [[maybe_unused]] In const& in) {
  if constexpr (HasRows<In> || AnyFields<In>) {
    for (FieldShape const& shape : shapes_of(in)) {
      signature = signature.with(shape.item_bytes, shape.rank);
      for (int k = 1; k < shape.rank; ++k) signature = signature.with(shape.extents[k]);
    }
  }
  return signature;
}

/// The type of an input's items, as far as it has one.
template <class In>
using ItemOf = ValueOf<std::conditional_t<AnyFields<In>, Contiguous<std::byte>, In>>;

/// The bytes in which one item of an input travels.
template <class In>
int64_t bytes_to_send(In const& in) {
  return packed_bytes(table_of<false>(in));
}

/// The table of the messages in a `buffer`, whose items are those of the table `like`.
template <class Table>
auto records_of(Table const& like, std::byte* buffer) {
  return Packer::of_records(buffer, packed_bytes(like)).pack(like);
}

/// A taken input without its count.
template <class In>
auto const& without_count(In const& in) {
  if constexpr (is_taken<In>) {
    return in.items;
  } else {
    return in;
  }
}

template <class In>
using WithoutCount = std::remove_cvref_t<decltype(without_count(std::declval<In const&>()))>;

/// Who learns of a rank's fault, and when.
enum class Checking {
  /// All ranks throw it, after a round that comes before any message.
  round,
  /// The rank keeps it. Its peers get empty messages, and write nothing of what arrives.
  deferred,
  /// The rank throws it, and so do the peers that get its empty messages.
  unchecked
};

template <class... Options>
inline constexpr Checking checking_of = has<Deferred, Options...>    ? Checking::deferred
                                        : has<Unchecked, Options...> ? Checking::unchecked
                                                                     : Checking::round;

enum class Way { forth, back };

/// A derived class supplies the checks and the kernels, and keeps the call's Views alive.
template <class Exec>
class Delivery : public Progress {
 public:
  Delivery(Ranks<Exec> const& ranks, std::shared_ptr<PlanStateFor<Exec>> plan, Way way)
      : ranks_(ranks), plan_(std::move(plan)), way_(way) {}
  Delivery(Delivery const&) = delete;
  Delivery& operator=(Delivery const&) = delete;
  ~Delivery() override { std::erase(comm().pending, this); }

  /// Waits for the device, if there are messages, but for no other rank.
  void start(Call const& call, CallSignature signature, Checking checking, bool is_left_pending) {
    name_ = call.name();
    checking_ = checking;
    channel_ = buffers().channel(is_left_pending);
    signature = signature.with(plan_ ? plan_->serial : -1);
    if (checking == Checking::round) {
      round_.emplace(comm(), signature, 0, Butterfly::Join{}, [&](std::byte*) {
        prepare(call);
        // The messages are posted later, and must not wait for kernels that the caller has queued.
        if (is_left_pending) channel_->get_ready();
        return 0;
      });
    } else {
      start_without_round(call, signature);
    }
    if (is_left_pending) comm().pending.push_back(this);
  }

  bool test() override {
    (void)comm().get();  // throws once MPI has ended
    if (round_ && !is_posted_) {
      if (!round_->test()) return false;
      if (!round_->is_good()) return true;
      post_after_round();
    }
    return channel_->test();
  }

  void finish(Call const& call) {
    (void)comm().get();
    if (round_) round_->wait(call);
    if (round_ && !is_posted_) post_after_round();
    // This runs while the messages travel.
    if (!has_refused_) move_own();
    if (!comm().pending.empty()) comm().keep_pending_going(*this);
    WrongMessage const wrong = channel_->wait();
    if (has_refused_) {
      if (fault_) std::rethrow_exception(fault_);
    } else if (wrong.sender < 0) {
      unpack();
    } else if (checking_ != Checking::deferred) {
      complain_of(wrong);
    } else if (!wrong.is_refusal) {
      // A rank that refused has a better message of its own.
      comm().keep_fault_of([&] { complain_of(wrong); });
    }
  }

 protected:
  /// The bytes of one item in a message.
  virtual int64_t item_bytes() const = 0;
  /// Throws if the arguments are bad. Returns whether the items that stay must wait in the send
  /// buffer, after those that leave.
  virtual bool check(Call const& call) = 0;
  /// These queue kernels. Only the last two write the output.
  virtual void pack() = 0;
  virtual void move_own() = 0;
  virtual void unpack() = 0;
  /// Whether the plan is an `ExchangePlan`.
  virtual bool is_exchange() const { return false; }

  Context<Exec>& context() const { return Access::context(ranks_); }
  PlanStateFor<Exec>& plan() const { return *plan_; }
  std::byte* send_buffer() const { return channel_->send_buffer(); }
  std::byte* receive_buffer() const { return channel_->receive_buffer(); }

  ItemsOfEntries own_entries() const { return entries(LayoutPart::own(routes().sent, rank())); }
  ItemsOfEntries other_entries() const {
    return entries(LayoutPart::others(routes().sent, rank()));
  }
  PlacesOfArrivals own_places() const { return places(LayoutPart::own(routes().received, rank())); }
  PlacesOfArrivals other_places() const {
    return places(LayoutPart::others(routes().received, rank()));
  }

 private:
  Communicator& comm() const { return Access::communicator(ranks_); }
  MessageBuffers<Exec>& buffers() const { return *Access::state(ranks_); }
  int rank() const { return ranks_.rank(); }

  bool is_plan_made() const { return plan_ && plan_->serial >= 0; }
  bool is_plan_ours() const { return is_plan_made() && plan_->owner.lock().get() == &buffers(); }
  Routes const& routes() const { return plan_->routes; }

  ItemsOfEntries entries(LayoutPart part) const {
    return {plan_->order.data(), plan_->item_mask(), part};
  }
  PlacesOfArrivals places(LayoutPart part) const {
    return {{plan_->has_places ? plan_->places.data() : nullptr}, part};
  }

  void lay_out(Routes const& by) {
    channel_->lay_out(comm(), way_ == Way::forth ? by.sent : by.received,
                      way_ == Way::forth ? by.received : by.sent, item_bytes_, OwnItems::apart);
  }

  void prepare(Call const& call) {
    context_of(ranks_);
    item_bytes_ = item_bytes();
    if (!is_plan_made()) call.fail("the plan is empty: it has not been made, or its making failed");
    if (!is_plan_ours()) call.fail("the plan was made with other Ranks");
    int64_t const waiting = check(call) ? own_entries().part.count : 0;
    int64_t sent = other_entries().part.count;
    int64_t received = other_places().part.count;
    if (way_ == Way::back) std::swap(sent, received);
    channel_->reserve(sent * item_bytes_, received * item_bytes_, waiting * item_bytes_);
    lay_out(routes());
    pack();
  }

  void post_after_round() {
    is_posted_ = true;
    channel_->post(round_->tag());
  }

  void start_without_round(Call const& call, CallSignature signature) {
    (void)comm().get();
    bool const keeps = checking_ == Checking::deferred;
    // Receives that wait for a probe are not posted in the order of their calls.
    int const tag = keeps ? comm().next_tag() : 0;
    if (keeps) {
      std::uint32_t& hash = comm().uncompared;
      hash = CallSignature::hash(CallSignature::hash(hash, signature.function), signature.details);
    }
    try {
      prepare(call);
    } catch (std::exception const& error) {
      has_refused_ = true;
      if (keeps) {
        comm().keep_fault_of([&] { throw Error(text(error.what(), " (on rank ", rank(), ")")); });
      } else {
        fault_ = std::current_exception();
      }
      lay_out(is_plan_ours() ? routes() : buffers().latest_routes[is_exchange()]);
      channel_->refuse(tag);
      // A later call with this tag must not get these messages.
      if (keeps) return;
      if (!comm().pending.empty()) comm().keep_pending_going(*this);
      channel_->wait();
      return;
    }
    channel_->post(tag, keeps ? MessageLengths::unknown : MessageLengths::agreed);
  }

  [[noreturn]] void complain_of(WrongMessage const& wrong) const {
    if (wrong.is_refusal) fail(name_, "rank ", wrong.sender, " sent nothing: its call has failed");
    fail(name_, "rank ", wrong.sender, " and rank ", rank(),
         " disagree on the item size or the plan");
  }

  Ranks<Exec> ranks_;
  std::shared_ptr<PlanStateFor<Exec>> plan_;
  Way way_;
  char const* name_ = "";
  Checking checking_ = Checking::round;
  int64_t item_bytes_ = 0;
  std::shared_ptr<Channel<Exec>> channel_;
  std::optional<Butterfly> round_;
  bool is_posted_ = false;
  bool has_refused_ = false;
  std::exception_ptr fault_;
};

/// What a call that moves items by a plan returns.
template <class... Options>
using DeliveryResult = std::conditional_t<has<Nonblocking, Options...>, Pending, void>;

/// Runs a `Kind` of delivery, built from the `arguments`, as the `Options` ask.
template <class Kind, class... Options, class... Arguments>
DeliveryResult<Options...> run_delivery(Call const& call, CallSignature signature,
                                        Arguments const&... arguments) {
  if constexpr (has<Nonblocking, Options...>) {
    auto const delivery = std::make_shared<Kind>(arguments...);
    delivery->start(call, signature, checking_of<Options...>, true);
    Pending pending;
    Access::state(pending) = {[delivery] { delivery->finish(Call("Pending::wait")); }, delivery};
    return pending;
  } else {
    Kind delivery(arguments...);
    delivery.start(call, signature, checking_of<Options...>, false);
    delivery.finish(call);
  }
}

/// Checks the arguments of a move of `read` items to `written` places. Returns whether the two may
/// share memory, which a source or a sink can hide.
template <class Exec, class In, class Out>
bool check_move(Call const& call, Context<Exec>& context, In const& in, int64_t read,
                Out const& out, int64_t written) {
  if constexpr (is_taken<In>) {
    return check_move(call, context, cut_on_this_rank(call, context, in), read, out, written);
  } else {
    auto const input = items_argument("input", in, read);
    auto const output = items_argument("output", out, written);
    require_length(call, input, read);
    require_length(call, output, written);
    require_same_rows(call, input, output);
    require_items_apart(call, output);
    for (FieldShape const& from : shapes_of(in)) {
      Footprint const bytes = from.footprint(read);
      for (FieldShape const& to : shapes_of(out)) {
        if (overlap(bytes, to.footprint(written))) return true;
      }
    }
    return is_generated<In> || is_sink<Out>;
  }
}

}  // namespace Upsweep::Impl
