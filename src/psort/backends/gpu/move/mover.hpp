// The mover: it applies one order to any number of values of any width and layout, in place or into other arrays.
//
// A random read of a narrow value wastes most of a memory sector. So several narrow fields are first packed side by
// side, and whole rows are then gathered (rows.cu). All other fields are gathered directly (copy.cu): into their
// targets, in place if there are few rows, or else into a buffer from which they are copied back, a slice at a time.
#pragma once

#include <psort/backends/gpu/move/fields.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/plan/plan.hpp>

namespace psort::detail::gpu {

struct move_task {
  integer_view
      order;  // For each row that the guard allows, the row that it comes from. Without it, rows keep their place.
  u64 count;
  guard allowed;
  u32* tickets = nullptr;  // Those of a tile_queue, if the guard often blocks.
  index_check check = {};  // If it exists, the order is the caller's, and is checked before anything changes in place.

  enum class use : u8 { gather, scatter, skip_gaps, none } by = use::gather;  // What the order is for.

  PSORT_FUNCTION bool reads_order() const { return order.exists() && by != use::none; }
};

// Where the rows of a move lie, if they are only some of an array's.
struct listed_places {
  integer_view sources;
  integer_view targets;
};

void plan_move(plan& made, const std::vector<field>& fields, move_task task);
// In place: the row at sources[order[i]] goes to targets[i]. The order need not exist.
void plan_listed_move(plan& made, const std::vector<field>& fields, const move_task& task, const listed_places& places);
// Copies each field to its target as it is.
void plan_copy(plan& made, const std::vector<field>& fields, u64 count, const guard& allowed);

// Copies a contiguous field, and on the way reads out an integer of each row, as clamp_integers does.
void save_and_read_out(const launcher& launch, const field& rows, const move_task& task, const integer_view& from,
                       const integer_view& to, u64 ceiling);

// Whether copy_fields can permute the field in place.
bool tile_holds_all_rows(const field& item, u64 count);

// The stages.
void copy_fields(const launcher& launch, std::span<const field> fields, const move_task& task);
void move_rows(const launcher& launch, const row_table& table, const move_task& task, const listed_places& places,
               std::byte* packed, u32* went_directly);

// A part of copy_fields, for a field of one column.
bool suits_plain_copy(const field& item, const move_task& task);
void copy_plainly(const launcher& launch, const field& item, const move_task& task, u64 limit);

}  // namespace psort::detail::gpu
