// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// One exchange of messages between the buffers of devices. Where MPI cannot read those, they are
// staged through pinned memory in batches, so that one batch is copied while another travels.

#include <upsweep/mpi/message_memory.hpp>
#include <upsweep/mpi/routes.hpp>
#include <upsweep/mpi/transfers.hpp>

namespace Upsweep::Impl {

struct Staging {
  /// Whether this rank stages its messages.
  bool stages;
  /// A longer message goes in pieces. They are counted in items, so that ranks which disagree on
  /// the item size still post as many sends as receives. It is the same on all ranks.
  int64_t piece_items;
  /// A copy of so many bytes takes much longer than its launch and its wait.
  int64_t batch_bytes = 1 << 20;

  /// Collective.
  static Staging among_ranks(Communicator const& comm, bool stages) {
    int any = int(stages);
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_INT, MPI_MAX, comm.get()), "MPI_Allreduce");
    return {stages, any != 0 ? 1 << 18 : 1 << 20};
  }
};

/// Whether the buffers keep a gap for the items that a rank sends itself.
enum class OwnItems { in_buffers, apart };

/// Whether the messages are known to be no longer than expected. If not, each is probed before it
/// is received, since some MPIs write past the end of a receive that is too short.
enum class MessageLengths { agreed, unknown };

/// A message that did not have the length that its receiver expected.
struct WrongMessage {
  int sender = -1;  // while there is none
  /// The sender's call has failed. Otherwise the two ranks disagree.
  bool is_refusal = false;
};

template <class Exec>
class Channel {
  using Device = typename Exec::memory_space;
  using Pinned = Kokkos::SharedHostPinnedSpace;

 public:
  Channel(Exec const& exec, Staging staging) : exec_(exec), staging_(staging) {}

  /// The send buffer gets `unsent_bytes` more, which never leave the device.
  void reserve(int64_t sent_bytes, int64_t received_bytes, int64_t unsent_bytes = 0) {
    send_.reserve(exec_, sent_bytes + unsent_bytes);
    receive_.reserve(exec_, received_bytes);
    if (!staging_.stages) return;
    staged_send_.reserve(exec_, sent_bytes);
    staged_receive_.reserve(exec_, received_bytes);
  }

  std::byte* send_buffer() const { return send_.data(); }
  std::byte* receive_buffer() const { return receive_.data(); }

  /// Begins an exchange.
  void lay_out(Communicator const& comm, MessageLayout const& sent, MessageLayout const& received,
               int64_t item_bytes, OwnItems own) {
    comm_ = &comm;
    cut(sends_, sent, item_bytes, own);
    cut(receives_, received, item_bytes, own);
    send_requests_.assign(sends_.size(), MPI_REQUEST_NULL);
    receive_requests_.assign(receives_.size(), MPI_REQUEST_NULL);
    posted_ = arrived_ = copied_in_ = 0;
    is_ready_ = sends_.empty() && receives_.empty();
    refuses_ = false;
    wrong_ = {};
  }

  /// Waits until `post` has nothing left to wait for.
  void get_ready() {
    if (is_ready_) return;
    for (std::size_t next = 0; next < sends_.size();) next = copy_batch_out(next);
    wait_for_device();
    is_ready_ = true;
  }

  /// Waits for the kernels that fill the send buffer, and posts the messages.
  void post(int tag, MessageLengths lengths = MessageLengths::agreed) {
    tag_ = tag;
    std::size_t copied = is_ready_ ? sends_.size() : copy_batch_out(0);
    // Also for the receives, since an earlier call may still be reading their buffer.
    if (!is_ready_) wait_for_device();
    while (lengths == MessageLengths::agreed && posted_ < receives_.size()) receive_next();
    std::byte* const out = staging_.stages ? staged_send_.data() : send_.data();
    for (std::size_t next = 0; next < sends_.size();) {
      std::size_t const ready = std::exchange(copied, copy_batch_out(copied));
      for (; next < ready; ++next) send(next, out + sends_[next].offset, sends_[next].bytes);
      if (copied == ready) break;
      take_arrivals(false);
      wait_for_device();
    }
  }

  /// In place of `post`, for a rank that cannot do its part. It sends each message empty, and
  /// discards those that it gets, so no peer is left waiting.
  void refuse(int tag) {
    refuses_ = true;
    tag_ = tag;
    for (std::size_t k = 0; k < sends_.size(); ++k) send(k, nullptr, 0);
  }

  /// Whether all messages are complete.
  bool test() {
    if (!take_arrivals(false)) return false;
    if (sends_.empty()) return true;
    int done = 0;
    check_mpi(
        MPI_Testall(int(sends_.size()), send_requests_.data(), &done, Transfers::no_statuses()),
        "MPI_Testall");
    return done != 0;
  }

  /// Kernels that are queued after this find the arrivals in the receive buffer.
  WrongMessage wait() {
    if (sends_.empty() && receives_.empty()) return {};
    take_arrivals(true);
    check_mpi(MPI_Waitall(int(sends_.size()), send_requests_.data(), Transfers::no_statuses()),
              "MPI_Waitall");
    return wrong_;
  }

 private:
  struct Piece {
    int peer;
    int64_t offset, bytes;
  };

