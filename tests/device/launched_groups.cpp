#include "device/backend.hpp"

namespace {

// The library picks these at run time, so one backend type, and one instantiation of the suite, serves them all.
struct launched {
  static constexpr bool thorough = false;
  int which;
  std::size_t longest;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    test::on_device_copies(
        [&](auto... views) {
          if (which == 0) operation(psort::seq, views...);
          if (which == 1) operation(psort::warp, views...);
          if (which == 2) operation(psort::warp_of<4>, views...);
          if (which == 3) operation(psort::block, views...);
          if (which == 4) operation(psort::block_of<10, 10>, views...);
          if (which == 5) operation(psort::vendor(psort::seq), views...);
          if (which == 6) operation(psort::vendor(psort::warp), views...);
          if (which == 7) operation(psort::vendor(psort::block), views...);
        },
        arrays...);
  }
};

}  // namespace

PSORT_CONFORMANCE_BUILT_IN("launched seq", launched{0, 1100})
PSORT_CONFORMANCE_BUILT_IN("launched warp", launched{1, 5000})
PSORT_CONFORMANCE_BUILT_IN("launched warp_of<4>", launched{2, 1100})
PSORT_CONFORMANCE_BUILT_IN("launched block", launched{3, 20000})
PSORT_CONFORMANCE_BUILT_IN("launched block_of<10, 10>", launched{4, 5000})
PSORT_CONFORMANCE_BUILT_IN("launched vendor(seq)", launched{5, 1100})
PSORT_CONFORMANCE_BUILT_IN("launched vendor(warp)", launched{6, 5000})
PSORT_CONFORMANCE_BUILT_IN("launched vendor(block)", launched{7, 5000})
