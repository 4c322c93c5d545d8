// The conformance of rebin: several steps in a row, in which particles move, vanish and appear.
#pragma once

#include "conformance/agree.hpp"
#include "support/key_forms.hpp"
#include "support/messages.hpp"

namespace test {

struct roomy_bins {
  std::size_t places;
  std::size_t bins;
  int filled = 90;  // In a hundred, as are the next three.
  int moving = 3;
  int removed = 1;
  int added = 1;
  bool is_uneven = false;
  bool flocks = false;  // All movers go to the same few bins.

  std::int64_t any_bin(u64 random) const {
    if (bins == 0) return -1;
    return static_cast<std::int64_t>(random % bins >> (is_uneven ? mix(random) % 12 : 0));
  }

  std::int64_t first(u64 random) const {
    return static_cast<int>(mix(random) % 100) < filled ? any_bin(random) : -1 - static_cast<std::int64_t>(random % 3);
  }

  std::int64_t next(std::int64_t bin, u64 random) const {
    const auto chance = static_cast<int>(mix(random) % 100);
    if (bin < 0) return chance < added ? any_bin(random) : bin;
    if (chance < removed) return -1 - static_cast<std::int64_t>(random % 2 * 100);
    if (chance < 100 - moving) return bin;
    return static_cast<std::int64_t>((flocks ? random % 3 : bin + 1 + random % 4) % bins);
  }
};

// `bin_in(element)` is the bin, which may be written.
template <class Backend, class Operation, class Element, class BinIn, class... Values>
void steps_agree(const Backend& backend, const roomy_bins& scene, u64 seed, Operation operation, array<Element> bins,
                 BinIn bin_in, Values... values) {
  using bin = std::remove_reference_t<decltype(bin_in(std::declval<Element&>()))>;
  array<int> starts({scene.bins + 1}, layout_for(seed));
  array<u64> ends({scene.bins}, layout_for(seed + 1));
  starts.cleared_from(0);
  for (int step = 0; step < 3; ++step) {
    CAPTURE(step);
    const auto all = bins.on_host().elements;
    for (std::size_t i = 0; i < scene.places; ++i) {
      const u64 random = mix(mix(seed + step) + i);
      bin_in(all[i]) = static_cast<bin>(step == 0 ? scene.first(random) : scene.next(bin_in(all[i]), random));
    }
    agree(backend, operation, starts, ends, bins, values...);
    operation(psort::reference, starts.on_host(), ends.on_host(), bins.on_host(), values.on_host()...);
  }
}

// The first tile of 8 holds values, and the second the bins.
template <space Where>
auto in_tiles(view<int, 1, Where> all, std::size_t first, auto... components) {
  const psort::tiles layout{8, 16};
  if constexpr (Where == space::device) {
    return psort::device_span(all.data() + first, all.elements.size() / 16 * 8, components..., layout);
  } else {
    return psort::host_span(all.data() + first, all.elements.size() / 16 * 8, components..., layout);
  }
}

template <class Backend>
void rebin_agrees(const Backend& backend, roomy_bins scene, u64 seed, u64 way) {
  CAPTURE(way);
  const std::size_t n = scene.places;
  const auto itself = [](auto& bin) -> auto& { return bin; };
  const auto all = [](const auto& p, auto s, auto e, auto b, auto... v) { psort::rebin(p, s, e, b, v...); };
  if (way == 0)
    return steps_agree(backend, scene, seed, all, array<int>({n}), itself, array<double, 2>({n, 3}, layout::left),
                       array<particle>({n}));
  if (way == 1) {
    const auto listed = [&](const auto& p, auto s, auto e, auto b, auto v) {
      psort::rebin(p, s, e, b, seed % 4 == 0 ? psort::view_list() : psort::view_list(v));
    };
    return steps_agree(backend, scene, seed, listed, array<std::int64_t>({n}, layout_for(seed)), itself,
                       array<three_bytes, 2>({n, n > 100000 ? 5U : 50U}, layout_for(seed + 1)));
  }
  if (way == 2) {
    const auto by_member = [](const auto& p, auto s, auto e, auto b) {
      psort::rebin(p, s, e, psort::keyed_by(b, &body::id));
    };
    return steps_agree(backend, scene, seed, by_member, array<body>({n}), [](body& item) -> auto& { return item.id; });
  }
  // The values look like bins too.
  scene.places = n / 16 * 16;
  const auto tiled = [](const auto& p, auto s, auto e, auto b) {
    psort::rebin(p, s, e, in_tiles(b, 8), in_tiles(b, 0, 2));
  };
  steps_agree(backend, scene, seed, tiled, array<int>({scene.places}), itself);
}

inline constexpr u64 ways_to_rebin = 4;

template <class Backend>
void check_rebin(const Backend& backend) {
  const std::size_t n = backend.longest;
  const roomy_bins scenes[] = {{n, n / 900 + 1},
                               {n - 5, n / 12, 40},
                               {n, 3, 80, 10},
                               {n / 2, 70, 70, 2, 5, 9, true},
                               {n / 2, 40, 100, 5, 0, 0},
                               {n / 3, 30, 50, 4, 0, 100},
                               {n / 3, 300, 60, 60},
                               {n / 3, 50, 60, 15, 0, 0, false, true},
                               {n / 9, n / 2, 30},
                               {700, 9, 0, 0, 0, 0},
                               {33, 0},
                               {1, 1},
                               {0, 4}};
  u64 seed = n;
  for (const roomy_bins& scene : scenes) {
    for (u64 way = 0; way < ways_to_rebin; ++way) {
      psort::detail::sampling_seed = ++seed;
      CAPTURE(&scene - scenes);
      if (!quick() || mix(seed) % 3 == 0) rebin_agrees(backend, scene, seed, way);
    }
  }
}

// `make(vector)` gives an array with span() and read().
template <class Policy, class Make>
void check_rebin_errors(const Policy& policy, Make make) {
  const auto fails = [&](const std::vector<int>& bounds, const std::vector<int>& given) {
    const auto starts = make(bounds);
    const auto ends = make(std::vector{7, 7});
    const auto bins = make(given);
    const auto values = make(std::vector{1, 2, 3, 4});
    std::string message =
        error_of([&] { psort::rebin(policy, starts.span(), ends.span(), bins.span(), values.span()); });
    CHECK((starts.read() == bounds && ends.read() == std::vector{7, 7} && bins.read() == given &&
           values.read() == std::vector{1, 2, 3, 4}));
    return message;
  };
  CHECK(fails({0, 2, 4}, {1, -5, 2, 0}) == "psort::rebin: bins[2] is 2, but offsets has room for 2 bins");
  CHECK(fails({0, 3, 2}, {1, -5, 1, 0}) == "psort::rebin: offsets decrease: offsets[2] is 2, after 3");
  CHECK(fails({0, 2, 5}, {1, -5, 1, 0}) == "psort::rebin: offsets[2] is 5, outside the 4 keys");
  CHECK(fails({-1, 2, 4}, {1, -5, 1, 0}) == "psort::rebin: offsets[0] is -1, outside the 4 keys");
  CHECK(fails({0, 4}, {1, -5, 1, 0}) == "psort::rebin: starts has length 2, but needs one more than the 2 of ends");
}

}  // namespace test
