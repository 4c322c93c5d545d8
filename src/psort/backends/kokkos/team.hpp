// Calls in the teams of a device for which psort has no platform, such as SYCL's. Kokkos has no exchange among lanes,
// and the scratch of a team is the caller's, so one member sorts while the others wait. As on the host, a member is a
// thread, whose vector lanes all hold the same values.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/backends/group/one_thread.hpp>
#include <psort/backends/group/operations.hpp>

namespace psort::detail::kokkos {

template <class Member, int Words>
PSORT_DEVICE group::packed_item<Words> item_of_thread(const Member& team, group::packed_item<Words> own, int source) {
  for (u32& word : own.word) team.team_broadcast(word, source);
  return own;
}

// The threads show their items in turn, so that each can count the items that go before its own. They then show them
// again with those counts as their places. A comparator that gives two items one place leaves all where they are.
template <class Member>
struct ranking_by_broadcasts {
  const Member& team;

  PSORT_DEVICE u32 rank() const { return team.team_rank(); }
  PSORT_DEVICE u32 size() const { return team.team_size(); }
  PSORT_DEVICE void sync() const { team.team_barrier(); }

  template <class Item, int N, class Ranking>
  PSORT_DEVICE void sort(Item (&items)[N], const Ranking& ranking) const {
    u32 places[N] = {};
    for_each_item(N, [&](int source, int k) {
      const Item shown = kokkos::item_of_thread(team, items[k], source);
      const u32 position = source * N + k;
      for (int i = 0; i < N; ++i) {
        const u32 own = rank() * N + i;
        // Items without an index can be equal.
        if (position != own && (position < own ? !ranking.before(items[i], shown) : ranking.before(shown, items[i])))
          ++places[i];
      }
    });
    Item sorted[N] = {};
    u32 arrivals[N] = {};
    for_each_item(N, [&](int source, int k) {
      const Item shown = kokkos::item_of_thread(team, items[k], source);
      const u32 place = kokkos::item_of_thread(team, group::packed_item<1>{{places[k]}}, source).word[0];
      if (place / N != rank()) return;
      sorted[place % N] = shown;
      ++arrivals[place % N];
    });
    u32 gaps = 0;
    for (const u32 count : arrivals) gaps += count == 0 ? 1 : 0;
    team.team_reduce(Kokkos::Sum<u32>(gaps));
    for (int i = 0; i < N && gaps == 0; ++i) items[i] = sorted[i];
  }

 private:
  template <class Visit>
  PSORT_DEVICE void for_each_item(int items, const Visit& visit) const {
    for (int source = 0; source < team.team_size(); ++source) {
      for (int k = 0; k < items; ++k) visit(source, k);
    }
  }
};

// Runs the operation once for the whole team, or once for the lanes of the calling thread.
template <bool WholeTeam, class Member, class Scratch, class Operation>
PSORT_DEVICE void run_in_team(const Member& team, Scratch memory, const Operation& operation) {
  const auto alone = [&] { group::run<void>(group::one_thread{}, memory, operation); };
  if constexpr (requires { requires in_registers<decltype(operation.keys.array)>; }) {
    if constexpr (WholeTeam) {
      group::run<void>(ranking_by_broadcasts<Member>{team}, memory, operation);
    } else {
      alone();
    }
  } else {
    if constexpr (WholeTeam) team.team_barrier();
    // Unlike Kokkos::single, the loop ends by ordering the memory accesses of the lanes.
    if (!WholeTeam || team.team_rank() == 0)
      Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, 1), [&](int /*lane*/) { alone(); });
    if constexpr (requires { operation.result; }) {
      Kokkos::single(Kokkos::PerThread(team), [](std::size_t& /*of_first_lane*/) {}, *operation.result);
      if constexpr (WholeTeam) team.team_broadcast(*operation.result, 0);
    }
    if constexpr (WholeTeam) team.team_barrier();
  }
}

}  // namespace psort::detail::kokkos
