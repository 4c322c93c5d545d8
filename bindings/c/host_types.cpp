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

bool try_plain_order(host_call& on) {
  const std::vector<argument>& arguments = on.made.arguments;
  const std::size_t count = on.made.length();
  if (arguments.size() != 2 || is_written(arguments[0].purpose) || arguments[1].purpose != role::indices ||
      on.made.in_rows() || on.made.has_nans_first || count < 2 || count >= ~u32{0})
    return false;
  const key_format format = on.made.formats[0];
  const std::size_t half = host::aligned(count * format.bytes) + host::aligned(count * sizeof(u32));
  std::byte* memory = on.take<std::byte>(2 * half + host::radix_counter_bytes(on.team, count));
  u32* order = host::take<u32>(memory, count);
  const flat_view keys{host::take(memory, count * format.bytes), format.bytes};
  host::copy_array(on.team, arguments[0].array, keys.as_array(count, format.bytes));
  on.team.for_each(count, [=](std::size_t i) { order[i] = static_cast<u32>(i); });
  host::radix_sort(on.team, {format, count, keys.data, order, sizeof(u32)}, memory);
  on.team.for_each(count, [=, to = integers_of(arguments[1], false)](std::size_t i) { to.store(i, order[i]); });
  return true;
}

void sum_run(const call& made, const raw_array& values, std::size_t first, std::size_t last, std::size_t target) {
  const auto add = [&]<class T>(T /*type*/) {
    for (std::size_t number = 0; number < values.extent[1] * made.summed_parts; ++number) {
      const struct {
        std::byte* data;
        std::ptrdiff_t stride;
        T& operator[](u64 i) const { return *reinterpret_cast<T*>(data + static_cast<std::ptrdiff_t>(i) * stride); }
      } terms{values.address(0, number / made.summed_parts) + number % made.summed_parts * sizeof(T), values.stride[0]};
      terms[target] = converted<T>(fold_in_pairs<partial_of<T, sum>>(terms, first, last));
    }
  };
  if (made.summed.exponent == 0) return with_unsigned(made.summed.bytes, add);
  if (made.summed.bytes == 2) return made.summed.exponent == 5 ? add(float_bits<5>{}) : add(float_bits<8>{});
  made.summed.bytes == 4 ? add(float{}) : add(double{});
}

}  // namespace psort::detail::c
