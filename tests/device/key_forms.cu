#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/key_forms.hpp"

#include <thrust/functional.h>

#include "conformance/orderly.hpp"
#include "device/backend.hpp"

#ifdef PSORT_HAS_HIP
#include <hip/hip_fp8.h>
#else
#include <cuda_fp8.h>

#include <cuda/std/functional>
#endif

PSORT_CONFORMANCE_KEY_FORMS("par_device", test::from_host<true>(psort::par_device, SIZE_MAX))

TEST_CASE("structures of 16 bytes move whole") {
  test::check_whole_structures(test::from_host(psort::par_device, SIZE_MAX), 2200003);
}

TEST_CASE("17 or 18 bits") { test::check_wide_digits(test::from_host(psort::par_device, SIZE_MAX), 5000011); }

TEST_CASE("key forms under launched groups and vendor") {
  const auto check = [](const auto& backend) {
    test::form_sorts<test::by_middle_bits>(backend);
    test::form_sorts<test::by_three_members>(backend);
    test::form_sorts<test::by_function>(backend);
  };
  check(test::from_host(psort::warp, 1100));
  check(test::from_host(psort::vendor(psort::par_device), 20000));
}

TEST_CASE_TEMPLATE("8-bit floats", Key, psort::detail::vendor_e4m3, psort::detail::vendor_e5m2) {
  const auto backend = test::from_host(psort::par_device, 300001);
  test::keys_agree<Key>(backend, SIZE_MAX);
  test::keys_agree<Key, true, test::u32>(backend, SIZE_MAX);
  std::vector<Key> keys = test::make_keys<Key>(test::distribution::random, 5000, 1);
  test::agree(backend, test::select_last{}, test::array_of(keys), test::array<Key>({20}), test::array<int>({20}));
  test::fold_agrees(backend, test::sort_and_sum{}, test::array_of(keys), test::array<test::u32>({5000}));
  CHECK_NOTHROW(psort::sort(psort::validated(psort::par), psort::descending(keys)));
}

namespace {

template <class Compare>
using ordered = decltype(psort::ordered_by(std::declval<psort::device_span<int>>(), Compare{}));

void sort_by_lambdas(psort::device_span<test::body> items) {
  psort::sort(psort::par, psort::keyed_by(items, [] __device__(const test::body& item) -> int { return item.tag; }));
  psort::sort(psort::par, psort::keyed_by(items, [] __host__ __device__(test::body item) { return item.kind % 4; }));
}

}  // namespace

TEST_CASE("the toolkit's less and greater are the built-in order") {
  CHECK((ordered<thrust::less<int>>::plain && !ordered<thrust::less<int>>::descending));
  CHECK((ordered<thrust::greater<>>::plain && ordered<thrust::greater<>>::descending));
#ifdef PSORT_HAS_CUDA
  CHECK((ordered<cuda::std::less<>>::plain && ordered<cuda::std::greater<int>>::descending));
  CHECK(!ordered<cuda::std::less_equal<int>>::built_in);
#endif
}

TEST_CASE("lambdas as keys") {
  auto items = test::array_of(test::make_items<test::body>(test::distribution::random, 30000, 1));
  auto wanted = items;
  psort::sort(psort::reference, psort::keyed_by(wanted.on_host(), [](const test::body& item) {
                return std::pair(item.kind % 4, item.tag);
              }));
  test::on_device_copies([](auto view) { sort_by_lambdas({view.data(), view.elements.size()}); }, items);
  CHECK(items.storage == wanted.storage);
}
