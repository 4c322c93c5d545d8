// Sorts one tile, which is as many elements as the group's registers hold. The members load the keys as packed items
// and pad the tile, and a network sorts the items. Integer keys are then written from their codes. All other arrays
// move by the indices in the items.
#pragma once

#include <psort/backends/group/move.hpp>
#include <psort/backends/group/network.hpp>
#include <psort/backends/group/packed_item.hpp>

namespace psort::detail::group {

template <class Reader, int Arrays>
struct tile_layout {
  static constexpr bool indexed = !Reader::invertible || Arrays > 0;
  static constexpr int key_word = indexed ? 1 : 0;
  static constexpr int words = key_word + words_of<typename Reader::item>;
};

// A network does not care which member starts with which key, so neighbours read neighbouring addresses.
// Returns false, having read nothing, unless the keys fill whole, aligned vectors.
template <class Layout, class Group, class Reader, int Items>
PSORT_DEVICE bool load_vectors(const Group& group, const Reader& reader, u32 count, u32 used,
                               packed_item<Layout::words> (&items)[Items]) {
  using vector = word_vector<typename Reader::coder::bits, Items>;
  if (count != used * Items || group.rank() >= used || !vector::fits(reader.storage.data, reader.storage.stride[0]))
    return false;
  PSORT_UNROLL
  for (int i = 0; i < Items; i += vector::length) {
    const u32 first = i * used + group.rank() * vector::length;
    const auto part = load_bits<vector>(reader.storage.data + first);
    PSORT_UNROLL
    for (int k = 0; k < vector::length; ++k) {
      items[i + k].word[0] = first + k;
      items[i + k].put(Layout::key_word, Reader::coder::encode(part.word[k]));
    }
  }
  return true;
}

template <class Layout, bool Blocked, class Group, class Reader, int Items>
PSORT_DEVICE void load_tile(const Group& group, const Reader& reader, u32 count, u32 used,
                            packed_item<Layout::words> (&items)[Items]) {
  if constexpr (Reader::direct && !Blocked && requires { typename Reader::coder; }) {
    if (load_vectors<Layout>(group, reader, count, used, items)) return;
  }
  const bool blocked = Blocked || group.rank() >= used;
  const u32 step = blocked ? 1 : used;
  u32 index = blocked ? group.rank() * Items : group.rank();
  PSORT_UNROLL
  for (int i = 0; i < Items; ++i, index += step) {
    PSORT_UNROLL
    for (int w = 0; w < Layout::words; ++w) items[i].word[w] = w < Layout::key_word ? index : ~0U;
    if (index < count) items[i].put(Layout::key_word, reader.load(index));
  }
}

template <class Layout, class Group, class Reader, int Items>
PSORT_DEVICE void store_keys(const Group& group, const Reader& reader, u32 count,
                             const packed_item<Layout::words> (&items)[Items]) {
  using bits = typename Reader::coder::bits;
  bits keys[Items];
  PSORT_UNROLL
  for (int i = 0; i < Items; ++i) {
    typename Reader::item code;
    items[i].take(Layout::key_word, code);
    keys[i] = Reader::coder::decode(code);
  }
  group.sync();
  store_blocked(group, word_array<bits>{reinterpret_cast<bits*>(reader.storage.data), reader.storage.stride[0]}, keys,
                count);
}

// Sorts up to Items elements a member. The caller synchronises before and after.
template <int Items, class Network = bitonic_network, class Group, class Reader, class... Arrays>
PSORT_DEVICE void sort_tile(const Group& group, const Reader& reader, const Arrays&... arrays) {
  using layout = tile_layout<Reader, sizeof...(Arrays)>;
  const auto count = static_cast<u32>(reader.storage.size());
  PSORT_ASSERT(count <= group.size() * Items);
  const u32 used = Group::usual_size == 1 ? 1 : divide_up(count, Items);
  packed_item<layout::words> items[Items];
  load_tile<layout, Network::needs_blocked_input>(group, reader, count, used, items);
  Network::sort(group, items, used, ranking_for<layout::words>(reader, count));

  if constexpr (Reader::invertible) store_keys<layout>(group, reader, count, items);
  if constexpr (layout::indexed) {
    u32 sources[Items];
    PSORT_UNROLL
    for (int i = 0; i < Items; ++i) sources[i] = items[i].word[0];
    if constexpr (!Reader::invertible) move_tile(group, sources, count, reader.storage);
    (move_tile(group, sources, count, arrays), ...);
  }
}

}  // namespace psort::detail::group
