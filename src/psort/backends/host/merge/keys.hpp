// The part of a merge of runs that is compiled for the type of the keys.
#pragma once

#include <algorithm>
#include <psort/backends/host/merge/task.hpp>
#include <psort/backends/host/order.hpp>
#include <psort/backends/host/serial/merge.hpp>

namespace psort::detail::host {

template <class Keys>
class typed_merge_keys final : public merge_keys {
 public:
  explicit typed_merge_keys(const Keys& keys) : keys_(borrowed_keys(keys)) {}

  bool precedes(u64 i, u64 j) const override { return detail::precedes_at(keys_, i, j); }

  u64 first_descent(range part) const override {
    const Keys keys = borrowed_keys(keys_);
    for (u64 i = part.first + 1; i < part.last; ++i) {
      if (detail::precedes_at(keys, i, i - 1)) return i;
    }
    return part.last;
  }

  // It works from both ends, as serial::merge_halves does. Neither end can leave a list in as many steps as the shorter
  // list has left.
  void merge(const u64* first, const u64* middle, const u64* last, u64* to) const override {
    const Keys keys = borrowed_keys(keys_);
    const u64 *a = first, *a_end = middle, *b = middle, *b_end = last;
    u64 *front = to, *back = to + (last - first);
    for (std::ptrdiff_t steps = 0; (steps = smaller(a_end - a, b_end - b)) > 0;) {
      for (; steps > 0; --steps) {
        const std::size_t b_is_first = serial::as_number(detail::precedes_at(keys, *b, *a));
        const std::size_t a_is_last = serial::as_number(detail::precedes_at(keys, b_end[-1], a_end[-1]));
        *front++ = *(b_is_first != 0 ? b : a);
        *--back = (a_is_last != 0 ? a_end : b_end)[-1];
        a += 1 - b_is_first;
        b += b_is_first;
        a_end -= a_is_last;
        b_end -= 1 - a_is_last;
      }
    }
    // The ends pass each other only if the comparator contradicts itself.
    a > a_end || b > b_end ? std::copy(first, last, to) : std::copy(b, b_end, std::copy(a, a_end, front));
  }

  void sort(thread_team team, std::size_t count, std::byte* memory) const override {
    host::order_by<u64>(team, keys_, count, memory);
  }

  std::size_t sort_bytes(thread_team team, std::size_t count) const override {
    return order_bytes<Keys>(team, count, sizeof(u64));
  }

  bool has_codes() const override { return Keys::coded; }
  u64 code(u64 i) const override { return code_in(keys_, i); }

  void pack(range part, packing word, bool backwards, u64* to) const override {
    const Keys keys = borrowed_keys(keys_);
    if (backwards) {
      for (u64 i = part.first; i < part.last; ++i) to[part.last - 1 - i] = word(code_in(keys, i), i);
    } else {
      for (u64 i = part.first; i < part.last; ++i) to[i - part.first] = word(code_in(keys, i), i);
    }
  }

 private:
  static u64 code_in([[maybe_unused]] const Keys& keys, [[maybe_unused]] u64 i) {
    if constexpr (Keys::coded) return code_at(keys, i) >> 8 * (sizeof(code_word<Keys>) - Keys::bytes);
    return 0;
  }

  Keys keys_;
};

}  // namespace psort::detail::host
