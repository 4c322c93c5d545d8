// The definition of rebin.
#pragma once

#include <memory>
#include <psort/backends/reference/steps.hpp>
#include <psort/operations/rebin.hpp>

namespace psort::detail::reference {

// Where the particle of each place goes, and the bounds of the bins.
struct rebinning {
  static constexpr std::size_t none = ~std::size_t{0};

  std::vector<std::size_t> bins;  // Of each place.
  std::vector<std::size_t> starts;
  std::vector<std::size_t> ends;
  std::vector<std::size_t> sources;  // For each place, from where it is filled.

  rebinning(const integer_view& given, std::size_t places, const integer_view& given_starts, std::size_t count)
      : bins(places), starts(count + 1), ends(count), sources(places, none) {
    for (std::size_t i = 0; i < places; ++i) bins[i] = given.load(i) < count ? given.load(i) : none;
    for (std::size_t b = 0; b <= count; ++b) starts[b] = given_starts.load(b);
    std::vector<std::size_t> particles(count);
    for (const std::size_t bin : bins) {
      if (bin != none) ++particles[bin];
    }
    std::vector<bin_sums> before(1);
    for (std::size_t b = 0; b < count; ++b) {
      std::size_t lying = 0;
      std::size_t staying = 0;
      for (std::size_t i = starts[b]; i < starts[b + 1]; ++i) {
        lying += bins[i] != none ? 1 : 0;
        staying += bins[i] == b && i < starts[b] + particles[b] ? 1 : 0;
      }
      const bin_sums own = bin_sums::of_bin(starts[b + 1] - starts[b], particles[b], lying, staying);
      const bin_sums sum = before.back();
      before.push_back(
          {sum.particles + own.particles, sum.growth + own.growth, sum.movers + own.movers, sum.lacking + own.lacking});
    }
    const bool is_new = before.back().need_new_layout(places);
    for (std::size_t b = 0; b <= count && is_new; ++b)
      starts[b] = spare_room(places, count, before.back()).start_of(b, before[b]);
    for (std::size_t b = 0; b < count; ++b) ends[b] = starts[b] + particles[b];

    const auto stays = [&](std::size_t i) {
      return !is_new && bins[i] != none && starts[bins[i]] <= i && i < ends[bins[i]];
    };
    std::vector<std::size_t> next = starts;
    for (std::size_t i = 0; i < places; ++i) {
      if (bins[i] == none || stays(i)) continue;
      while (stays(next[bins[i]])) ++next[bins[i]];
      sources[next[bins[i]]++] = i;
    }
  }

  // `memory` has room for an element of each place, so that no allocation can fail once something has moved.
  template <class Element>
  void move(const raw_array& view, std::byte* memory) const {
    for (std::size_t c = 0; c < view.extent[1] * view.extent[2]; ++c) {
      const auto at = [&](std::size_t i) { return view.address(i, c / view.extent[2], c % view.extent[2]); };
      const auto saved = [&](std::size_t i) { return memory + i * view.element_bytes; };
      const auto object = [](std::byte* place) { return reinterpret_cast<Element*>(place); };
      for (const bool saves : {true, false}) {
        for (std::size_t i = 0; i < sources.size(); ++i) {
          if (sources[i] == none) continue;
          if constexpr (bitwise<Element>) {
            std::memcpy(saves ? saved(i) : at(i), saves ? at(sources[i]) : saved(i), view.element_bytes);
          } else if (saves) {
            std::construct_at(object(saved(i)), std::move(*object(at(sources[i]))));
          } else {
            *object(at(i)) = std::move(*object(saved(i)));
            std::destroy_at(object(saved(i)));
          }
        }
      }
    }
  }
};

template <class Operation>
void rebin(const Operation& operation) {
  const integer_view bins = operation.bins();
  const rebinning made(bins, operation.length(), integers_in(operation.starts), operation.ends.size());
  std::vector<std::byte> memory(operation.length() * widest_moved(operation) + arena::alignment);
  operation.for_each_moved([&]<class Array>(const Array& array) {
    for_each_raw_array(array, [&](const raw_array& view) {
      made.move<typename Array::element>(view, align(memory.data(), arena::alignment));
    });
  });
  for (std::size_t i = 0; i < operation.length(); ++i) bins.store(i, ~u64{0});
  for (std::size_t b = 0; b < made.ends.size(); ++b) {
    for (std::size_t i = made.starts[b]; i < made.ends[b]; ++i) bins.store(i, b);
    reference::store(operation.ends, b, made.ends[b]);
  }
  for (std::size_t b = 0; b < made.starts.size(); ++b) reference::store(operation.starts, b, made.starts[b]);
}

}  // namespace psort::detail::reference
