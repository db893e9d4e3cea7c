#pragma once

#include <upsweep/algorithm/collective.hpp>

namespace Upsweep::Impl {

/// Whether a range of ranks may go on with a call.
struct Verdict {
  static constexpr int nobody = -1;

  struct Party {
    int rank = nobody;
    Terms terms;
  };

  Party first;
  Party dissenter;  // the lowest rank whose terms are not those of `first`
  int faulty = nobody;

  bool is_good() const { return faulty == nobody && dissenter.rank == nobody; }

  /// Takes in the range that follows.
  void extend(Verdict const& next) {
    if (faulty == nobody) faulty = next.faulty;
    if (dissenter.rank != nobody) return;
    dissenter = first.terms == next.first.terms ? next.dissenter : next.first;
  }

  void require_same_terms(Call const& call) const {
    if (dissenter.rank == nobody) return;
    std::string const ranks = text("rank ", first.rank, " and rank ", dissenter.rank);
    if (first.terms.function != dissenter.terms.function) {
      call.fail(ranks, " are making different calls");
    }
    if (first.terms.item_bytes != dissenter.terms.item_bytes) {
      call.fail(ranks, " disagree on the item size: ", first.terms.item_bytes, " and ",
                dissenter.terms.item_bytes, " bytes");
    }
    if (first.terms.details == dissenter.terms.details) call.fail(ranks, " disagree on the init");
    call.fail(ranks, " disagree on a type, an option, the extents of a row or the plan");
  }
};

}  // namespace Upsweep::Impl
