// Comparing a backend with `reference`, and the inputs to do it on.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <psort/base/seed.hpp>

#include "conformance/operations.hpp"
#include "support/inputs.hpp"

namespace test {

// The number of the calling member of a group is `Rank{}()`, or with this type its rank in the policy's Kokkos team.
struct rank_in_team {};

template <class Rank, class Policy>
PSORT_DEVICE std::size_t member_rank([[maybe_unused]] const Policy& policy) {
  if constexpr (std::is_same_v<Rank, rank_in_team>) {
    return policy.context->team_rank();
  } else {
    return Rank{}();
  }
}

enum class colour : std::int16_t {};

struct particle {
  double fields[12];
};

struct three_bytes {
  char bytes[3];
};

template <class Array>
void require_same(int argument, const Array& found, const Array& wanted) {
  CAPTURE(argument);
  const bool same = std::memcmp(found.storage.data(), wanted.storage.data(), found.storage.size()) == 0;
  const auto first_wrong_byte =
      same ? -1 : std::ranges::mismatch(found.storage, wanted.storage).in1 - found.storage.begin();
  REQUIRE(first_wrong_byte == -1);
}

template <class Backend, class Operation, class... Arrays>
void agree(const Backend& backend, Operation operation, Arrays... actual) {
  [&](Arrays... expected) {
    operation(psort::reference, expected.on_host()...);
    backend.run(operation, actual...);
    int argument = 0;
    (require_same(argument++, actual, expected), ...);
  }(actual...);
}

// What lies past the count of a fold is unspecified.
template <class Count = int, class Backend, class Operation, class... Arrays>
void fold_agrees(const Backend& backend, Operation operation, Arrays... actual) {
  array<Count> count({1});
  [&](array<Count> expected_count, Arrays... expected) {
    operation(psort::reference, expected_count.on_host(), expected.on_host()...);
    backend.run(operation, count, actual...);
    require_same(0, count, expected_count);
    const auto runs = static_cast<std::size_t>(count.on_host().elements[0]);
    int argument = 0;
    (require_same(++argument, actual.cleared_from(runs), expected.cleared_from(runs)), ...);
  }(count, actual...);
}

// Calls `visit(length, distribution, seed)`: every length with random and special keys, and with two more in turn.
template <class Visit>
void for_each_input(std::size_t longest, Visit visit) {
  u64 seed = longest;
  for (const std::size_t length : lengths_up_to(longest)) {
    for (int k = quick() || length > 20000 ? 2 : 0; k < 4; ++k) {
      ++seed;
      const auto kind = static_cast<distribution>(k < 2 ? k : mix(seed) % distributions);
      CAPTURE(length);
      CAPTURE(kind);
      CAPTURE(seed);
      psort::detail::sampling_seed = seed;
      visit(length, kind, seed);
    }
  }
}

inline layout layout_for(u64 seed) { return static_cast<layout>(mix(seed + 99) % 4); }

// Segments of every length in turn, with empty ones among them and elements outside at both ends.
template <class Offset>
std::vector<Offset> make_offsets(std::size_t longest, u64 seed) {
  std::vector<Offset> offsets{static_cast<Offset>(seed % 3)};
  const std::vector<std::size_t> lengths = lengths_up_to(longest);
  for (const std::size_t i : random_permutation<std::size_t>(lengths.size(), seed)) {
    const std::size_t repeats = lengths[i] < 300 && longest > 5000 ? mix(seed + i) % 40 + 1 : 1;
    for (std::size_t r = 0; r < repeats; ++r) offsets.push_back(offsets.back() + static_cast<Offset>(lengths[i]));
  }
  return offsets;
}

// Segments of one length side by side, which psort sorts together, for every length that lanes of a warp sort.
inline std::vector<int> alike_offsets() {
  std::vector<int> offsets{0};
  for (int length = 1; length <= 257; length += quick() ? 19 : 1) {
    for (int copy = 0; copy < (length <= 64 ? 64 : 5); ++copy) offsets.push_back(offsets.back() + length);
  }
  return offsets;
}

// Calls `visit(offsets, length, distribution, seed)`.
template <class Offset, class Backend, class Visit>
void for_each_segmentation(const Backend& backend, Visit visit) {
  const std::size_t longest = std::min<std::size_t>(backend.longest / 4, 100000);
  for (u64 seed = 0; seed < (quick() ? 2 : Backend::thorough ? distributions : 3); ++seed) {
    CAPTURE(seed);
    psort::detail::sampling_seed = seed;
    const std::vector<Offset> offsets = make_offsets<Offset>(longest, seed);
    visit(array_of(offsets, layout_for(seed)), offsets.back() + seed % 2, static_cast<distribution>(seed), seed);
  }
  if constexpr (Backend::thorough && std::is_same_v<Offset, int>) {
    for (const distribution kind : {distribution::plain_numbers, distribution::special}) {
      visit(array_of(alike_offsets()), alike_offsets().back(), kind, 4);
    }
  }
  for (const std::vector<Offset>& none : std::vector<std::vector<Offset>>{{}, {2}, {3, 3, 3}})
    visit(array_of(none), 5, distribution::random, 0);
  visit(array_of(std::vector<Offset>{0, 0}), 0, distribution::random, 0);
}

}  // namespace test
