// The planner for one long array of scalars, or of structures of 16 bytes by a member of 4. To gather such elements by
// an order takes as long as three passes over them, so they move whole.
//
// The survey chooses among the routes that are queued here (route.hpp). Only one of them runs to its end, and the
// values move after it, so they all share their large buffers.
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/merge/split/split_sort.hpp>
#include <psort/backends/gpu/partition/near/near_sort.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>
#include <psort/backends/gpu/plan/passes.hpp>
#include <psort/backends/gpu/plan/survey.hpp>

namespace psort::detail::gpu {
namespace {

bool has_whole_elements(const sort_problem& given) {
  const auto is_array_of_elements = [](const raw_array& array) {
    return array.element_bytes == item_format::element_bytes && array.stride[0] == item_format::element_bytes &&
           reinterpret_cast<std::uintptr_t>(array.data) % item_format::element_bytes == 0;
  };
  const std::span<const key_field> members = given.fields.list;
  return given.format.bytes == 0 && !given.in_rows() && members.size() == 1 && given.fields.pack == nullptr &&
         members[0].format.bytes == sizeof(u32) && members[0].offset % sizeof(u32) == 0 &&
         (members[0].format.ignored == 0 || !given.starts.exists()) && given.keys.size() == 1 && given.values.empty() &&
         given.orders.empty() && is_array_of_elements(given.keys[0].from) && is_array_of_elements(given.keys[0].to);
}

class array_planner {
 public:
  array_planner(plan& made, const sort_problem& given, bool uses_passes, bool may_save = false)
      : made_(made),
        given_(given),
        limits_(made.limits),
        has_elements_(given.format.bytes == 0),
        format_(format_of_keys(given)),
        load_(given, {}),
        may_save_(may_save) {
    if (uses_passes) shape_passes();
    const bool is_known_short =
        uses_passes &&
        known_.span() <= (given.count >= limits_.least_for_three_passes ? limits_.three_passes : limits_.two_passes);
    task_.may.fallback = is_known_short || has_elements_ ? route::all_digits : route::levels;
    task_.may.has_passes = uses_passes && !is_known_short && !(has_elements_ && given.starts.exists());
    if (!has_levels()) return;
    format_.bytes = larger(format_.bytes, 4);
    // Bare keys would be restored from their codes, which lack the ignored bits.
    if (format_.ignored != 0 && load_.payload_bytes() == 0)
      load_.order.bytes = static_cast<int>(index_bytes(given.count));
    if (uses_passes) shape_passes();
  }

  void add_stages() {
    auto* decided = given_.decided != nullptr ? given_.decided : made_.memory.take<decision>(1);
    const guard allowed = whole(given_.count, &decided->route);
    const guard before = whole(given_.count, given_.skip);
    load_.prepare(made_, before);
    values_mark_ = made_.memory.mark();
    if (!reads_raw_keys()) plan_raw_keys(made_, given_, before);
    const std::optional<dense_keys> keys =
        has_elements_ ? std::nullopt : std::optional(dense_keys(made_, given_, format_.bytes, before));
    aim(keys, decided);
    take_memory();

    made_.add("survey", survey, task_);
    const u32 near_routes = near_ ? near_->routes() : 0;
    // The likelier routes go first, since the device would wait while the host launches the others.
    const bool is_full_sort_first = (split_ || near_) && !given_.starts.exists();
    if (is_full_sort_first) add_full_sorts(&decided->route);
    if (split_) add_split(allowed);
    if (split_) made_.part({route::merge}, [&] { split_->add_merge(made_); });
    if (saved_) add_saving(*saved_, allowed.on(route::full_sort | route::near));
    add_near(made_);
    if (reads_raw_keys() && !saved_)
      made_.part({route::all_digits}, [&] { plan_raw_keys(made_, given_, allowed.on(route::full_sort)); });
    if (given_.starts.exists() && has_levels()) {
      made_.add("check the bins", check_below, given_.integers(given_.keys[0].from), given_.count,
                given_.bin_check(made_.report_to(&decided->route)));
    }
    made_.part({.condition = is_full_sort_first ? "if another route has given up" : nullptr},
               [&] { add_full_sorts(is_full_sort_first ? &decided->late_route : &decided->route); });

    const u32 full_sorts = task_.may.fallback | (task_.may.has_passes ? route::digits | route::prefix : 0);
    if (keys) keys->write_back(made_, allowed.on(~u32{route::none}));
    // The passes over all digits search the starts themselves.
    if (const u32 routes = (full_sorts & ~route::all_digits) | (split_ ? u32{route::sorted} : 0); routes != 0)
      made_.part({routes}, [&] { plan_starts(made_, given_, sorted_, allowed.on(routes)); });
    made_.memory.rewind(values_mark_);
    made_.part({full_sorts | near_routes}, [&] {
      load_.deliver(made_, allowed.on(route::full_sort | route::near),
                    split_ || near_ || given_.skip != nullptr ? &decided->mover_tickets : nullptr);
    });
  }

