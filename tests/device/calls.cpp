// Errors, memory and graphs, for calls from host code on device data.
#include "conformance/memory.hpp"
#include "support/gpu.hpp"

namespace {

using test::capture;
using test::device_array;
using test::distribution;
using test::error_of;
using test::must;

}  // namespace

TEST_CASE("bad calls on device data") {
  const auto make = [](const std::vector<int>& values) { return device_array(values); };
  const auto stream = test::make_stream();
  test::check_errors(psort::par_device, make);
  test::check_errors(psort::vendor(psort::par_device).on(stream.get()), make);
  test::check_errors(psort::warp, make);
}

TEST_CASE("the application's allocator, and errors that the next call hears") {
  const auto make = [](const std::vector<int>& values) { return device_array(values); };
  const auto stream = test::make_stream();
  test::check_allocator(psort::par, make);
  test::check_allocator(psort::par.on(stream.get()), make);
  test::check_errors_are_heard(psort::par.on(stream.get()), make, [&] { must(cudaStreamSynchronize(stream.get())); });
}

TEST_CASE("overlapping long segments do not overrun the lists") {
  const std::vector<int> original = test::make_keys<int>(distribution::random, 20000, 1);
  const device_array keys(original);
  for (const int length : {300, 2000, 5000, 20000}) {
    std::vector<int> offsets(100000);
    for (std::size_t s = 1; s < offsets.size(); s += 2) offsets[s] = length;
    CHECK_THROWS_AS(psort::segmented_sort(psort::par_device, device_array(offsets).span(), keys.span()), psort::error);
  }
  CHECK(keys.read() == original);
}

TEST_CASE("each stream keeps its own first error") {
  const auto first = test::make_stream();
  const auto second = test::make_stream();
  const device_array keys(std::vector{2, 1, 0});
  const device_array offsets(std::vector{0, 7, 9});
  capture(first.get(), [&] {
    psort::segmented_sort(psort::par.on(first.get()), psort::device_span(offsets.data(), 2), keys.span());
    psort::segmented_sort(psort::par.on(first.get()), psort::device_span(offsets.data() + 2, 1), keys.span());
  })();
  psort::sort(psort::par, keys.span());
  CHECK(error_of([&] { psort::wait(psort::par.on(second.get())); }) == "no error");
  CHECK(error_of([&] { psort::wait(psort::par.on(first.get())); }).ends_with("is 7, outside the 3 keys"));
  CHECK(error_of([&] { psort::wait(psort::par.on(first.get())); }) == "no error");
}

TEST_CASE("an error that the caller left pending is not psort's") {
  const device_array keys(test::make_keys<int>(distribution::random, 30000, 1));
  const device_array shorts(test::make_keys<short>(distribution::random, 5000000, 1));
  REQUIRE(cudaSetDevice(-5) != cudaSuccess);
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par_device), shorts.span()));
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par_device), keys.span()));
#if CUDART_VERSION >= 13000  // Before, configuring a kernel may clear it.
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
#endif
  CHECK_NOTHROW(psort::sort(psort::vendor(psort::par_device), keys.span()));
}

TEST_CASE("host data where device data belongs") {
  std::vector<int> host{2, 1};
  const device_array keys(host);
  CHECK(error_of([&] { psort::sort_by_key(psort::par, keys.span(), psort::view_list(host)); }) ==
        "psort::sort_by_key: value 1 is host data, but the call runs on the device");
  int pageable = 0;
  must(cudaDeviceGetAttribute(&pageable, cudaDevAttrPageableMemoryAccess, 0));
  CHECK(error_of([&] { psort::sort(psort::par, psort::device_span(host.data(), 2)); }) ==
        (pageable != 0 ? "no error" : "psort::sort: keys points to memory that the device cannot reach"));
}

