// Errors and memory.
#include "conformance/errors.hpp"
#include "conformance/high_ranks.hpp"
#include "emulation/device.hpp"

using test::distribution;
using test::on_emulated;

TEST_CASE("bad calls on the emulated GPU") {
  test::check_errors(psort::par_device, on_emulated<int>);
  test::check_errors(psort::par_device.on(psort::detail::default_stream(true)), on_emulated<int>);
}

TEST_CASE("a descent is found wherever it lies among the tiles of a merge") {
  constexpr int n = 12000;
  const auto offsets = on_emulated<int>({0, 7000, n});
  std::vector<int> sorted(n);
  for (int i = 0; i < n; ++i) sorted[i] = i < 7000 ? 2 * i : 3 * (i - 7000);
  // Each key that follows a cut, and runs whose second part lies before their first.
  for (int at = 1990; at < 2004; ++at) {
    for (const int count : {1, 5000}) {
      const auto keys = on_emulated(sorted);
      for (int i = at; i < at + count; ++i) keys.values[i] -= 20000;
      const std::vector<int> before = keys.values;
      CHECK(test::error_of([&] {
              psort::merge_runs(psort::par_device, offsets.span(), keys.span());
            }).ends_with("keys[" + std::to_string(at) + "] precedes keys[" + std::to_string(at - 1) + "]"));
      CHECK(keys.values == before);
    }
  }
}

TEST_CASE("a step of an operation keeps to the cap of its call") {
  const auto keys = on_emulated(test::make_keys<int>(distribution::random, 3000, 1));
  const auto places = on_emulated(std::vector<int>(3000));
  const auto storage = on_emulated(test::make_keys<double>(distribution::random, std::size_t{9} * 3000, 2));
  const auto call = [&](const auto& policy) {
    psort::sort_by_key(policy, keys.span(), psort::device_span(storage.values.data(), 3000, 9),
                       psort::inverse_into(places.span()));
  };
  psort::workspace half(psort::scratch_bytes(psort::par_device, call) / 2);
  CHECK_NOTHROW(call(psort::validated(psort::par_device).with(half)));
  psort::workspace tiny(13000);
  CHECK(test::error_of([&] { call(psort::par_device.with(tiny)); }).ends_with("capped at 13000"));
}

TEST_CASE("overlapping long segments do not overrun the lists") {
  const auto keys = on_emulated(test::make_keys<int>(distribution::random, 20000, 1));
  for (const int length : {300, 2000, 5000, 20000}) {
    std::vector<int> offsets(10000);
    for (std::size_t s = 1; s < offsets.size(); s += 2) offsets[s] = length;
    CHECK_THROWS_AS(psort::segmented_sort(psort::par_device, on_emulated(offsets).span(), keys.span()), psort::error);
  }
}

// AddressSanitizer sees only an overrun of the call's whole allocation. Under at_most, one list is the last thing in
// it.
TEST_CASE("overlapping segments do not overrun a list at the end of the call's memory") {
  const auto keys = on_emulated(test::make_keys<int>(distribution::random, 2000, 1));
  const std::vector<int> before = keys.values;
  std::vector<int> offsets(10000);
  for (std::size_t s = 1; s < offsets.size(); s += 2) offsets[s] = 600;
  CHECK_THROWS_AS(
      psort::segmented_sort(psort::par_device, on_emulated(offsets).span(), psort::at_most<600>(keys.span())),
      psort::error);
  CHECK(keys.values == before);
}

TEST_CASE("a workspace caps the memory, and scratch replaces psort's own") {
  const std::size_t n = 3000;
  const auto keys = on_emulated(test::make_keys<int>(distribution::narrow, n, 1));
  const auto storage = on_emulated(test::make_keys<double>(distribution::random, 40 * n, 2));
  const psort::device_span values(storage.values.data(), n, 40);
  const auto policy = psort::validated(psort::par_device);
  psort::workspace open;
  psort::sort_by_key(policy.with(open), keys.span(), values);
  CHECK(open.peak_bytes() == psort::scratch_bytes(psort::par_device, keys.span(), values));

  psort::workspace capped(open.peak_bytes() / 2);
  psort::sort_by_key(policy.with(capped), psort::descending(keys.span()), values);
  CHECK(capped.peak_bytes() <= capped.cap());

  std::vector<std::byte> scratch(open.peak_bytes() + 1);
  psort::sort_by_key(policy.with(psort::scratch{scratch.data() + 1, open.peak_bytes()}), keys.span(), values);
  CHECK(std::ranges::is_sorted(keys.values));
  psort::release_memory();
}

