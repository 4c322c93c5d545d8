// A case as a user of psort would write it.
#include <cuda_fp16.h>

#include <psort/psort.hpp>

#include "arrays.hpp"

namespace bench::drawn {
namespace {

template <class Key, std::size_t Bytes>
struct element {
  Key key;
  std::byte rest[Bytes - sizeof(Key)];
};

template <class T>
auto span_at(std::byte* data, const arrays& all) {
  return psort::device_span(reinterpret_cast<T*>(data), all.about.count);
}

// Calls `use(from, to)` with spans of the widest numbers that the array's alignment allows.
template <class T, class Use>
void with_spans(const array& given, u64 count, const Use& use) {
  if constexpr (sizeof(T) > 1) {
    if ((reinterpret_cast<u64>(given.to) | given.bytes) % sizeof(T) != 0)
      return with_spans<std::conditional_t<sizeof(T) == 8, u32, std::uint8_t>>(given, count, use);
  }
  const auto span = [&](std::byte* data) {
    return psort::device_span(reinterpret_cast<T*>(data), count, given.bytes / sizeof(T), psort::pitch{given.stride});
  };
  use(span(given.from), span(given.to));
}

using policy = decltype(psort::par_device.on(cudaStream_t{}));
using call = std::function<void(const policy&)>;

template <bool MayHaveSegments, bool MayBeBins, class Keys>
call sort_of(const arrays& data, const Keys& keys, const psort::view_list& values) {
  const auto bounds = [&](u64 first, u64 count) { return psort::device_span(data.bounds + first, count); };
  if constexpr (MayHaveSegments) {
    if (data.about.call == operation::segments)
      return [=, offsets = bounds(0, data.segments + 1)](const policy& on) {
        psort::segmented_sort(on, offsets, keys, values);
      };
    if (data.about.call == operation::listed) {
      return [=, begins = bounds(0, data.segments), ends = bounds(data.segments, data.segments)](const policy& on) {
        psort::segmented_sort(on, psort::segments(begins, ends), keys, values);
      };
    }
  }
  if constexpr (MayHaveSegments) {
    if (data.about.call == operation::merge)
      return [=, offsets = bounds(0, data.segments + 1)](const policy& on) {
        psort::merge_runs(on, offsets, keys, values);
      };
  }
  if constexpr (MayBeBins) {
    if (data.about.call == operation::bins)
      return [=, starts = bounds(0, data.about.bins() + 1)](const policy& on) {
        psort::bin_by_key(on, starts, keys, values);
      };
  }
  return [=](const policy& on) { psort::sort_by_key(on, keys, values); };
}

// `wrap` gives the keys of an array of T.
template <class T, bool MayHaveSegments, bool MayBeBins, class Wrap>
call sort_by(const arrays& data, const psort::view_list& values, const Wrap& wrap) {
  const auto to = span_at<T>(data.keys.to, data);
  if (!data.about.copies) return sort_of<MayHaveSegments, MayBeBins>(data, wrap(to), values);
  return sort_of<MayHaveSegments, MayBeBins>(data, wrap(psort::copy_into(span_at<T>(data.keys.from, data), to)),
                                             values);
}

template <class Key, std::size_t Bytes>
call sort_by_member(const arrays& data, const psort::view_list& values) {
  using item = element<Key, Bytes>;
  return sort_by<item, true, sizeof(Key) == 4>(data, values,
                                               [](auto items) { return psort::keyed_by(items, &item::key); });
}

// Rows along the slow axis.
template <class Key>
struct columns {
  psort::detail::span<Key, 2, psort::detail::space::device> all;

