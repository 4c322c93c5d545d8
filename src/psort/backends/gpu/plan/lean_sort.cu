// A stable sort in place that takes memory for only a small part of the array, a window, at about four times the cost.
//
// 1. Each window's worth of the array is sorted by itself, and is then a run. Runs are divided into pages.
// 2. The pages of some neighbouring runs are put in the order of their first keys, a slice of every page at a time.
// 3. Take any number of those pages from the front. Of each run, only the last page among them can hold keys that go
//    after a later page's first. So once they are sorted, all but a page for each run are in their final places. A
//    window therefore slides over the pages, and sorts them together with what the previous window has left over. A tag
//    says which run a key came from, and breaks ties.
//
// With more runs than one such merge can take, steps 2 and 3 are repeated. Runs and pages are counted from the end of
// the array, so the only partial page is the very first, which stays where it is. Every step permutes the data, so a
// bad comparator loses nothing. Ordering blocks by their first keys follows Kronrod, "An optimal ordering algorithm
// without a field of operation" (1969).
#include <algorithm>
#include <cmath>
#include <psort/backends/gpu/for_each.cuh>
#include <psort/backends/gpu/keys/words.hpp>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u64 most_runs = 255;       // A tag has one byte, and 0 is left for a run that has only the partial page.
constexpr u64 windows_per_rest = 4;  // What a window leaves over is at most so much smaller.
constexpr u64 shortest_window = 256;

// The pages of a merge, which start at `first`.
struct page_order {
  integer_view order;
  u64 first;
  u64 length;
  u64 per_run;
  u64 lacking;  // The pages that the first run has fewer.

  PSORT_DEVICE u64 tag_at(u64 place) const {
    return ((place < first ? 0 : order.load((place - first) / length) + 1) + lacking + per_run - 1) / per_run;
  }
};

struct list_slice {
  page_order pages;
  range slice;
  listed_places places;

  PSORT_DEVICE void operator()(u64 i) const {
    const u64 page = i / slice.size();
    const u64 place = pages.first + slice.first + (i - page * slice.size());
    places.sources.store(i, place + pages.order.load(page) * pages.length);
    places.targets.store(i, place + page * pages.length);
  }
};

struct tag_window {
  page_order pages;
  u64 first;
  u64 left_over;
  const u8* kept;
  u8* tags;

  PSORT_DEVICE void operator()(u64 i) const {
    tags[i] = i < left_over ? kept[i] : static_cast<u8>(pages.tag_at(first + i));
  }
};

struct count_before {
  integer_view sorted;
  u64 count;
  integer_view starts;

  PSORT_DEVICE void operator()(u64 bin) const {
    starts.store(bin, starts.load(bin) + partition_point(u64{0}, count, [&](u64 i) { return sorted.load(i) < bin; }));
  }
};

operand in_place(const raw_array& array) { return {array, array}; }

class lean_planner {
 public:
  lean_planner(plan& made, const sort_problem& given, u64 window, u64 runs)
      : made_(made), given_(given), window_(window), runs_(runs), page_(window / runs / windows_per_rest) {}

  void add_stages() {
    if (given_.starts.exists()) add_check();
    std::vector<field> copies;
    for (const std::vector<operand>* arrays : {&given_.keys, &given_.values}) {
      for (const operand& array : *arrays) {
        if (array.from.data != array.to.data) add_fields(copies, array.from, array.to, false);
        (arrays == &given_.keys ? keys_ : values_).push_back(array.to);
      }
    }
    plan_copy(made_, copies, given_.count, allowed(given_.count));
    for (const integer_view& order : given_.orders) {
      made_.add("number the keys", copy_order, integer_view{}, order, given_.count, allowed(given_.count), 0);
      values_.push_back(order.place.as_array(given_.count, order.bytes));
    }

    u64 run = window_ / page_ * page_;
    for_each_part(run, [&](range part) {
      sort_problem sort = sort_of(slices(keys_, part));
      for (const raw_array& value : slices(values_, part)) sort.values.push_back(in_place(value));
      plan_sort(made_, sort);
    });
    for (; run < given_.count; run *= runs_) {
      for_each_part(run * runs_, [&](range part) {
        if (part.size() > run) add_merge(part, run);
      });
    }
    if (given_.starts.exists()) add_starts();
  }

