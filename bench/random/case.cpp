#include "case.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <sstream>

namespace bench::drawn {
namespace {

constexpr double most_bytes = 4e9;

struct dice {
  u64 state;

  double share() { return unit(mix(state++)); }
  bool chance(double probability) { return share() < probability; }
  u32 below(u32 limit) { return static_cast<u32>(share() * limit); }
  // Each power of ten is as likely as another.
  double scale(double low, double high) { return low * std::pow(high / low, share()); }
  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(static_cast<u32>(choices.size()))];
  }
};

value_array draw_value(dice& random) {
  const u32 bytes = random.chance(0.8) ? random.one_of<u32>({1, 2, 4, 4, 4, 8, 8, 8, 12, 16, 24, 32, 48, 64, 96, 200})
                                       : 1 + random.below(200);
  if (bytes <= 8 && (bytes & (bytes - 1)) == 0 && random.chance(0.15)) return {bytes, bytes * (2 + random.below(3))};
  return {bytes, bytes, random.chance(0.1) ? random.one_of<u32>({1, 4, 8}) : 0};
}

void draw_keys(dice& random, test_case& made) {
  using enum key_type;
  if (made.call == operation::select) {
    made.type = f32;
  } else if (made.call == operation::fold) {
    made.type = random.one_of({u32, u32, u64});
  } else if (made.has_segments() || made.call >= operation::rows) {
    made.type = random.one_of({u32, u32, u64, f32});
  } else if (made.call == operation::sort || made.call == operation::argsort) {
    made.type = random.one_of({u8, u16, u32, u32, u32, u32, u64, u64, u128, f16, f32, f32, f64});
  }
  const int width = std::min<int>(8 * static_cast<int>(made.bytes_of_key()), 63);
  const int bits = made.is_float() ? 52 : random.chance(0.4) ? width : 1 + static_cast<int>(random.below(width));
  made.keys.highest = std::ldexp(1, bits) - 1;
  if (made.call == operation::bins) made.keys.highest = std::floor(random.scale(2, static_cast<double>(made.count)));
  made.keys.kind = random.one_of(
      {shape::uniform, shape::uniform, shape::skewed, shape::few, shape::sorted, shape::sorted, shape::reversed});
  made.keys.change = static_cast<disturbance>(made.keys.kind >= shape::sorted ? random.below(5) : 0);
  made.keys.amount = made.keys.change == disturbance::local ? random.scale(1e-7, 1e-3) : random.scale(1e-3, 0.5);
  made.keys.distinct = static_cast<bench::u32>(random.scale(2, 2000));
  if ((made.type != u32 && made.type != u64) || made.only_moves() || made.call == operation::argsort ||
      made.call >= operation::rows)
    return;
  if (random.chance(0.2)) {
    made.element_bytes = random.one_of<bench::u32>({16, 16, 32, 96});
  } else if (made.call == operation::sort && bits > 1 && random.chance(0.15)) {
    made.begin_bit = static_cast<int>(random.below(bits - 1));
    made.end_bit = made.begin_bit + 1 + static_cast<int>(random.below(bits - made.begin_bit));
  }
}

void draw_companion(dice& random, test_case& made) {
  const auto count = static_cast<double>(made.count);
  if (made.call == operation::rows || (made.call == operation::select && random.chance(0.6))) {
    made.rows = static_cast<u64>(random.scale(2, count / 8));
    made.count -= made.count % made.rows;
  }
  made.is_across = made.call == operation::rows && random.chance(0.3);
  if (made.call == operation::select)
    made.k = static_cast<u64>(random.scale(1, count / static_cast<double>(made.rows) / 2));
  if (made.call == operation::fold) made.values = {{4, 4}};
  if (made.call == operation::search) {
    made.k = static_cast<u64>(random.scale(count / 1000, count));
    made.has_sorted_queries = random.chance(0.4);
    made.runs = {0, static_cast<u32>(made.count)};
  }
  if (made.call == operation::merge) {
    made.runs = {0, static_cast<u32>(made.count)};
    const double lead = random.chance(0.5) ? 1 - random.scale(1e-3, 0.5) : 0;
    for (auto cuts = static_cast<int>(random.scale(1, 64)); cuts > 0; --cuts)
      made.runs.push_back(static_cast<u32>(count * (lead + (1 - lead) * random.share())));
    std::ranges::sort(made.runs);
  } else {
    made.copies = made.call == operation::select || made.call == operation::search;
  }
}

}  // namespace