  void cut(std::vector<Piece>& pieces, MessageLayout const& messages, int64_t item_bytes,
           OwnItems own) const {
    pieces.clear();
    int64_t const most = std::min(staging_.piece_items * item_bytes, +Transfers::piece);
    int64_t offset = 0;
    std::size_t to_lower_ranks = 0;
    for (auto const& [rank, first, count] : messages.list) {
      int64_t const end = offset + count * item_bytes;
      if (rank == comm_->rank()) {
        if (own == OwnItems::in_buffers) offset = end;
        continue;
      }
      for (int64_t items = 0; items < count || offset < end; items += staging_.piece_items) {
        pieces.push_back({rank, offset, std::min(end - offset, most)});
        offset += pieces.back().bytes;
      }
      if (rank < comm_->rank()) to_lower_ranks = pieces.size();
    }
    // Otherwise all ranks would load rank 0 first. A small exchange stays one batch.
    if (offset > staging_.batch_bytes) {
      std::rotate(pieces.begin(), pieces.begin() + to_lower_ranks, pieces.end());
    }
  }

  /// The end of the batch that starts at piece `first`. Its pieces are adjacent in the buffer.
  std::size_t end_of_batch(std::vector<Piece> const& pieces, std::size_t first) const {
    std::size_t end = first + 1;
    while (end < pieces.size() &&
           pieces[end].offset == pieces[end - 1].offset + pieces[end - 1].bytes &&
           pieces[end].offset - pieces[first].offset < staging_.batch_bytes) {
      ++end;
    }
    return end;
  }

  template <class To, class From>
  void copy(std::byte* to, std::byte const* from, Piece const& first, Piece const& last) const {
    copy_bytes<To, From>(exec_, to + first.offset, from + first.offset,
                         last.offset + last.bytes - first.offset);
  }

  /// Returns how many pieces can be sent after the next wait for the device.
  std::size_t copy_batch_out(std::size_t first) const {
    if (!staging_.stages || first == sends_.size()) return sends_.size();
    std::size_t const end = end_of_batch(sends_, first);
    copy<Pinned, Device>(staged_send_.data(), send_.data(), sends_[first], sends_[end - 1]);
    return end;
  }

  void wait_for_device() const { fence(exec_, "Upsweep::wait for the items to send"); }

  void send(std::size_t k, std::byte const* data, int64_t bytes) {
    check_mpi(MPI_Isend(data, int(bytes), MPI_BYTE, sends_[k].peer, tag_, comm_->get(),
                        &send_requests_[k]),
              "MPI_Isend");
  }

  void receive_next() {
    Piece const& piece = receives_[posted_];
    std::byte* const in = staging_.stages ? staged_receive_.data() : receive_.data();
    check_mpi(MPI_Irecv(in + piece.offset, int(piece.bytes), MPI_BYTE, piece.peer, tag_,
                        comm_->get(), &receive_requests_[posted_++]),
              "MPI_Irecv");
  }

  /// Notes a message that has another length than piece `k`, and returns its length.
  int check_length(std::size_t k, MPI_Status& status) {
    int bytes = 0;
    MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes != receives_[k].bytes && wrong_.sender < 0) wrong_ = {receives_[k].peer, bytes == 0};
    return bytes;
  }

  /// Receives the next piece, or discards what has come in its place. Returns whether it had come.
  bool probe_next(bool waits) {
    int const peer = receives_[posted_].peer;
    MPI_Status status{};
    int found = 1;
    check_mpi(waits ? MPI_Probe(peer, tag_, comm_->get(), &status)
                    : MPI_Iprobe(peer, tag_, comm_->get(), &found, &status),
              "a probe");
    if (found == 0) return false;
    int const bytes = check_length(posted_, status);
    if (bytes == receives_[posted_].bytes && !refuses_) {
      receive_next();
    } else {
      std::vector<std::byte> discarded(bytes);
      check_mpi(MPI_Recv(discarded.data(), bytes, MPI_BYTE, peer, tag_, comm_->get(), &status),
                "MPI_Recv");
      ++posted_;
    }
    return true;
  }

  /// Completes the receives in order, and queues the copy of each batch that is whole. Returns
  /// whether none is left.
  bool take_arrivals(bool waits) {
    while (posted_ < receives_.size() && probe_next(waits)) {
    }
    while (copied_in_ < receives_.size()) {
      std::size_t const end = end_of_batch(receives_, copied_in_);
      for (; arrived_ < end; ++arrived_) {
        if (arrived_ == posted_ || !complete(arrived_, waits)) return false;
      }
      if (staging_.stages && !refuses_) {
        copy<Device, Pinned>(receive_.data(), staged_receive_.data(), receives_[copied_in_],
                             receives_[end - 1]);
      }
      copied_in_ = end;
    }
    return true;
  }

  bool complete(std::size_t k, bool waits) {
    if (receive_requests_[k] == MPI_REQUEST_NULL) return true;  // it was discarded
    MPI_Status status{};
    int done = 1;
    check_mpi(waits ? MPI_Wait(&receive_requests_[k], &status)
                    : MPI_Test(&receive_requests_[k], &done, &status),
              "a receive");
    if (done != 0) check_length(k, status);
    return done != 0;
  }

  Exec exec_;
  Staging staging_;
  MessageBuffer<Device> send_, receive_;
  MessageBuffer<Pinned> staged_send_, staged_receive_;

  Communicator const* comm_ = nullptr;
  std::vector<Piece> sends_, receives_;
  std::vector<MPI_Request> send_requests_, receive_requests_;
  int tag_ = 0;
  /// How many of the receives have come so far.
  std::size_t posted_ = 0, arrived_ = 0, copied_in_ = 0;
  bool is_ready_ = false;
  bool refuses_ = false;
  WrongMessage wrong_;
};

}  // namespace Upsweep::Impl