TEST_CASE("a fault stays with its stream until that is waited for") {
  char streams[2] = {};
  const auto failing = psort::par_device.on(reinterpret_cast<psort::detail::stream_handle>(&streams[0]));
  const auto other = psort::par_device.on(reinterpret_cast<psort::detail::stream_handle>(&streams[1]));
  const auto keys = on_emulated<int>({3, 1, 2});
  psort::segmented_sort(failing, on_emulated<int>({0, 4}).span(), keys.span());
  CHECK(keys.values == std::vector{3, 1, 2});
  psort::segmented_sort(other, on_emulated<int>({0, 3}).span(), keys.span());
  CHECK_NOTHROW(psort::wait(other));
  CHECK(keys.values == std::vector{1, 2, 3});
  CHECK_THROWS_AS(psort::wait(failing), psort::error);
  CHECK_NOTHROW(psort::wait(failing));
}

TEST_CASE("a launched warp sorts segments, and writes nothing if their offsets are bad") {
  const auto check = [](auto policy) {
    const auto keys = on_emulated<int>({4, 3, 2, 1});
    CHECK_THROWS_AS(psort::segmented_sort(policy, on_emulated<int>({0, 2, 5}).span(), keys.span()), psort::error);
    CHECK(keys.values == std::vector{4, 3, 2, 1});
    psort::segmented_sort(policy, on_emulated<int>({0, 2, 4}).span(), keys.span());
    CHECK(keys.values == std::vector{3, 4, 1, 2});
  };
  check(psort::warp);
  check(psort::vendor(psort::warp));
}

TEST_CASE("staging carries strided and dense arrays to the host, and reports a lack of memory") {
  namespace detail = psort::detail;
  auto strided = test::array_of<int>({5, 6, 7}, test::layout::strided);
  const detail::raw_array from = raw_array_of(strided.in<test::space::device>(strided.storage.data()).elements);
  const detail::argument keys{from, "keys", 0, detail::role::keys, true};
  const test::gpu::request call{"sort", {}, {}, {&keys, 1}};
  const auto dense_at = [](std::byte* data) {
    return detail::raw_array{data, sizeof(int), {3, 1, 1}, {sizeof(int), 0, 0}, test::space::device};
  };
  // The second block of pinned memory is the first one again, and the third is a larger one.
  for (const std::size_t pinned_bytes : {100, 12, 1000}) {
    const auto memory = test::gpu::make_staging(call, 12, pinned_bytes);
    std::fill_n(memory->pinned, pinned_bytes, std::byte{0});
    memory->copy(from, dense_at(memory->on_device));
    memory->copy(dense_at(memory->on_device), dense_at(memory->pinned));
    memory->wait();
    const auto* copied = reinterpret_cast<const int*>(memory->pinned);
    CHECK(std::vector(copied, copied + 3) == std::vector{5, 6, 7});
    detail::raw_array backwards = from.slice(2, 3);
    backwards.stride[0] = -from.stride[0];
    memory->copy(backwards, dense_at(memory->pinned));
    memory->wait();
    CHECK(std::vector(copied, copied + 3) == std::vector{7, 6, 5});
  }
  constexpr std::size_t too_much = std::size_t{1} << 40;
  CHECK(test::error_of([&] { test::gpu::make_staging(call, too_much, 12); }) ==
        "psort::sort: out of device memory: the call needs 1099511627776 bytes");
  CHECK(test::error_of([&] { test::gpu::make_staging(call, 12, too_much); }) ==
        "psort::sort: out of pinned host memory: the call needs 1099511627776 bytes");
  psort::release_memory();
}

TEST_CASE("values of rank 5 on the emulated GPU") { test::high::check_all(test::emulated_device<false>{0}, 200); }
