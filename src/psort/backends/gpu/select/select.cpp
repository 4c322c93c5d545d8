// The planner of select_k. A small k is selected by warps (chunks.cu), and a larger k in one long array by a threshold
// (threshold.cu). All other cases are sorted.
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/select/kernels.hpp>
#include <psort/backends/gpu/select/planning.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u64 longest_chunk = 1 << 30;

integer_view flat(const raw_array& rows) { return {flat_view_of(rows, true), static_cast<int>(rows.element_bytes)}; }

// An array of rank 1 is one row, and the reverse.
raw_array as_row(const raw_array& array) {
  return {array.data, array.element_bytes, {1, array.extent[0], 1}, {0, array.stride[0], 0}, array.where};
}
raw_array as_array(const raw_array& row) {
  return row.exists() ? raw_array{row.data, row.element_bytes, {row.extent[1], 1, 1}, {row.stride[1], 0, 0}, row.where}
                      : row;
}

class select_planner {
 public:
  select_planner(plan& made, const sort_problem& given)
      : made_(made),
        given_(given),
        keys_(in_rows(given.keys[0].from)),
        format_(given.format),
        rows_(keys_.extent[0]),
        length_(keys_.extent[1]),
        k_(in_rows(given.values[0].to).extent[1]) {}

  void add_stages() {
    if (rows_ * k_ == 0) return;
    if (const std::vector<key_word> words = words_of_keys(given_); words.size() == 1) {
      format_ = words[0].format();
      keys_ = take_array(made_.memory, rows_, length_, format_.bytes).to;
      made_.add("pack the keys", pack_word, words[0], flat(keys_), given_.count, whole(given_.count), integer_view{},
                false);
    }
    const tuning& limits = made_.limits;
    const bool is_own = format_.bytes > 0 && !given_.method.vendor;
    const auto choice = threshold_choice::of(k_, limits.threshold_samples, length_);
    if (is_own && k_ <= warp_size && (length_ > limits.longest_sorted_row || rows_ == 1)) {
      add_levels();
    } else {
      const bool by_threshold = is_own && rows_ == 1 && length_ >= limits.least_for_threshold && choice.pays(length_);
      const auto [sorted, order] = by_threshold ? add_threshold(choice) : add_full_sort();
      made_.add("write the indices", copy_order, front_of(order), given_.orders[0], rows_ * k_, whole(rows_ * k_), 0);
      if (given_.format.bytes > 0) {
        return made_.add("write the keys", convert_keys, front_of(sorted), flat(in_rows(given_.values[0].to)),
                         rows_ * k_, whole(rows_ * k_), codec<u64>{}, integer_view{});
      }
    }
    for (std::size_t p = 0; p < given_.keys.size(); ++p)
      made_.add("gather the keys", gather_in_rows, given_.orders[0], in_rows(given_.keys[p].from),
                in_rows(given_.values[p].to));
  }

 private:
  struct sorted_rows {
    raw_array keys;
    raw_array order;
  };

  raw_array in_rows(const raw_array& array) const { return given_.in_rows() ? array : as_row(array); }

  integer_view front_of(raw_array array) const {
    array.extent[1] = k_;
    return flat(array);
  }

  void add_levels() {
    const int code_bytes = larger(format_.bytes, 4);
    const u64 wanted_chunks = larger(made_.limits.selecting_warps * made_.launch.device->processors / rows_, 1);
    for (chunk_selection level{keys_, format_, nullptr, static_cast<u32>(k_), 0, 0, nullptr, nullptr, given_.orders[0]};
         ;) {
      const u64 length = level.keys.extent[1];
      const u64 chunk = larger(round_up(divide_up(length, wanted_chunks), 256), made_.limits.shortest_selection_chunk);
      level.chunk = static_cast<u32>(smaller(chunk, longest_chunk));
      level.chunks = divide_up(length, level.chunk);
      const raw_array chosen = take_array(made_.memory, rows_, level.chunks > 1 ? level.chunks * k_ : 0, code_bytes).to;
      level.chosen_codes = level.chunks > 1 ? chosen.data : nullptr;
      level.chosen_indices = level.chunks > 1 ? made_.memory.take<u64>(chosen.elements()) : nullptr;
      made_.add("select in chunks", select_in_chunks, level);
      if (level.chunks == 1) return;
      level.keys = chosen;
      level.format = {code_bytes, 0, false, false};
      level.indices = level.chosen_indices;
    }
  }

