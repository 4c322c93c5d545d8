#include "host.hpp"

namespace psort::detail::c {
namespace {

// The arrays that move, as one value.
struct moved_arrays {
  std::vector<raw_array> views;
  std::vector<raw_array> sources;

  explicit moved_arrays(const call& made) {
    for (const argument& item : made.arguments) {
      if (is_moved(item.purpose)) add(item.array, item.source);
    }
  }
  void add(const raw_array& view, const raw_array& source = {}) { views.push_back(view), sources.push_back(source); }
  friend array_list span_of(const moved_arrays& all) {
    return {all.views.data(), all.views.size(), all.sources.data()};
  }
};

const raw_array& input_of(const argument& item) { return item.source.exists() ? item.source : item.array; }

std::size_t rows_of(const call& made) { return made.in_rows() ? made.arguments[0].array.extent[0] : 1; }

host_span<std::int64_t> widened(host_call& on, const argument& item) {
  const host_span<std::int64_t> numbers(on.take<std::int64_t>(item.array.extent[0]), item.array.extent[0]);
  integer_view given = integers_of(item, false);
  given.place = flat_view_of(input_of(item), false);
  on.team.for_each(numbers.size(),
                   [=](std::size_t i) { numbers.data()[i] = static_cast<std::int64_t>(given.load(i)); });
  return numbers;
}

void write(const host_call& on, const u64* numbers, const argument& item, std::size_t count) {
  const integer_view to = integers_of(item, on.made.in_rows());
  on.team.for_each(count, [=](std::size_t i) { to.store(i, numbers[i]); });
}

// Returns a column number for each key, which moves with it.
u64* add_order(host_call& on, moved_arrays& values) {
  const std::size_t length = on.made.length();
  const std::size_t rows = rows_of(on.made);
  u64* order = on.take<u64>(rows * length);
  on.team.for_each(rows * length, [=](std::size_t i) { order[i] = rows == 1 ? i : i % length; });
  const auto pitch = static_cast<std::ptrdiff_t>(length);
  values.add(on.made.in_rows() ? raw_array_of(span<u64, 2, space::host>{order, {rows, length}, {pitch, 1}})
                               : raw_array_of(span<u64, 1, space::host>{order, {length}, {1}}));
  return order;
}

std::span<const argument> keys_of(const call& made) { return std::span(made.arguments).first(made.formats.size()); }

void sort(const call& made, division kind) {
  host_call on(made);
  if (try_plain_sort(on) || try_plain_order(on)) return;
  moved_arrays values(made);
  const argument* wanted_order = made.find(role::indices);
  const u64* order = wanted_order != nullptr ? add_order(on, values) : nullptr;
  if (kind == division::bins) {
    const argument& offsets = *made.find(role::starts);
    const host_span<u64> starts(on.take<u64>(offsets.array.extent[0]), offsets.array.extent[0]);
    psort::bin_by_key(on.policy, starts, widened(on, made.arguments[0]), values);
    write(on, starts.data(), offsets, starts.size());
  } else if (u64* codes = on.codes_of(keys_of(made)); kind == division::rows) {
    psort::sort_rows(on.policy, host_span(codes, rows_of(made), made.length()), values);
  } else if (kind == division::segments) {
    psort::segmented_sort(on.policy, widened(on, *made.find(role::input)), host_span(codes, made.length()), values);
  } else {
    psort::sort_by_key(on.policy, host_span(codes, made.length()), values);
  }
  if (wanted_order != nullptr) write(on, order, *wanted_order, rows_of(made) * made.length());
}

void permute(const call& made) {
  host_call on(made);
  psort::permute(on.policy, widened(on, made.arguments[0]), moved_arrays(made));
}

std::size_t fold(const call& made) {
  host_call on(made);
  moved_arrays values(made);
  const argument* starts = made.find(role::run_starts);
  const argument* ids = made.find(role::run_ids);
  const argument* wanted_order = made.find(role::indices);
  const u64* order = ids != nullptr || wanted_order != nullptr ? add_order(on, values) : nullptr;
  u64* codes = on.codes_of(keys_of(made));
  psort::sort_by_key(on.policy, host_span(codes, made.length()), values);

  const integer_view first_places = starts != nullptr ? integers_of(*starts, false) : integer_view{};
  const integer_view run_ids = ids != nullptr ? integers_of(*ids, false) : integer_view{};
  const argument* summed = made.find(role::value);
  std::size_t runs = 0;
  for (std::size_t first = 0, last = 0; first < made.length(); first = last, ++runs) {
    for (; last < made.length() && codes[last] == codes[first]; ++last) {
      if (ids != nullptr) run_ids.store(order[last], runs);
    }
    for (const argument& part : keys_of(made))
      std::memmove(part.array.address(runs), part.array.address(first), part.array.element_bytes);
    if (summed != nullptr) sum_run(made, summed->array, first, last, runs);
    if (starts != nullptr) first_places.store(runs, first);
  }
  if (starts != nullptr) first_places.store(runs, made.length());
  if (wanted_order != nullptr) write(on, order, *wanted_order, made.length());
  if (const argument* count = made.find(role::count)) integers_of(*count, false).store(0, runs);
  return runs;
}

void select(const call& made) {
  host_call on(made);
  const std::size_t rows = rows_of(made);
  const std::size_t k = made.arguments[1].array.extent[made.rank - 1];
  u64* indices = on.take<u64>(rows * k);
  psort::select_k(on.policy, host_span(on.codes_of(keys_of(made)), rows, made.length()),
                  host_span(on.take<u64>(rows * k), rows, k), host_span(indices, rows, k));
  write(on, indices, made.arguments[2], rows * k);
  on.team.for_each(rows * k, [=, length = made.length(), from = integers_of(made.arguments[0], made.in_rows()),
                              to = integers_of(made.arguments[1], made.in_rows())](std::size_t i) {
    to.store(i, from.load(i / k * length + indices[i]));
  });
}

// The bits of a key that count, as a code in the low bits.
struct key_coder {
  integer_view keys;
  codec<u64> coder;
  u64 inversion;

