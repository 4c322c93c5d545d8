// The conformance of calls inside the kernels of a Kokkos device. On CUDA, tests/kernel has the same.
#include "conformance/bad_comparators.hpp"
#include "conformance/registers.hpp"
#include "kokkos/portable.hpp"

namespace test {

enum class caller : u8 { thread, lanes, team };

using teams = Kokkos::TeamPolicy<device_space>;

// One kernel serves all three policies, which spares compiling it three times. The last thread of the team calls alone.
template <bool OnlyTeams, class Operation, class... Views>
struct call_in_team {
  caller who;
  Operation operation;
  psort::detail::value_pack<Views...> views;

  KOKKOS_FUNCTION void operator()(const teams::member_type& team) const {
    views.apply([&](const Views&... each) {
      if (who == caller::team) return operation(psort::block.on(team), each...);
      if constexpr (!OnlyTeams) {
        if (team.team_rank() + 1 < team.team_size()) return;
        if (who == caller::lanes) return operation(psort::warp.on(team), each...);
        Kokkos::single(Kokkos::PerThread(team), [&] { operation(psort::seq, each...); });
      }
    });
  }
};

template <bool OnlyTeams = false>
struct in_kokkos_kernel {
  static constexpr bool thorough = false;
  caller who;
  int threads;
  int lanes;
  std::size_t longest;
  std::size_t longest_permute = 64;

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    on_copies_in<device_space>(
        [&]<class... Views>(Views... views) {
          Kokkos::parallel_for(teams(1, threads, lanes),
                               call_in_team<OnlyTeams, Operation, Views...>{who, operation, {views...}});
        },
        arrays...);
  }
};

}  // namespace test

using test::caller;

PSORT_CONFORMANCE("seq in a Kokkos kernel", test::in_kokkos_kernel<>{caller::thread, 2, 1, 300})
PSORT_CONFORMANCE("warp.on(team)", test::in_kokkos_kernel<>{caller::lanes, 1, 4, 300})
PSORT_CONFORMANCE("block.on(team)", test::in_kokkos_kernel<>{caller::team, 8, 2, 1100})

TEST_CASE("block.on(team): registers") {
  for (const int threads : {1, 7, 32}) {
    const test::in_kokkos_kernel<true> backend{caller::team, threads, 1, 0};
    test::check_registers<test::rank_in_team>(backend, threads);
    test::check_bad_registers<test::rank_in_team>(backend, threads);
  }
}