  sorted_rows add_threshold(const threshold_choice& choice) {
    arena& memory = made_.memory;
    const auto take_pairs = [&](u64 count) {
      return sorted_rows{take_array(memory, 1, count, format_.bytes).to,
                         take_array(memory, 1, count, index_bytes(length_)).to};
    };
    const auto add_pair_sort = [&](const sorted_rows& pairs) {
      sort_problem sort = sort_of({{pairs.keys, pairs.keys}});
      sort.values = {{as_array(pairs.order), as_array(pairs.order)}};
      plan_sort(made_, sort);
    };
    const sorted_rows listed = take_pairs(choice.capacity);
    const sorted_rows samples = take_pairs(made_.limits.threshold_samples);
    const threshold_selection task{
        flat(keys_),
        format_,
        length_,
        k_,
        made_.limits.threshold_samples,
        flat(samples.keys),
        flat(samples.order),
        choice.rank,
        choice.capacity,
        memory.take<lane_mask>(round_up(divide_up(length_, warp_size), warp_size)),
        memory.take<marked_keys>(std::size_t{2} * most_filling * made_.launch.device->processors),
        memory.take<threshold_search>(2),
        memory.take<u64>(1),
        flat(listed.keys),
        flat(listed.order)};
    made_.add("draw samples", draw_samples, task);
    add_pair_sort(samples);
    made_.add("list the candidates", list_candidates, task);
    add_pair_sort(listed);
    return listed;
  }

  // Scalars are sorted into a copy, since gathering many by their indices would take longer than the sort.
  sorted_rows add_full_sort() {
    const bool is_packed = format_.bytes > 0 && given_.format.bytes == 0;
    const raw_array sorted =
        given_.format.bytes > 0 ? take_array(made_.memory, rows_, length_, format_.bytes).to : keys_;
    const raw_array order = take_array(made_.memory, rows_, length_, index_bytes(length_)).to;
    std::vector<operand> keys{{keys_, sorted}};
    if (format_.bytes == 0) keys.clear();
    for (std::size_t p = 0; p < given_.keys.size() && format_.bytes == 0; ++p)
      keys.push_back({in_rows(given_.keys[p].from), {}});
    sort_problem sort = sort_of(keys);
    sort.drops_keys = is_packed;
    sort.orders = {flat(order)};
    plan_sort(made_, sort);
    return {sorted, order};
  }

  // The keys are rows. A single one is sorted as a whole array, for which the sort has better kernels.
  sort_problem sort_of(std::vector<operand> keys) const {
    sort_problem sort = format_.bytes > 0 ? given_.by(keys[0], format_) : given_;
    if (format_.bytes > 0) sort.method = {scope::device, 0, given_.method.vendor};
    sort.kind = rows_ == 1 ? division::whole : division::rows;
    sort.parts = {{}, rows_, keys[0].from.extent[1]};
    sort.count = keys[0].from.elements();
    for (operand& part : keys) part = rows_ == 1 ? operand{as_array(part.from), as_array(part.to)} : part;
    sort.keys = std::move(keys);
    sort.values.clear();
    sort.orders.clear();
    return sort;
  }

  plan& made_;
  const sort_problem& given_;  // Its values are the targets of the keys, and its order that of the indices.
  raw_array keys_;             // As rows. They are the packed words, if the keys have fields that fit one.
  key_format format_;          // Of `keys_`. It has 0 bytes if they are not the whole key, or not built in.
  u64 rows_;
  u64 length_;
  u64 k_;
};

}  // namespace

void select(const sort_request& wanted) {
  const sort_problem given = problem_of(wanted);
  carry_out(wanted.call, [&](plan& made) { select_planner(made, given).add_stages(); });
}

}  // namespace psort::detail::gpu
