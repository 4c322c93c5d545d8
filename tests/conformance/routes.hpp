// Each kind of long array takes the route that is meant for it, and is right also where the sample misleads. The
// lengths come from the device's policy.
#pragma once

#include <bit>
#include <psort/backends/gpu/plan/route.hpp>
#include <psort/backends/gpu/plan/tuning.hpp>

#include "conformance/time_steps.hpp"

namespace test {

using psort::detail::gpu::route;

// Gives each call scratch memory, at the start of which the sort leaves its route.
template <class Backend>
struct route_reader {
  const Backend& inner;
  std::string& found;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    array<std::byte> memory({(std::size_t{4} << 20) + 4 * (arrays.storage.size() + ...)});
    std::size_t start = 0;
    inner.run(
        [&](const auto& policy, auto scratch, auto... views) {
          start = (0 - reinterpret_cast<std::uintptr_t>(scratch.data())) % psort::detail::arena::alignment;
          operation(policy.with(psort::scratch{scratch.data(), memory.extent[0]}), views...);
        },
        memory, arrays...);
    const auto word = psort::detail::load_bits<u32>(memory.on_host().data() + start);
    found = std::has_single_bit(word) && word <= route::near_splitters
                ? psort::detail::gpu::route_names[std::countr_zero(word)]
                : "?";
  }
};

template <class Backend, class Operation, class... Arrays>
std::string route_of(const Backend& backend, Operation operation, const Arrays&... arrays) {
  std::string found;
  agree(route_reader<Backend>{backend, found}, operation, arrays...);
  return found;
}

template <class Key, class Make>
array<Key> keys_by(std::size_t n, Make make) {
  std::vector<Key> keys(n);
  for (std::size_t i = 0; i < n; ++i) keys[i] = static_cast<Key>(make(i));
  return array_of(keys);
}

struct keyed_quad {
  float before;
  u32 key;
  u64 after;
};

