// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/algorithm/call_signature.hpp>

namespace Upsweep::Impl {

/// A hash in which each bit depends on all, for what ranks compare: the finaliser of SplitMix64.
constexpr std::uint64_t mixed_bits(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
  return bits ^ bits >> 31;
}

/// Whether a range of consecutive ranks may go on with a call: all have the same signature, and
/// none has thrown. Every message of a `Butterfly` carries one, so a check takes no round of its
/// own.
struct Agreement {
  static constexpr int nobody = -1;

  struct RankSignature {
    int rank = nobody;
    CallSignature signature;
  };

  RankSignature first;
  RankSignature mismatch;  // the lowest rank whose signature is not that of `first`
  int faulty = nobody;     // the lowest rank that has thrown

  bool is_good() const { return faulty == nobody && mismatch.rank == nobody; }

  /// Makes this the agreement of its own ranks and those of `next`, which follow them.
  void extend(Agreement const& next) {
    if (faulty == nobody) faulty = next.faulty;
    if (mismatch.rank != nobody) return;
    mismatch = first.signature == next.first.signature ? next.mismatch : next.first;
  }

  void require_same_signature(Call const& call) const {
    if (mismatch.rank == nobody) return;
    std::string const ranks = text("rank ", first.rank, " and rank ", mismatch.rank);
    if (first.signature.function != mismatch.signature.function) {
      call.fail(ranks, " are making different calls");
    }
    if (first.signature.item_bytes != mismatch.signature.item_bytes) {
      call.fail(ranks, " disagree on the item size: ", first.signature.item_bytes, " and ",
                mismatch.signature.item_bytes, " bytes");
    }
    if (first.signature.details == mismatch.signature.details)
      call.fail(ranks, " disagree on the init");
    call.fail(ranks, " disagree on a type, an option, the extents of a row, the box or the plan");
  }
};

}  // namespace Upsweep::Impl
