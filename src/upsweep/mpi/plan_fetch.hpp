// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Each rank sends its requests to their owners, which keep them as the entries of the plan.

#include <upsweep/mpi/plan.hpp>

namespace Upsweep {
namespace Impl {

/// The index of a request, or 0 if it has no owner: a dropped one may have any index.
template <class Owners, class Indices>
struct AskedFor {
  Owners owners;
  Indices indices;

  KOKKOS_FORCEINLINE_FUNCTION ValueOf<Indices> operator()(int64_t k) const {
    return is_negative(owners(k)) ? ValueOf<Indices>(0) : indices(k);
  }
};

template <class Owners, class Indices>
AskedFor<Owners, Indices> asked_for(Owners const& owners, Indices const& indices) {
  return {owners, indices};
}

struct PlanFetch {
  template <FromHost Where, class Owners, class Indices, class Space, class... Options>
  void operator()(Where const& ranks, Owners const& owners, Indices const& indices,
                  MigrationPlan<Space>& plan, Options const&... options) const {
    using Exec = ExecOf<Where>;
    if constexpr (passes<NeedsRanks<Where>,
                         NeedsIntegers<Role::destinations, Exec, PlainOf<Owners>>,
                         NeedsIntegers<Role::indices, Exec, PlainOf<Indices>>,
                         NeedsPlanIn<Exec, Space>,
                         Accepts<Among, DropNegative, UsePortable, Label>::Given<Options...>>) {
      Call const call("plan_fetch", options...);
      CallSignature const signature = signature_of<int64_t>(call);
      Context<Exec>& context = context_of(ranks);
      auto& buffers = *Access::state(ranks);
      auto& state = begin_plan(plan);
      int64_t n = 0;
      std::optional<Scratch<int64_t, Exec>> wanted;
      auto const lay_out = [&] {
        auto const plain_owners = cut_on_this_rank(call, context, owners);
        auto const plain_indices = cut_on_this_rank(call, context, indices);
        auto const sources = argument("owners", plain_owners);
        auto const picks = argument("indices", plain_indices);
        call.require_same_size(sources, picks);
        n = sources.used;
        auto const asked =
            generate(n, asked_for(source_of(plain_owners), source_of(plain_indices)));
        copy_indices<Options...>(call, context, argument("indices", asked),
                                 wanted.emplace(context, n).data());
        return group_by_given_rank<Options...>(call, context, ranks.size(), sources, n, {}, {},
                                               room_in_plan(call, context, state.places, n));
      };
      Routes requests = find_routes(ranks, call, signature, lay_out, options...);
      int64_t const sent = requests.sent.items;
      int64_t const entries = requests.received.items;
      Distributed::agree(ranks, call, signature, 0, [&] {
        int64_t const* const order = room_in_plan(call, context, state.order, entries);
        buffers.reserve(sent * sizeof(int64_t), entries * sizeof(int64_t));
        context.reserve_for([&] { length_for_indices<Options...>(context, order, entries); });
      });

      constexpr auto backend = pick_backend<Exec, 0, Options...>();
      transform(backend, context, sent,
                indexed(ListOrAll{wanted.value().data()}, ListOrAll{state.places.data()}),
                Contiguous<int64_t>{buffers.template send_buffer<int64_t>()});
      buffers.exchange(Access::communicator(ranks), requests, sizeof(int64_t));
      copy_bytes<Space, Space>(context.exec(), state.order.data(),
                               buffers.template receive_buffer<int64_t>(),
                               entries * sizeof(int64_t));
      state.items = length_for_indices<Options...>(context, state.order.data(), entries);
      state.has_places = true;
      end_plan(ranks, state, {std::move(requests.received), std::move(requests.sent)}, n - sent);
    }
  }

  template <FromHost Where, class Owners, class Indices, class... Options>
  PlanFor<ExecOf<Where>> operator()(Where const& ranks, Owners const& owners,
                                    Indices const& indices, Options const&... options) const {
    PlanFor<ExecOf<Where>> plan;
    (*this)(ranks, owners, indices, plan, options...);
    return plan;
  }
};

}  // namespace Impl

/// `plan_fetch(ranks, owners, indices, options...)`: a `MigrationPlan` whose arrival `k` is item
/// `indices[k]` of rank `owners[k]`. With `drop_negative`, a negative owner leaves that place of an
/// output as it is. With a plan after the indices, it rebuilds that one.
UPSWEEP_IMPL_FUNCTION<Impl::PlanFetch> plan_fetch{};

}  // namespace Upsweep
