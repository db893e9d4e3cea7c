#pragma once

#include <upsweep/algorithm/function.hpp>
#include <upsweep/team/select.hpp>

namespace Upsweep {
UPSWEEP_IMPL_FUNCTION<Impl::TeamSelect> select{};
UPSWEEP_IMPL_FUNCTION<Impl::TeamSelectIndices> select_indices{};
}  // namespace Upsweep
