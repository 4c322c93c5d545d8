// Takes Cabana's slices, its arrays of structures of arrays and its tuples. Only the files that use them need to read
// Cabana's headers.
#pragma once

#include <psort/frontend/kokkos_views.hpp>
#include <utility>

// NOLINTBEGIN(readability-identifier-naming)
namespace Cabana {
template <class Members>
struct Tuple;
template <class Data, class Memory, class Access, int Length, int Stride>
class Slice;
template <class Members, class Memory, int Length, class Traits>
class AoSoA;
}  // namespace Cabana
// NOLINTEND(readability-identifier-naming)

namespace psort::detail {

// Its copy constructor only copies the members.
template <class Members>
inline constexpr bool copies_bytes<Cabana::Tuple<Members>> = true;

// A member such as double[3][3] is an array of rank 3. The components of one with more dimensions count as two.
template <class Data, class Memory, class Access, int Length, int Stride>
struct container_adapter<Cabana::Slice<Data, Memory, Access, Length, Stride>> {
  using element = std::remove_all_extents_t<Data>;
  static constexpr int rank = smaller(1 + static_cast<int>(std::rank_v<Data>), raw_array::max_rank);
  static constexpr space where = kokkos_space<Memory>();
  static constexpr std::size_t rows = larger(std::extent_v<Data>, 1);

  PSORT_FUNCTION static auto array_of(const Cabana::Slice<Data, Memory, Access, Length, Stride>& slice) {
    const std::size_t extent[] = {slice.size(), rows, sizeof(Data) / sizeof(element) / rows};
    return detail::in_tiles<rank, where>(slice.data(), extent, Length, Stride);
  }
};

template <class Members, class Memory, int Length, class Traits>
struct container_adapter<Cabana::AoSoA<Members, Memory, Length, Traits>> {
  using given = Cabana::AoSoA<Members, Memory, Length, Traits>;
  using list = tiled_list<given::number_of_members, kokkos_space<Memory>()>;

  PSORT_FUNCTION static list array_of([[maybe_unused]] const given& particles) {
    return PSORT_BY_PASS(refuse_in_kernel<list>(),
                         members_of(particles, std::make_index_sequence<given::number_of_members>{}));
  }

 private:
  template <std::size_t... Member>
  static list members_of(const given& particles, std::index_sequence<Member...> /*all*/) {
    const auto home = [](const auto& member) { return detail::adapted(member).home; };
    return {{home(slice<Member>(particles))...}, {}};
  }
};

}  // namespace psort::detail
