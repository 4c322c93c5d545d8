// The operation behind is_sorted. The default looks for a descent: a key that precedes the one before it.
#pragma once

#include <psort/operations/arguments.hpp>
#include <psort/operations/comparer.hpp>
#include <psort/operations/step.hpp>
#include <psort/operations/type_rules.hpp>

namespace psort::detail {

// Leaves the position of some descent within a segment in `found`, which is 0 at first.
template <class Less>
struct find_descent {
  Less less;
  segments parts;
  integer_view found;

  PSORT_FUNCTION void operator()(u64 i) const {
    if (i <= parts.start(0) || i >= parts.start(parts.count) || found.load(0) != 0) return;
    if (less(i, i - 1) && segment_around(parts, i).first != i) found.store(0, i);
  }
};

template <class Less>
find_descent(Less, segments, integer_view) -> find_descent<Less>;

struct write_is_zero {
  integer_view from;
  integer_view to;

  PSORT_FUNCTION void operator()(u64 i) const { to.store(i, from.load(i) == 0 ? 1 : 0); }
};

template <class Keys, class Count>
struct is_sorted_operation {
  using operands = operands_of<Keys, Count>;
  static constexpr const char* name = "is_sorted";

  Keys keys;
  Count count;          // Absent unless the caller passed count_into.
  std::size_t* result;  // Receives 1 or 0, at least where `count` is absent.

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    PSORT_RULE(Keys::rank == 1, "psort: the keys must have rank 1.");
    return check_output<OnDevice, Count>() && check_no_registers<typename Keys::array_type>() &&
           check_keys<OnDevice, CallsOnHost, Keys>();
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"keys", role::read_keys});
    detail::visit_operand(visit, count, {"count", role::count});
  }

  void check_sizes(std::span<const argument> arguments) const {
    check_bound(name, arguments.front(), keys.array.size(), Keys::bound);
    for (const argument& item : arguments)
      item.purpose == role::count ? check_single(name, item) : check_extent(name, item, arguments.front(), 0);
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const auto less = detail::comparer_for(backend, keys, keys);
    const auto lay_out = [](arena& memory) { return take_integers(memory, 1, sizeof(u64)); };
    backend.with_memory(lay_out, [&](const integer_view& found) {
      backend.for_each(1, fill_integers{found, 0});
      backend.for_each(keys.array.size(), find_descent{less, segments_in(whole_array{}, keys.array), found});
      if constexpr (is_absent<Count>) {
        *result = read_integer(backend, found, 0) == 0 ? 1 : 0;
      } else {
        backend.for_each(1, write_is_zero{found, integers_in(count.array)});
      }
    });
  }
};

}  // namespace psort::detail
