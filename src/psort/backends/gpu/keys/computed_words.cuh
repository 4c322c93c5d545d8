// Packs the keys that a function of the caller's gives into words, which the library then sorts.
#pragma once

#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/keys/key_fields.hpp>
#include <psort/backends/gpu/keys/word_task.hpp>

namespace psort::detail::gpu {

template <class Keys>
PSORT_KERNEL(256)
void compute_words_kernel(Keys keys, guard allowed, integer_view words, integer_view order, bool starts_order,
                          int low_byte) {
  const range active = allowed.active();
  for (u64 i = active.first + grid_rank(); i < active.last; i += grid_threads()) {
    const u64 source = order.exists() && !starts_order ? order.load(i) : i;
    if constexpr (scalars_in<Keys> == 1) {
      key_layout<typename Keys::compared>::template each<false>(0, [&](auto scalar) {
        words.store(i, scalar.bits_in(detail::key_of(keys.compare, keys.array[source])));
        return true;
      });
    } else {
      words.store(i, detail::code_bytes_at(keys, source, low_byte));
    }
    if (starts_order) order.store(i, i);
  }
}

template <class Keys>
void pack_by_calling(const void* erased, const word_task& task) {
  const Keys& keys = *static_cast<const Keys*>(erased);
  auto flat = task.from_sources ? flattened(source_keys(keys)) : flattened(keys);
  task.launch(compute_words_kernel<decltype(flat)>, task.launch.cover(task.count), flat, task.allowed, task.words,
              task.order, task.starts_order, task.low_byte);
}

}  // namespace psort::detail::gpu
