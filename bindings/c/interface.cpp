// The functions of the C interface. Each describes its arrays, checks their sizes, and runs on the side of the data.
#include <cstdio>
#include <cstring>
#include <new>
#include <psort/backends/gpu/device.hpp>
#include <psort/base/shortage.hpp>
#include <psort/frontend/region.hpp>
#include <psort/operations/arguments.hpp>
#include <psort/workspace.hpp>

#include "call.hpp"

namespace psort::detail::c {
namespace {

thread_local char message[640] = "";

template <class Work>
psort_status guarded(const char* operation, const psort_policy* policy, const Work& work) noexcept {
  try {
    call made(operation, policy);
    work(made);
    return PSORT_OK;
  } catch (const std::bad_alloc&) {
    std::snprintf(message, sizeof message, "psort::%s: out of host memory", operation);
    return PSORT_NO_MEMORY;
  } catch (const std::exception& failure) {
    const bool is_shifted = policy != nullptr && policy->base == 1 && std::strchr(failure.what(), '[') != nullptr;
    std::snprintf(message, sizeof message, "%s%s", failure.what(), is_shifted ? " (both counted from 0)" : "");
    return dynamic_cast<const shortage*>(&failure) != nullptr ? PSORT_NO_MEMORY : PSORT_FAILED;
  } catch (...) {
    std::snprintf(message, sizeof message, "psort::%s: the allocator has thrown an exception", operation);
    return PSORT_FAILED;
  }
}

// `work(operations)` may run again with less memory.
template <class Work>
void run(call& made, const Work& work, bool selects = false) {
  if (made.has_nans_first && !selects) throw_error(made.name, "only psort_select_k can put NaNs first");
  call_context& context = made.checked();
  if (!made.on_device) return work(on_host);
  if constexpr (has_gpu) {
    const region shown(made.name);
    run_fitting(context.memory, [&] { work(on_gpu); });
  }
}

// Adds indices that have the shape of the argument `model`, and can hold `largest`.
void add_indices_like(call& made, const psort_array* array, const char* name, role purpose, std::size_t model,
                      std::size_t largest) {
  made.add_indices(array, name, purpose, made.rank);
  for (int d = 0; d < made.rank; ++d) check_extent(made.name, made.arguments.back(), made.arguments[model], d);
  check_holds(made.name, made.arguments.back(), largest + made.given.base);
}

void sort(call& made, division kind, const psort_array* order) {
  if (order != nullptr) add_indices_like(made, order, "order", role::indices, 0, larger(made.length(), 1) - 1);
  run(made, [&](const operations& side) { side.sort(made, made.in_rows() ? division::rows : kind); });
}

const psort_array* required(const call& made, const psort_array* order) {
  if (order == nullptr) throw_error(made.name, "order is NULL");
  return order;
}

void add_bins(call& made, const psort_array* offsets, const psort_array* bins, role purpose) {
  made.add_keys(bins, 1, "bins", purpose, 1);
  if (made.formats[0].exponent > 0 || made.formats[0].descending)
    throw_error(made.name, "the bins must be plain integers");
  made.arguments[0].base = static_cast<u8>(made.given.base);
  made.add_indices(offsets, "offsets", role::starts);
  if (offsets->extent[0] == 0) throw_error(made.name, "offsets is empty, but needs the number of bins plus one");
  check_holds(made.name, made.arguments.back(), made.length() + made.given.base);
}

void fold(call& made, psort_runs* runs) {
  if (runs == nullptr) throw_error(made.name, "runs is NULL");
  if (runs->starts != nullptr) {
    made.add_indices(runs->starts, "starts", role::run_starts);
    check_holds(made.name, made.arguments.back(), made.length() + made.given.base);
    if (made.arguments.back().array.extent[0] <= made.length())
      throw_error(made.name, "starts must be longer than the keys");
  }
  if (runs->ids != nullptr) add_indices_like(made, runs->ids, "ids", role::run_ids, 0, made.length());
  if (runs->order != nullptr) add_indices_like(made, runs->order, "order", role::indices, 0, made.length());
  if (runs->count_into != nullptr) {
    made.add_indices(runs->count_into, "count", role::count);
    check_single(made.name, made.arguments.back());
    check_holds(made.name, made.arguments.back(), made.length());
  }
  run(made, [&](const operations& side) {
    const std::size_t count = side.fold(made);
    if (runs->count_into == nullptr) runs->count = static_cast<std::int64_t>(count);
  });
}

psort_status search(const psort_policy* policy, const psort_array* keys, const psort_array* queries,
                    const psort_array* positions, bool upper) {
  return guarded(upper ? "upper_bound" : "lower_bound", policy, [&](call& made) {
    made.add_keys(keys, 1, "keys", role::read_keys, 2);
    made.add_like_keys(queries, "queries", role::source);
    add_indices_like(made, positions, "positions", role::indices, 1, made.length());
    run(made, [&](const operations& side) { side.search(made, upper); });
  });
}

}  // namespace
}  // namespace psort::detail::c

using namespace psort::detail;
using namespace psort::detail::c;

psort_array psort_matrix(void* data, psort_type type, int64_t rows, int64_t columns) {
  const auto bytes = static_cast<int64_t>(bytes_of(type));
  return {data, type, 2, {rows, columns, 1}, {columns * bytes, bytes, 0}, 0, PSORT_ASCENDING, nullptr};
}

