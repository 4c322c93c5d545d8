// Under HIP, `vendor` is the policy itself.
#pragma once

namespace psort::detail::group {

using vendor_thread_algorithm = void;
template <int Lanes>
using vendor_warp_algorithm = void;
template <int X, int Y>
using vendor_block_algorithm = void;

}  // namespace psort::detail::group