 private:
  bool has_levels() const { return task_.may.fallback == route::levels; }

  // Whether the survey and the near sort can do without the keys that are made from raw ones.
  bool reads_raw_keys() const {
    return given_.raw_keys.exists() && given_.raw_keys.base == 0 && !has_levels() &&
           given_.raw_keys.bytes == format_.bytes && format_.bytes >= 4;
  }

  // Structures in place by a member go through a buffer anyway. If they go there first, one read serves for both.
  bool may_save_first() const {
    if (!may_save_ || !reads_raw_keys() || load_.fields.size() != 1) return false;
    const field& rows = load_.fields[0];
    return rows.is_in_place() && rows.columns == 1 && rows.place.is_contiguous(rows.bytes) && rows.unit() >= 4 &&
           rows.bytes <= limits_.widest_slice && given_.raw_keys.place.stride == rows.place.stride &&
           given_.count * rows.bytes > limits_.cached_bytes;
  }

  void add_saving(const flat_view& saved, const guard& allowed) {
    field& rows = load_.fields[0];
    made_.part({allowed.routes}, [&] {
      made_.add("save the structures, and read their bins out", save_and_read_out, field{rows.place, saved, rows.bytes},
                move_task{{}, given_.count, allowed, &task_.split.decided->mover_tickets}, given_.raw_keys,
                given_.integers(given_.keys[0].from), given_.ceiling);
    });
    rows.place = saved;
  }

  void shape_passes() {
    const item_format items =
        has_elements_
            ? item_format{sizeof(u32), item_format::element_bytes, static_cast<u32>(given_.fields.list[0].offset)}
            : item_format{static_cast<u32>(format_.bytes), static_cast<u32>(load_.payload_bytes())};
    static_cast<radix_sort::shape&>(passes_) = radix_sort::shape::of(made_.launch, items, given_.count);
    known_ = known_window(given_, passes_.digit_bits);
  }

  // Says where the methods read and write.
  void aim(const std::optional<dense_keys>& keys, decision* decided) {
    const operand& callers = given_.keys[0];
    const auto members = [&](const raw_array& array) {
      return integer_view{{array.data + passes_.format.key_offset, array.stride[0]}, sizeof(u32)};
    };
    task_.keys = keys ? keys->from : members(callers.from);
    sorted_ = keys ? given_.integers(callers.to) : members(callers.to);
    task_.keys.is_signed = format_.is_signed;
    task_.ceiling = reads_raw_keys() ? given_.ceiling : no_ceiling;
    if (reads_raw_keys()) task_.keys = given_.raw_keys;
    wants_keys_ = keys && keys->are_wanted;
    input_ = keys ? buffer{keys->from.place.data, load_.input()} : buffer{nullptr, callers.from.data};
    home_ = keys ? buffer{keys->to.place.data, load_.home()} : buffer{nullptr, callers.to.data};
    task_.skip = given_.skip;
    task_.all_digits = known_;
    split_sort::state& shared = task_.split;
    shared.keys = input_.keys;
    shared.set_format(format_);
    passes_.set_format(format_);
    shared.count = static_cast<u32>(given_.count);
    shared.decided = decided;
    shared.starts = given_.starts;
    shared.bins = given_.bins;
    shared.keeps_outside = given_.keeps_outside;
  }

