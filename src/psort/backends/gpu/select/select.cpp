// The planner of select_k. Blocks select a k that they have room for (pieces.cu), and a threshold any other
// (threshold.cu). A sort is as fast where k is much of a segment, and serves keys of more than one word.
#include <cmath>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/move/transpose.hpp>
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>
#include <psort/backends/gpu/select/kernels.hpp>
#include <psort/backends/gpu/select/planning.hpp>
#include <utility>

namespace psort::detail::gpu {
namespace {

enum class selection : u8 { by_blocks, by_threshold, by_sorting };

// Its values are the targets of the keys, and its order that of the indices.
class select_planner {
 public:
  select_planner(const sort_problem& given, bool has_nans_first)
      : given_(given), words_(words_of_keys(given)), has_rows_(given.kind != division::whole) {
    const raw_array& target = given.values[0].to;
    keys_.k = target.extent[has_rows_ ? 1 : 0];
    keys_.format = words_.size() == 1 ? words_[0].format() : given.format;
    keys_.is_inverted = has_nans_first && keys_.format.exponent > 0;
    keys_.format.descending &= !keys_.is_inverted;
    outputs_.indices = given.orders[0];
    if (given.format.bytes > 0) outputs_.keys = {flat_view_of(target, has_rows_), given.format.bytes};
    usual_ = given.count / larger(given.parts.count, 1);
    longest_ = given.parts.offsets.exists() ? smaller(given.count, given.bound) : given.parts.length;
  }

  selection method(const plan& made) const {
    const tuning& limits = made.limits;
    if (keys_.format.bytes == 0 || given_.method.vendor || longest_ >= longest_selected || keys_.k == 0 || usual_ == 0)
      return selection::by_sorting;
    const bool is_little = given_.count <= u64{limits.longest_lone_chunk} * made.launch.device->processors;
    const bool is_lone_launch = is_little && given_.parts.count <= u64{4} * made.launch.device->processors &&
                                keys_.k <= limits.longest_lone_chunk;
    const u64 candidates = candidates_with(sampling_threads(made));
    if (given_.is_whole() && given_.count <= limits.longest_rank_sort) {
      if (keys_.k > limits.longest_lone_chunk) return selection::by_sorting;
    } else if (given_.is_whole() && keys_.k > limits.most_selected_by_one_block) {
      const bool is_large = keys_.k > limits.most_selected_in_levels + given_.count / limits.keys_per_selected;
      if (candidates <= limits.longest_rank_sort || (is_large && candidates <= usual_ / 4))
        return selection::by_threshold;
    }
    // A sort of rows is slowest for short ones, whose candidates fit the list of one warp.
    const u64 most_in_a_row = larger(usual_ / 7, smaller(usual_ / 5, 3 * warp_size));
    if (keys_.k <= selecting_items / 2 * most_threads(made) &&
        (is_lone_launch || (usual_ > limits.longest_sorted_row && keys_.k <= most_in_a_row)))
      return selection::by_blocks;
    const bool pays = given_.count >= limits.least_for_threshold && usual_ > limits.shortest_selection_piece / 2 &&
                      candidates <= usual_ / 2;
    return pays ? selection::by_threshold : selection::by_sorting;
  }

  void add_stages(plan& made) {
    keys_.allowed = plan_checks(made, given_);
    if (given_.parts.count * keys_.k == 0 || given_.count == 0) return;
    const selection chosen = method(made);
    if (words_.size() == 1) {
      keys_.keys = take_integers(made.memory, given_.count, keys_.format.bytes);
      made.add("pack the keys", pack_word, words_[0], keys_.keys, given_.count, keys_.allowed, integer_view{}, false);
    } else if (given_.format.bytes > 0) {
      raw_array scalars = given_.keys[0].from;
      if (given_.in_rows() && lies_across(scalars) && given_.count >= made.limits.least_to_transpose) {
        scalars = take_like_keys(made, given_.format.bytes).to;
        made.add("transpose", transpose, given_.keys[0].from, scalars, keys_.allowed);
      }
      keys_.keys = {flat_view_of(scalars, given_.in_rows()), given_.format.bytes};
    }
    chosen == selection::by_blocks      ? add_levels(made)
    : chosen == selection::by_threshold ? add_threshold(made)
                                        : add_sort(made);
    for (std::size_t p = 0; p < given_.keys.size() && given_.format.bytes == 0; ++p) {
      const raw_array& target = given_.values[p].to;
      made.add("gather the keys", gather_fronts, keys_, outputs_.indices,
               flat_view_of(given_.keys[p].from, given_.in_rows()), flat_view_of(target, has_rows_),
               target.element_bytes);
    }
  }

