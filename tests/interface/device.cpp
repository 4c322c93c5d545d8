// Device data from a file that the host's compiler builds: the operations, streams, graphs and the toolkit's floats.
#define PSORT_TEST_ON_DEVICE
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include "interface/operations.hpp"

TEST_CASE("par_device, on a stream and in a graph") {
  const test::owned_stream stream = test::make_stream();
  const auto queued = psort::par_device.on(stream.get());
  CHECK(sorts(psort::par_device));
  CHECK(sorts(queued));

  const array<int> keys{ints{2, 1}};
  const array<int> values{ints{0, 1}};
  const auto replay = test::capture(stream.get(), [&] { psort::sort_by_key(queued, keys.span(), values.span()); });
  replay();
  psort::wait(queued);
  CHECK(values.read() == ints{1, 0});
}

TEST_CASE_TEMPLATE("short floats", Key, __half, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2) {
  const array<Key> keys{std::vector<Key>{Key(1.0F), Key(-2.0F), Key(-1.0F)}};
  CHECK(order_of(psort::device_span<Key, 1>(keys.data(), 3), 3) == ints{1, 2, 0});
}