psort_array psort_vector(void* data, psort_type type, int64_t length) {
  return {data, type, 1, {length, 1, 1}, {static_cast<int64_t>(bytes_of(type)), 0, 0}, 0, PSORT_ASCENDING, nullptr};
}

psort_array psort_structures(void* data, size_t element_bytes, int64_t length) {
  return {data,          PSORT_BYTES,     1,      {length, 1, 1}, {static_cast<int64_t>(element_bytes), 0, 0},
          element_bytes, PSORT_ASCENDING, nullptr};
}

psort_status psort_sort(const psort_policy* policy, const psort_array* keys) {
  return guarded("sort", policy, [&](call& made) {
    made.add_keys(keys, 1, "keys", role::keys, 2);
    sort(made, division::whole, nullptr);
  });
}

psort_status psort_sort_by_key(const psort_policy* policy, const psort_array* keys, int key_count,
                               const psort_array* values, int value_count, const psort_array* order) {
  return guarded("sort_by_key", policy, [&](call& made) {
    made.add_keys(keys, key_count, "keys", role::keys, 2);
    made.add_values(values, value_count);
    sort(made, division::whole, order);
  });
}

psort_status psort_argsort(const psort_policy* policy, const psort_array* keys, int key_count,
                           const psort_array* order) {
  return guarded("argsort", policy, [&](call& made) {
    made.add_keys(keys, key_count, "keys", role::read_keys, 2);
    sort(made, division::whole, required(made, order));
  });
}

psort_status psort_segmented_sort(const psort_policy* policy, const psort_array* offsets, const psort_array* keys,
                                  int key_count, const psort_array* values, int value_count) {
  return guarded("segmented_sort", policy, [&](call& made) {
    made.add_keys(keys, key_count, "keys", role::keys, 1);
    made.add_indices(offsets, "offsets", role::input);
    made.add_values(values, value_count);
    sort(made, division::segments, nullptr);
  });
}

psort_status psort_permute(const psort_policy* policy, const psort_array* order, const psort_array* values,
                           int value_count) {
  return guarded("permute", policy, [&](call& made) {
    made.add_indices(order, "order", role::input);
    check_holds(made.name, made.arguments[0], larger(made.length(), 1) - 1 + made.given.base);
    made.add_values(values, value_count);
    run(made, [&](const operations& side) { side.permute(made); });
  });
}

psort_status psort_bin_by_key(const psort_policy* policy, const psort_array* offsets, const psort_array* bins,
                              const psort_array* values, int value_count) {
  return guarded("bin_by_key", policy, [&](call& made) {
    add_bins(made, offsets, bins, role::keys);
    made.add_values(values, value_count);
    sort(made, division::bins, nullptr);
  });
}

psort_status psort_argsort_bins(const psort_policy* policy, const psort_array* offsets, const psort_array* bins,
                                const psort_array* order) {
  return guarded("argsort_bins", policy, [&](call& made) {
    add_bins(made, offsets, bins, role::read_keys);
    sort(made, division::bins, required(made, order));
  });
}

psort_status psort_sort_reduce_by_key(const psort_policy* policy, const psort_array* keys, int key_count,
                                      const psort_array* values, psort_runs* runs) {
  return guarded("sort_reduce_by_key", policy, [&](call& made) {
    made.add_keys(keys, key_count, "keys", role::keys, 1);
    made.add_summed(values);
    fold(made, runs);
  });
}

psort_status psort_sort_unique(const psort_policy* policy, const psort_array* keys, int key_count, psort_runs* runs) {
  return guarded("sort_unique", policy, [&](call& made) {
    made.add_keys(keys, key_count, "keys", role::keys, 1);
    fold(made, runs);
  });
}

psort_status psort_select_k(const psort_policy* policy, const psort_array* keys, const psort_array* out_keys,
                            const psort_array* out_indices) {
  return guarded("select_k", policy, [&](call& made) {
    made.add_keys(keys, 1, "keys", role::read_keys, 2);
    made.add_like_keys(out_keys, "out_keys", role::value);
    add_indices_like(made, out_indices, "out_indices", role::indices, 1, larger(made.length(), 1) - 1);
    if (const std::size_t k = made.arguments[1].array.extent[made.rank - 1]; k > made.length())
      throw_error(made.name, "out_keys asks for %zu of only %zu keys", k, made.length());
    run(made, [&](const operations& side) { side.select(made); }, true);
  });
}

psort_status psort_lower_bound(const psort_policy* policy, const psort_array* keys, const psort_array* queries,
                               const psort_array* positions) {
  return search(policy, keys, queries, positions, false);
}

psort_status psort_upper_bound(const psort_policy* policy, const psort_array* keys, const psort_array* queries,
                               const psort_array* positions) {
  return search(policy, keys, queries, positions, true);
}

psort_status psort_wait(const psort_policy* policy) {
  return guarded("wait", policy, []([[maybe_unused]] call& made) {
    if constexpr (has_gpu) {
      if (made.given.is_queued != 0 && made.given.side != PSORT_ON_HOST)
        gpu::synchronize(made.name, made.context.where);
    }
  });
}

psort_status psort_release_memory() {
  return guarded("release_memory", nullptr, [](call& /*made*/) { psort::release_memory(); });
}

const char* psort_error_message() { return message; }