test_case draw(u64 seed) {
  using enum operation;
  dice random{mix(seed)};
  test_case made{std::to_string(seed)};
  made.keys.seed = seed;
  made.call = random.one_of({sort, sort, sort, sort, sort, argsort, bins, bins, segments, listed, permute, gather, rows,
                             select, fold, merge, search});
  made.count = static_cast<u64>(random.scale(1e4, 1e8));
  u32 values = made.call == argsort || made.is_companion() ? 0
               : made.call == gather                       ? 1
                                                           : random.one_of<u32>({0, 0, 1, 1, 1, 2, 2, 3, 5, 8});
  if (made.call == permute) values = std::max(values, 1U);
  double bytes = 32;
  while (made.values.size() < values) bytes += made.values.emplace_back(draw_value(random)).stride;
  made.count = std::min(made.count, static_cast<u64>(most_bytes / bytes));
  draw_keys(random, made);
  if (made.element_bytes > 0) made.count = std::min(made.count, static_cast<u64>(most_bytes / (bytes + 96)));
  made.copies = made.call == gather || (made.call != argsort && random.chance(0.4));
  made.mean_segment = random.scale(3, static_cast<double>(made.count) / 100);
  made.segment_spread = random.chance(0.3) ? 1 : random.scale(2, 1000);
  made.has_gaps = made.call == listed && !made.copies && random.chance(0.5);
  if (made.call >= rows) draw_companion(random, made);
  return made;
}

