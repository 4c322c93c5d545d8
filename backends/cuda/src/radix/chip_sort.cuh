// One block sorts one piece, of any kind of item, by way of 32-bit words.
#pragma once

#include "radix/chip_words.cuh"

namespace psort::detail::cuda::radix {

// A key's code less the lowest of the piece: from its index if the kind is indexed, and else the word itself.
template <class Kind>
struct offset_of_word {
  using word = typename Kind::word;
  codec<word> coder;
  word lowest;

  PSORT_DEVICE word operator()(u32 stage_word) const {
    if constexpr (Kind::indexed) {
      const word key = shared_at<word>(chip_layout{blockDim.x}.keys())[stage_word];
      return (Kind::stable ? coder.encode(key) : coder.encode_integer(key)) - lowest;
    } else {
      return stage_word;
    }
  }
};

// Reads the keys, keeps them in shared memory if the kind is indexed, and clears the bins.
template <class Kind, class Word>
PSORT_DEVICE extremes<Word> load_piece(const chip& piece, const codec<Word>& coder, const Word* keys,
                                       Word (&codes)[chip_items]) {
  extremes<Word> own;
  piece.load(codes, keys);
  __syncthreads();  // The block may still be writing out its last piece.
  if (piece.busy()) {
    piece.clear_bins();
    if constexpr (Kind::indexed) {
      Word* kept = shared_at<Word>(piece.layout().keys()) + piece.own();
      PSORT_UNROLL
      for (u32 i = 0; i < chip_items; ++i) kept[i * warp_size] = codes[i];
    }
    encode_all<Kind>(coder, codes);
    piece.for_each_key([&](int i) { own.include(codes[i]); });
  }
  return block_extremes(own, shared_at<extremes<Word>>(slot_bytes));
}

// Leaves in the stage, in sorted order, the keys' offsets or, in the bits of the mask it returns, their indices.
template <class Kind, class Word>
PSORT_DEVICE u32 order_piece(const chip& piece, const Word (&codes)[chip_items], Word width,
                             const offset_of_word<Kind>& offset) {
  const surrogates surrogate = surrogates::of(width, piece.count);
  const u32 own = recomputed(piece.own());
  u32 words[chip_items];
  PSORT_UNROLL
  for (u32 i = 0; i < chip_items; ++i) {
    const Word distance = codes[i] - offset.lowest;
    words[i] = Kind::indexed ? surrogate(distance, own + i * warp_size) : static_cast<u32>(distance);
  }
  if (width != 0 && sort_by_bins(piece, words, Kind::indexed ? surrogate.top : static_cast<u32>(width))) {
    if (!Kind::indexed || surrogate.dropped_bits == 0 || settle_ties(piece, surrogate.index_mask(), offset)) {
      return surrogate.index_mask();
    }
  }
  if (piece.busy()) {
    const u32 position = recomputed(piece.own());
    PSORT_UNROLL
    for (u32 i = 0; i < chip_items; ++i) {
      (piece.stage() + position)[i * warp_size] = Kind::indexed ? position + i * warp_size : words[i];
    }
  }
  if (width != 0) sort_by_digits(piece, bit_width(width), offset);
  return surrogate.index_mask();
}

// `from` is null if the payload is the index.
template <class Payload, class WriteKeys>
PSORT_DEVICE void write_with_payload(const chip& piece, const u32 (&sources)[chip_items], u64 first, const Payload* from,
                                     Payload* to, WriteKeys write_keys) {
  Payload* own = to + first + piece.own();
  if (from == nullptr) {
    write_keys();
    piece.for_each_key([&](int i) { own[i * warp_size] = static_cast<Payload>(first) + sources[i]; });
    return;
  }
  // A narrow payload takes the place of the stage, and arrives while the keys leave. A wide one needs their place too.
  constexpr bool narrow = sizeof(Payload) == sizeof(u32);
  auto* kept = reinterpret_cast<Payload*>(piece.stage());
  if constexpr (!narrow) write_keys();
  __syncthreads();
  const Payload* source = from + first + piece.own();
  Payload* target = kept + piece.own();
  piece.for_each_key([&](int i) { start_copy(target + i * warp_size, source + i * warp_size); });
  if constexpr (narrow) write_keys();
  finish_copies();
  __syncthreads();
  piece.for_each_key([&](int i) { own[i * warp_size] = kept[sources[i]]; });
}

template <class Kind>
PSORT_DEVICE void sort_on_chip(const arrays& data, const buffer& from, u64 first, u32 count) {
  using word = typename Kind::word;
  using payload = typename Kind::payload;
  const chip piece{{count}};
  const auto coder = codec<word>::of(data.format);
  word codes[chip_items] = {};
  const extremes<word> bounds = load_piece<Kind>(piece, coder, in_global<const word>(from.keys) + first, codes);
  const u32 index_mask = order_piece<Kind>(piece, codes, bounds.high - bounds.low, {coder, bounds.low});

  u32 sorted[chip_items] = {};
  piece.load(sorted, piece.stage());
  if constexpr (Kind::indexed) {
    PSORT_UNROLL
    for (u32& source : sorted) source &= index_mask;
  }
  const auto write_keys = [&] {
    if (!data.wants_keys) return;
    word* own = static_cast<word*>(data.home.keys) + first + piece.own();
    const word* kept = shared_at<word>(piece.layout().keys());
    piece.for_each_key([&](int i) {
      own[i * warp_size] = Kind::indexed ? kept[sorted[i]] : coder.decode_integer(sorted[i] + bounds.low);
    });
  };
  if constexpr (Kind::payload_bytes == 0) {
    write_keys();
  } else {
    write_with_payload(piece, sorted, first, static_cast<const payload*>(from.payload),
                       static_cast<payload*>(data.home.payload), write_keys);
  }
}

template <class Kind>
PSORT_DEVICE void prefetch_items(const buffer& from, u64 first, u32 count) {
  prefetch(static_cast<const typename Kind::word*>(from.keys) + first, count);
  if constexpr (Kind::payload_bytes > 0) {
    if (from.payload != nullptr) prefetch(static_cast<const typename Kind::payload*>(from.payload) + first, count);
  }
}

// The blocks of the grid share a list. `next` is this block's first piece, or empty.
template <class Kind>
PSORT_DEVICE void sort_pieces(const arrays& data, const buffer& from, piece next, const piece* list, u32 length) {
  for (u32 p = blockIdx.x + gridDim.x; next.count() != 0; p += gridDim.x) {
    const piece current = next;
    next = p < length ? list[p] : piece{};
    prefetch_items<Kind>(from, next.first(), next.count());
    sort_on_chip<Kind>(data, from, current.first(), current.count());
  }
}

// Without a list, the one piece is the whole array.
template <class Kind>
__global__ __launch_bounds__(1024) void sort_pieces_kernel(const __grid_constant__ arrays data, const piece* list,
                                                           const u32* count) {
  if (data.allowed.blocks()) return;
  const u32 length = list != nullptr ? *count : 0;
  const piece first = list == nullptr ? piece::of(0, data.allowed.parts.length) : blockIdx.x < length ? list[blockIdx.x] : piece{};
  sort_pieces<Kind>(data, data.input, first, list, length);
}

}  // namespace psort::detail::cuda::radix
