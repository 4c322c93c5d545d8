// The C interface against `reference`, on the host and, if there is a GPU, on the device.
#include <doctest/doctest.h>
#include <psort/psort.h>

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <psort/psort.hpp>
#include <random>
#include <string>
#include <vector>

#ifdef PSORT_HAS_CUDA
#include <cuda_runtime.h>
#endif

namespace {

template <class T>
constexpr psort_type type_of =
    std::is_floating_point_v<T>
        ? (sizeof(T) == 4 ? PSORT_FLOAT32 : PSORT_FLOAT64)
        : static_cast<psort_type>((std::is_signed_v<T> ? PSORT_INT8 : PSORT_UINT8) + std::countr_zero(sizeof(T)));

template <class T>
std::vector<T> drawn(std::size_t count, int values, int lowest = 0) {
  std::mt19937 random(count + values);
  std::vector<T> made(count);
  for (T& each : made) each = static_cast<T>(lowest + static_cast<std::int64_t>(random() % values));
  return made;
}

// Shows vectors to a call on one side, and brings back what it has written.
class side {
 public:
  side(psort_side where, int base) { policy.side = where, policy.base = base; }

  template <class T>
  const psort_array* operator()(std::vector<T>& data, std::int64_t rows = 0) {
    void* place = data.data();
#ifdef PSORT_HAS_CUDA
    if (policy.side == PSORT_ON_DEVICE) {
      REQUIRE(cudaMalloc(&place, data.size() * sizeof(T)) == cudaSuccess);
      cudaMemcpy(place, data.data(), data.size() * sizeof(T), cudaMemcpyDefault);
    }
#endif
    homes_[count_] = std::as_writable_bytes(std::span(data));
    const auto length = static_cast<std::int64_t>(data.size());
    arrays[count_] =
        rows > 0 ? psort_matrix(place, type_of<T>, rows, length / rows) : psort_vector(place, type_of<T>, length);
    return &arrays[count_++];
  }

  psort_status done(psort_status status) {
#ifdef PSORT_HAS_CUDA
    for (int a = 0; a < count_ && policy.side == PSORT_ON_DEVICE; ++a) {
      cudaMemcpy(homes_[a].data(), arrays[a].data, homes_[a].size(), cudaMemcpyDefault);
      cudaFree(arrays[a].data);
    }
#endif
    count_ = 0;
    return status;
  }

  void ok(psort_status status) { REQUIRE_MESSAGE(done(status) == PSORT_OK, std::string(psort_error_message())); }

  template <class T>
  std::vector<T> based(std::vector<T> indices) const {
    for (T& each : indices) each += policy.base;
    return indices;
  }

  psort_policy policy{};
  psort_array arrays[8]{};

 private:
  std::span<std::byte> homes_[8];
  int count_ = 0;
};

template <class Check>
void on_each_side(const Check& check) {
  std::vector<psort_side> sides{PSORT_ON_HOST, PSORT_ANY_SIDE};
#ifdef PSORT_HAS_CUDA
  if (int devices = 0; cudaGetDeviceCount(&devices) == cudaSuccess) sides.push_back(PSORT_ON_DEVICE);
#endif
  for (const psort_side where : sides) {
    for (const int base : {0, 1}) {
      for (const std::size_t n : {0, 6, 3000, 240000}) {
        INFO("side ", where, ", base ", base, ", length ", n);
        side on(where, base);
        check(on, n);
      }
    }
  }
}

}  // namespace

TEST_CASE_TEMPLATE("sorts, orders and permutations from C", T, std::int8_t, std::uint16_t, int, float, std::uint64_t,
                   double) {
  on_each_side([](side& on, std::size_t n) {
    auto keys = drawn<T>(n, 200, -100);
    auto sorted = keys;
    std::vector<int> order(n);
    std::vector<int> expected(n);
    psort::argsort(psort::reference, keys, expected);
    on.ok(psort_argsort(&on.policy, on(keys), 1, on(order)));
    CHECK(order == on.based(expected));
    on.ok(psort_sort(&on.policy, on(sorted)));
    on.ok(psort_permute(&on.policy, on(order), on(keys), 1));
    CHECK(std::ranges::is_sorted(keys));
    CHECK(keys == sorted);
  });
}

TEST_CASE("several keys with their directions, and several values, from C") {
  on_each_side([](side& on, std::size_t n) {
    std::tuple given{drawn<double>(n, 5), drawn<short>(n, 9, -4), drawn<long>(n, 3), drawn<int>(n, 1000),
                     drawn<float>(n, 77)};
    auto expected = given;
    auto& [a, b, c, v, w] = expected;
    psort::sort_by_key(psort::reference, psort::lexicographic(a, psort::descending(b), c), v, w);
    std::apply([&](auto&... each) { (on(each), ...); }, given);
    on.arrays[1].direction = PSORT_DESCENDING;
    on.ok(psort_sort_by_key(&on.policy, on.arrays, 3, on.arrays + 3, 2, nullptr));
    CHECK(given == expected);
  });
}

TEST_CASE("bins and segments from C") {
  on_each_side([](side& on, std::size_t n) {
    auto expected_bins = drawn<int>(n, 300);
    auto bins = on.based(expected_bins);
    auto values = drawn<double>(n, 1000);
    auto expected_values = values;
    std::vector<long> starts(301);
    std::vector<unsigned> order(n);
    auto expected_starts = starts;
    auto expected_order = order;
    psort::argsort(psort::reference, expected_bins, expected_order);
    psort::bin_by_key(psort::reference, expected_starts, expected_bins, expected_values);
    on.ok(psort_argsort_bins(&on.policy, on(starts), on(bins), on(order)));
    CHECK(order == on.based(expected_order));
    on.ok(psort_bin_by_key(&on.policy, on(starts), on(bins), on(values), 1));
    CHECK(starts == on.based(expected_starts));
    CHECK(bins == on.based(expected_bins));
    CHECK(values == expected_values);
    psort::segmented_sort(psort::reference, expected_starts, expected_values);
    on.ok(psort_segmented_sort(&on.policy, on(starts), on(values), 1, nullptr, 0));
    CHECK(values == expected_values);
  });
}