  void take_memory() {
    arena& memory = made_.memory;
    if (has_levels()) {
      levels_.emplace(made_.launch,
                      sample_sort::problem{format_, load_.payload_bytes(), given_.count, given_.parts, given_.count});
      levels_->take_lists(memory);
    }
    if (task_.may.has_passes) task_.of_sample = memory.take<radix_sort::control>(1);
    if (!has_levels()) task_.of_all_digits = memory.take<radix_sort::control>(1);
    const bool has_passes = task_.may.has_passes || !has_levels();
    for (u64*& statuses : passes_.statuses)
      statuses = memory.take<u64>(has_passes ? std::size_t{passes_.tiles} << (passes_.digit_bits - 1) : 0);
    if (has_elements_ && task_.may.has_passes) take_element_lists();

    const bool saves = may_save_first();
    if (may_be_near())
      near_.emplace(made_, given_, saves ? given_.integers(given_.keys[0].from) : task_.keys, task_.split.decided);
    // The sort of tiles reads its counts on every route.
    if (has_levels()) task_.tile_counts = memory.take<sample_sort::list_counters>(1);

    const std::size_t mark = memory.mark();
    if (saves) saved_ = {memory.take(given_.count * load_.fields[0].bytes), load_.fields[0].place.stride};
    buffers_mark_ = memory.mark();
    if (has_passes) take_spare_buffers();
    memory.rewind(buffers_mark_);
    if (levels_) {
      levels_->take_buffers(memory, input_, home_, wants_keys_);
      task_.levels = levels_->opening();
      task_.opens_stably = levels_->opens_stably();
      const sample_sort::partition_state resumed = levels_->resuming();
      PSORT_ASSERT(!has_passes || resumed.data.spare.keys == passes_.spare[0].keys);
      passes_.lists = resumed.lists;
      passes_.resumed_shares = resumed.shares;
      passes_.of_prefix = resumed.data.home;
    }
    memory.rewind(mark);
    if (task_.may.has_passes) weigh_passes(given_, passes_, limits_, task_.may);
    if (near_ && !made_.has_room_for([&](plan& trial) { add_near(trial); })) near_.reset();
    if (near_) task_.near = near_->to_prepare();
    task_.near_bucket = limits_.near_bucket;
    if (may_split()) take_split();
  }

  void take_element_lists() {
    sample_sort::work_lists& lists = passes_.lists;
    lists.capacity = smaller(radix_sort::element_leaf_threads * sample_sort::leaf_items, limits_.longest_leaf);
    lists.leaves_per_level = static_cast<u32>(given_.count / (lists.capacity / 8) + 64);
    lists.leaves = made_.memory.take<sample_sort::short_range>(lists.leaves_per_level);
    lists.counts = made_.memory.take<sample_sort::counters>(1);
  }

  // The first is also the sample sort's, which goes on from there after one pass by a prefix.
  void take_spare_buffers() {
    const item_format& items = passes_.format;
    for (buffer& spare : std::span(passes_.spare).first(task_.may.has_passes || known_.passes > 2 ? 2 : 1)) {
      spare = {made_.memory.take(given_.count * items.room_for_key()),
               made_.memory.take(given_.count * items.payload_bytes)};
      if (items.has_elements()) spare.keys = nullptr;
      if (items.payload_bytes == 0) spare.payload = nullptr;
    }
    passes_.of_prefix = passes_.spare[1];
  }

