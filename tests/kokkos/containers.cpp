// Kokkos' containers other than plain views of rank 1 to 3.
#include <Kokkos_DynRankView.hpp>

#include "conformance/high_ranks.hpp"
#include "kokkos/portable.hpp"
#include "support/messages.hpp"

using test::device_space;
using test::host_copy;
using test::randomized;
using test::same_bits;

namespace {

using ints = std::vector<int>;
using memory = test::kokkos_array<device_space, int>;
using dynamic = Kokkos::DynRankView<int, Kokkos::LayoutRight, device_space>;
using dynamic_left = Kokkos::DynRankView<int, Kokkos::LayoutLeft, device_space>;

// The members of a derived class may mean something else.
struct field : Kokkos::View<int*, device_space> {
  explicit field(const memory& given) : Kokkos::View<int*, device_space>(given.items) {}
  int extent = 1;
};

template <class Keys, class Values>
struct sort_in_team {
  Keys keys;
  Values values;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<device_space>::member_type& team) const {
    psort::sort_by_key(psort::block.on(team), keys, values);
  }
};

template <class Keys, class Values>
void sort_in_kernel(const Keys& keys, const Values& values) {
  const int threads = test::kokkos_array<device_space, int>::where == test::space::host ? 1 : 32;
  Kokkos::parallel_for(Kokkos::TeamPolicy<device_space>(1, threads), sort_in_team<Keys, Values>{keys, values});
}

}  // namespace

TEST_CASE("containers: a class derived from a view") {
  const memory keys({2, 0, 1});
  const memory values({20, 0, 10});
  psort::sort_by_key(psort::par, psort::descending(field(keys)), field(values));
  CHECK(values.read() == ints{20, 10, 0});
  sort_in_kernel(field(keys), field(values));
  CHECK(values.read() == ints{0, 10, 20});
}