TEST_CASE("sums and unique keys from C") {
  on_each_side([](side& on, std::size_t n) {
    std::tuple given{drawn<int>(n, 500), drawn<float>(n, 9), std::vector<int>(n + 1), std::vector<int>(n)};
    auto [keys, sums, starts, ids] = given;
    auto spent = keys;
    const std::size_t count =
        psort::sort_reduce_by_key(psort::reference, keys, sums, psort::offsets_into(starts), psort::run_ids_into(ids));
    std::apply([&](auto&... each) { (on(each), ...); }, given);
    psort_runs runs{-1, nullptr, on.arrays + 2, on.arrays + 3, nullptr};
    on.ok(psort_sort_reduce_by_key(&on.policy, on.arrays, 1, on.arrays + 1, &runs));
    REQUIRE(runs.count == count);
    const auto front = [](const auto& all, std::size_t length) {
      return std::vector(all.begin(), all.begin() + length);
    };
    CHECK(front(get<0>(given), count) == front(keys, count));
    CHECK(front(get<1>(given), count) == front(sums, count));
    CHECK(front(get<2>(given), count + 1) == on.based(front(starts, count + 1)));
    CHECK(get<3>(given) == on.based(ids));

    std::vector<int> counted(1);
    std::vector<long> order(n);
    auto expected_order = order;
    psort::argsort(psort::reference, spent, expected_order);
    runs = {-1, on(counted), nullptr, nullptr, on(order)};
    on.ok(psort_sort_unique(&on.policy, on(spent), 1, &runs));
    CHECK(counted[0] == count);
    CHECK(order == on.based(expected_order));
    CHECK(front(spent, count) == front(keys, count));
  });
}

TEST_CASE("rows, selection and searches from C") {
  on_each_side([](side& on, std::size_t n) {
    const std::size_t length = n / 3;
    const std::size_t k = length / 2;
    auto keys = drawn<float>(n, 999);
    std::vector<float> best(3 * k);
    std::vector<int> places(3 * k);
    auto expected_best = best;
    auto expected = places;
    const auto rows = [](auto& data) { return psort::host_span(data.data(), 3, data.size() / 3); };
    psort::select_k(psort::reference, rows(keys), rows(expected_best), rows(expected));
    on.ok(psort_select_k(&on.policy, on(keys, 3), on(best, 3), on(places, 3)));
    CHECK(best == expected_best);
    CHECK(places == on.based(expected));
    on.ok(psort_sort(&on.policy, on(keys, 3)));
    psort::lower_bound(psort::reference, rows(keys), rows(best), rows(expected));
    on.ok(psort_lower_bound(&on.policy, on(keys, 3), on(best, 3), on(places, 3)));
    CHECK(places == on.based(expected));
    psort::upper_bound(psort::reference, rows(keys), rows(best), rows(expected));
    on.ok(psort_upper_bound(&on.policy, on(keys, 3), on(best, 3), on(places, 3)));
    CHECK(places == on.based(expected));
  });
}

TEST_CASE("bad input from C gets a message, and nothing is lost") {
  on_each_side([](side& on, std::size_t n) {
    auto bins = drawn<int>(n + 1, 4, on.policy.base);
    bins.back() = on.policy.base - 1;
    const auto before = bins;
    std::vector<int> starts(5);
    std::vector<int> longer(n + 2);
    const auto refuses = [&](psort_status status, const char* words) {
      CHECK(on.done(status) == PSORT_FAILED);
      CHECK_MESSAGE(std::strstr(psort_error_message(), words) != nullptr, std::string(psort_error_message()));
      CHECK(bins == before);
    };
    refuses(psort_bin_by_key(&on.policy, on(starts), on(bins), nullptr, 0), "bins[");
    refuses(psort_sort_by_key(&on.policy, on(bins), 1, on(longer), 1, nullptr), "value 1");
    refuses(psort_argsort(&on.policy, on(bins), 1, nullptr), "order is NULL");
    refuses(psort_sort(&on.policy, nullptr), "keys is NULL");
    const psort_array* same = on(bins);
    refuses(psort_argsort(&on.policy, same, 1, same), "share memory");
  });
}

TEST_CASE("an allocator from C gets back what it gave, and may refuse") {
  auto keys = drawn<int>(100000, 1000);
  std::vector<int> order(keys.size());
  long counts[2] = {};
  side on(PSORT_ON_HOST, 0);
  on.policy.pool = counts;
  on.policy.allocate = [](void* pool, std::size_t bytes, void* /*stream*/) {
    return ++static_cast<long*>(pool)[0], std::malloc(bytes);
  };
  on.policy.deallocate = [](void* pool, void* block, std::size_t /*bytes*/, void* /*stream*/) {
    ++static_cast<long*>(pool)[1], std::free(block);
  };
  on.ok(psort_argsort(&on.policy, on(keys), 1, on(order)));
  CHECK(counts[0] > 0);
  CHECK(counts[0] == counts[1]);
  on.policy.allocate = [](void* /*pool*/, std::size_t /*bytes*/, void* /*stream*/) -> void* { return nullptr; };
  CHECK(psort_argsort(&on.policy, on(keys), 1, on(order)) == PSORT_NO_MEMORY);
}
