// What every plan of a sort does before and after it orders the keys.
#pragma once

#include <optional>
#include <psort/backends/gpu/move/mover.hpp>
#include <psort/backends/gpu/partition/items.hpp>
#include <psort/backends/gpu/plan/problem.hpp>

namespace psort::detail::gpu {

// The values and the orders. A lone value of 4 or 8 bytes travels with its key as a payload. Otherwise the payload is
// an index, and the values move afterwards by the order that it yields.
class cargo {
 public:
  struct terms {
    bool moves_keys = false;   // The method does not write them.
    bool carries = true;       // It can carry a value.
    bool needs_order = false;  // Also without values.
    bool borrows = true;       // It can work in an order of the caller's.
    bool is_one_step = false;  // It writes the order once, in either width, and can count within rows.
  };

  cargo(const sort_problem& given, terms asked);

  // Takes the order, and adds the stages that must come before the method.
  void prepare(plan& made, const guard& allowed);
  // Adds those that come after it.
  void deliver(plan& made, const guard& allowed, u32* tickets = nullptr) const;

  std::size_t payload_bytes() const { return carried ? carried->bytes : order.bytes; }
  void* input() const { return carried ? carried->place.data : nullptr; }
  void* home() const { return carried ? carried->target.data : order.place.data; }

  // What it costs to move for each key: three times the bytes of the payload, and twice those of the other values.
  u64 weight() const;
  bool is_mostly_in_place() const;
  bool numbers_in_rows() const { return borrows_ && given_.in_rows() && !given_.numbers_flat; }
  // The merge of the split sort is slow on rows that it must cut, or move in many small units. It does not divide
  // indices.
  bool suits_split() const;

  std::vector<field> fields;
  std::optional<field> carried;
  integer_view order;  // It has 0 bytes if none is needed.

 private:
  const sort_problem& given_;
  bool borrows_ = false;
};

// Scalar keys as contiguous words of `bytes`, in which narrower ones stand in the high bits.
class dense_keys {
 public:
  // Whether they must move with the values, since writing them all back would fill the gaps between segments.
  static bool need_moving(const sort_problem& given, int bytes);

  dense_keys(plan& made, const sort_problem& given, int bytes, const guard& allowed);
  void write_back(plan& made, const guard& allowed) const;

  integer_view from;
  integer_view to;  // Where a method may write them. It may not exist if they are only read.
  bool are_wanted;

 private:
  const sort_problem& given_;
  integer_view callers_;  // It exists if they must be written back.
};

// Adds the check of the offsets or the bins, if there are any, and returns the guard of all later stages.
guard plan_checks(plan& made, const sort_problem& given);

// Adds the stage that makes the keys from raw ones, if there are any.
void plan_raw_keys(plan& made, const sort_problem& given, const guard& allowed);

// Adds the stage that finds where each bin starts, if there are bins.
void plan_starts(plan& made, const sort_problem& given, const integer_view& sorted, const guard& allowed);

}  // namespace psort::detail::gpu
