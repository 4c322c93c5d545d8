// Sorting particles of which a share has moved to a neighbouring cell (M), and inputs that mislead a look at a sample
// of the keys (MX).
#include <memory>
#include <psort/psort.hpp>
#include <utility>

#include "peers.hpp"
#include "psort_calls.hpp"

namespace bench {
namespace {

constexpr std::size_t doubles = 7;

psort::device_span<int> starts_of(workload& input) { return {input.bin_starts(), input.about.space.cells() + 1}; }

psort::device_span<int> cells_of(const workload& input) { return {input.array<int>(0), input.about.count}; }

runner psort_bin(workload& input) {
  return [&input, values = values_of(input)] {
    psort::bin_by_key(psort::par_device.on(input.stream), starts_of(input), cells_of(input), values);
  };
}

// The temporary memory is capped at 40% of the size of the values.
runner psort_bin_capped(workload& input) {
  const auto memory = std::make_shared<psort::workspace>(input.live.bytes_of_values() / 5 * 2);
  return [&input, memory, values = values_of(input)] {
    psort::bin_by_key(psort::par_device.on(input.stream).with(*memory), starts_of(input), cells_of(input), values);
  };
}

runner psort_bin_into(workload& input) {
  return [&input, next = device_arrays(input.about)] {
    const std::size_t count = input.about.count;
    const auto into = [&]<class T>(T, std::size_t index) {
      return psort::copy_into(psort::device_span(input.array<const T>(index), count),
                              psort::device_span(next.at<T>(index), count));
    };
    [&]<std::size_t... Value>(std::index_sequence<Value...>) {
      psort::bin_by_key(psort::par_device.on(input.stream), starts_of(input), into(int{}, 0),
                        into(double{}, Value + 1)...);
    }(std::make_index_sequence<doubles>{});
    input.results = next.all();
  };
}

runner psort_bin_structures(workload& input) {
  struct particle {
    int cell;
    int number;
    double values[doubles];
  };
  return [&input, all = psort::device_span(input.array<particle>(1), input.about.count)] {
    psort::bin_by_key(psort::par_device.on(input.stream), starts_of(input), psort::keyed_by(all, &particle::cell));
  };
}

runner psort_order(workload& input) {
  return [&input] {
    psort::argsort(psort::par_device.on(input.stream), cells_of(input),
                   psort::device_span(input.array<u32>(1), input.about.count));
  };
}

runner copy_values(workload& input) {
  return [&input, copy = device_arrays(input.about)] { copy.copy_values_from(input.live, input.stream); };
}

description particles(distribution cells, u64 parameter = 0) {
  description input{key_type::int32, two_to(24), cells, parameter, std::vector(doubles, sizeof(double))};
  input.space = {64};
  return input;
}

description moved(u64 percent) { return particles(distribution::stepped, percent); }

description in_motion(motion flow) {
  // The first step overwrites these keys. They only show which bits a cell can have.
  description input = particles(distribution::shuffled);
  input.flow = flow;
  return input;
}

row step_row(std::string name, const description& input, runner (*own)(workload&) = psort_bin,
             runner (*peer)(workload&) = cub_then_gather) {
  return {std::move(name),
          input,
          {{"cub", standing::peer, peer}, {"copy", standing::no_sort, copy_values}, {"psort", standing::psort, own}}};
}

void add_variants_of_main_row(std::vector<row>& rows) {
  rows.push_back(step_row("M1/sort_by_key", moved(5), psort_sort));
  description vectors = moved(5);
  vectors.value_bytes = {3 * sizeof(double), 3 * sizeof(double), sizeof(double)};
  rows.push_back(step_row("M1/vectors", vectors));
  description structures = moved(5);
  structures.value_bytes = {(1 + doubles) * sizeof(double)};
  structures.keys_in_values = true;
  rows.push_back(step_row("M1/structures", structures, psort_bin_structures));
  rows.push_back(step_row("M1/uneven", particles(distribution::stepped_uneven, 5)));
  rows.push_back(step_row("M1/shear", in_motion(motion::shear)));
  rows.push_back(step_row("M1/collapse", in_motion(motion::collapse)));
}

void add_misleading_rows(std::vector<row>& rows) {
  rows.push_back(step_row("MX/last_key", particles(distribution::last_key)));
  rows.push_back(step_row("MX/stretch", particles(distribution::stretch, 1000)));
  // No array of offsets would have room for the high key.
  rows.push_back(step_row("MX/high_bit", particles(distribution::high_bit), psort_sort));
  rows.push_back(step_row("MX/shifted", particles(distribution::shifted)));
  rows.push_back(step_row("MX/heavy_cell", particles(distribution::stepped_heavy, 5)));
  rows.push_back(step_row("MX/half_to_one_cell", particles(distribution::half_to_one)));
}

}  // namespace

void add_time_step_rows(std::vector<row>& rows) {
  const description shuffled = particles(distribution::shuffled);
  rows.push_back(step_row("M1", moved(5)));
  add_variants_of_main_row(rows);
  rows.push_back(step_row("M2", moved(1)));
  rows.push_back(step_row("M2/capped", moved(1), psort_bin_capped));
  rows.push_back(step_row("M3", moved(30)));
  rows.push_back(step_row("M4", shuffled));
  rows.push_back(step_row("M4/capped", shuffled, psort_bin_capped));
  rows.push_back(step_row("M5", moved(5), psort_bin_into, cub_then_gather_into));

  description order = moved(5);
  order.value_bytes = {sizeof(u32)};
  rows.push_back(step_row("M6", order, psort_order, cub_order));

  description small = moved(5);
  small.count = 1000000;
  small.space = {32};
  rows.push_back(step_row("M7", small));

  add_misleading_rows(rows);
}

}  // namespace bench
