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

// Runs `call(views...)` on copies of the arrays in a space, and brings the results back.
template <class Space, class Call, class... Arrays>
void on_copies_in(const Call& call, Arrays&... arrays) {
  using copy = kokkos_array<Space, std::byte>;
  [&](const auto&... copies) {
    call(arrays.template in<copy::where>(copies.items.data())...);
    ((arrays.storage = copies.read()), ...);
  }(copy(arrays.storage)...);
}

template <class Space>
struct portable_backend {
  static constexpr bool thorough = false;
  std::size_t longest;
  std::size_t longest_permute = longest;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    on_copies_in<Space>([&](auto... views) { operation(psort::portable(Space{}), views...); }, arrays...);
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

  // Under a cap, the values move in narrower rows.
  const Kokkos::View<double* [7], Space> values = randomized(Kokkos::View<double* [7], Space>("values", 5000), 999, 2);
  const auto sort_with = [&](const auto& policy) {
    psort::sort_by_key(policy, psort::descending(keys.span()), values);
  };
  psort::workspace half(psort::scratch_bytes(psort::portable(Space{}), sort_with) / 2);
  CHECK_NOTHROW(sort_with(psort::validated(psort::portable(Space{})).with(half)));
  psort::release_memory();
  CHECK_NOTHROW(psort::sort_by_key(psort::validated(psort::portable(Space{})), keys.span(), values));
}

}  // namespace test
