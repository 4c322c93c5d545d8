// The planner for built-in keys that are not one array of scalars: lexicographic parts, members, functions and long
// keys. Each is a tuple of fields, whose codes are packed into words of up to 8 bytes (keys/words.hpp).
//
// If one word holds all the fields, it is sorted as the key, together with the values. Elements that consist of integer
// fields are then unpacked from it, and all others move like a value. Of a longer tuple, an order is sorted by each
// word in turn, from the least significant, and everything then moves once. That is a radix sort with words for digits
// (Knuth, The Art of Computer Programming, volume 3, section 5.2.5).
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>

namespace psort::detail::gpu {
namespace {

operand take_like_keys(plan& made, const sort_problem& given, std::size_t bytes) {
  return take_array(made.memory, given.keys[0].from.extent[0], given.keys[0].from.extent[1], bytes);
}

void plan_one_word(plan& made, const sort_problem& given, key_word word, const guard& allowed) {
  const bool unpacks = word.decodes && given.ceiling == no_ceiling && given.writes_keys() && !given.has_gaps();
  if (word.may_narrow(given, made.limits)) {
    word.ranges = made.memory.take<word_ranges>(1);
    made.add_clearing(word.ranges, sizeof(word_ranges));
  }
  const operand codes = take_like_keys(made, given, word.format().bytes);
  const integer_view words = dense_integers(codes.to.data, codes.to.element_bytes);
  made.add("pack the keys", pack_word, word, words, given.count, allowed, integer_view{}, false);

  sort_problem inner = given.by(codes, word.format());
  inner.skip = allowed.verdict;
  inner.drops_keys = !unpacks;
  if (given.writes_keys() && !unpacks) inner.values.insert(inner.values.end(), given.keys.begin(), given.keys.end());
  if (word.ranges == nullptr) {
    plan_sort(made, inner);
  } else {
    inner.skip = &word.ranges->skips_narrow;
    made.part({.condition = narrow_condition}, [&] { plan_sort(made, inner.by(narrowed(codes), narrow_format)); });
    inner.skip = &word.ranges->skips_wide;
    made.part({.condition = wide_condition}, [&] { plan_sort(made, inner); });
  }
  if (!unpacks) return;
  key_word targets = words_of_keys(given, false)[0];
  targets.ranges = word.ranges;
  made.add("unpack the keys", unpack_word, targets, words, given.count, allowed, nullptr);
}

void plan_words_in_turn(plan& made, const sort_problem& given, const std::vector<key_word>& words,
                        const guard& allowed) {
  cargo load(given, {.moves_keys = true, .carries = false, .needs_order = true});
  load.prepare(made, allowed);
  const operand order =
      array_at(load.order.place.data, given.keys[0].from.extent[0], given.keys[0].from.extent[1], load.order.bytes);
  for (const key_word& word : words) {
    made.part({}, [&] {
      const operand codes = take_like_keys(made, given, word.format().bytes);
      made.add("pack a word of the keys", pack_word, word, dense_integers(codes.to.data, codes.to.element_bytes),
               given.count, allowed, load.order, &word == words.data());
      sort_problem inner = given.by(codes, word.format());
      inner.values = {order};
      inner.orders.clear();
      inner.skip = allowed.verdict;
      inner.drops_keys = true;
      plan_sort(made, inner);
    });
  }
  load.deliver(made, allowed);
}

}  // namespace

void plan_packed_sort(plan& made, const sort_problem& given) {
  // Packing reads all bins and all listed segments whatever they are, so the inner sort can check those.
  const guard allowed =
      given.starts.exists() || given.has_gaps() ? guard{given.skip, given.parts} : plan_checks(made, given);
  const std::vector<key_word> words = words_of_keys(given);
  words.size() == 1 ? plan_one_word(made, given, words[0], allowed) : plan_words_in_turn(made, given, words, allowed);
}

}  // namespace psort::detail::gpu
