// The allocator, a second device, captures, resets, failing launches and errors that nobody reads.
#include <sys/wait.h>
#include <unistd.h>

#include "conformance/memory.hpp"
#include "emulation/device.hpp"

using namespace test;
using gpu::emulated::around;
using gpu::emulated::held_bytes;

namespace {

constexpr auto make = [](const std::vector<int>& values) { return on_emulated(values); };

struct fresh_start {
  char streams[2] = {};
  emulated_array<int> keys = on_emulated(random_permutation<int>(3000, 1));

  fresh_start() {
    gpu::emulated::selected_device = gpu::emulated::small_device;
    psort::release_memory();
    around = {};
  }
  fresh_start(const fresh_start&) = delete;
  fresh_start& operator=(const fresh_start&) = delete;
  ~fresh_start() {
    destroy_graphs();
    gpu::emulated::selected_device = gpu::emulated::small_device;
    around = {};
  }

  auto on(int stream) { return psort::par_device.on(reinterpret_cast<psort::detail::stream_handle>(&streams[stream])); }

  static void destroy_graphs() {
    for (const auto& drop : std::exchange(around.graph, {})) drop();
  }

  bool sort_allocates(int stream) {
    const std::size_t before = around.allocations;
    std::ranges::reverse(keys.values);
    psort::sort(on(stream), keys.span());
    CHECK(std::ranges::is_sorted(keys.values));
    return around.allocations > before;
  }

  // Sorts 1,000 keys with rows of `width` numbers, and returns the memory that this needs.
  template <class Policy>
  static std::size_t sort_rows_of(const Policy& policy, std::size_t width) {
    std::vector<int> few = random_permutation<int>(1000, width);
    std::vector<int> rows(few.size() * width);
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = few[i / width];
    const auto sort = [&](const auto& asking) {
      psort::sort_by_key(asking, psort::device_span(few.data(), 1000), psort::device_span(rows.data(), 1000, width));
    };
    sort(policy);
    CHECK((std::ranges::is_sorted(few) && std::ranges::is_sorted(rows)));
    return psort::scratch_bytes(psort::par_device, sort);
  }
};

}  // namespace

TEST_CASE_FIXTURE(fresh_start, "data on another device needs peer access, and a blocking call goes to it") {
  around.owner = gpu::emulated::plain_device;
  CHECK(error_of([&] { psort::sort(on(0), keys.span()); }) ==
        "psort::sort: keys is on device 2, but the call runs on device 0, which has no peer access to it");
  around.has_peer_access = true;
  CHECK(sort_allocates(0));
  psort::sort(psort::par_device, keys.span());
  CHECK(around.allocations == 2);
  CHECK(gpu::emulated::selected_device == gpu::emulated::small_device);
}

TEST_CASE_FIXTURE(fresh_start, "a block passes to another stream only when its call has run") {
  CHECK(sort_allocates(0));
  CHECK(!sort_allocates(1));
  around.streams_are_busy = true;
  CHECK(!sort_allocates(1));
  CHECK(sort_allocates(0));
  around.stream_generation = 1;
  CHECK(sort_allocates(0));
}

TEST_CASE_FIXTURE(fresh_start, "what is kept stays near what recent calls have needed") {
  SUBCASE("blocks that grow in place") {}
  SUBCASE("blocks that do not") { gpu::emulated::selected_device = gpu::emulated::plain_device; }
  std::size_t need = 0;
  for (std::size_t width = 20; width < 1000; width += width / 2) {
    psort::workspace capped(width * 8000);
    need = sort_rows_of(width % 2 == 0 ? on(0).with(capped) : on(0), width);
    CHECK(held_bytes <= (gpu::emulated::selected_device == gpu::emulated::plain_device ? 4 : 2) * need);
  }
  for (int call = 0; call < 120; ++call) sort_rows_of(psort::par_device, 2);
  CHECK(held_bytes < need / 4);
  psort::release_memory();
  CHECK(held_bytes == 0);
}

