#pragma once

#include <upsweep/algorithm/function.hpp>
#include <upsweep/team/flags.hpp>

namespace Upsweep {
UPSWEEP_IMPL_FUNCTION<Impl::TeamFlag<true>> flag_heads{};
UPSWEEP_IMPL_FUNCTION<Impl::TeamFlag<false>> flag_tails{};
UPSWEEP_IMPL_FUNCTION<Impl::TeamAdjacentDifference> adjacent_difference{};
}  // namespace Upsweep
