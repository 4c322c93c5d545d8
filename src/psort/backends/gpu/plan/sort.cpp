// The planner of a sort. It checks the contents, lets a method order the keys, and then moves the values. Long arrays
// and keys that must first be packed have files of their own.
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/leaf/group_sort.hpp>
#include <psort/backends/gpu/merge/order_task.hpp>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/partition/sample/sample_sort.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>
#include <psort/backends/gpu/platform/vendor_sort.hpp>

namespace psort::detail::gpu {
namespace {

u64 longest_segment(const sort_problem& given) {
  return given.parts.offsets.exists() ? smaller(given.count, given.bound) : given.parts.length;
}

// Segments, rows and short arrays of scalars.
void plan_leaves(plan& made, const sort_problem& given) {
  key_format widened = given.format;
  widened.bytes = larger(widened.bytes, 4);
  // Bare keys would be restored from their codes, which lack the ignored bits.
  const bool is_one_step = given.is_whole()
                               ? given.count <= made.limits.longest_rank_sort
                               : longest_segment(given) <= sample_sort::class_limit(sample_sort::block_classes - 1);
  cargo load(given, {.moves_keys = dense_keys::need_moving(given, widened.bytes),
                     .needs_order = widened.ignored != 0,
                     .is_one_step = is_one_step});
  sample_sort::planner sorter(made.launch, {widened, load.payload_bytes(), given.count, given.parts,
                                            longest_segment(given), 0, load.numbers_in_rows()});
  sorter.take_lists(made.memory);
  const guard allowed =
      sorter.classifies() ? sorter.add_classing(made, given.bound, given.skip) : plan_checks(made, given);
  load.prepare(made, allowed);
  made.part({}, [&] {
    const dense_keys keys(made, given, widened.bytes, allowed);
    sorter.take_buffers(made.memory, {keys.from.place.data, load.input()}, {keys.to.place.data, load.home()},
                        keys.are_wanted);
    sorter.add_stages(made, allowed);
    keys.write_back(made, allowed);
  });
  load.deliver(made, allowed);
  plan_starts(made, given, given.integers(given.keys[0].to), allowed);
}

void plan_vendor_sort([[maybe_unused]] plan& made, [[maybe_unused]] const sort_problem& given) {
  if constexpr (platform::has_vendor_sorts) {
    const auto coder = codec<u64>::of(given.format);
    const guard allowed = plan_checks(made, given);
    cargo load(given, {.moves_keys = coder.is_float(), .carries = false, .borrows = false});
    load.prepare(made, allowed);
    made.part({}, [&] {
      const auto take = [&](int bytes) { return take_integers(made.memory, given.count, bytes); };
      const integer_view codes = take(given.format.bytes);
      vendor_buffers buffers{
          codes, take(codes.bytes).place.data, load.order, take(load.order.bytes).place.data, nullptr, 0};
      vendor_sort(made.launch, buffers, given.count);
      buffers.temporary = made.memory.take(buffers.temporary_bytes);
      made.add("encode the keys", convert_keys, given.integers(given.keys[0].from), codes, given.count, allowed, coder,
               load.order);
      made.add("the toolkit's radix sort", sort_into_first_buffers, buffers, given.count);
      // Encoding an integer twice gives it back.
      if (given.writes_keys() && !coder.is_float())
        made.add("write the keys", convert_keys, codes, given.integers(given.keys[0].to), given.count, allowed, coder,
                 integer_view{});
    });
    load.deliver(made, allowed);
    plan_starts(made, given, given.integers(given.keys[0].to), allowed);
  }
}

// The kernels that a caller's file compiles read the targets of copy_into.
sort_problem on_copied_keys(plan& made, sort_problem given, const guard& allowed) {
  std::vector<field> copies;
  for (operand& part : given.keys) {
    if (!part.to.exists() || part.to.data == part.from.data) continue;
    add_fields(copies, part.from, part.to, given.in_rows());
    part.from = part.to;
  }
  plan_copy(made, copies, given.count, allowed);
  return given;
}

// A thread, a warp or a block finds the order of each segment.
void plan_groups(plan& made, const sort_problem& asked) {
  const guard allowed = plan_checks(made, asked);
  const sort_problem given = asked.comparison.find != nullptr ? on_copied_keys(made, asked, allowed) : asked;
  cargo load(given, {.moves_keys = true, .carries = false, .needs_order = true});
  load.prepare(made, allowed);
  made.part({}, [&] {
    std::byte* spare = made.memory.take(given.count * 2 * sizeof(u32));
    made.add(
        "a group for each segment",
        [method = given.method, comparison = given.comparison, allowed, spare, order = load.order,
         keys = coded_keys{given.integers(given.keys[0].from), codec<u64>::of(given.format)}](const launcher& launch) {
          const order_task task{launch, method, allowed, order, spare, {}};
          if (comparison.find != nullptr) return comparison.find(comparison.keys, task);
          if constexpr (platform::has_vendor_sorts) {
            if (method.vendor) return find_with_vendor_group(keys, task);
          }
          find_with_group(keys, task);
        });
  });
  load.deliver(made, allowed);
  plan_starts(made, given, given.integers(given.keys[0].to), allowed);
}

// Keys that are small and contiguous move themselves. Of others, the merge sort sorts the indices.
void plan_merge_sort(plan& made, const sort_problem& asked) {
  const guard allowed = plan_checks(made, asked);
  const sort_problem given = on_copied_keys(made, asked, allowed);
  const order_kernels& comparison = given.comparison;
  const flat_view keys = flat_view_of(given.keys[0].from, given.in_rows());
  const bool merges_keys = comparison.carried_bytes > 0;
  const bool writes_keys =
      merges_keys && given.writes_keys() && merge_sort::is_array_of_items(keys, comparison.carried_bytes);
  cargo load(given, {.moves_keys = !writes_keys,
                     .carries = merges_keys && !comparison.has_state && (writes_keys || !given.writes_keys()),
                     .needs_order = !merges_keys});
  if (load.carried && !load.carried->is_in_place()) {
    plan_copy(made, {*load.carried}, given.count, allowed);
    load.carried = load.carried->on_target();
  }
  load.prepare(made, allowed);

  merge_sort::problem merged{given.count, longest_segment(given),
                             given.parts.count == 1 && !given.parts.offsets.exists()};
  merged.item_bytes = merges_keys ? comparison.carried_bytes : load.order.bytes;
  merged.items = merges_keys ? keys.data : load.order.place.data;
  merged.items_are_indices = !merges_keys;
  merged.writes_items = writes_keys || !merges_keys;
  if (merges_keys) {
    merged.payload_bytes = static_cast<u32>(load.payload_bytes());
    merged.payloads = static_cast<std::byte*>(load.home());
    merged.numbers_payloads = !load.carried;
  }
  made.part({}, [&] {
    made.add("merge sort", [method = given.method, comparison, allowed, order = load.order,
                            merges = merge_sort::lay_out(made.memory, merged, made.limits)](const launcher& launch) {
      comparison.find(comparison.keys, {launch, method, allowed, order, nullptr, merges});
    });
  });
  load.deliver(made, allowed);
}

// A range of bits is a scalar whose code ignores the others.
bool are_bits_of_scalars(const sort_problem& given) {
  return given.fields.list.size() == 1 && given.fields.fill_elements && given.fields.pack == nullptr &&
         !given.starts.exists() && given.ceiling == no_ceiling && given.is_own_method() && given.keys.size() == 1 &&
         flat_view_of(given.keys[0].from, false).unit(given.fields.list[0].format.bytes) ==
             given.keys[0].from.element_bytes &&
         (!given.writes_keys() || flat_view_of(given.keys[0].to, false).unit(given.fields.list[0].format.bytes) ==
                                      given.keys[0].to.element_bytes);
}

// Bins that are a member, or that may lie outside, are read where they are.
std::optional<integer_view> raw_keys_of(const sort_problem& given) {
  if (given.raw_keys.exists() || given.keys.size() != 1) return {};
  if (given.format.bytes > 0) {
    integer_view bins = given.integers(given.keys[0].from);
    bins.base = given.first_bin;
    return given.adjusts_keys() ? std::optional(bins) : std::nullopt;
  }
  if (!given.starts.exists() || given.fields.pack != nullptr || given.fields.list[0].format.ignored != 0) return {};
  const key_field& member = given.fields.list[0];
  const integer_view bins{{given.keys[0].from.data + member.offset, given.keys[0].from.stride[0]},
                          member.format.bytes,
                          member.format.is_signed};
  if (bins.place.unit(bins.bytes) != static_cast<u32>(bins.bytes) || (bins.bytes < 4 && given.ceiling == no_ceiling))
    return {};
  return bins;
}

// A long array makes its keys only on the routes that need them.
void plan_by_raw_keys(plan& made, const sort_problem& given, const integer_view& raw) {
  const key_format format{larger(raw.bytes, 4), 0, raw.is_signed && given.ceiling == no_ceiling, false};
  sort_problem inner = given.by(take_array(made.memory, given.count, 1, format.bytes), format);
  inner.raw_keys = raw;
  inner.first_bin = 0;
  inner.drops_keys = true;
  if (given.writes_keys() && !given.drops_keys) inner.values.push_back(given.keys[0]);
  if (is_long_array(made, inner)) return plan_long_array(made, inner);
  plan_raw_keys(made, inner, whole(given.count, given.skip));
  inner.raw_keys = {};
  inner.ceiling = no_ceiling;
  plan_sort(made, inner);
}

// The starts are searched among sorted bins.
void plan_with_sorted_copy(plan& made, sort_problem given) {
  given.keys[0].to = take_array(made.memory, given.count, 1, given.format.bytes).to;
  given.drops_keys = true;
  plan_sort(made, given);
}

}  // namespace

void plan_sort(plan& made, const sort_problem& given) {
  made.part({}, [&] {
    if (given.count == 0 || given.parts.count == 0) return plan_starts(made, given, {}, plan_checks(made, given));
    if (try_transposed_sort(made, given)) return;
    if (are_bits_of_scalars(given) && given.format.bytes == 0)
      return plan_sort(made, given.by(given.keys[0], given.fields.list[0].format));
    const std::optional<integer_view> raw = raw_keys_of(given);
    if (!raw && given.format.bytes > 0 && given.starts.exists() && !given.writes_keys())
      return plan_with_sorted_copy(made, given);
    if (!given.adjusts_keys() && is_long_array(made, given)) return plan_long_array(made, given);
    if (raw) return plan_by_raw_keys(made, given, *raw);
    if (given.format.bytes == 0 && !given.fields.list.empty()) return plan_packed_sort(made, given);
    if (given.method.who != scope::device) return plan_groups(made, given);
    if (given.comparison.find != nullptr) return plan_merge_sort(made, given);
    // The toolkit's sort would clear an error that the caller left pending.
    if (given.is_whole() && !given.is_own_method() && platform::has_pending_error()) {
      sort_problem own = given;
      own.method.vendor = false;
      return plan_sort(made, own);
    }
    given.is_whole() && !given.is_own_method() ? plan_vendor_sort(made, given) : plan_leaves(made, given);
  });
}

void sort(const sort_request& wanted) {
  const sort_problem given = problem_of(wanted);
  carry_out(wanted.call, [&](plan& made) { plan_arranged_sort(made, given, wanted.group); });
}

bool try_sort_listed(const sort_request& wanted) {
  const sort_problem given = problem_of(wanted);
  if (given.count == 0 || (given.format.bytes == 0 && words_of_keys(given).size() > 1)) return false;
  carry_out(wanted.call, [&](plan& made) { plan_sort(made, given); });
  return true;
}

}  // namespace psort::detail::gpu
