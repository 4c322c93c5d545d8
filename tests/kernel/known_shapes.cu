// Groups whose size is known at compile time. They differ from the others only in sorts, which the rest is built on.
#define PSORT_NO_VENDOR_IN_KERNELS
#include "kernel/backend.cuh"

namespace {

template <class Backend>
void check_sorts(const Backend& backend) {
  test::keys_agree<int>(backend, SIZE_MAX);
  test::keys_agree<float, true, double>(backend, SIZE_MAX);
  test::check_bounds(backend);
}

template <std::size_t Bound, class Backend>
void check_full_tiles(const Backend& backend) {
  test::for_each_input(Bound, [&](std::size_t n, test::distribution kind, test::u64 seed) {
    test::agree(backend, test::sort_bounded<Bound>{}, test::array_of(test::make_keys<unsigned>(kind, n, seed)));
  });
}

}  // namespace

TEST_CASE("warp_of<4>, in the middle of a warp") { check_sorts(test::in_kernel(psort::warp_of<4>, 24, 700, 20)); }
TEST_CASE("block_of<8, 16> with scratch") {
  check_sorts(test::in_kernel_with_scratch(psort::block_of<8, 16>, {8, 16}, 20000, 12000));
}
TEST_CASE("block_of<128> at its bound") { check_full_tiles<4096>(test::in_kernel(psort::block_of<128>, 128, 4096)); }
TEST_CASE("block_of<100> at its bound") { check_full_tiles<1024>(test::in_kernel(psort::block_of<100>, 100, 1024)); }
