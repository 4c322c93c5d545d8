#include "kernel/backend.cuh"

namespace {

template <class Backend>
void check_sorts(const Backend& backend) {
  test::keys_agree<int>(backend, SIZE_MAX);
  test::keys_agree<double, true, float>(backend, SIZE_MAX);
}

template <class Backend>
void check_lookups(const Backend& backend) {
  test::for_each_input(backend.longest, [&](std::size_t n, test::distribution kind, test::u64 seed) {
    test::agree(backend, test::sort_by_lookup{}, test::array_of(test::random_permutation<unsigned>(n, seed)),
                test::array_of(test::make_keys<int>(kind, n, seed)));
  });
}

}  // namespace

TEST_CASE("vendor(seq)") {
  check_sorts(test::in_kernel(psort::vendor(psort::seq), 1, 1100));
  check_lookups(test::in_kernel(psort::vendor(psort::seq), 1, 300));
}

TEST_CASE("vendor(warp)") {
  check_sorts(test::in_kernel(psort::vendor(psort::warp), {4, test::lanes / 2}, 1100, test::lanes));
  check_sorts(test::in_kernel(psort::vendor(psort::warp), test::lanes + 11, 300, test::lanes));
  check_lookups(test::in_kernel(psort::vendor(psort::warp_of<8>), 16, 300, 8));
}

TEST_CASE("vendor(block)") {
  for (const dim3 shape : {dim3(256), dim3(1, 128), dim3(100)})
    check_sorts(test::in_kernel(psort::vendor(psort::block), shape, 5000));
  check_sorts(test::in_kernel(psort::vendor(psort::block_of<8, 12>), {8, 12}, 1100));
}
