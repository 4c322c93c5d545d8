// What the host does for each type of number.
#include <psort/base/float_bits.hpp>

#include "host.hpp"

namespace psort::detail::c {
namespace {

template <class T>
struct matrix {
  span<T, 2, space::host> all;

  matrix(const raw_array& array, bool is_one_row) : all{reinterpret_cast<T*>(array.data), {}, {}} {
    for (int d = 0; d < 2; ++d) {
      all.extent[is_one_row ? 1 - d : d] = array.extent[d];
      all.stride[is_one_row ? 1 - d : d] = array.stride[d] / static_cast<std::ptrdiff_t>(sizeof(T));
    }
  }
  friend auto span_of(const matrix& given) { return given.all; }
};

}  // namespace

bool try_plain_sort(const host_call& on) {
  const argument& keys = on.made.arguments[0];
  const key_format format = on.made.formats[0];
  if (on.made.arguments.size() > 1 || format.descending || format.bytes < 4) return false;
  if (keys.source.exists()) host::copy_array(on.team, keys.source, keys.array);
  const auto sort = [&]<class T>(T /*type*/) {
    psort::sort_rows(on.policy, matrix<T>(keys.array, !on.made.in_rows()));
  };
  if (format.bytes == 4) format.exponent > 0 ? sort(float{}) : format.is_signed ? sort(std::int32_t{}) : sort(u32{});
  if (format.bytes == 8) format.exponent > 0 ? sort(double{}) : format.is_signed ? sort(std::int64_t{}) : sort(u64{});
  return true;
}

void sum_runs(host_call& on, const u64* codes, const raw_array& values) {
  const key_format format = on.made.summed;
  const host_span<u64> spent(on.take<u64>(values.extent[0]), values.extent[0]);
  const auto sum = [&]<class T>(T /*type*/) {
    for (int part = 0; part < on.made.summed_parts; ++part) {
      matrix<T> numbers(values, false);
      numbers.all.data += values.elements() > 0 ? part : 0;
      std::copy_n(codes, spent.size(), spent.data());
      psort::reduce_by_key(on.policy, spent, numbers);
    }
  };
  if (format.exponent == 0) return with_unsigned(format.bytes, sum);
  if (format.bytes == 2) return format.exponent == 5 ? sum(float_bits<5>{}) : sum(float_bits<8>{});
  format.bytes == 4 ? sum(float{}) : sum(double{});
}

}  // namespace psort::detail::c
