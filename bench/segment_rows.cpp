// Segments given by offsets (S), and the sweep over their length (L).
#include <psort/psort.hpp>
#include <set>
#include <tuple>
#include <utility>

#include "peers.hpp"

namespace bench {
namespace {

constexpr std::int64_t total = 1 << 25;

runner psort_segmented(workload& input) {
  return with_key_type(input.about.type, [&]<class Key>(Key) -> runner {
    return [&input] {
      const std::size_t count = input.about.count;
      const auto sort = [&](auto... values) {
        psort::segmented_sort(psort::par_device.on(input.stream), psort::device_span(input.offsets, input.segments + 1),
                              psort::device_span(input.array<Key>(0), count), psort::device_span(values, count)...);
      };
      if (input.about.value_bytes.empty()) return sort();
      if (input.about.value_bytes[0] == sizeof(u32)) return sort(input.array<u32>(1));
      sort(input.array<double>(1));
    };
  });
}

row segment_row(std::string name, key_type type, std::size_t value_bytes, std::int64_t length) {
  return {
      std::move(name),
      {type, total, distribution::uniform, 0, std::vector<std::size_t>(value_bytes > 0 ? 1 : 0, value_bytes), length},
      {{"cub", standing::peer, cub_segmented}, {"psort", standing::psort, psort_segmented}}};
}

// Powers of two, odd lengths between them, and both sides of each length at which psort changes its method.
std::set<std::int64_t> swept_lengths() {
  std::set<std::int64_t> lengths;
  for (std::int64_t power = 2; power <= 1 << 20; power *= 2) lengths.insert({power, (power * 3 / 4 + 1) | 1});
  for (const std::int64_t boundary :
       {3, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 80, 96, 128, 160, 192, 256, 544, 1088, 4352, 8704}) {
    lengths.insert({boundary - 1, boundary, boundary + 1});
  }
  return lengths;
}

}  // namespace

void add_segment_rows(std::vector<row>& rows) {
  int number = 0;
  for (const std::int64_t length : std::initializer_list<std::int64_t>{8, 27, 128, 1024, 4096, 65536, total / 4, -1}) {
    const std::string name = std::string("S").append(std::to_string(++number));
    rows.push_back(segment_row(name + "/keys", key_type::uint32, 0, length));
    rows.push_back(segment_row(name + "/pairs", key_type::uint32, sizeof(u32), length));
  }
  rows.push_back(segment_row("S9", key_type::uint32, 0, -2));
  rows.back().input.count = 1400000;
  const std::tuple<std::string, key_type, std::size_t> items[] = {{"u32", key_type::uint32, 0},
                                                                  {"f32", key_type::float32, 0},
                                                                  {"u64", key_type::uint64, 0},
                                                                  {"i32+f64", key_type::int32, 8}};
  for (const auto& [name, type, value_bytes] : items) {
    for (const std::int64_t length : swept_lengths()) {
      rows.push_back(segment_row("L/" + name + "/" + std::to_string(length), type, value_bytes, length));
    }
  }
}

}  // namespace bench
