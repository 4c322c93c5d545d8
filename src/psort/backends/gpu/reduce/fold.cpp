// The planner of every fold. Integer parts that fit one word are packed for the length of the call, unless it has
// segments.
#include <psort/backends/gpu/reduce/fold_steps.hpp>

namespace psort::detail::gpu {
namespace {

fold_problem problem_of(const fold_request& wanted) {
  fold_problem given{gpu::problem_of(wanted.keys),
                     wanted.sorts,
                     wanted.mark_heads,
                     wanted.values.runs != nullptr ? wanted.values : keys_only_kernels(),
                     {}};
  if (given.has_segments()) given.outputs.offsets = given.sort.parts.offsets;
  for (const argument& item : wanted.keys.call.arguments) {
    if (item.purpose == role::run_starts) given.outputs.starts = integers_of(item, false);
    if (item.purpose == role::run_ids) given.outputs.ids = integers_of(item, false);
  }
  return given;
}

// `callers_count` has 0 bytes if the call returns its count.
void plan_fold(plan& made, const fold_problem& given, const integer_view& callers_count) {
  const sort_problem& sort = given.sort;
  const integer_view result = callers_count.bytes > 0 ? callers_count : made.result_slot(0);
  if (sort.count == 0 && !given.has_outputs()) return made.add_clearing(result.place.data, result.bytes);
  const run_count count{made.memory.take<u64>(1), result};

  const std::vector<key_word> words = words_of_keys(sort);
  const bool packs =
      given.sorts && sort.kind == division::whole && sort.count > 0 && words.size() == 1 && words[0].decodes;
  key_word word = packs ? words[0] : key_word{};
  const bool narrows = word.may_narrow(sort, made.limits) && !given.has_outputs();
  const operand codes = take_array(made.memory, packs ? sort.count : 0, 1, word.format().bytes);
  const auto by = [&](const operand& keys, const key_format& format) {
    fold_problem packed = given;
    packed.sort = sort.by(keys, format);
    return packed;
  };
  fold_steps steps(made, packs ? by(codes, word.format()) : given);

  auto* ranges = reinterpret_cast<word_ranges*>(made.memory.take(sizeof(word_ranges) + steps.zeroed_bytes()));
  auto* zeroed = reinterpret_cast<std::byte*>(ranges + 1);
  made.add_clearing(ranges, sizeof(word_ranges) + steps.zeroed_bytes());
  word.ranges = narrows ? ranges : nullptr;
  const integer_view packed = dense_integers(codes.to.data, codes.to.element_bytes);
  if (packs) made.add("pack the keys", pack_word, word, packed, sort.count, whole(sort.count), integer_view{}, false);
  if (narrows) {
    made.part({.condition = narrow_condition}, [&] {
      fold_steps(made, by(narrowed(codes), narrow_format)).add_stages(&ranges->skips_narrow, zeroed, count);
    });
  }
  made.part({.condition = narrows ? wide_condition : nullptr},
            [&] { steps.add_stages(narrows || steps.has_shortcuts() ? &ranges->skips_wide : nullptr, zeroed, count); });
  if (!packs) return;
  key_word targets = words_of_keys(sort, false)[0];
  targets.ranges = word.ranges;
  made.add("unpack the keys", unpack_word, targets, packed, sort.count, whole(sort.count), count.own);
}

}  // namespace

std::size_t fold(const fold_request& wanted) {
  const fold_problem given = problem_of(wanted);
  const argument& last = wanted.keys.call.arguments.back();
  const integer_view count = last.purpose == role::count ? integers_of(last, false) : integer_view{};
  return carry_out(wanted.keys.call, [&](plan& made) { plan_fold(made, given, count); });
}

}  // namespace psort::detail::gpu
