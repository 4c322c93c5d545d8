// The procedures of psort.f90. Each turns Fortran's descriptors into those of the C interface. An optional argument
// that is absent is null.
#include <ISO_Fortran_binding.h>
#include <psort/psort.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <iterator>
#include <utility>

namespace {

using array = const CFI_cdesc_t*;
using option = const int*;
using policy = const psort_policy*;

constexpr std::pair<int, psort_type> types[] = {{CFI_type_int8_t, PSORT_INT8},
                                                {CFI_type_int16_t, PSORT_INT16},
                                                {CFI_type_int32_t, PSORT_INT32},
                                                {CFI_type_int64_t, PSORT_INT64},
                                                {CFI_type_int, PSORT_INT32},
                                                {CFI_type_float, PSORT_FLOAT32},
                                                {CFI_type_double, PSORT_FLOAT64},
                                                {CFI_type_float_Complex, PSORT_COMPLEX64},
                                                {CFI_type_double_Complex, PSORT_COMPLEX128}};

// The C interface has the elements, or the rows, in its first dimension. A `first` that the array lacks gives it the
// rank 0, and an assumed size the extent -1, both of which the call refuses.
psort_array described(array given, int first) {
  const auto* known = std::ranges::find(types, given->type, &std::pair<int, psort_type>::first);
  psort_array made = psort_structures(given->base_addr, given->elem_len, 1);
  made.type = known != std::end(types) ? known->second : PSORT_BYTES;
  made.rank = first >= 1 && first <= given->rank ? static_cast<unsigned char>(given->rank) : 0;
  for (int d = 0; d < made.rank && made.rank <= 3; ++d) {
    const int place = d + 1 == first ? 0 : d + 1 < first ? d + 1 : d;
    made.extent[place] = given->dim[d].extent;
    made.stride[place] = given->dim[d].sm;
  }
  return made;
}

// The arrays that are present.
struct list {
  psort_array at[8];
  int count = 0;
};

list along(std::initializer_list<array> given, option dim = nullptr, option direction = nullptr) {
  list made;
  const int sorted = dim != nullptr ? *dim : 1;
  for (const array each : given) {
    if (each == nullptr) continue;
    made.at[made.count] = described(each, each->rank == 2 ? 3 - sorted : sorted);
    made.at[made.count++].direction = direction != nullptr && *direction != 0 ? PSORT_DESCENDING : PSORT_ASCENDING;
  }
  return made;
}

// Beside a matrix of keys, whose columns are sorted, a value has the same first two dimensions.
list beside(array keys, std::initializer_list<array> given, option dim) {
  list made;
  for (const array each : given) {
    if (each != nullptr)
      made.at[made.count++] = described(each, keys->rank == 2                    ? 2
                                              : dim != nullptr && each->rank > 1 ? *dim
                                                                                 : each->rank);
  }
  return made;
}

policy or_default(policy given) {
  static const psort_policy from_one{PSORT_ANY_SIDE, 0, nullptr, 0, 0, 0, 1, nullptr, nullptr, nullptr};
  return given != nullptr ? given : &from_one;
}

[[noreturn]] void stop(const char* message) {
  std::fprintf(stderr, "%s\n", message);
  std::exit(EXIT_FAILURE);
}

void finish(psort_status status, int* stat) {
  if (stat != nullptr) *stat = status;
  if (stat == nullptr && status != PSORT_OK) stop(psort_error_message());
}

template <class Fold>
void count_runs(array keys, array count, int* stat, const Fold& fold) {
  const bool is_long = count->type == CFI_type_int64_t;
  if (count->rank != 0 ||
      (!is_long && (count->type != CFI_type_int32_t || (keys->rank > 0 && keys->dim[0].extent > INT32_MAX))))
    stop("psort: count must be one integer of 4 or 8 bytes, which can hold the number of keys");
  psort_runs runs{};
  finish(fold(&runs), stat);
  if (is_long) *static_cast<std::int64_t*>(count->base_addr) = runs.count;
  if (!is_long) *static_cast<std::int32_t*>(count->base_addr) = static_cast<std::int32_t>(runs.count);
}

}  // namespace

#define PSORT_VALUES array v1, array v2, array v3, array v4, array v5, array v6, array v7, array v8