 private:
  operand take_like_keys(plan& made, std::size_t bytes) const {
    return take_array(made.memory, given_.keys[0].from.extent[0], given_.keys[0].from.extent[1], bytes);
  }

  // The block also needs some memory for its bins.
  u32 most_threads(const plan& made) const {
    const std::size_t fitting =
        (made.launch.device->shared_bytes_per_block - 4096) / keys_.item_bytes() / selecting_items;
    return static_cast<u32>(power_of_two_at_most(smaller(fitting, made.limits.most_selecting_threads)));
  }

  threshold_room room_with(u32 threads) const { return threshold_room::of(keys_.k, selecting_items * threads, usual_); }
  u64 candidates_with(u32 threads) const {
    const threshold_room room = room_with(threads);
    return room.least + (usual_ * room.per_keys >> 16);
  }

  // One block ranks the sample of a segment, which takes longer than to sort some more candidates.
  u32 sampling_threads(const plan& made) const {
    const u64 enough =
        given_.parts.count > u64{2} * made.launch.device->processors ? usual_ / 64 : usual_ / selecting_items;
    auto threads = static_cast<u32>(power_of_two_at_most(larger(smaller(enough, most_threads(made)), warp_size)));
    const auto will_do = [&](u64 fewer) {
      const u64 now = candidates_with(threads);
      return (fewer - now) * given_.parts.count <= u64{16} * threads &&
             (fewer <= made.limits.longest_rank_sort || now > made.limits.longest_rank_sort);
    };
    while (threads > most_threads(made) / 8 && threads > warp_size && will_do(candidates_with(threads / 2)))
      threads /= 2;
    return threads;
  }

  void add_levels(plan& made) const {
    const tuning& limits = made.limits;
    const segments& parts = given_.parts;
    const auto processors = static_cast<u64>(made.launch.device->processors);
    const u64 most = most_threads(made);
    const u64 width = smaller(round_up(keys_.k + keys_.k / 8 + 8, 16), selecting_items / 2 * most);
    // Smaller blocks hide each other's barriers.
    const u64 busy = smaller(usual_ / (parts.count > 2 * processors ? 32 : 8), most / 2);
    const u64 roomy = divide_up(width, width <= selecting_items / 2 * warp_size ? selecting_items / 2 : 3);
    const u64 threads = smaller(power_of_two_at_least(larger(larger(roomy, busy), warp_size)), most);

    // The pieces fill the device, unless their candidates would then take too long or too much memory.
    const u64 bytes = larger(given_.count * keys_.format.bytes / 10, limits.selection_bytes);
    const u64 slot_bytes = (parts.offsets.exists() ? 2 : 1) * width * (keys_.code_bytes() + sizeof(u32));
    const u64 blocks = processors * smaller(1024 / threads, 16);
    u64 span = larger(larger(divide_up(given_.count, blocks), u64{limits.shortest_selection_piece}),
                      larger(8 * width, given_.count / larger(bytes * 4 / 5 / slot_bytes, 1)));
    if (usual_ >= span || !parts.offsets.exists()) span = divide_up(usual_, larger(usual_ / span, 1));

    piece_selection level{keys_, outputs_, static_cast<u32>(threads), static_cast<u32>(width), {}, {span}, 0};
    for (;;) {
      const u64 slots =
          parts.offsets.exists() ? (given_.count / span + 1) * 2 : parts.count * divide_up(longest_, span);
      level.items = !parts.offsets.exists() ? slots
                    : level.from.span == 0  ? parts.count + (span < longest_ ? divide_up(given_.count, span) : 0)
                                            : divide_up(given_.count, level.from.span);
      if (span < longest_)
        level.to = {span, made.memory.take(slots * width * keys_.code_bytes()), made.memory.take<u32>(slots * width)};
      made.add("select in each piece", select_in_pieces, level);
      if (span >= longest_) return;
      const u64 pieces = divide_up(longest_, span);
      const u64 together = larger(u64{4} * limits.shortest_selection_piece / width, 8);
      span *= pieces <= together ? pieces : smaller(together, static_cast<u64>(std::sqrt(pieces)) + 1);
      level.from = std::exchange(level.to, {span});
    }
  }

