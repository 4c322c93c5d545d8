// is_sorted in one read of the keys. The answer is 1 at first, and a block that sees a descent sets it to 0.
#include <psort/backends/gpu/compiled_bodies.hpp>
#include <psort/backends/gpu/keys/plain_keys.cuh>
#include <psort/backends/gpu/runtime/call_scope.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 threads = 256;
constexpr u32 per_thread = 8;

template <class Word>
PSORT_KERNEL(threads)
void find_descent_kernel(const Word* keys, u64 count, codec<Word> coder, integer_view answer) {
  bool descends = false;
  with_encoder(coder, [&](auto encode) {
    PSORT_NO_UNROLL
    for (u64 first = u64{block_index()} * threads * per_thread + thread_rank(); first + 1 < count && !descends;
         first += grid_threads() * per_thread) {
      const auto last = static_cast<u32>(smaller(count - 2 - first, threads * per_thread));
      Word pairs[per_thread][2];
      PSORT_UNROLL
      for (u32 k = 0; k < per_thread; ++k) {
        const Word* own = keys + first + smaller(k * threads, last);
        pairs[k][0] = own[0];
        pairs[k][1] = own[1];
      }
      PSORT_UNROLL
      for (const auto& pair : pairs) descends |= encode(pair[1]) < encode(pair[0]);
    }
  });
  if (sync_block_any(descends) && thread_rank() == 0) answer.store(0, 0);
}

template <class Word>
void find_descent_in(const launcher& launch, const raw_array& keys, const key_format& format,
                     const integer_view& answer) {
  launch(find_descent_kernel<Word>, launch.cover(keys.extent[0], threads, per_thread),
         reinterpret_cast<const Word*>(keys.data), keys.extent[0], codec<Word>::of(format), answer);
}

}  // namespace

bool try_is_sorted(const request& wanted, const key_format& format, std::size_t* result) {
  const raw_array& keys = wanted.arguments.front().array;
  if (!is_array_of_words(keys)) return false;
  call_scope scope(wanted);
  scope.execute_steps([&](arena& /*memory*/, bool runs) {
    if (!runs) return;
    integer_view answer = integers_of(wanted.arguments.back(), false);
    if (wanted.arguments.back().purpose == role::count) {
      gpu::for_each(scope.launch(), nullptr, 1, fill_integers{answer, 1});
    } else {
      answer = scope.result_slot(1);
    }
    (format.bytes == sizeof(u64) ? find_descent_in<u64> : find_descent_in<u32>)(scope.launch(), keys, format, answer);
  });
  *result = scope.result();
  return true;
}

}  // namespace psort::detail::gpu