 private:
  guard allowed(u64 count) const { return whole(count, verdict_); }

  template <class Planner>
  void for_each_part(u64 length, const Planner& planner) {
    for (u64 last = given_.count; last > 0 && made_.memory.bytes() <= made_.limit; last -= smaller(length, last))
      made_.part({}, [&] { planner(range{last - smaller(length, last), last}); });
  }

  static std::vector<raw_array> slices(std::vector<raw_array> arrays, range part) {
    for (raw_array& array : arrays) array = array.slice(part.first, part.size());
    return arrays;
  }

  // A sort in place of other keys like the call's, without values or bins.
  sort_problem sort_of(const std::vector<raw_array>& keys) const {
    const u64 count = keys[0].extent[0];
    sort_problem sort{given_.method, division::whole, {{}, 1, count},   count, unbounded, {},
                      given_.format, given_.fields,   given_.comparison};
    for (const raw_array& part : keys) sort.keys.push_back(in_place(part));
    if (sort.comparison.keys != nullptr)
      sort.comparison.keys = made_.keep(sort.comparison.relocate(sort.comparison.keys, keys.data()));
    sort.ceiling = given_.ceiling;
    sort.skip = verdict_;
    return sort;
  }

  integer_view bins_among(const std::vector<raw_array>& keys) const {
    const sort_problem sort = sort_of(keys);
    integer_view bins = sort.integers(keys[0]);
    bins.base = given_.first_bin;
    if (sort.format.bytes > 0) return bins;
    const key_word word = words_of_keys(sort)[0];
    bins = take_integers(made_.memory, sort.count, word.format().bytes);
    bins.is_signed = word.format().is_signed;
    made_.add("pack the bins", pack_word, word, bins, sort.count, allowed(sort.count), integer_view{}, false);
    return bins;
  }

  void add_check() {
    u32* verdict = &given_.decided->route;
    made_.add_clearing(verdict, sizeof *verdict);
    std::vector<raw_array> sources;
    sources.reserve(given_.keys.size());
    for (const operand& part : given_.keys) sources.push_back(part.from);
    for_each_part(window_, [&](range part) {
      if (given_.keeps_outside) return;
      index_check check = given_.bin_check(made_.report_to(verdict));
      check.origin += part.first;
      made_.add("check the bins", check_below, bins_among(slices(sources, part)), part.size(), check);
    });
    verdict_ = verdict;
  }

  void add_starts() {
    made_.add("clear the starts", for_each<fill_integers>, verdict_, given_.bins + 1, fill_integers{given_.starts, 0});
    for_each_part(window_, [&](range part) {
      made_.add("count the keys before each bin", for_each<count_before>, verdict_, given_.bins + 1,
                count_before{bins_among(slices(keys_, part)), part.size(), given_.starts});
    });
  }

  std::vector<field> fields_of(range part) const {
    std::vector<field> fields;
    for (const std::vector<raw_array>* arrays : {&keys_, &values_}) {
      for (const raw_array& array : slices(*arrays, part)) add_fields(fields, array, array, false);
    }
    return fields;
  }

  void add_merge(range part, u64 run) {
    const u64 count = part.size() / page_;
    const u64 per_run = run / page_;
    const page_order pages{take_integers(made_.memory, count, sizeof(u32)), part.last - count * page_, page_, per_run,
                           round_up(count, per_run) - count};
    std::vector<raw_array> heads = slices(keys_, {pages.first, pages.first + count});
    for (raw_array& array : heads) array.stride[0] *= static_cast<std::ptrdiff_t>(page_);
    sort_problem sort = sort_of(heads);
    for (operand& array : sort.keys) array.to = {};
    sort.orders = {pages.order};
    plan_sort(made_, sort);

    const u64 width = larger(window_ / count, 1);
    for (u64 first = 0; first < page_; first += width)
      made_.part({}, [&] { add_slice_move(pages, count, {first, smaller(first + width, page_)}); });

    const u64 left_over = divide_up(part.size(), run) * page_;
    u8* kept = made_.memory.take<u8>(left_over);
    for (u64 first = part.first; first == part.first || first + left_over < part.last; first += window_ - left_over) {
      const tag_window tagging{pages, first, first == part.first ? 0 : left_over, kept, nullptr};
      made_.part({}, [&] { add_window({first, smaller(first + window_, part.last)}, tagging, kept, left_over); });
    }
  }

