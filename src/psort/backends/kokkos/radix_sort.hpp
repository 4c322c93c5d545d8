// A stable least-significant-digit radix sort of built-in keys (Knuth, The Art of Computer Programming, volume 3,
// section 5.2.5). A reduction finds the bits in which the keys differ, and only those get passes (radix_pass.hpp).
//
// Contiguous keys of 4 or 8 bytes can be sorted as they are, with one value. For all others, an order is sorted by each
// word of their codes in turn, and at last by the numbers of their segments.
#pragma once

#include <bit>
#include <psort/backends/kokkos/functor.hpp>
#include <psort/backends/kokkos/team_pass.hpp>
#include <psort/operations/move.hpp>

namespace psort::detail::kokkos {
inline namespace PSORT_COMPILER {

// The length of the chunks. Those of a thread must be long enough to pay for their counters.
template <class Backend>
u64 chunk_length_for(const Backend& backend, u64 count) {
  if (Backend::team_threads > 0) return Backend::team_threads * thread_items;
  return larger(divide_up(count, backend.instance.concurrency()), 2048);
}

inline integer_view take_places(arena& memory, u64 count, u64 chunk_length) {
  return take_integers(memory, digit_values * (divide_up(count, chunk_length) + 1), index_bytes(count + 1));
}

template <class Backend, class Word>
void run_pass(const Backend& backend, const radix_pass<Word>& pass) {
  constexpr u32 threads = Backend::team_threads;
  if constexpr (threads == 0) {
    backend.for_each(pass.chunks, pass_by_threads<Word>{pass, false});
    backend.exclusive_scan(pass.places, digit_values * pass.chunks);
    backend.for_each(pass.chunks, pass_by_threads<Word>{pass, true});
  } else {
    const auto in_teams = [&](u64 league, const auto& kernel) {
      Kokkos::TeamPolicy<typename Backend::execution_space, Kokkos::LaunchBounds<threads, sizeof(Word) == 8 ? 3 : 4>>
          league_policy(backend.instance, static_cast<int>(league), threads);
      league_policy.set_scratch_size(0, Kokkos::PerTeam(kernel.scratch_bytes() + 2 * sizeof(u64)));
      Kokkos::parallel_for("psort::portable", league_policy, kokkos::as_functor(kernel));
    };
    in_teams(pass.chunks, count_by_teams<Word, threads>{pass});
    in_teams(digit_values, scan_by_teams<threads>{pass.places, pass.chunks});
    backend.exclusive_scan(pass.places.from(digit_values * pass.chunks), digit_values);
    in_teams(pass.chunks, move_by_teams<Word, threads>{pass});
  }
}

template <class Word>
struct find_varying_bits {
  using value_type = u64;
  radix_pass<Word> given;

  PSORT_FUNCTION void operator()(std::int64_t i, u64& bits) const {
    bits |= given.coder.encode(given.key(i)) ^ given.coder.encode(given.key(0));
  }
};

struct write_indices {
  integer_view order;
  u64 first;

  PSORT_FUNCTION void operator()(u64 i) const { order.store(i, first + i); }
};

// A dense array that the sort reads at `input`, and leaves at `home`. The two may be the same.
struct sorted_array {
  const std::byte* input;  // If null, the elements are their indices.
  std::byte* home;
  std::byte* spare;
  std::size_t bytes;

  std::byte* target(int passes_left) const { return passes_left % 2 == 1 ? home : spare; }
};

template <class Word>
struct word_sort {
  codec<Word> coder;
  sorted_array keys;
  sorted_array payloads;  // Of 0 bytes if there are none.
  bool wants_keys;        // If not, the keys are spoiled.
  u64 first_index;
  u64 count;
  u64 chunk_length;
  integer_view places;

  template <class Backend>
  void run(const Backend& backend) {
    if (count == 0) return;
    radix_pass<Word> pass{reinterpret_cast<const Word*>(keys.input),
                          nullptr,
                          nullptr,
                          nullptr,
                          payloads.bytes,
                          first_index,
                          coder,
                          0,
                          count,
                          divide_up(count, chunk_length),
                          chunk_length,
                          places};
    u64 varying = 0;
    Kokkos::parallel_reduce("psort::portable", backend.over(count), kokkos::as_functor(find_varying_bits<Word>{pass}),
                            Kokkos::BOr<u64>(varying));
    const auto without_digit = [](u64 bits) { return bits & ~(u64{digit_values - 1} << std::countr_zero(bits)); };
    int passes = 0;
    for (u64 bits = varying; bits != 0; bits = without_digit(bits)) ++passes;

    if (!wants_keys && keys.input == keys.target(passes)) std::swap(keys.home, keys.spare);
    if (wants_keys) prepare(backend, keys, passes);
    if (payloads.bytes > 0) prepare(backend, payloads, passes);
    for (; passes > 0; --passes, varying = without_digit(varying)) {
      pass.shift = std::countr_zero(varying);
      pass.keys = reinterpret_cast<const Word*>(std::exchange(keys.input, keys.target(passes)));
      pass.sorted_keys = passes > 1 || wants_keys ? reinterpret_cast<Word*>(keys.target(passes)) : nullptr;
      pass.payloads = std::exchange(payloads.input, pass.sorted_payloads = payloads.target(passes));
      kokkos::run_pass(backend, pass);
    }
  }

 private:
  // The last pass must write home, and the first must not write what it reads.
  template <class Backend>
  void prepare(const Backend& backend, sorted_array& array, int passes) const {
    const bool is_in_place = array.input == array.home;
    if (is_in_place ? passes % 2 == 0 : passes > 0) return;
    const integer_view to = dense_integers(is_in_place ? array.spare : array.home, array.bytes);
    if (array.input == nullptr) return backend.for_each(count, write_indices{to, first_index});
    const flat_view from{const_cast<std::byte*>(array.input), to.place.stride};
    detail::copy_by_words(backend, count, {{}, from, to.place, array.bytes});
    array.input = to.place.data;
  }
};

// Writes a word for each place of an order, or for each index from `first` on if the order does not exist yet.
template <class Word, class Source>
struct write_words {
  Source word_at;
  integer_view order;
  u64 first;
  Word* words;

  PSORT_FUNCTION void operator()(u64 i) const {
    store_bits(words + i, static_cast<Word>(word_at(order.exists() ? order.load(i) : first + i)));
  }
};

template <bool OnDevice, class Keys>
struct word_of_code {
  Keys keys;
  int low;

  PSORT_FUNCTION u64 operator()([[maybe_unused]] u64 i) const {
    if constexpr (is_compiled_for<OnDevice>) return detail::code_bytes_at(keys, i, low);
    return 0;
  }
};

struct word_of_segment {
  segments parts;
  int low;

  PSORT_FUNCTION u64 operator()(u64 i) const {
    if (!parts.offsets.exists()) return i / parts.length >> 8 * low;
    return partition_point(u64{0}, parts.count, [&](u64 s) { return parts.start(s + 1) <= i; }) >> 8 * low;
  }
};

template <class Backend, class Keys>
auto plan_radix_sort(const Backend& backend, arena& memory, const Keys& keys, const segments& parts, u64 count,
                     const integer_view& order) {
  using word = unsigned_of<power_of_two_at_least(Keys::bytes)>;
  constexpr int word_bytes = sizeof(word);
  std::byte* words = memory.take(count * word_bytes);
  const sorted_array codes{words, words, memory.take(count * word_bytes), word_bytes};
  std::byte* spare_order = memory.take(count * order.bytes);
  const u64 chunk_length = kokkos::chunk_length_for(backend, count);
  const integer_view places = take_places(memory, count, chunk_length);
  return [=, &backend](range active) {
    const integer_view home = order.from(active.first);
    integer_view so_far{};
    const auto sort_by = [&]<class Source>(const Source& source) {
      backend.for_each(active.size(),
                       write_words<word, Source>{source, so_far, active.first, reinterpret_cast<word*>(words)});
      const sorted_array indices{so_far.place.data, home.place.data, spare_order,
                                 static_cast<std::size_t>(order.bytes)};
      word_sort<word>{{}, codes, indices, false, active.first, active.size(), chunk_length, places}.run(backend);
      so_far = home;
    };
    for (int low = 0; low < static_cast<int>(Keys::bytes); low += word_bytes)
      sort_by(word_of_code<Backend::on_device, Keys>{keys, low});
    for (int low = 0; 8 * low < bit_width(parts.count - 1); low += word_bytes) sort_by(word_of_segment{parts, low});
  };
}

}  // namespace PSORT_COMPILER
}  // namespace psort::detail::kokkos