  u64 weight_of_key() const { return has_elements_ ? 3 * item_format::element_bytes : format_.bytes + load_.weight(); }

  bool may_look_at_order() const {
    return given_.format.bytes != 1 && given_.format.bytes != 2 && !given_.is_often_skipped &&
           may_have_passes(given_) && given_.count > 2 * probes;
  }

  bool is_one_pass() const { return !has_levels() && !task_.may.has_passes && known_.passes == 1; }

  // Other keys than bins gain too little where a lone value travels with them.
  bool may_be_near() const {
    return may_look_at_order() && !is_one_pass() && load_.payload_bytes() > 0 &&
           near_sort::planner::suits(given_, limits_) &&
           (given_.starts.exists() ||
            (!load_.carried && given_.count * weight_of_key() >= limits_.least_weight_for_near));
  }

  // Whether most of what moves does so in place, which the split sort does in one step.
  bool is_mostly_in_place() const {
    return load_.payload_bytes() == 0 ? input_.keys == home_.keys : load_.is_mostly_in_place();
  }

  bool may_split() const {
    // Into other arrays, there is little to save beside a gather of wide rows, one pass or the counting of bins.
    const bool saves_little = weight_of_key() > 2 * widest_row || is_one_pass() || (near_ && given_.starts.exists());
    return may_look_at_order() && (format_.ignored == 0 || !has_elements_) && load_.suits_split() &&
           (is_mostly_in_place() || !saves_little) && given_.count * weight_of_key() >= limits_.least_weight_to_split;
  }

  void add_near(plan& made) const {
    if (!near_) return;
    const std::size_t mark = made.memory.mark();
    made.memory.rewind(buffers_mark_);
    // The near sort finds the starts of bins without sorted keys.
    near_->add_stages(made, input_, {wants_keys_ && !given_.drops_keys ? home_.keys : nullptr, home_.payload},
                      load_.payload_bytes());
    made.memory.rewind(mark);
  }

  void take_split() {
    arena& memory = made_.memory;
    split_sort::problem moved{format_, load_.fields, given_.orders};
    if (load_.carried) moved.fields.push_back(*load_.carried);
    const auto add_keys = [&](void* from, void* to, std::size_t bytes) {
      const auto stride = static_cast<std::ptrdiff_t>(bytes);
      moved.fields.push_back({{static_cast<std::byte*>(from), stride}, {static_cast<std::byte*>(to), stride}, bytes});
    };
    if (has_elements_) add_keys(input_.payload, home_.payload, item_format::element_bytes);
    if (wants_keys_ && !given_.drops_keys) add_keys(input_.keys, home_.keys, format_.bytes);
    if (moved.fields.empty() && moved.orders.empty()) return;
    // It may use what the mover will take anyway.
    made_.reserve_for([&](plan& trial) {
      trial.memory.rewind(values_mark_);
      load_.deliver(trial, whole(given_.count));
    });
    if (has_elements_) task_.split.keys = memory.take<u32>(given_.count);
    split_.emplace(made_.launch, moved, task_.split, memory);
    task_.split = split_->to_prepare();
    // Nothing may move before the bins have been checked.
    const bool is_all_carried_in_place = levels_ && !given_.starts.exists() && load_.order.bytes == 0 &&
                                         input_.keys == home_.keys && input_.payload == home_.payload;
    task_.tiles = is_all_carried_in_place ? split_->tiles() : nullptr;
    task_.may.most_descents_to_split = is_mostly_in_place() ? probes * limits_.most_percent_moved / 100 : 1;
    task_.may.descents_per_pass = load_.fields.empty() ? probes * limits_.percent_moved_per_pass / 100 : 0;
  }

