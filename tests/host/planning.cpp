// The arithmetic of the device-wide kernels.
#include <psort/backends/gpu/partition/sample/planning.hpp>

#include <doctest/doctest.h>

#include <span>

#include <psort/backends/gpu/move/fields.hpp>
#include "support/inputs.hpp"

using namespace psort::detail::gpu;
using test::mix;
using test::u32;
using test::u64;

TEST_CASE("a spread stays within its bins and uses nearly all") {
  for (u64 seed = 0; seed < 100000; ++seed) {
    const u32 top = seed % 5 == 0 ? ~0U >> seed % 32 : static_cast<u32>(mix(seed)) >> seed % 32;
    const auto bins = static_cast<u32>(32 * sample_sort::leaf_bins + mix(seed + 1) % 12000);
    const u32 last = sample_sort::spread::over(top, bins)(top);
    REQUIRE(last < bins);
    REQUIRE(last >= std::min(top, bins) / 100 * 99);
  }
}

TEST_CASE_TEMPLATE("linear buckets are ordered, in range, and part the extremes of the sample", Word, u32, u64) {
  for (u64 seed = 0; seed < 100000; ++seed) {
    const auto buckets = static_cast<u32>(2 + seed % 255);
    const Word width = static_cast<Word>(mix(seed)) >> seed % (8 * sizeof(Word));
    const Word low = seed % 3 == 0 ? ~width : static_cast<Word>(mix(seed + 1)) & ~width;
    if (!sample_sort::is_wide_enough<Word>(low, low + width, buckets)) continue;
    const bool guarded = buckets > 4 && seed % 2 == 0;
    const auto bucket_of =
        sample_sort::linear_buckets<Word>::around(low, low + width, sample_sort::least_samples, buckets, guarded);
    REQUIRE(bucket_of(0) == 0);
    REQUIRE(bucket_of(low) <= bucket_of(low + width / 2));
    REQUIRE(bucket_of(low) < bucket_of(low + width));
    REQUIRE(bucket_of(low + width) <= bucket_of(~Word{0}));
    REQUIRE(bucket_of(~Word{0}) < buckets);
  }
}

TEST_CASE("exact buckets give each sampled value one of its own") {
  for (const u32 low : {0U, 1U, 1000U, ~0U - 13, ~0U - 14}) {
    REQUIRE(sample_sort::is_narrow(low, low + 13, 16));
    const auto bucket_of = sample_sort::linear_buckets<u32>::exact(low, low + 13, 16);
    for (u32 i = 0; i <= 13; ++i) REQUIRE(bucket_of.holds_one_value(bucket_of(low + i)));
    CHECK(bucket_of.holds_one_value(bucket_of(0)) == (low <= 1));
    CHECK(bucket_of.holds_one_value(bucket_of(~0U)) == (low > 1000));
  }
}

TEST_CASE("tiles and chunks fit their blocks") {
  for (u32 count = 1; count < 1U << 30; count += count / 20 + 1) {
    const u32 length = sample_sort::tile_length(count, 264, 512, 8192);
    REQUIRE(length > 0);
    REQUIRE(length <= 8192);
    const u32 chunk = sample_sort::chunk_length(count, 40);
    REQUIRE(psort::detail::is_power_of_two(chunk));
    REQUIRE((chunk < count || count <= 512));
  }
}

TEST_CASE("the search tree finds each splitter's bucket") {
  for (u32 buckets = 4; buckets <= sample_sort::max_buckets; buckets *= 2) {
    for (u32 code = 0; code < buckets; ++code) {
      u32 node = 1;
      while (node < buckets) node = 2 * node + (code >= sample_sort::splitter_at_node(node, buckets) ? 1 : 0);
      REQUIRE(node - buckets == code);
    }
  }
}

TEST_CASE("a repeated splitter encloses its value") {
  const u32 splitters[] = {0, 7, sample_sort::separate(7U, 7U), sample_sort::separate(~0U, ~0U)};
  CHECK_FALSE(sample_sort::holds_one_value(splitters, 0, 4));
  CHECK(sample_sort::holds_one_value(splitters, 1, 4));
  CHECK_FALSE(sample_sort::holds_one_value(splitters, 2, 4));
  CHECK(sample_sort::holds_one_value(splitters, 3, 4));
}