TEST_CASE("30 values in a view_list, also in groups under a cap") {
  const std::size_t n = test::quick() ? 3000 : 100000;
  const device_array keys(test::make_keys<int>(distribution::narrow, n, 1));
  std::vector<device_array<double>> storage;
  psort::view_list values;
  for (std::size_t v = 0; v < 30; ++v) {
    double* data = storage.emplace_back(test::make_keys<double>(distribution::random, 3 * n, v)).data();
    if (v % 3 == 0) values.push_back(psort::device_span(data, n, 3));
    if (v % 3 == 1) values.push_back(psort::device_span(reinterpret_cast<char*>(data), n, psort::stride{5}));
    if (v % 3 == 2) values.push_back(psort::device_span(reinterpret_cast<float*>(data), n));
  }
  psort::workspace open;
  psort::sort_by_key(psort::validated(psort::par).with(open), keys.span(), values);
  CHECK(open.peak_bytes() == psort::scratch_bytes(psort::par, keys.span(), values));

  psort::workspace capped(open.peak_bytes() / 4);
  psort::sort_by_key(psort::validated(psort::par).with(capped), psort::descending(keys.span()), values);
  CHECK(capped.peak_bytes() <= capped.cap());

  const std::vector<int> before = keys.read();
  psort::workspace tiny(n);
  CHECK(error_of([&] {
          psort::sort_by_key(psort::par.with(tiny), keys.span(), values);
        }).ends_with("capped at " + std::to_string(n)));
  CHECK(keys.read() == before);

  const auto sort = [&](const auto& policy) { psort::sort_by_key(policy, keys.span(), values); };
  const std::size_t bytes = psort::scratch_bytes(psort::par, sort);
  sort(psort::validated(psort::par).with(psort::scratch{device_array<std::byte>(bytes + 1).data() + 1, bytes}));
  CHECK(std::ranges::is_sorted(keys.read()));
}

TEST_CASE_TEMPLATE("temporary memory stays within its bound", Key, char, short, float, double) {
  const device_array<double> anywhere(64);  // A query reads no array, so they need only be apart.
  for (std::size_t n = 1; n < std::size_t{1} << 32; n = n * 3 + 1) {
    const psort::device_span keys(reinterpret_cast<Key*>(anywhere.data()), n);
    const psort::device_span order(reinterpret_cast<unsigned*>(anywhere.data() + n), n);
    const psort::device_span seven(anywhere.data() + 2 * n, n, 7);
    const std::size_t bound = 2 * n * (sizeof(Key) + 4) + (std::size_t{4} << 20);
    CAPTURE(n);
    CHECK(psort::scratch_bytes(psort::par, keys) <= bound);
    CHECK(psort::scratch_bytes(psort::par, keys, order) <= bound + 4 * n);
    CHECK(psort::scratch_bytes(psort::par, keys, seven) <= bound + 64 * n);
    CHECK(psort::scratch_bytes(psort::vendor(psort::par), keys, seven) <= bound + 64 * n);
    CHECK(psort::scratch_bytes(psort::par, [&](const auto& policy) { psort::argsort(policy, keys, order); }) <=
          bound + 4 * n);
  }
}

TEST_CASE("release_memory frees what psort keeps") {
  const device_array keys(test::make_keys<int>(distribution::random, 20000, 1));
  psort::sort(psort::par, keys.span());
  const std::size_t before = test::free_device_bytes();
  psort::release_memory();
  CHECK(test::free_device_bytes() > before);
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par), psort::descending(keys.span())));
}

TEST_CASE("a graph replays on new keys and new offsets") {
  const std::size_t n = test::quick() ? 30000 : 3000000;
  const auto stream = test::make_stream();
  const auto policy = psort::par_device.on(stream.get());
  const device_array<float> keys(n);
  const device_array<int> order(n);
  const device_array<int> offsets(502);
  const auto segmented = capture(stream.get(), [&] {
    psort::segmented_sort(policy, offsets.span(), keys.span(), psort::order_into(order.span()));
  });
  const auto whole = capture(stream.get(), [&] { psort::sort_by_key(policy, keys.span(), order.span()); });

  for (const distribution kind : {distribution::random, distribution::special, distribution::every_scale}) {
    std::vector<float> expected = test::make_keys<float>(kind, n, 1);
    std::vector<int> expected_order(n);
    std::vector<int> starts = test::random_below<int>(502, n >> static_cast<int>(kind), 2);
    starts[0] = 0;
    starts[1] = static_cast<int>(n);
    psort::sort(psort::reference, starts);
    keys.write(expected);
    offsets.write(starts);
    segmented();
    whole();
    psort::segmented_sort(psort::seq, starts, expected, psort::order_into(expected_order));
    psort::sort_by_key(psort::seq, expected, expected_order);
    psort::wait(policy);
    CHECK(order.read() == expected_order);
  }
  offsets.write(std::vector<int>(502, -1));
  segmented();
  CHECK_THROWS_AS(psort::wait(policy), psort::error);
}