  void add_slice_move(const page_order& pages, u64 count, range slice) {
    const u64 rows = count * slice.size();
    const auto take = [&] { return take_integers(made_.memory, rows, index_bytes(given_.count)); };
    const listed_places places{take(), take()};
    made_.add("list a slice of each page", for_each<list_slice>, verdict_, rows, list_slice{pages, slice, places});
    plan_listed_move(made_, fields_of({0, given_.count}), {{}, rows, allowed(rows)}, places);
  }

  void add_window(range part, tag_window tagging, u8* kept, u64 left_over) {
    const u64 count = part.size();
    const operand order = take_array(made_.memory, count, 1, sizeof(u32));
    const integer_view indices = dense_integers(order.to.data, sizeof(u32));
    const raw_array tags = take_array(made_.memory, count, 1, 1).to;
    tagging.tags = reinterpret_cast<u8*>(tags.data);
    made_.add("tag the keys", for_each<tag_window>, verdict_, count, tagging);
    sort_problem by_tag{given_.method, division::whole, {{}, 1, count},      count,
                        unbounded,     {{tags, {}}},    {1, 0, false, false}};
    by_tag.orders = {indices};
    by_tag.skip = verdict_;
    plan_sort(made_, by_tag);
    made_.part({}, [&] {
      std::vector<raw_array> copies;
      std::vector<field> fields;
      for (const raw_array& array : slices(keys_, part))
        add_fields(fields, array, copies.emplace_back(take_array(made_.memory, count, 1, array.element_bytes).to),
                   false);
      made_.add("gather the keys by their tags", copy_fields, fields, move_task{indices, count, allowed(count)});
      sort_problem sort = sort_of(copies);
      sort.values = {order};
      sort.drops_keys = true;
      plan_sort(made_, sort);
    });
    plan_move(made_, fields_of(part), {indices, count, allowed(count)});
    if (count <= left_over) return;
    const field of_tags{{tags.data, 1}, {reinterpret_cast<std::byte*>(kept), 1}, 1};
    made_.add("keep the tags of the last keys", copy_fields, std::vector{of_tags},
              move_task{indices.from(count - left_over), left_over, allowed(left_over)});
  }

  plan& made_;
  const sort_problem& given_;
  u64 window_;
  u64 runs_;  // Of one merge.
  u64 page_;
  const u32* verdict_ = nullptr;
  std::vector<raw_array> keys_;
  std::vector<raw_array> values_;
};

}  // namespace

bool try_lean_sort(plan& made, const sort_problem& given) {
  const order_kernels& comparison = given.comparison;
  // A function, or a comparator with a state, may point to the values, which must then stay where they are.
  if (!given.is_whole() || given.in_rows() || !given.writes_keys() || given.method.who != scope::device ||
      (comparison.keys != nullptr && comparison.relocate == nullptr) ||
      (comparison.keys != nullptr && comparison.has_state && !given.values.empty()))
    return false;
  u64 key_bytes = 0;
  for (const operand& part : given.keys) key_bytes += part.to.element_bytes;
  // A window takes an order, its tags, a copy of its keys and the sort of those. All that is in vain for short arrays.
  const u64 longest = smaller(smaller(made.room() / (2 * key_bytes + 10), given.count / 2), u64{1} << 30);
  const u64 least = larger(shortest_window, given.count / 4096);
  for (u64 window = longest; window >= least; window -= window / 5) {
    const double windows = 1.02 * static_cast<double>(given.count) / static_cast<double>(window);
    for (const double merges : {1, 2, 3}) {
      const auto runs = larger(static_cast<u64>(std::ceil(std::pow(windows, 1 / merges))), 2);
      // A slice of each page must fit in a window.
      if (runs > most_runs || window < 8 * runs * windows_per_rest ||
          given.count / (window / runs / windows_per_rest) > window)
        continue;
      const auto lean = [&](plan& into) {
        into.part({}, [&] { lean_planner(into, given, window, runs).add_stages(); });
      };
      if (!made.has_room_for(lean)) break;
      lean(made);
      return true;
    }
  }
  return false;
}

}  // namespace psort::detail::gpu
