// Applies an order in place when most elements come from nearby, as they do after a time step. Each element is then
// read and written once, and while it is in the cache, where a gather and a copy back would move it twice.
//
// An element is near if it comes from its thread's share, and from less than a tile away. A thread first saves the far
// elements of its share. After a barrier it gathers one tile after another into a stage, and writes each tile only when
// the next has been gathered, since nothing later can need it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <psort/backends/host/team.hpp>
#include <psort/base/flat_view.hpp>

namespace psort::detail::host {

class local_moves {
 public:
  // Arrays that fit in the cache gain nothing.
  static constexpr std::size_t shortest = 1 << 16;

  // Plans the moves of elements of up to `widest` bytes, if few enough are far for everything to fit in `memory`.
  local_moves(thread_team team, const u32* order, std::size_t count, std::size_t widest, std::byte* memory,
              std::size_t bytes);

  bool is_planned() const { return shifts_ != nullptr; }
  void apply(const flat_view& array, std::size_t bytes) const;

 private:
  template <class Addresses, class Bytes>
  void apply_to(const flat_view& array, Addresses at, Bytes bytes) const;

  thread_team team_;
  std::size_t count_;
  std::size_t tile_ = 0;
  std::int16_t* shifts_ = nullptr;  // Where each near element comes from, less its place. It is 0 for a far one.
  u32* far_ = nullptr;              // The places of the far elements, in ascending order.
  u32* far_sources_ = nullptr;
  u32* first_far_ = nullptr;  // For each share, and the end.
  std::byte* saved_ = nullptr;
  std::byte* stages_ = nullptr;  // Two tiles for each share.
};

}  // namespace psort::detail::host
