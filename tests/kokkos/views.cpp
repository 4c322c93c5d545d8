// Views and execution spaces, from host code.
#include <atomic>
#include <tuple>
#include <utility>

#include "kokkos/support.hpp"

using test::device_space;
using test::host_copy;
using test::host_space;
using test::randomized;
using test::same_bits;

constexpr std::size_t view_length = 20000;

TEST_CASE_TEMPLATE("views of each rank and layout", Space, device_space, host_space) {
  const auto keys = randomized(Kokkos::View<int*, Space>("keys", view_length), 300, 1);
  const auto left = randomized(Kokkos::View<double* [3], Kokkos::LayoutLeft, Space>("left", view_length), 999, 2);
  const auto right = randomized(Kokkos::View<float***, Kokkos::LayoutRight, Space>("right", view_length, 2, 3), 999, 3);
  const auto expected_keys = host_copy(keys);
  const auto expected_left = host_copy(left);
  const auto expected_right = host_copy(right);
  // The oracle gets plain pointers, so it shares no reading of strides with the views.
  const auto column = [&](int c) { return psort::host_span(&expected_left(0, c), view_length); };
  psort::sort_by_key(psort::reference, psort::descending(psort::host_span(expected_keys.data(), view_length)),
                     column(0), column(1), column(2), psort::host_span(expected_right.data(), view_length, 6));

  SUBCASE("par") { psort::sort_by_key(psort::par, psort::descending(keys), left, right); }
  SUBCASE("block") { psort::sort_by_key(psort::block, psort::descending(keys), left, right); }
  SUBCASE("portable") { psort::sort_by_key(psort::portable(Space{}), psort::descending(keys), left, right); }
  SUBCASE("an instance") {
    psort::sort_by_key(Space{}, psort::descending(keys), psort::view_list(left, right));
    psort::wait(Space{});
  }
  SUBCASE("other spellings of a view") {
    using device = Kokkos::Device<Space, typename Space::memory_space>;
    const Kokkos::View<int*, device, Kokkos::MemoryTraits<Kokkos::Unmanaged>> unmanaged(keys.data(), view_length);
    const Kokkos::View<std::int64_t*, typename Space::memory_space> order("order", view_length);
    psort::argsort(psort::par.on(Space{}), psort::descending(Kokkos::View<const int*, Space>(keys)), order);
    psort::permute(psort::vendor(Space{}), order, unmanaged, Kokkos::subview(left, Kokkos::ALL, Kokkos::ALL), right);
  }
  CHECK(same_bits(keys, expected_keys));
  CHECK(same_bits(left, expected_left));
  CHECK(same_bits(right, expected_right));
}

TEST_CASE_TEMPLATE("copy_into from const views, and into another layout", Space, device_space, host_space) {
  const auto keys = randomized(Kokkos::View<int*, Space>("keys", view_length), 300, 1);
  const auto left = randomized(Kokkos::View<double* [3], Kokkos::LayoutLeft, Space>("left", view_length), 999, 2);
  const Kokkos::View<int*, Space> sorted("sorted", view_length);
  const Kokkos::View<double**, Kokkos::LayoutRight, Space> right("right", view_length, 3);
  const auto keys_before = host_copy(keys);
  const auto left_before = host_copy(left);
  const auto expected_keys = host_copy(keys);
  const auto expected_right = host_copy(right);
  Kokkos::deep_copy(expected_right, left_before);
  psort::sort_by_key(psort::reference, expected_keys, expected_right);

  const auto key_copy = psort::copy_into(Kokkos::View<const int*, Space>(keys), sorted);
  SUBCASE("par") { psort::sort_by_key(psort::par, key_copy, psort::copy_into(left, right)); }
  SUBCASE("portable") {
    psort::sort_by_key(psort::portable(Space{}), key_copy, psort::view_list(psort::copy_into(left, right)));
  }
  CHECK(same_bits(sorted, expected_keys));
  CHECK(same_bits(right, expected_right));
  CHECK(same_bits(keys, keys_before));
  CHECK(same_bits(left, left_before));
}

TEST_CASE_TEMPLATE("strided subviews leave the rest untouched", Space, device_space, host_space) {
  const auto left = randomized(Kokkos::View<int**, Kokkos::LayoutLeft, Space>("left", 4, view_length), 999, 1);
  const auto expected_left = host_copy(left);
  psort::sort(psort::par, Kokkos::subview(left, 1, Kokkos::ALL));
  psort::sort(psort::reference, psort::host_span(&expected_left(1, 0), view_length, psort::stride{4}));
  CHECK(same_bits(left, expected_left));
  psort::sort_rows(psort::par, left);
  for (int r = 0; r < 4; ++r)
    psort::sort(psort::reference, psort::host_span(&expected_left(r, 0), view_length, psort::stride{4}));
  CHECK(same_bits(left, expected_left));

  const auto right = randomized(Kokkos::View<int**, Kokkos::LayoutRight, Space>("right", view_length, 3), 999, 2);
  const auto expected_right = host_copy(right);
  const auto column = [&](int c) { return psort::host_span(&expected_right(0, c), view_length, psort::stride{3}); };
  psort::sort_by_key(psort::par, Kokkos::subview(right, Kokkos::ALL, 2), Kokkos::subview(right, Kokkos::ALL, 0));
  psort::sort_by_key(psort::reference, column(2), column(0));
  CHECK(same_bits(right, expected_right));
  CHECK_THROWS_AS(psort::sort_by_key(psort::par, Kokkos::subview(right, Kokkos::ALL, 2), right), psort::error);
}

