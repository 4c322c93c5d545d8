#define PSORT_NO_VENDOR_IN_KERNELS
#include "conformance/key_forms.hpp"

#include "kernel/backend.cuh"

PSORT_CONFORMANCE_KEY_FORMS("block of 100", test::in_kernel(psort::block, 100, 5000))

TEST_CASE("key forms in a thread and in a warp") {
  test::form_sorts<test::by_falling_mass>(test::in_kernel(psort::seq, 1, 130));
  test::form_sorts<test::by_function>(test::in_kernel(psort::warp, 32, 700));
  test::form_sorts<test::as_it_is<test::i128>>(test::in_kernel(psort::warp, 32, 700));
}
