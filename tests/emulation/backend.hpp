// The group algorithms on fibers, so that a machine without a GPU runs the real networks, padding and tie-breaking.
#pragma once

#include <psort/backends/group/operations.hpp>
#include <psort/policy.hpp>

#include "emulation/fibers.hpp"

namespace test {

namespace detail = psort::detail;

// Serves as its own policy.
template <int UsualSize, bool SpansWarps>
struct emulated_group {
  static constexpr detail::executor who = detail::executor::block;
  static constexpr int usual_size = UsualSize;
  static constexpr bool spans_warps = SpansWarps;
  detail::u32* buffer;
  psort::scratch memory;

  detail::u32 rank() const { return fibers::rank(); }
  detail::u32 size() const { return fibers::size(); }
  bool regular() const { return size() % 32 == 0 || detail::is_power_of_two(size()); }
  void sync() const { fibers::barrier(); }
  detail::u32 shuffle(detail::u32 word, detail::u32 source) const { return fibers::shuffle(word, source); }
  detail::u32* exchange_buffer() const { return buffer; }
  emulated_group complete() const { return *this; }
};

}  // namespace test

// The public functions see this overload because it comes before them, so this header must be a file's first.
namespace psort::detail {

template <int UsualSize, bool SpansWarps>
inline constexpr bool is_policy<test::emulated_group<UsualSize, SpansWarps>> = true;

template <int UsualSize, bool SpansWarps, operation_type Operation>
void dispatch(const test::emulated_group<UsualSize, SpansWarps>& members, const Operation& operation) {
  group::run<void>(members, members.memory, operation);
}

}  // namespace psort::detail

#include "conformance/suite.hpp"

namespace test {

template <int UsualSize, bool SpansWarps>
struct emulated {
  static constexpr bool thorough = false;
  u32 members;
  std::size_t longest;
  std::size_t scratch_length = 0;
  std::size_t longest_permute = std::max(scratch_length, members* detail::group::permute_items);

  template <class Operation, class... Arrays>
  void run(Operation operation, Arrays&... arrays) const {
    std::vector<u32> buffer(detail::group::exchange_words);
    std::vector<std::byte> memory(psort::scratch_bytes(psort::block, scratch_length) + 1);
    const emulated_group<UsualSize, SpansWarps> group{buffer.data(), {memory.data() + 1, memory.size() - 1}};
    fibers::run(members, [&] { operation(group, arrays.template in<space::device>(arrays.storage.data())...); });
  }
};

struct fiber_rank {
  u32 operator()() const { return fibers::rank(); }
};

}  // namespace test
