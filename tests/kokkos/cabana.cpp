// Cabana's containers, through stand-ins that have their names, their layout and the members that psort uses.
#include "kokkos/portable.hpp"
#include "support/messages.hpp"

// NOLINTBEGIN(readability-identifier-naming)
namespace Cabana {

struct members;

template <class Data, class Memory, class Access, int Length, int Stride>
class Slice {
 public:
  int* first;
  std::size_t count;

  KOKKOS_FUNCTION int* data() const { return first; }
  KOKKOS_FUNCTION std::size_t size() const { return count; }
};

// Its members are an int[2][2] and an int.
template <class Members, class Memory, int Length, class Traits>
class AoSoA {
 public:
  static constexpr std::size_t number_of_members = 2;

  int* first;
  std::size_t count;
};

template <std::size_t Member, class Memory, int Length>
auto slice(const AoSoA<members, Memory, Length, void>& all) {
  using data = std::conditional_t<Member == 0, int[2][2], int>;
  return Slice<data, Memory, void, Length, 5 * Length>{all.first + Member * 4 * Length, all.count};
}

template <class Members>
struct Tuple {
  int id = 0;

  Tuple() = default;
  KOKKOS_FUNCTION Tuple(const Tuple& other) : id(other.id) {}  // NOLINT(modernize-use-equals-default): as Cabana's
  Tuple& operator=(const Tuple&) = default;
};

}  // namespace Cabana
// NOLINTEND(readability-identifier-naming)

namespace {

using ints = std::vector<int>;
using memory = test::kokkos_array<test::device_space, int>;

// Component c of the tensor of a particle is 10 * its id + c.
template <int Length>
struct particles {
  memory storage;
  Cabana::AoSoA<Cabana::members, test::device_space::memory_space, Length, void> all;

  particles(const ints& ids, const ints& cells)
      : storage(laid_out(ids, cells)), all{storage.items.data(), ids.size()} {}

  static ints laid_out(const ints& ids, const ints& cells) {
    ints made((ids.size() / Length + 1) * 5 * Length);
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (int c = 0; c < 5; ++c) made[(i / Length * 5 + c) * Length + i % Length] = c < 4 ? 10 * ids[i] + c : cells[i];
    }
    return made;
  }
};

}  // namespace

TEST_CASE("Cabana: an AoSoA is binned by one of its slices, in place and into another") {
  const particles<2> given({0, 1, 2, 3, 4}, {2, 0, 1, 0, 1});
  const particles<4> other(ints(5), ints(5));
  const memory starts(ints(4));
  const auto cells = Cabana::slice<1>(given.all);
  const test::device_space exec;
  psort::bin_by_key(exec, starts.items, cells, psort::copy_into(given.all, other.all));
  psort::wait(exec);
  CHECK(starts.read() == ints{0, 2, 4, 5});
  CHECK(other.storage.read() == other.laid_out({1, 3, 2, 4, 0}, {0, 0, 1, 1, 2}));
  CHECK(given.storage.read() == given.laid_out({0, 1, 2, 3, 4}, {2, 0, 1, 0, 1}));

  psort::sort_by_key(psort::validated(psort::par), psort::descending(psort::within(cells, 1, 5)), given.all);
  CHECK(given.storage.read() == given.laid_out({0, 2, 4, 1, 3}, {2, 1, 1, 0, 0}));
  psort::sort_by_key(psort::par, cells, Cabana::slice<0>(given.all));
  CHECK(given.storage.read() == given.laid_out({1, 3, 2, 4, 0}, {0, 0, 1, 1, 2}));
}

TEST_CASE("Cabana: a slice beside its own AoSoA would move twice") {
  const particles<2> given({0, 1, 2}, {2, 0, 1});
  const memory keys({2, 1, 0});
  CHECK(test::error_of([&] { psort::sort_by_key(psort::par, keys.items, given.all, Cabana::slice<1>(given.all)); }) ==
        "psort::sort_by_key: value 1 (3 elements) and value 2 (3 elements) share memory");
}

TEST_CASE("Cabana: tuples are values") {
  const memory keys({2, 0, 1});
  const memory ids({20, 0, 10});
  using tuple = Cabana::Tuple<Cabana::members>;
  const Kokkos::View<tuple*, test::device_space> tuples(reinterpret_cast<tuple*>(ids.items.data()), 3);
  psort::sort_by_key(psort::par, keys.items, tuples);
  CHECK(ids.read() == ints{0, 10, 20});
}
