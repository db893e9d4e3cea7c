// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Grouping is a radix sort on the bits that rows use. Rows of more than one digit go through the
// vendor's sort, whose passes need no count of their own.

#include <upsweep/arch/vendor_sort.hpp>
#include <upsweep/backend/gpu/vendor.hpp>
#include <upsweep/backend/portable/group.hpp>

namespace Upsweep::Impl {

/// Each key's row. One that is dropped gets the row after the last, and so sorts to the end.
template <class Row, class Keys>
struct RowOrNext {
  Keys keys;
  Row last_row;

  KOKKOS_FORCEINLINE_FUNCTION Row operator()(int64_t i) const {
    auto const row = static_cast<Row>(keys(i));
    return row <= last_row ? row : last_row + 1;
  }
};

template <class Row>
struct SortedRows {
  Row const* sorted;
  Row last_row;
  Row rows;

  KOKKOS_FORCEINLINE_FUNCTION Row operator()(int64_t i) const {
    Row const row = sorted[i];
    return row <= last_row ? row : rows;
  }
};

/// A sink for sorted values, which leaves out those that are dropped.
template <class Row, class Content>
struct KeptContent {
  SortedRows<Row> row_of;
  Content content;

  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int64_t i, Value const& value) const {
    if (row_of(i) < row_of.rows) content(i, value);
  }
};

template <class Backend, class Job>
void group_by_sorting(Backend backend, Context<GpuSpace>& context, Job const& job, bool keeps_all) {
  using Row = typename Job::Row;
  using Value = typename Job::Value;
  using Key = ValueOf<decltype(job.keys)>;
  int64_t const n = job.n;
  Row const last_row = job.last_row();

  // Where nothing is dropped, the sort can read the caller's keys and write the caller's content.
  Row const* keys = nullptr;
  Value* content = nullptr;
  if constexpr (std::is_same_v<decltype(job.keys), Contiguous<Key const>> &&
                sizeof(Key) == sizeof(Row)) {
    if (keeps_all) keys = reinterpret_cast<Row const*>(job.keys.data);
  }
  if constexpr (std::is_same_v<decltype(job.content), Contiguous<Value>>) {
    if (keeps_all) content = job.content.data;
  } else if constexpr (std::is_same_v<decltype(job.content), Capped<Contiguous<Value>>>) {
    if (keeps_all && job.content.capacity >= n) content = job.content.sequence.data;
  }
  Scratch<Row, GpuSpace> const rows(context, keys ? n : 2 * n);
  Scratch<std::byte, GpuSpace> const values(context, (content ? n : 2 * n) * bytes_of<Value>);
  Row* const sorted = rows.data();
  if (keys == nullptr) {
    transform(backend, context, n, RowOrNext<Row, decltype(job.keys)>{job.keys, last_row},
              Contiguous<Row>{sorted + n});
    keys = sorted + n;
  }
  int const bits = std::bit_width(Row(keeps_all ? last_row : last_row + 1));
  SortedRows<Row> const row_of{sorted, last_row, Row(job.rows)};
  char const* const label = "Upsweep::vendor::group by sorting";
  if constexpr (Job::fills) {
    Contiguous<Value> const given{reinterpret_cast<Value*>(values.data())};
    Contiguous<Value> const moved{content ? content : given.data + n};
    transform(backend, context, n, job.values, given);
    run_vendor(label, context, [&](VendorSpace at) {
      return vendor_radix_sort_copy(at, keys, sorted, as_bytes(given), as_bytes(moved),
                                    std::uint32_t(n), bits);
    });
    if (content == nullptr) {
      transform(backend, context, n, moved,
                KeptContent<Row, decltype(job.content)>{row_of, job.content});
    }
  } else {
    run_vendor(label, context, [&](VendorSpace at) {
      return vendor_radix_sort_copy(at, keys, sorted, as_bytes(Discard{}), as_bytes(Discard{}), n,
                                    bits);
    });
  }
  offsets_kernel(backend, context, n, row_of, job.rows, job.offsets);
}

template <SortsByVendor Backend, class Job>
void group_by_radix(Backend backend, Context<GpuSpace>& context, Job const& job, bool keeps_all) {
  // The sort gets a 32-bit count, and a dropped key needs a row after the last.
  if (job.rows > 1 << max_digit_bits && job.n <= INT32_MAX && job.rows <= INT32_MAX) {
    group_by_sorting(backend, context, job, keeps_all);
  } else {
    group_by_passes(backend, context, job);
  }
}

}  // namespace Upsweep::Impl