std::vector<test_case> named_cases() {
  std::vector<test_case> all;
  const auto add = [&](const std::string& name, operation call, u64 count, key_type type, int bits) -> test_case& {
    const key_pattern uniform{.highest = std::ldexp(1, bits) - 1};
    return all.emplace_back(test_case{name + "/" + std::to_string(count), call, count, type, uniform});
  };
  for (const u64 count : {100'000, 1'000'000}) {
    for (const key_type type : {key_type::u16, key_type::u32}) {
      test_case& made = add("short_pairs", operation::sort, count, type, 16);
      made.values = {{4, 4}};
      made.copies = true;
    }
  }
  for (const key_type type : {key_type::f16, key_type::f32}) add("floats", operation::sort, 10'000'000, type, 52);
  for (const u32 bytes : {4, 8, 24, 96}) {
    for (const u64 count : {100'000, 1'000'000, 20'000'000}) {
      test_case& made = add("gather", operation::gather, count, key_type::u32, 32);
      made.values = {{bytes, bytes}};
      made.copies = true;
    }
  }
  const auto select = [&](u64 rows, u64 length, u64 k, key_type type = key_type::f32) -> test_case& {
    test_case& made = add("select", operation::select, rows * length, type, 52);
    made.rows = rows, made.k = k, made.copies = true;
    return made;
  };
  select(1, 1 << 26, 32), select(1, 1 << 26, 2000), select(1, 1'000'000, 100);
  for (const auto& [rows, length, k] : {std::array<u64, 3>{64, 128256, 50}, {1000, 32768, 1024}})
    select(rows, length, k), select(rows, length, k).is_across = true, select(rows, length, k, key_type::f16);
  test_case& search = add("search", operation::search, 1 << 24, key_type::u32, 32);
  search.k = search.count, search.has_sorted_queries = search.copies = true, search.runs = {0, 1 << 24};
  for (const operation call : {operation::merge, operation::sort}) {
    test_case& made = add("merge", call, 10'040'000, key_type::u32, 32);
    made.values = {{8, 8}, {4, 4}};
    made.runs = {0, 10'000'000, 10'040'000};
  }
  for (const u64 length : {32, 1024, 65536}) {
    for (const bool is_across : {false, true}) {
      test_case& made = add("rows", operation::rows, 1 << 25, key_type::f32, 52);
      made.rows = made.count / length, made.is_across = is_across;
    }
  }
  return all;
}

std::vector<test_case> selection_cases() {
  std::vector<test_case> all;
  for (const u64 length : {8, 128, 129, 512, 4096, 32768, 131072, 1'000'000}) {
    for (u64 k = 1; k <= length; k = k < length && 2 * k > length ? length : 2 * k) {
      for (const u64 own : {k, k + 1, k + k / 4, k + k / 2, k + k / 4 * 3}) {
        if (own > length || (own > k && k < 32)) continue;
        test_case& made = all.emplace_back(
            test_case{"sweep", operation::select, (1 << 24) / length * length, key_type::f32, {.highest = 0x1p52}});
        made.rows = made.count / length, made.k = own, made.copies = true;
      }
    }
  }
  return all;
}

const char* name_of(operation call) {
  constexpr const char* names[] = {"sort",   "argsort", "bins",   "segments", "listed", "permute",
                                   "gather", "rows",    "select", "fold",     "merge",  "search"};
  return names[static_cast<int>(call)];
}

std::string describe(const test_case& given) {
  constexpr const char* types[] = {"u8", "u16", "u32", "u64", "u128", "f16", "f32", "f64"};
  constexpr const char* shapes[] = {"uniform", "skewed", "few", "sorted", "reversed"};
  constexpr const char* changes[] = {"", "shifted", "rotated", "appended", "local"};
  const key_pattern& keys = given.keys;
  std::ostringstream text;
  text.precision(2);
  text << name_of(given.call) << (given.copies ? " into, " : ", ") << given.count << ' '
       << types[static_cast<int>(given.type)] << " of " << std::ceil(std::log2(keys.highest + 1)) << " bits";
  if (given.element_bytes > 0) text << " in " << given.element_bytes << " bytes";
  if (given.end_bit > 0) text << " by bits " << given.begin_bit << ".." << given.end_bit;
  text << ", " << shapes[static_cast<int>(keys.kind)];
  if (keys.kind == shape::few) text << ' ' << keys.distinct;
  if (keys.change != disturbance::none) text << ' ' << changes[static_cast<int>(keys.change)] << ' ' << keys.amount;
  if (given.has_segments())
    text << ", lengths " << given.mean_segment << " x" << given.segment_spread << (given.has_gaps ? " with gaps" : "");
  if (given.rows > 1) text << ", " << given.rows << (given.is_across ? " rows across" : " rows");
  if (given.k > 0) text << ", " << given.k << (given.has_sorted_queries ? " sorted" : "") << " wanted";
  if (given.runs.size() > 2) text << ", " << given.runs.size() - 1 << " runs from " << given.runs[1];
  for (const value_array& value : given.values) {
    text << " +" << value.bytes;
    if (value.stride > value.bytes) text << '/' << value.stride;
    if (value.offset > 0) text << '@' << value.offset;
  }
  return text.str();
}

std::vector<u32> bounds_of(const test_case& given) {
  if (!given.runs.empty()) return given.runs;
  dice random{mix(given.keys.seed + 1)};
  std::vector<u32> begins;
  for (u64 r = 0; r <= given.rows && !given.has_segments(); ++r)
    begins.push_back(static_cast<u32>(given.count / given.rows * r));
  if (!given.has_segments()) return begins;
  std::vector<u32> ends;
  const double root = std::sqrt(given.segment_spread);
  for (u64 next = 0; next < given.count;) {
    const auto length = static_cast<u64>(random.scale(given.mean_segment / root, given.mean_segment * root)) + 1;
    const u64 end = std::min(next + length, given.count);
    begins.push_back(static_cast<u32>(next));
    ends.push_back(static_cast<u32>(given.has_gaps ? end - (end - next) / 5 : end));
    next = end;
  }
  if (given.call == operation::segments) ends = {ends.back()};
  if (given.call == operation::listed && random.chance(0.3)) std::ranges::reverse(begins), std::ranges::reverse(ends);
  begins.insert(begins.end(), ends.begin(), ends.end());
  return begins;
}

}  // namespace bench::drawn