  void add_threshold(plan& made) const {
    arena& memory = made.memory;
    const segments& parts = given_.parts;
    const u32 threads = sampling_threads(made);
    const threshold_room room = room_with(threads);
    segments lists{{}, parts.count, candidates_with(threads)};
    u64 places = lists.count * lists.length;
    u64 slots = parts.count * divide_up(longest_, marked_length);
    if (parts.offsets.exists()) {
      lists.offsets = take_integers(memory, parts.count + 1, sizeof(u64));
      lists.length = places = parts.count * room.least + (given_.count * room.per_keys >> 16);
      slots = given_.count / marked_length + parts.count;
    }
    const bool in_rows = !parts.offsets.exists() && parts.count > 1;
    const auto take_lists = [&](std::size_t bytes) {
      return take_array(memory, in_rows ? lists.count : places, in_rows ? lists.length : 1, bytes);
    };
    const operand codes = take_lists(keys_.code_bytes());
    const operand positions = take_lists(sizeof(u32));
    u32* totals = memory.take<u32>(parts.count);
    made.part({}, [&] {
      made.add("list the keys up to a threshold", list_candidates,
               threshold_selection{keys_, threads, room.least, room.per_keys, lists,
                                   memory.take(parts.count * keys_.item_bytes()), slots,
                                   memory.take<lane_mask>(slots * marking_threads), memory.take<u32>(slots), totals,
                                   codes.to.data, reinterpret_cast<u32*>(positions.to.data)});
    });
    const key_format format{keys_.code_bytes(), 0, false, false};
    const u64 expected = expected_candidates(keys_.k, selecting_items * threads, static_cast<u32>(usual_));
    if (given_.is_whole() && expected <= smaller(made.limits.longest_rank_sort, made.limits.most_ranked_outliers)) {
      // The rank sort can leave out the padding, which is most of a short list.
      const buffer list{codes.to.data, positions.to.data};
      sample_sort::planner sorter(made.launch, {format, sizeof(u32), places, {}, places, expected});
      sorter.take_buffers(memory, list, list, true);
      sorter.add_stages(made, whole(places, keys_.allowed.verdict), totals);
    } else {
      const division kind = in_rows ? division::rows : parts.offsets.exists() ? division::segments : division::whole;
      sort_problem sort{{scope::device, 0, false}, kind, lists, places, ~std::size_t{0}, {codes}, format};
      sort.values = {positions};
      sort.skip = keys_.allowed.verdict;
      plan_sort(made, sort);
    }
    const sorted_lists sorted{lists, dense_integers(codes.to.data, keys_.code_bytes()), true,
                              dense_integers(positions.to.data, sizeof(u32)), false};
    made.add("write the results", write_fronts, keys_, sorted, outputs_);
  }

  // Scalars are sorted into a copy, since gathering many by their indices would take longer than the sort.
  void add_sort(plan& made) const {
    sort_problem sort = given_;
    sorted_lists sorted{
        given_.parts, {}, keys_.is_inverted, take_integers(made.memory, given_.count, index_bytes(given_.count)), true};
    if (keys_.format.bytes > 0) {
      const raw_array& shape = given_.keys[0].from;
      operand scalars = array_at(keys_.keys.place.data, shape.extent[0], shape.extent[1], keys_.format.bytes);
      if (keys_.keys.place.data == shape.data || keys_.is_inverted)
        scalars.to = take_like_keys(made, keys_.format.bytes).to;
      if (keys_.keys.place.data == shape.data) scalars.from = shape;
      sorted.keys = dense_integers(scalars.to.data, keys_.format.bytes);
      if (keys_.is_inverted) {
        made.add("encode the keys", convert_keys, keys_.keys, sorted.keys, given_.count, keys_.allowed,
                 codec<u64>::of(keys_.format), integer_view{});
      }
      sort = keys_.is_inverted ? given_.by({scalars.to, scalars.to}, {keys_.format.bytes, 0, false, true})
                               : given_.by(scalars, keys_.format);
      sort.method = {scope::device, 0, given_.method.vendor};
      sort.drops_keys = !outputs_.keys.exists();
    }
    sort.skip = keys_.allowed.verdict;
    sort.numbers_flat = true;
    sort.values.clear();
    sort.orders = {sorted.positions};
    plan_sort(made, sort);
    made.add("write the results", write_fronts, keys_, sorted, outputs_);
  }

  const sort_problem& given_;
  std::vector<key_word> words_;
  bool has_rows_;  // The outputs have.
  // They are the packed words, if the keys have fields that fit one. Their format has 0 bytes if they are not the whole
  // key, or not built in.
  selected_keys keys_{};
  selection_outputs outputs_{};
  u64 usual_;
  u64 longest_;
};

}  // namespace

void select(const sort_request& wanted) {
  sort_problem given = problem_of(wanted);
  given.orders = {integers_of(argument_for(role::indices, wanted.call.arguments), given.kind != division::whole)};
  carry_out(wanted.call, [&](plan& made) { select_planner(given, wanted.has_nans_first).add_stages(made); });
}

}  // namespace psort::detail::gpu