  friend auto span_of(const columns& given) { return given.all; }
};

template <class Key>
call companion_of(const arrays& data) {
  const test_case& about = data.about;
  const u64 length = about.count / about.rows;
  auto* from = reinterpret_cast<Key*>(data.keys.from);
  const auto keys = psort::device_span(from, about.count);
  const auto indices = psort::device_span(data.order, std::max<u64>(about.k, 1));
  if (about.call == operation::rows) {
    const auto across = static_cast<std::ptrdiff_t>(about.rows);
    const columns<Key> rows{
        {from,
         {about.rows, length},
         {about.is_across ? 1 : static_cast<std::ptrdiff_t>(length), about.is_across ? across : 1}}};
    return [=](const policy& on) { psort::sort_rows(on, rows); };
  }
  if (about.call == operation::fold) {
    return [=, values = span_at<u32>(data.values[0].to, data)](const policy& on) {
      psort::sort_reduce_by_key(on, keys, values, psort::count_into(indices));
    };
  }
  if (about.call == operation::search) {
    return [=, queries = psort::device_span(reinterpret_cast<Key*>(data.queries), about.k)](const policy& on) {
      psort::lower_bound(on, keys, queries, indices);
    };
  }
  const auto selected = psort::device_span(reinterpret_cast<Key*>(data.selected), about.rows, about.k);
  const auto places = psort::device_span(data.order, about.rows, about.k);
  if (about.is_across)
    return [=, offsets = psort::device_span(data.bounds, about.rows + 1)](const policy& on) {
      psort::select_k(on, offsets, keys, selected, places);
    };
  return [=, rows = psort::device_span(from, about.rows, length)](const policy& on) {
    psort::select_k(on, rows, selected, places);
  };
}

template <class Key>
call sort_with(const arrays& data, const psort::view_list& values) {
  const test_case& about = data.about;
  if (about.call == operation::argsort) {
    return [keys = span_at<Key>(data.keys.from, data),
            order = psort::device_span(data.order, about.count)](const policy& on) { psort::argsort(on, keys, order); };
  }
  if constexpr (sizeof(Key) > 1 && sizeof(Key) <= sizeof(u64)) {
    if (about.is_companion()) return companion_of<Key>(data);
  }
  constexpr bool is_word = std::is_same_v<Key, u32> || std::is_same_v<Key, u64>;
  if constexpr (is_word) {
    if (about.element_bytes == 16) return sort_by_member<Key, 16>(data, values);
    if (about.element_bytes == 32) return sort_by_member<Key, 32>(data, values);
    if (about.element_bytes == 96) return sort_by_member<Key, 96>(data, values);
    if (about.end_bit > 0) {
      return sort_by<Key, false, false>(
          data, values, [&](auto keys) { return psort::key_bits(keys, about.begin_bit, about.end_bit); });
    }
  }
  return sort_by < Key, is_word || std::is_same_v<Key, float>, std::is_same_v < Key,
         u32 >> (data, values, [](auto keys) { return keys; });
}

call call_of(const arrays& data) {
  const test_case& about = data.about;
  const psort::device_span order(data.order, about.only_moves() ? about.count : 0);
  call made;
  psort::view_list values;
  for (const array& value : data.values) {
    with_spans<u64>(value, about.count, [&](auto from, auto to) {
      about.copies ? values.push_back(psort::copy_into(from, to)) : values.push_back(to);
      if (about.call == operation::gather) made = [=](const policy& on) { psort::gather(on, order, from, to); };
    });
  }
  if (about.call == operation::gather) return made;
  if (about.call == operation::permute) return [=](const policy& on) { psort::permute(on, order, values); };
  constexpr decltype(&sort_with<u32>) by_type[] = {sort_with<std::uint8_t>, sort_with<std::uint16_t>, sort_with<u32>,
                                                   sort_with<u64>,          sort_with<__uint128_t>,   sort_with<__half>,
                                                   sort_with<float>,        sort_with<double>};
  return by_type[static_cast<int>(about.type)](data, values);
}

}  // namespace

runner by_psort(const arrays& data) {
  return [made = call_of(data), on = psort::par_device.on(data.stream)] { made(on); };
}

std::string plan_of(const arrays& data) { return psort::explain(psort::par_device.on(data.stream), call_of(data)); }

}  // namespace bench::drawn
