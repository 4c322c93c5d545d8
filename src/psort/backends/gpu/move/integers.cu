#include <psort/backends/gpu/move/integers.cuh>
#include <psort/backends/gpu/move/integers.hpp>

namespace psort::detail::gpu {
namespace {

PSORT_KERNEL(256)
void convert_keys_kernel(integer_view from, integer_view to, guard allowed, codec<u64> coder, integer_view numbers) {
  await_previous_kernel();
  for_each_integer(from, allowed.active(), [&](u64 i, u64 key) {
    to.store(i, coder.encode(key << (64 - 8 * from.bytes)) >> (64 - 8 * to.bytes));
    if (numbers.exists()) numbers.store(i, i);
  });
}

PSORT_KERNEL(256)
void copy_order_kernel(integer_view from, integer_view to, guard allowed, u64 row_length) {
  await_previous_kernel();
  const range active = allowed.active();
  for (u64 i = active.first + grid_rank(); !from.exists() && i < active.last; i += grid_threads()) to.store(i, i);
  if (!from.exists()) return;
  for_each_integer(from, active, [&](u64 i, u64 index) {
    if (index >= active.last && allowed.has_gaps()) return;
    if (row_length > 0)
      index = active.last >> 32 == 0 ? static_cast<u32>(index) % static_cast<u32>(row_length) : index % row_length;
    to.store(i, index);
  });
}

PSORT_KERNEL(256)
void adjust_kernel(integer_view from, integer_view to, u64 count, guard allowed, u64 ceiling, u64 amount) {
  await_previous_kernel();
  if (allowed.blocks()) return;
  for_each_integer(from, {0, count}, [&](u64 i, u64 number) { to.store(i, smaller(number, ceiling) + amount); });
}

}  // namespace

void clamp_integers(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                    const guard& allowed, u64 ceiling) {
  launch.chained(adjust_kernel, launch.fill(adjust_kernel, divide_up(larger(count, 1), 256 * loads_in_flight), 256),
                 from, to, count, allowed, ceiling, 0);
}

void add_to_integers(const launcher& launch, const integer_view& all, u64 count, const guard& allowed, u64 amount) {
  launch.chained(adjust_kernel, launch.cover(count, 256, loads_in_flight), all, all, count, allowed, ~u64{0}, amount);
}

void convert_keys(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                  const guard& allowed, codec<u64> coder, const integer_view& numbers) {
  launch.chained(convert_keys_kernel, launch.cover(count, 256, loads_in_flight), from, to, allowed, coder, numbers);
}

void copy_order(const launcher& launch, const integer_view& from, const integer_view& to, u64 count,
                const guard& allowed, u64 row_length) {
  launch.chained(copy_order_kernel, launch.cover(count, 256, loads_in_flight), from, to, allowed, row_length);
}

}  // namespace psort::detail::gpu