  void add_split(const guard& allowed) {
    made_.part({route::split}, [&] {
      if (has_elements_) {
        made_.add("read the keys out", pack_word, words_of_keys(given_)[0],
                  dense_integers(static_cast<std::byte*>(const_cast<void*>(task_.split.keys)), sizeof(u32)),
                  given_.count, allowed.on(route::split), integer_view{}, false);
      }
      if (reads_raw_keys()) plan_raw_keys(made_, given_, allowed.on(route::split));
      if (task_.tiles != nullptr) levels_->add_ranges(made_, task_.tiles, task_.tile_counts);
      split_->add_split(made_);
    });
  }

  void add_full_sorts(u32* chosen) {
    const guard allowed = whole(given_.count, chosen);
    passes_.input = input_;
    passes_.home = {wants_keys_ ? home_.keys : nullptr, home_.payload};
    passes_.route = chosen;
    passes_.fallback = task_.may.fallback;
    const auto add_passes = [&](u32 routes, radix_sort::control* totals) {
      passes_.routes = routes;
      passes_.totals = totals;
      made_.part({routes}, [&] {
        made_.add("radix sort", format_.bytes == sizeof(u64) ? radix_sort::run<u64> : radix_sort::run<u32>, passes_);
      });
    };
    const bool has_prefix = task_.may.buckets[0] > 0 || task_.may.buckets[1] > 0;
    const u32 by_prefix = has_prefix ? u32{route::prefix} : 0;
    if (task_.may.has_passes) add_passes(route::digits | by_prefix, task_.of_sample);
    if (levels_)
      return made_.part({route::levels | by_prefix},
                        [&] { levels_->add_stages(made_, allowed.on(route::levels | by_prefix)); });
    if (has_prefix)
      made_.part({route::prefix},
                 [&] { made_.add("sort the buckets as leaves", radix_sort::sort_element_leaves, passes_); });
    if (given_.starts.exists()) passes_.bins = given_.bin_check(made_.report_to(passes_.route));
    passes_.has_signed_bins = format_.is_signed;
    passes_.starts = given_.starts;
    passes_.bin_count = given_.bins;
    add_passes(route::all_digits, task_.of_all_digits);
  }

  plan& made_;
  const sort_problem& given_;
  const tuning& limits_;
  bool has_elements_;
  key_format format_;
  cargo load_;
  bool may_save_;
  buffer input_{};
  buffer home_{};
  integer_view sorted_;
  bool wants_keys_ = false;
  std::size_t values_mark_ = 0;   // From here on, the memory is free again when the values move.
  std::size_t buffers_mark_ = 0;  // From here on, each route has the memory to itself.
  std::optional<flat_view> saved_;
  digit_map known_{};
  survey_task task_{};
  radix_sort::state passes_{};
  std::optional<sample_sort::planner> levels_;
  std::optional<split_sort::planner> split_;
  std::optional<near_sort::planner> near_;
};

bool has_room_for_passes(const plan& made, const sort_problem& given) {
  return made.has_room_for([&](plan& trial) { array_planner(trial, given, true).add_stages(); });
}

}  // namespace

bool is_long_array(const plan& made, const sort_problem& given) {
  const tuning& limits = made.limits;
  if (!given.is_whole() || !given.is_own_method() || given.count <= limits.longest_lone_chunk) return false;
  if (given.format.bytes == 0) {
    return given.count >= limits.least_for_whole_elements && has_whole_elements(given) && may_have_passes(given) &&
           has_room_for_passes(made, given);
  }
  return given.count > limits.longest_rank_sort ||
         (may_have_passes(given) && known_window(given, 8).passes <= limits.most_passes_if_short);
}

void plan_long_array(plan& made, const sort_problem& given) {
  // Two passes need no more memory than the sample sort does.
  const bool uses_passes =
      may_have_passes(given) && (known_window(given, 8).passes <= 2 || has_room_for_passes(made, given));
  const auto saving = [&](plan& into) { array_planner(into, given, uses_passes, true).add_stages(); };
  given.raw_keys.exists() && made.has_room_for(saving) ? saving(made)
                                                       : array_planner(made, given, uses_passes).add_stages();
}

}  // namespace psort::detail::gpu