TEST_CASE_FIXTURE(fresh_start, "a call that can fit, fits, and one that fails keeps nothing") {
  const std::size_t need = sort_rows_of(on(1), 300);
  around.capacity = need / 2;
  psort::release_memory();
  sort_rows_of(on(0), 300);
  around.streams_are_busy = true;
  sort_rows_of(on(1), 300);
  around.capacity = 1000;
  std::vector<int> many(need);
  std::vector<int> order(need);
  const auto sort_many = [&] {
    psort::argsort(on(0), psort::device_span(many.data(), need), psort::device_span(order.data(), need));
  };
  CHECK(error_of(sort_many).starts_with("psort::argsort: out of device memory"));
  CHECK(held_bytes == 0);
}

TEST_CASE_FIXTURE(fresh_start, "the application's allocator") {
  check_allocator(on(0), make);
  CHECK(around.allocations == 0);
}

TEST_CASE_FIXTURE(fresh_start, "a graph keeps its memory, and shares it among the calls of one stream") {
  around.capture = 1;
  CHECK(sort_allocates(0));
  CHECK(!sort_allocates(0));
  CHECK(sort_allocates(1));
  around.capture = 0;
  psort::release_memory();
  around.capture = 1;
  CHECK(!sort_allocates(0));
  around.capture = 2;
  CHECK(sort_allocates(0));
  destroy_graphs();
  psort::release_memory();
  CHECK(held_bytes == 0);
}

TEST_CASE_FIXTURE(fresh_start, "graphs that grow hold no more than twice the largest need") {
  std::size_t need = 0;
  for (std::size_t width = 20; width < 500; width += width / 4) {
    around.capture = width;
    need = sort_rows_of(on(0), width);
    destroy_graphs();
    CHECK(held_bytes <= 2 * need);
  }
}

TEST_CASE_FIXTURE(fresh_start, "a launch that fails is an error, and its memory serves the next call") {
  CHECK(sort_allocates(0));
  around.launches_until_failure = 1;
  CHECK(error_of([&] { psort::sort(on(0), keys.span()); }) == "psort::sort: a launch failed");
  CHECK(!sort_allocates(0));
}

TEST_CASE_FIXTURE(fresh_start, "calls work after a reset") {
  SUBCASE("blocks that outlast it") {}
  SUBCASE("blocks that do not") { gpu::emulated::selected_device = gpu::emulated::plain_device; }
  for (int round = 0; round < 2; ++round) {
    CHECK(sort_allocates(0));
    check_errors_are_heard(on(0), make, [] {});
    gpu::emulated::reset_devices();
  }
}

TEST_CASE_FIXTURE(fresh_start, "a blocking call hears the errors of the default stream") {
  psort::bin_by_key(psort::par_device.on(psort::detail::stream_handle{}), make({0, 0}).span(), make({0, -1}).span());
  CHECK(error_of([&] { psort::sort(psort::par_device, keys.span()); }).starts_with("psort::bin_by_key: bins[1]"));
}

TEST_CASE_FIXTURE(fresh_start, "an error that nobody reads makes the program fail") {
  const auto exit_status = [&](int bin) {
    std::fflush(nullptr);
    // The child of a fork leaves the errors to its parent, so this one starts anew.
    const std::string command = "PSORT_TEST_BIN=" + std::to_string(bin) + " /proc/" + std::to_string(getpid()) +
                                "/exe --test-case='*nobody reads*' >/dev/null 2>&1";
    return WEXITSTATUS(std::system(command.c_str()));  // NOLINT(bugprone-command-processor)
  };
  if (const char* bin = std::getenv("PSORT_TEST_BIN"))
    return psort::bin_by_key(on(0), make({0, 0}).span(), make({0, std::stoi(bin)}).span());
  CHECK(exit_status(0) == 0);
  CHECK(exit_status(-1) == 1);
}

TEST_CASE_FIXTURE(fresh_start, "a selection in more rows than one grid has threads for") {
  around.most_grid_threads = 4096;
  agree(emulated_device<false>{0}, select_first{}, array<float, 2>({300, 200}), array<float, 2>({300, 3}),
        array<int, 2>({300, 3}));
}

TEST_CASE_FIXTURE(fresh_start, "sums are accurate") {
  check_sums(emulated_device<false>{0}, 200000);
  check_sorted_sums(emulated_device<false>{0}, 200000);
}
