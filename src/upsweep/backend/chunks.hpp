// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Every backend's `first_of_chunks_kernel`. It returns whether it has done the work.

#include <upsweep/backend/pick.hpp>

#ifdef UPSWEEP_IMPL_GPU
#include <upsweep/backend/gpu/chunks.hpp>
#endif

namespace Upsweep::Impl {

template <class Backend, class Exec, class Keys, class Earlier>
bool first_of_chunks_kernel(Backend, Exec const&, Keys const&, int64_t, int64_t, Earlier const&,
                            ValueOf<Keys>*) {
  return false;
}

}  // namespace Upsweep::Impl