template <class Backend>
void check_routes(const Backend& backend, const psort::detail::gpu::tuning& limits) {
  psort::detail::sampling_seed = 1;
  const auto pairs = [&]<class Payload = u32, class Key>(const array<Key>& keys, Payload /*type*/ = {}) {
    return route_of(backend, sort_all<>{}, keys, array<Payload>(keys.extent));
  };
  const std::size_t short_length = limits.longest_rank_sort + 1;
  const std::size_t n = limits.least_for_prefix + 1;

  SUBCASE("any bits, by levels or by a prefix") {
    CHECK(pairs(keys_by<u32>(short_length, mix)) == "levels");
    CHECK(pairs(keys_by<int>(n, mix)) == "prefix");
    CHECK(pairs(keys_by<u64>(n, mix), 0.0) == "prefix");
    CHECK(route_of(backend, sort_all<true>{}, keys_by<double>(n, [](u64 i) { return mix(i) % 9999999 * 0.1 - 5; })) ==
          "prefix");
    CHECK(route_of(backend, find_order{},
                   keys_by<float>(n, [](u64 i) { return mix(i) % 4096 + mix(~i) % 99999 * 0.04 * (i % 8 != 0); }),
                   array<int>({n})) == "prefix");
    CHECK(pairs(keys_by<u64>(n, [](u64 i) { return mix(mix(i) % 10); })) == "levels");
  }
  SUBCASE("few bits that a sample finds") {
    CHECK(pairs(keys_by<u64>(n, [](u64 i) { return mix(i) % 10; })) == "digits");
    CHECK(pairs(keys_by<int>(short_length, [](u64 i) { return mix(i) % 60000 - 30000; }), 0.0) == "digits");
    CHECK(pairs(keys_by<std::int64_t>(n, [](u64 i) { return mix(i) % 200 << 50 | 5; })) == "digits");
    CHECK(pairs(keys_by<float>(n, [](u64 i) { return 1 + mix(i) % 200 / 256.0; })) == "digits");
    CHECK(route_of(backend, sort_all<true>{}, keys_by<u32>(n, [](u64 i) { return mix(i) % 77 + 1000; })) == "digits");
  }
  SUBCASE("a key that the sample misses") {
    CHECK(pairs(keys_by<u32>(n, [](u64 i) { return i == 0 ? ~0U : mix(i) % 200; })) == "digits");
    CHECK(pairs(keys_by<int>(n, [&](u64 i) { return i + 1 == n ? -1 : mix(i) % 200; })) == "levels");
    CHECK(pairs(keys_by<u64>(n, [&](u64 i) { return i + 1 == n ? u64{1} << 40 : mix(i) % 200; })) == "levels");
    CHECK(pairs(keys_by<u32>(n, [&](u64 i) { return i + 1 == n ? 1 : mix(i) % 200 << 20; })) == "levels");
  }
  SUBCASE("bits that the call knows") {
    CHECK(pairs(keys_by<signed char>(limits.longest_lone_chunk + 1, mix), 0.0) == "all digits");
    CHECK(route_of(backend, sort_all<true>{}, keys_by<short>(n, mix)) == "all digits");
    // With little shared memory, 17 bits take three passes.
    const std::size_t longer = std::max<std::size_t>(n, limits.least_for_three_passes);
    CHECK(route_of(backend, sort_into_bins{}, array<int>({100001}),
                   keys_by<std::int64_t>(longer, [](u64 i) { return mix(i) % 100000; }),
                   array<double, 2>({longer, 2})) == "all digits");
    const auto by_bits = [](const auto& policy, auto keys) { psort::sort(policy, psort::key_bits(keys, 37, 46)); };
    CHECK(route_of(backend, by_bits, keys_by<u64>(n, mix)) == "all digits");
  }
  SUBCASE("structures that move whole") {
    const auto by_member = [](const auto& policy, auto items) {
      psort::sort(policy, psort::keyed_by(items, &keyed_quad::key));
    };
    const auto quads = [&](auto key_at) {
      std::vector<keyed_quad> all(std::max<std::size_t>(n, limits.least_for_whole_elements));
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = {1, static_cast<u32>(key_at(i)), i};
      return route_of(backend, by_member, array_of(all));
    };
    CHECK(quads(mix) == "prefix");
    CHECK(quads([](u64 i) { return mix(i) % 9; }) == "digits");
    CHECK(quads([&](u64 i) { return i + 1 == n ? 0 : mix(i) % 9 + 9999; }) == "all digits");
  }
  SUBCASE("keys that are nearly in order") {
    const std::size_t enough = limits.least_weight_to_split / 16 + 1;
    CHECK(pairs(keys_by<u32>(enough, [](u64 i) { return i; })) == "sorted");
    CHECK(pairs(keys_by<u32>(enough, [](u64 i) { return mix(i) % 50 == 0 ? mix(~i) % 9999 : i; })) == "merge");
  }
  SUBCASE("keys that are near their places") {
    const std::size_t many = std::max<std::size_t>(limits.least_weight_for_near / 16, 300000);
    const auto side = [&](double each) { return static_cast<int>(std::cbrt(static_cast<double>(many) / each)); };
    const auto living = [](const auto& policy, auto starts, auto cells, auto order) {
      psort::argsort_bins(policy, starts, psort::outside_last(cells), order);
    };
    const auto order_of = [&](const time_step& step, const std::vector<int>& cells) {
      return route_of(backend, living, array<int>({step.cells() + 1}), array_of(cells), array<int>({step.count}));
    };
    // In a longer array, the fullest bucket of the uneven filling would be too much for one block.
    for (const time_step step : {time_step{many, side(8), 5, 1, 1},
                                 {many, side(9), 5, 1, 4},
                                 {many, side(60), 12, 0, 0, 3},
                                 {300000, 24, 5, 40, 0, 0, true}}) {
      CAPTURE(step.side);
      CHECK(order_of(step, step.keys(1)) == "near, by widths");
    }
    const time_step warm{many, side(8), 5};
    const auto order = [&](const auto& keys) { return route_of(backend, find_order{}, keys, array<int>({many})); };
    CHECK(order(array_of(warm.keys(2))) == "near, by widths");
    CHECK(order(keys_by<double>(many, [](u64 i) { return std::sqrt(i + mix(i) % 200); })) == "near, by splitters");
    CHECK(order(keys_by<u64>(many, [&](u64 i) {
            return (mix(i) % 200 == 0 ? mix(~i) % many : i + mix(i) % 200) << 30;
          })) == "near, by splitters");

    // A bucket overflows, and a key lies outside the range of the sample.
    std::vector<int> cells = warm.keys(3);
    for (std::size_t i = 0; i < many; i += 8) cells[i] = 5;
    CHECK(order_of(warm, cells) == "all digits");
    cells = warm.keys(4);
    cells.back() = -999999;
    CHECK(order(array_of(cells)) != "near, by widths");
  }
}

}  // namespace test