TEST_CASE("a graph replays the operations around a sort on good contents, on bad ones, and on good ones again") {
  const int n = test::quick() ? 30000 : 300000;
  const auto stream = test::make_stream();
  const auto policy = psort::par_device.on(stream.get());
  const device_array<int> data(std::size_t{6} * n);
  // The last array holds three runs' offsets, the offsets of rows, and two answers.
  const auto call = [&](const auto& on, auto span) {
    const auto array = [&](int number) { return span(number * n, n); };
    const auto runs = span(5 * n, 4);
    const auto rows = span(5 * n + 4, n / 30 + 1);
    psort::segmented_sort(on, psort::segments(span(5 * n, 3), span(5 * n + 1, 3)), array(0),
                          psort::inverse_into(array(1)));
    psort::merge_runs(on, runs, array(0), array(1));
    psort::is_sorted(on, array(0), psort::count_into(span(6 * n - 1, 1)));
    psort::upper_bound(on, array(0), array(2), array(3));
    psort::segmented_sort_reduce_by_key(on, rows, array(2), array(4), psort::count_into(span(6 * n - 2, 1)));
  };
  const auto replay = capture(stream.get(), [&] {
    CHECK(error_of([&] { psort::is_sorted(policy, data.span()); }).ends_with("pass count_into"));
    call(policy, [&](int first, int length) { return psort::device_span(data.data() + first, length); });
  });
  for (const int round : {0, 1, 2}) {
    std::vector<int> expected = test::random_below<int>(std::size_t{6} * n, 50, round);
    const auto last = expected.begin() + std::ptrdiff_t{5} * n;
    std::ranges::copy(std::array{0, round == 1 ? n : n / 7, n / 2, n}, last);
    for (int r = 0; r <= n / 30; ++r) last[4 + r] = round == 1 && r == 9 ? -1 : 30 * r;
    data.write(expected);
    replay();
    const auto unchanged = [&](int first, int length) {
      return std::equal(expected.begin() + first, expected.begin() + first + length, data.read().begin() + first);
    };
    if (round == 1) {
      CHECK_THROWS_AS(psort::wait(policy), psort::error);
      CHECK((unchanged(0, 3 * n) && unchanged(4 * n, 2 * n - 1)));
      continue;
    }
    psort::wait(policy);
    call(psort::reference, [&](int first, int length) { return psort::host_span(&expected[first], length); });
    const int entries = expected[6 * n - 2];
    CHECK((unchanged(0, 2 * n + entries) && unchanged(3 * n, n + entries) && unchanged(5 * n, n)));
  }
}

TEST_CASE("a graph replays a fold and a selection, but cannot return a count") {
  const std::size_t n = test::quick() ? 30000 : 3000000;
  const auto stream = test::make_stream();
  const auto policy = psort::par_device.on(stream.get());
  const device_array<int> keys(n);
  const device_array<int> values(n);
  const device_array<int> count(1);
  const device_array<int> least(100);
  const device_array<int> where(100);
  const auto replay = capture(stream.get(), [&] {
    CHECK(error_of([&] { psort::sort_unique(policy, keys.span()); }).ends_with("pass count_into"));
    psort::select_k(policy, keys.span(), least.span(), where.span());
    psort::sort_reduce_by_key(policy, keys.span(), values.span(), psort::count_into(count.span()));
  });
  for (const distribution kind : {distribution::ten_values, distribution::narrow, distribution::special}) {
    std::vector<int> expected = test::make_keys<int>(kind, n, 1);
    std::vector<int> sums(n, 1);
    std::vector<int> expected_where(100);
    keys.write(expected);
    values.write(sums);
    replay();
    psort::select_k(psort::seq, expected, std::vector<int>(100), expected_where);
    sums.resize(psort::sort_reduce_by_key(psort::seq, expected, sums));
    psort::wait(policy);
    CHECK(where.read() == expected_where);
    CHECK(std::cmp_equal(count.read()[0], sums.size()));
    CHECK(std::equal(sums.begin(), sums.end(), values.read().begin()));
    CHECK(psort::sort_unique(policy, psort::device_span(keys.data(), sums.size())) == sums.size());
  }
}