extern "C" {

void psort_fortran_sort(array keys, option direction, option dim, policy how, int* stat) {
  finish(psort_sort(or_default(how), along({keys}, dim, direction).at), stat);
}

void psort_fortran_sort_by_key(array keys, PSORT_VALUES, array keys2, array keys3, option direction, option value_dim,
                               policy how, int* stat) {
  const list parts = along({keys, keys2, keys3}, nullptr, direction);
  const list values = beside(keys, {v1, v2, v3, v4, v5, v6, v7, v8}, value_dim);
  finish(psort_sort_by_key(or_default(how), parts.at, parts.count, values.at, values.count, nullptr), stat);
}

void psort_fortran_argsort(array keys, array order, array keys2, array keys3, option direction, option dim, policy how,
                           int* stat) {
  const list parts = along({keys, keys2, keys3}, dim, direction);
  finish(psort_argsort(or_default(how), parts.at, parts.count, along({order}, dim).at), stat);
}

void psort_fortran_segmented_sort(array offsets, array keys, PSORT_VALUES, option direction, option value_dim,
                                  policy how, int* stat) {
  const list values = beside(keys, {v1, v2, v3, v4, v5, v6, v7, v8}, value_dim);
  finish(psort_segmented_sort(or_default(how), along({offsets}).at, along({keys}, nullptr, direction).at, 1, values.at,
                              values.count),
         stat);
}

void psort_fortran_permute(array order, PSORT_VALUES, option value_dim, policy how, int* stat) {
  const list values = beside(order, {v1, v2, v3, v4, v5, v6, v7, v8}, value_dim);
  finish(psort_permute(or_default(how), along({order}).at, values.at, values.count), stat);
}

void psort_fortran_bin_by_key(array starts, array bins, PSORT_VALUES, option value_dim, policy how, int* stat) {
  const list values = beside(bins, {v1, v2, v3, v4, v5, v6, v7, v8}, value_dim);
  finish(psort_bin_by_key(or_default(how), along({starts}).at, along({bins}).at, values.at, values.count), stat);
}

void psort_fortran_argsort_bins(array starts, array bins, array order, policy how, int* stat) {
  const list all = along({starts, bins, order});
  finish(psort_argsort_bins(or_default(how), all.at, all.at + 1, all.at + 2), stat);
}

void psort_fortran_sort_reduce_by_key(array keys, array values, array count, array keys2, array keys3, option value_dim,
                                      policy how, int* stat) {
  const list parts = along({keys, keys2, keys3});
  count_runs(keys, count, stat, [&](psort_runs* runs) {
    return psort_sort_reduce_by_key(or_default(how), parts.at, parts.count, beside(keys, {values}, value_dim).at, runs);
  });
}

void psort_fortran_sort_unique(array keys, array count, array keys2, array keys3, policy how, int* stat) {
  const list parts = along({keys, keys2, keys3});
  count_runs(keys, count, stat,
             [&](psort_runs* runs) { return psort_sort_unique(or_default(how), parts.at, parts.count, runs); });
}

void psort_fortran_select_k(array keys, array out_keys, array out_indices, option direction, option dim, policy how,
                            int* stat) {
  const list all = along({keys, out_keys, out_indices}, dim, direction);
  finish(psort_select_k(or_default(how), all.at, all.at + 1, all.at + 2), stat);
}

void psort_fortran_lower_bound(array keys, array queries, array positions, option direction, option dim, policy how,
                               int* stat) {
  const list all = along({keys, queries, positions}, dim, direction);
  finish(psort_lower_bound(or_default(how), all.at, all.at + 1, all.at + 2), stat);
}

void psort_fortran_upper_bound(array keys, array queries, array positions, option direction, option dim, policy how,
                               int* stat) {
  const list all = along({keys, queries, positions}, dim, direction);
  finish(psort_upper_bound(or_default(how), all.at, all.at + 1, all.at + 2), stat);
}

void psort_fortran_wait(policy how, int* stat) { finish(psort_wait(or_default(how)), stat); }

const char* psort_fortran_message(std::size_t* length) {
  *length = std::strlen(psort_error_message());
  return psort_error_message();
}
}
