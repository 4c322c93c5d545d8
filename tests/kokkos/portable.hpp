// The portable backend, on copies of the test's arrays in the memory of an execution space.
#pragma once

#include "conformance/errors.hpp"
#include "conformance/suite.hpp"
#include "kokkos/support.hpp"

namespace test {

template <class Space, class T>
struct kokkos_array {
  static constexpr space where =
      Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible ? space::host : space::device;
  using host_view = Kokkos::View<T*, Kokkos::HostSpace>;

  Kokkos::View<T*, Space> items;

  explicit kokkos_array(std::vector<T> values) : items("test", values.size()) {
    Kokkos::deep_copy(items, host_view(values.data(), values.size()));
  }

  auto span() const { return items; }
  std::vector<T> read() const {
    std::vector<T> values(items.size());
    Kokkos::deep_copy(host_view(values.data(), values.size()), items);
    return values;
  }
};

template <class Space>
struct portable_backend {
  static constexpr bool thorough = false;
  std::size_t longest;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    using copy = kokkos_array<Space, std::byte>;
    [&](const auto&... copies) {
      operation(psort::portable(Space{}), arrays.template in<copy::where>(copies.items.data())...);
      ((arrays.storage = copies.read()), ...);
    }(copy(arrays.storage)...);
  }
};

template <class Space>
void check_portable_errors() {
  const auto make = [](const std::vector<int>& values) { return kokkos_array<Space, int>(values); };
  check_errors(psort::portable(Space{}), make);

  const auto keys = make(random_permutation<int>(5000, 1));
  const std::size_t bytes = psort::scratch_bytes(psort::portable(Space{}), keys.span());
  psort::workspace small(bytes - 1);
  CHECK_THROWS_AS(psort::sort(psort::portable(Space{}).with(small), keys.span()), psort::error);
  const Kokkos::View<char*, Space> memory("memory", bytes + 1);
  const auto kept = psort::validated(psort::portable(Space{})).with(psort::scratch{memory.data() + 1, bytes});
  psort::sort(kept, keys.span());
  CHECK(std::ranges::is_sorted(keys.read()));
}

}  // namespace test