TEST_CASE_TEMPLATE("a fold of rows into a view of rank 0, and a selection in the default layout", Space, device_space,
                   host_space) {
  const auto cells = randomized(Kokkos::View<int*, Space>("cells", view_length), 300, 1);
  const auto forces = randomized(Kokkos::View<int* [3], Space>("forces", view_length), 999, 2);
  const Kokkos::View<int, Space> runs("runs");
  psort::sort_reduce_by_key(psort::validated(Space{}), cells, forces, std::plus<>{}, psort::count_into(runs));
  CHECK(host_copy(runs)() == 300);
  CHECK_NOTHROW(psort::select_k(psort::validated(Space{}), forces, Kokkos::View<int* [2], Space>("least", view_length),
                                Kokkos::View<int**, Space>("where", view_length, 2)));
}

TEST_CASE_TEMPLATE("sums of Kokkos' complex numbers", Space, device_space, host_space) {
  using number = Kokkos::complex<double>;
  number given[] = {{3, 0}, {4, -7}, {7, 4}};
  const Kokkos::View<number*, Space> values("values", 3);
  Kokkos::deep_copy(values, Kokkos::View<number*, Kokkos::HostSpace>(given, 3));
  CHECK(psort::reduce_by_key(Space{}, Kokkos::View<int*, Space>("keys", 3), values) == 1);
  CHECK((host_copy(values)(0) == number(14, -3)));
}

namespace {

template <std::size_t Number>
auto numbered_view() {
  using element = std::tuple_element_t<Number % 4, std::tuple<char, short, float, double>>;
  using shape = std::tuple_element_t<Number % 3, std::tuple<element*, element* [3], element* [2][2]>>;
  return randomized(Kokkos::View<shape>("value", view_length), 100, Number);
}

template <std::size_t... Numbers>
void sort_many(const Kokkos::View<float*>& keys, std::index_sequence<Numbers...> /*numbers*/) {
  psort::sort_by_key(psort::validated(psort::par), keys, numbered_view<Numbers>()...);
}

}  // namespace

TEST_CASE("one key and 30 views of mixed type and rank") {
  CHECK_NOTHROW(
      sort_many(randomized(Kokkos::View<float*>("keys", view_length), 999, 1), std::make_index_sequence<30>{}));
}

TEST_CASE("static extents, empty views and Kokkos' half type") {
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par), randomized(Kokkos::View<int[7]>("keys"), 9, 1)));
  CHECK_NOTHROW(psort::sort_by_key(psort::par, Kokkos::View<int*>(), Kokkos::View<double* [3]>("none", 0)));
  const auto halves = randomized(Kokkos::View<Kokkos::Experimental::half_t*>("keys", view_length), 999, 1);
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par), psort::descending(halves)));
}

#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40200
TEST_CASE("an OpenMP instance keeps to its threads" * doctest::skip(omp_get_max_threads() < 2)) {
  const Kokkos::OpenMP part = Kokkos::Experimental::partition_space(Kokkos::OpenMP{}, 1, 1)[0];
  const auto keys = randomized(Kokkos::View<int*, Kokkos::HostSpace>("keys", 10 * view_length), 999, 1);
  std::atomic<bool> too_many = false;
  psort::sort(part, psort::ordered_by(keys, [&, most = part.concurrency()](int a, int b) {
                if (omp_get_num_threads() > most) too_many = true;
                return a < b;
              }));
  CHECK(!too_many);
  CHECK(std::is_sorted(keys.data(), keys.data() + keys.size()));
}
#endif

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE_TEMPLATE("managed and pinned views suit both sides", Memory, Kokkos::CudaUVMSpace,
                   Kokkos::CudaHostPinnedSpace) {
  const auto keys = randomized(Kokkos::View<int*, Memory>("keys", view_length), 999, 1);
  psort::sort(psort::validated(psort::par_device), keys);
  psort::sort(psort::validated(host_space{}), psort::descending(keys));
  psort::sort(psort::par, keys);
  CHECK(std::is_sorted(keys.data(), keys.data() + view_length));
}

template <class View>
void count_down_slowly(const View& keys) {
  Kokkos::parallel_for(
      1, KOKKOS_LAMBDA(int) {
        for (int round = 0; round < 200; ++round) {
          for (int i = 0; i < keys.extent_int(0); ++i) Kokkos::atomic_store(&keys(i), round - i);
        }
      });
}

TEST_CASE_TEMPLATE("a call on the host waits for a kernel that writes its view", Memory, Kokkos::CudaUVMSpace,
                   Kokkos::CudaHostPinnedSpace) {
  const Kokkos::View<int*, Memory> keys("keys", 1000);
  std::vector<int> order(keys.size());
  count_down_slowly(keys);
  psort::sort_by_key(psort::par, keys, psort::order_into(order));
  Kokkos::fence();
  CHECK(std::is_sorted(keys.data(), keys.data() + keys.size()));
  CHECK(order[0] == 999);
}

void sort_by_lambda(const Kokkos::View<int*>& keys) {
  psort::sort(psort::validated(device_space{}),
              psort::ordered_by(keys, KOKKOS_LAMBDA(int a, int b) { return a % 7 < b % 7; }));
}

TEST_CASE("a KOKKOS_LAMBDA as the comparator") {
  CHECK_NOTHROW(sort_by_lambda(randomized(Kokkos::View<int*>("keys", view_length), 999, 1)));
}
#endif
