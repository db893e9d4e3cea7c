// SPDX-License-Identifier: BSD-3-Clause
#include <contract/guarded.hpp>

namespace Testing {

GuardedBytes::GuardedBytes(Trial& trial, void const* items, int64_t count, int64_t item_bytes,
                           bool packed)
    : count_(count),
      stride_(packed ? 1 : trial.between(1, 3)),
      item_bytes_(item_bytes),
      margin_(trial.one_in(2) ? 64 : trial.between(65, 127)),
      before_(place(count) + 64 * item_bytes, 0x5A) {
  if (items != nullptr) put(before_, items, count);
  device_ = to_device(before_);
}

void GuardedBytes::put(std::vector<char>& bytes, void const* items, int64_t count) const {
  int64_t const run = stride_ == 1 ? count : 1;
  for (int64_t i = 0; i < count; i += run) {
    std::memcpy(&bytes[place(i)], static_cast<char const*>(items) + i * item_bytes_,
                run * item_bytes_);
  }
}

testing::AssertionResult GuardedBytes::starts_with_bytes(void const* items, int64_t count) const {
  std::vector<char> expected = before_;
  put(expected, items, count);
  std::vector<char> const actual = to_host(device_);
  if (std::memcmp(actual.data(), expected.data(), actual.size()) == 0) {
    return testing::AssertionSuccess();
  }
  int64_t const byte =
      std::mismatch(actual.begin(), actual.end(), expected.begin()).first - actual.begin();
  return testing::AssertionFailure()
         << "the first difference is " << byte / item_bytes_ - margin_
         << " items from the start of " << count << " results, which have a stride of " << stride_
         << " and room for " << count_;
}

}  // namespace Testing
