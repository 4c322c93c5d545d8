// The names that need Kokkos: instances, views, teams and regions.
#define PSORT_NO_VENDOR_IN_KERNELS
#include <psort/kokkos.hpp>
//
#include <doctest/doctest.h>

#include <Kokkos_DynRankView.hpp>
#include <string>
#include <vector>

#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
#include "support/gpu.hpp"
#endif

using ints = std::vector<int>;
using space = Kokkos::DefaultExecutionSpace;
using teams = Kokkos::TeamPolicy<>;

template <class T>
Kokkos::View<T*> view_of(std::vector<T> values) {
  const Kokkos::View<T*> view("view", values.size());
  Kokkos::deep_copy(view, Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

ints contents(const Kokkos::View<int*>& view) {
  ints values(view.size());
  Kokkos::deep_copy(Kokkos::View<int*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

template <class Policy>
bool sorts(const Policy& policy) {
  const auto keys = view_of(ints{3, -1, 3, 2});
  psort::sort(policy, keys);
  psort::wait(policy);
  return contents(keys) == ints{-1, 2, 3, 3};
}

void check_instances() {
  const space exec{};
  CHECK(sorts(exec));
  CHECK(sorts(psort::par.on(exec)));
  CHECK(sorts(psort::portable(exec)));
}

void check_views() {
  const auto keys = view_of(ints{2, 3, 1});
  psort::sort(psort::par, Kokkos::DynRankView<int>(keys.data(), 3));
  CHECK(contents(keys) == ints{1, 2, 3});

  const Kokkos::View<int> answer("answer");
  psort::is_sorted(psort::par, keys, psort::count_into(answer));
  CHECK(contents(Kokkos::View<int*>(answer.data(), 1)) == ints{1});
}

template <class Half>
void check_half_type() {
  const auto order = view_of(ints(3));
  psort::argsort(psort::par, view_of(std::vector<Half>{Half(1.0F), Half(-2.0F), Half(-1.0F)}), order);
  CHECK(contents(order) == ints{1, 2, 0});
}

void check_teams() {
  const auto by_team = view_of(ints{5, 6, 4});
  const auto by_lanes = view_of(ints{9, 8, 7});
  Kokkos::parallel_for(
      teams(1, 1, 4), KOKKOS_LAMBDA(const teams::member_type& team) {
        psort::sort(psort::block.on(team), by_team);
        psort::sort(psort::warp.on(team), by_lanes);
      });
  CHECK(contents(by_team) == ints{4, 5, 6});
  CHECK(contents(by_lanes) == ints{7, 8, 9});
}

void check_regions() {
  static std::string first_seen;
  const auto keys = view_of(ints{2, 1});
  Kokkos::Tools::Experimental::set_push_region_callback([](const char* name) {
    if (first_seen.empty()) first_seen = name;
  });
  psort::sort(psort::par, keys);
  Kokkos::Tools::Experimental::set_push_region_callback(nullptr);
  CHECK(first_seen == "psort::sort");
}

// One case, since a program starts Kokkos only once.
TEST_CASE("Kokkos") {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  if (!test::has_gpu()) return;
#endif
  int argc = 0;
  char* argv[] = {nullptr};
  const Kokkos::ScopeGuard guard(argc, argv);
  check_instances();
  check_views();
  check_half_type<Kokkos::Experimental::half_t>();
#if KOKKOS_VERSION >= 30600
  check_half_type<Kokkos::Experimental::bhalf_t>();
#endif
  check_teams();
  check_regions();
}
