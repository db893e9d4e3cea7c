// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <upsweep/backend/gpu/tuning.hpp>
#include <upsweep/core/scratch.hpp>

#ifdef UPSWEEP_IMPL_VENDOR
#include <upsweep/arch/runtime.hpp>
#endif

namespace Upsweep::Impl {

/// Upsweep's own kernels for a GPU, with the vendor's sorts.
struct GpuBackend {};

/// The portable kernels, with the vendor's sorts.
struct VendorSortBackend {};

/// The vendor's scans, reduction and selection.
struct VendorNative {};

template <class... Parameters>
void launch(char const* label, GpuSpace const& exec, void (*kernel)(Parameters...), int64_t blocks,
            std::type_identity_t<Parameters> const&... arguments) {
  if (blocks > INT32_MAX) fail(current_call(), label, " needs too many blocks: ", blocks);
  launch_blocks(label, exec, kernel, unsigned(blocks), GpuTuning::threads, arguments...);
}

}  // namespace Upsweep::Impl
