#include "conformance/bad_comparators.hpp"
#include "kernel/backend.cuh"

using test::in_kernel;
using test::lengths_around_tiles;

namespace {

struct thread_rank {
  __device__ unsigned operator()() const { return threadIdx.x; }
};

}  // namespace

TEST_CASE("bad comparators: seq") {
  const auto thread = test::in_kernel_with_scratch(psort::seq, 1, 0, 40);
  test::check_bad_pair_sorts(thread, lengths_around_tiles(1, 300));
  test::check_bad_selection(thread, lengths_around_tiles(1, 300));
}

TEST_CASE("bad comparators: warp") {
  test::check_bad_comparators(in_kernel(psort::warp, 32, 0), lengths_around_tiles(32, 1100));
  test::check_bad_comparators(in_kernel(psort::warp, test::lanes + 11, 0, test::lanes), lengths_around_tiles(11, 400));
  test::check_bad_registers<thread_rank>(in_kernel(psort::warp, 32, 0), 32);
}

TEST_CASE("bad comparators: block") {
  for (const unsigned threads : {100, 1024}) {
    test::check_bad_comparators(in_kernel(psort::block, threads, 0), lengths_around_tiles(threads, 17 * threads));
    test::check_bad_registers<thread_rank>(in_kernel(psort::block, threads, 0), threads);
  }
  test::check_bad_pair_sorts(test::in_kernel_with_scratch(psort::block, 96, 0, 5000), lengths_around_tiles(96, 5000));
}

TEST_CASE("bad comparators: vendor") {
  test::check_bad_pair_sorts(in_kernel(psort::vendor(psort::seq), 1, 0), {2, 33, 300});
  test::check_bad_pair_sorts(in_kernel(psort::vendor(psort::warp), 32, 0), {2, 64, 65, 1100});
  test::check_bad_pair_sorts(in_kernel(psort::vendor(psort::block), 256, 0), {2, 1024, 1025, 5000});
}