TEST_CASE("samples stay inside their job, and a level inside its lists") {
  for (const u32 threads : {256, 512}) {
    const u32 capacity = threads * sample_sort::leaf_items;
    for (u64 size = capacity + 1; size < u64{1} << 40; size += size / 50) {
      const u32 buckets = sample_sort::searched_bucket_count(size, capacity);
      const u32 samples = sample_sort::sample_count(buckets, threads);
      const u32 runs = samples / sample_sort::sample_run;
      REQUIRE(samples >= buckets * sample_sort::sample_items);
      REQUIRE(sample_sort::sample_position(size, runs, runs - 1, static_cast<u32>(size)) + sample_sort::sample_run <=
              size);
      REQUIRE(sample_sort::linear_bucket_count(size, capacity, 0, false) >= 2);
      u32 in_use =
          std::max(buckets, sample_sort::linear_bucket_count(size, capacity, static_cast<float>(size), true) + 2);
      for (u32 values = 1; sample_sort::lists_values(values, size, capacity); ++values)
        in_use = std::max(in_use, 2 * values + 2);
      // As many such jobs as fit, each with every bucket in use and all its keys copied besides.
      const auto most = sample_sort::level_limits::of(1000 * size, capacity, 4096);
      REQUIRE(1000 * (in_use + size / capacity) <= most.leaves);
      REQUIRE(1000 * psort::detail::divide_up(size, 4096) <= most.tiles);
    }
  }
}

TEST_CASE("copies of a key leave more room in a bucket, unless every value of the range has them") {
  const u64 size = 350000;
  const u32 repeats = 24 * 16;  // Among 4,096 samples of keys with 16 copies each.
  const float scattered = sample_sort::copies_of_a_key(size, 0x1p26F, 4096, repeats);
  CHECK(scattered == doctest::Approx(16).epsilon(0.1));
  CHECK(sample_sort::copies_of_a_key(size, 21875, 4096, repeats) == 0);
  CHECK(sample_sort::linear_bucket_count(size, 8704, 0, false) == 43);
  CHECK(sample_sort::linear_bucket_count(size, 8704, scattered, false) > 50);
}

TEST_CASE("surrogates order by key and then by index") {
  const auto exact = sample_sort::abbreviation::of<u32>(1000, 8704);
  CHECK(exact.dropped_bits == 0);
  CHECK(exact(5U, 8703) < exact(6U, 0));
  CHECK(exact(1000U, 8703) <= exact.top);
  const auto lossy = sample_sort::abbreviation::of(~u64{0}, 8704);
  CHECK(lossy.dropped_bits == 46);
  CHECK((lossy(~u64{0}, 8703) & lossy.index_mask()) == 8703);
}

TEST_CASE("strips cover every byte once, in aligned rows within the limit") {
  alignas(8) static std::byte memory[4096];
  std::vector<field> fields;
  const auto add = [&](const psort::detail::raw_array& array) { add_fields(fields, array, array, false); };
  add({memory, 8, {2, 3, 1}, {8, 16, 0}, {}});        // column-major: one field of three columns
  add({memory + 64, 4, {2, 2, 5}, {40, 20, 4}, {}});  // row-major: one field
  add({memory + 256, 3, {2, 1, 1}, {3, 0, 0}, {}});
  add({memory + 512, 200, {2, 1, 1}, {200, 0, 0}, {}});
  REQUIRE(fields.size() == 4);
  for (std::size_t limit = 4; limit <= widest_row; limit *= 2) {
    std::vector<int> uses(sizeof memory);
    for (const row_table& table : group_fields(fields, limit)) {
      REQUIRE(padded_row(table.bytes) <= limit);
      for (const row_table::entry& entry : std::span(table.entries, table.count)) {
        REQUIRE(entry.offset % entry.unit == 0);
        for (int b = 0; b < entry.unit * entry.units; ++b) ++uses[entry.place.address(1) + b - memory];
      }
    }
    CHECK(std::ranges::count(uses, 1) == 24 + 40 + 3 + 200);
    CHECK(std::ranges::max(uses) == 1);
  }
}