TEST_CASE("containers: a DynRankView as keys, values, offsets and outputs") {
  const memory keys({1, 0, 1});
  const memory values({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  const memory copies(ints(12));
  const memory numbers(ints(3));
  const dynamic bins(keys.items.data(), 3);
  const dynamic tensors(values.items.data(), 3, 1, 2, 2);
  const dynamic indices(numbers.items.data(), 3);

  SUBCASE("bins, into another layout") {
    psort::bin_by_key(psort::par, indices, bins,
                      psort::copy_into(tensors, dynamic_left(copies.items.data(), 3, 1, 2, 2)));
    CHECK(numbers.read() == ints{0, 1, 3});
    CHECK(copies.read() == ints{4, 0, 8, 6, 2, 10, 5, 1, 9, 7, 3, 11});
  }
  SUBCASE("a merge, and its inverse") {
    psort::merge_runs(psort::par, memory({0, 1, 3}).items, bins, tensors, psort::inverse_into(indices));
    CHECK(numbers.read() == ints{1, 0, 2});
    CHECK(values.read() == ints{4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 10, 11});
  }
  SUBCASE("in a kernel") {
    sort_in_kernel(bins, tensors);
    CHECK(values.read() == ints{4, 5, 6, 7, 0, 1, 2, 3, 8, 9, 10, 11});
  }
  SUBCASE("an order, and a gather") {
    psort::argsort(psort::par, psort::lexicographic(psort::descending(bins), keys.items), indices);
    psort::gather(psort::par, indices, tensors, dynamic(copies.items.data(), 3, 1, 2, 2));
    CHECK(copies.read() == ints{0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7});
  }
  SUBCASE("a fold, with a count of rank 0") {
    psort::sort_reduce_by_key(psort::par, bins, tensors, psort::count_into(dynamic(numbers.items.data())));
    const ints sums = values.read();
    CHECK(numbers.read() == ints{2, 0, 0});
    CHECK(ints(sums.begin(), sums.begin() + 8) == ints{4, 5, 6, 7, 8, 10, 12, 14});
  }
  SUBCASE("rows") {
    psort::sort_rows(psort::par, psort::descending(dynamic(values.items.data(), 3, 4)),
                     psort::order_into(dynamic_left(copies.items.data(), 3, 4)));
    CHECK(values.read() == ints{3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8});
    CHECK(copies.read() == ints{3, 3, 3, 2, 2, 2, 1, 1, 1, 0, 0, 0});
    psort::argsort_rows(psort::par, dynamic(values.items.data(), 3, 4), dynamic(copies.items.data(), 3, 4));
    CHECK(copies.read() == ints{3, 2, 1, 0, 3, 2, 1, 0, 3, 2, 1, 0});
  }
  SUBCASE("select_k takes either rank") {
    psort::select_k(psort::par, dynamic(values.items.data(), 12), bins, indices);
    CHECK(keys.read() == ints{0, 1, 2});
    psort::select_k(psort::par, dynamic(values.items.data(), 3, 4), dynamic(keys.items.data(), 3, 1),
                    dynamic(numbers.items.data(), 3, 1));
    CHECK(keys.read() == ints{0, 4, 8});
  }
  SUBCASE("a wrong rank") {
    CHECK(test::error_of([&] { psort::sort_by_key(psort::par, tensors, bins); }) ==
          "psort::sort_by_key: keys has rank 4, but must have rank 1");
    CHECK(test::error_of([&] { psort::sort_rows(psort::par, psort::descending(bins), psort::order_into(tensors)); }) ==
          "psort::sort_rows: keys has rank 1, but must have rank 2");
    CHECK(test::error_of([&] { psort::sort_by_key(psort::par, bins, dynamic(numbers.items.data())); }) ==
          "psort::sort_by_key: value 1 has rank 0, but must have at least rank 1");
    CHECK(keys.read() == ints{1, 0, 1});
    CHECK_NOTHROW(psort::sort_by_key(psort::par, dynamic(), dynamic()));
  }
}

TEST_CASE_TEMPLATE("containers: a strided subview of rank 4 leaves the rest untouched", Layout, Kokkos::LayoutLeft,
                   Kokkos::LayoutRight) {
  constexpr int length = 3000;
  const auto whole = randomized(Kokkos::View<double* [3][4][4], Layout, device_space>("whole", length), 9999, 1);
  const ints order = test::random_permutation<int>(length, 2);
  const auto before = host_copy(whole);
  const auto expected = host_copy(whole);
  for (int i = 0; i < length; ++i) {
    for (int c = 0; c < 8; ++c) {
      const int j = 1 + c % 2;
      const int k = 1 + c / 2 % 2;
      const int l = 1 + c / 4;
      expected(order[i], j, k, l) = before(i, j, k, l);
    }
  }
  const std::pair middle{1, 3};
  psort::sort_by_key(device_space{}, memory(order).items, Kokkos::subview(whole, Kokkos::ALL, middle, middle, middle));
  CHECK(same_bits(whole, expected));
}

TEST_CASE("containers: values of rank 5 under portable") {
  const test::portable_backend<device_space> backend{0};
  test::high::check_sorts(backend, {300, 2, 2, 1, 3});
  test::high::check_folds(backend, {300, 2, 2, 1, 3});
}

#ifdef KOKKOS_ENABLE_IMPL_MDSPAN
TEST_CASE("containers: Kokkos' mdspan") {
  const memory keys({2, 0, 1});
  const memory padded({0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1});

  SUBCASE("to_mdspan knows its side, in a kernel too") {
    const Kokkos::View<int**, Kokkos::LayoutRight, device_space> matrix(padded.items.data(), 3, 4);
    const auto values = Kokkos::subview(matrix, Kokkos::ALL, std::pair{0, 2});
    psort::sort_by_key(psort::par, psort::descending(keys.items.to_mdspan()), values.to_mdspan());
    CHECK(padded.read() == ints{0, 1, -1, -1, 4, 5, -1, -1, 2, 3, -1, -1});
    sort_in_kernel(keys.items.to_mdspan(), values.to_mdspan());
    CHECK(padded.read() == ints{2, 3, -1, -1, 4, 5, -1, -1, 0, 1, -1, -1});
  }
  SUBCASE("padded layouts on the host") {
    using shape = Kokkos::dextents<int, 2>;
    ints cells = padded.read();
    psort::sort_rows(psort::par,
                     psort::descending(
                         Kokkos::mdspan<int, shape, Kokkos::Experimental::layout_right_padded<4>>(cells.data(), 3, 2)));
    CHECK(cells == ints{1, 0, -1, -1, 3, 2, -1, -1, 5, 4, -1, -1});
    psort::sort_by_key(psort::par, ints{1, 0},
                       Kokkos::mdspan<int, shape, Kokkos::Experimental::layout_left_padded<4>>(cells.data(), 2, 3));
    CHECK(cells == padded.read());
  }
}
#else
TEST_CASE("containers: Kokkos' mdspan" * doctest::skip()) {}
#endif
