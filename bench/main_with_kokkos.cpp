// Adds Kokkos' own sorts to the rows, and the rows of run-time length in a team (K7).
#define PSORT_NO_VENDOR_IN_KERNELS

#include <Kokkos_Core.hpp>
#include <Kokkos_NestedSort.hpp>
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <psort/kokkos.hpp>

#include "peers.hpp"

namespace bench {

using teams = Kokkos::TeamPolicy<Kokkos::Cuda>;
template <class T>
using array_view = Kokkos::View<T*, Kokkos::CudaSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class Key>
runner kokkos_sort(workload& input) {
  return [&input] {
    const array_view<Key> keys(input.array<Key>(0), input.about.count);
    if (input.about.value_bytes.empty()) return Kokkos::sort(Kokkos::Cuda{}, keys);
    Kokkos::Experimental::sort_by_key(Kokkos::Cuda{}, keys, array_view<u32>(input.array<u32>(1), input.about.count));
  };
}

// A thread's vector lanes sort a row of up to 256, and a team a longer one. Both libraries get the same launch.
template <bool Psort, bool WholeTeam>
void sort_nested(const array_view<u32>& keys, int length) {
  const int rows = static_cast<int>(keys.size()) / length;
  const int lanes = WholeTeam ? 1 : std::min(length / 2, 32);
  const int threads = 256 / lanes;
  Kokkos::parallel_for(
      teams(WholeTeam ? rows : rows / threads, threads, lanes), KOKKOS_LAMBDA(const teams::member_type& team) {
        const int r = WholeTeam ? team.league_rank() : team.league_rank() * threads + team.team_rank();
        const auto row = Kokkos::subview(keys, Kokkos::pair{r * length, (r + 1) * length});
        if constexpr (Psort && WholeTeam) {
          psort::sort(psort::block.on(team), row);
        } else if constexpr (Psort) {
          psort::sort(psort::warp.on(team), row);
        } else if constexpr (WholeTeam) {
          Kokkos::Experimental::sort_team(team, row);
        } else {
          Kokkos::Experimental::sort_thread(team, row);
        }
      });
}

template <bool Psort>
runner nested(workload& input) {
  const auto length = static_cast<int>(input.about.segment_length);
  const auto sort = length > 256 ? sort_nested<Psort, true> : sort_nested<Psort, false>;
  return [=, &input] { sort(array_view<u32>(input.array<u32>(0), input.about.count), length); };
}

std::vector<row> rows_with_kokkos() {
  std::vector<row> rows = all_rows();
  for (row& current : rows) {
    const std::string& name = current.name;
    const bool whole = name.starts_with("N/") || (name.starts_with("D") && name.size() == 2);
    if (whole && current.input.type == key_type::uint32)
      current.contenders.push_back({"kokkos", standing::unstable, kokkos_sort<u32>});
    if (whole && current.input.type == key_type::uint64)
      current.contenders.push_back({"kokkos", standing::unstable, kokkos_sort<u64>});
    if (name.starts_with("K")) current.contenders.push_back({"kokkos", standing::other, nested<false>});
  }
  for (const int length : {32, 128, 256, 1024, 4096}) {
    const description input{key_type::uint32, 1 << 25, distribution::uniform, 0, {}, length};
    rows.push_back({"K7/" + std::to_string(length),
                    input,
                    {{"kokkos", standing::peer, nested<false>}, {"psort", standing::psort, nested<true>}}});
  }
  return rows;
}

}  // namespace bench

int main(int argc, char** argv) {
  if (!bench::has_gpu()) return 77;
  const Kokkos::ScopeGuard guard(argc, argv);
  return bench::run(bench::rows_with_kokkos(), argc, argv);
}