  key_coder(const call& made, const argument& item, key_format format)
      : keys{flat_view_of(input_of(item), made.in_rows()), format.bytes},
        coder(codec<u64>::of(
            {format.bytes, format.exponent, format.is_signed, format.descending && !made.has_nans_first})),
        inversion(made.has_nans_first ? ~u64{0} : 0) {}

  u64 operator()(std::size_t i) const {
    const int padding = 64 - 8 * keys.bytes;
    return (coder.encode(keys.load(i) << padding) ^ inversion) >> padding;
  }
};

// A search reads few of the keys, so it encodes them as it goes.
void search(const call& made, bool upper) {
  const host_call on(made);
  const auto less = [keys = key_coder(made, made.arguments[0], made.formats[0]),
                     queries = key_coder(made, made.arguments[1], made.formats[0]),
                     upper](u64 i, u64 j) { return upper ? queries(i) < keys(j) : keys(i) < queries(j); };
  const raw_array& queries = made.arguments[1].array;
  on.team.for_each(queries.elements(),
                   search_query<decltype(less)>{less, upper, made.length(), made.in_rows() ? queries.extent[1] : 0,
                                                integers_of(made.arguments[2], made.in_rows())});
}

}  // namespace

host_call::host_call(const call& given)
    : made(given),
      policy{{.threads = given.given.threads}, given.context.memory},
      team{host::available_threads(given.given.threads)} {}

int host_call::turn_into_ranks(u64* codes, std::size_t count) {
  const host_span<u64> spent(take<u64>(count), count);
  std::copy_n(codes, count, spent.data());
  return bit_width(psort::sort_unique(policy, spent, run_ids_into(host_span(codes, count))));
}

u64* host_call::codes_of(std::span<const argument> parts) {
  const std::size_t count = parts[0].array.elements();
  u64* codes = take<u64>(count);
  u64* next = parts.size() > 1 ? take<u64>(count) : codes;
  int bits = 0;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    team.for_each(count, [to = p == 0 ? codes : next,
                          code_at = key_coder(made, parts[p], made.formats[p])](std::size_t i) { to[i] = code_at(i); });
    int more = 8 * made.formats[p].bytes;
    if (bits + more > 64) bits = turn_into_ranks(codes, count);
    if (bits + more > 64) more = turn_into_ranks(next, count);
    if (bits + more > 64)
      throw_error(made.name, "on the host, keys of more than 64 bits together may have 2^32 values each");
    if (p > 0) team.for_each(count, [=](std::size_t i) { codes[i] = codes[i] << 1 << (more - 1) | next[i]; });
    bits += more;
  }
  return codes;
}

const operations on_host{sort, permute, fold, select, search};

}  // namespace psort::detail::c
