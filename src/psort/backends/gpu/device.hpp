// The compiled GPU library, as host code sees it. Nothing here needs a GPU compiler or the platform's headers.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <psort/backends/gpu/move/fields.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/resources.hpp>
#include <psort/base/staging.hpp>

namespace psort::detail::gpu {

inline constexpr int default_block_threads = 256;

enum class scope : u8 { thread, warp, block, device };

// Who sorts one array.
struct sorter {
  scope who;
  int threads;
  bool vendor;
};

struct launcher;
struct order_task;

// Kernels that sort, or find the order of, keys that the library does not know.
struct order_kernels {
  const void* keys = nullptr;
  void (*find)(const void* keys, const order_task& task) = nullptr;
  u32 carried_bytes = 0;  // The size of a key if the merge sort moves the keys themselves, and 0 if it sorts indices.
  bool has_state =
      true;  // The comparator may point to the values, which must then stay in place until it has finished.
  // The same keys in other arrays of rank 1, one for each part. It is also set for keys that a function gives.
  std::shared_ptr<const void> (*relocate)(const void* keys, const raw_array* parts) = nullptr;
};

// One scalar of a built-in key, and where it lies in the elements of its part.
struct key_field {
  key_format format;
  int part;
  std::size_t offset;
};

struct word_task;

inline constexpr u64 no_ceiling = ~u64{0};

// Built-in keys other than one array of scalars. The library packs them into words, and sorts those.
struct key_fields {
  std::span<const key_field> list;  // The most significant first.
  bool fill_elements = false;       // Whether the elements consist of their fields and nothing else.
  // If a function of the caller's gives the keys, the list has only their formats, and this kernel packs them.
  void (*pack)(const void* keys, const word_task& task) = nullptr;
  u64 ceiling = no_ceiling;  // A lone integer that is negative or above this counts as this.
};

// The arguments stand in the order in which the operation visits them. The parts of the keys come first.
using request = call_context;

struct sort_request {
  request call;
  sorter method;
  division kind;
  std::size_t bound;
  int parts;
  key_format format = {};  // Of keys that are one array of scalars. Others have `fields` or a `comparison`.
  order_kernels comparison = {};
  key_fields fields = {};
  u64 origin = 0;
  u64 group = 1;  // Of bins that are interleaved.
  bool keeps_outside = false;
  bool has_nans_first = false;  // Only for a selection among descending floats.
};

struct run_marks;
struct few_state;

// The kernels for one type of value and one operator.
struct fold_kernels {
  const void* combine = nullptr;
  void (*runs)(const void* combine, const launcher& launch, const run_marks& marks, const flat_view& values) = nullptr;
  // Null for values of more than 8 bytes.
  void (*few)(const void* combine, const launcher& launch, const few_state& state) = nullptr;
  bool adds_integers = false;  // Or has no values: then no order shows.
  key_format summed = {};      // Of the values, if these are the library's sums.
  bool rounds = false;         // They are a sum that rounds.
  int parts = 1;               // Of each value, which are folded one by one.
};

// A complex number has two `parts` of this format.
fold_kernels sum_kernels(key_format numbers, int parts);

struct fold_request {
  sort_request keys;
  bool sorts;
  // Marks where the runs begin if the keys are not built in. It is given `keys.comparison.keys`.
  void (*mark_heads)(const void* keys, const launcher& launch, const run_marks& marks) = nullptr;
  fold_kernels values = {};  // They are null if the call has no values.
};

void sort(const sort_request& wanted);
// It does nothing and returns false if the keys need more than one word.
bool try_sort_listed(const sort_request& wanted);
void permute(const request& wanted);
// A gather or a scatter by the call's order, whose indices must lie below `limit`.
void copy_by_order(const request& wanted, const std::vector<field>& fields, u64 limit, bool scatters);
// Returns the count, unless an argument receives it.
std::size_t fold(const fold_request& wanted);
void select(const sort_request& wanted);
// The bins may be a part of a value. The call's keys move with the values if `moves_keys`.
void rebin(const request& wanted, const integer_view& bins, u64 count, bool moves_keys);

// These take keys that are one array of scalars. Two do nothing and return false if the arrays do not suit their
// kernels.
bool try_merge(const sort_request& wanted);
void search(const request& wanted, const key_format& format, bool upper, bool in_rows);
bool try_is_sorted(const request& wanted, const key_format& format, std::size_t* result);

// Throws if the call, which would wait for its result, is being captured in a graph.
void refuse_capture(const request& wanted);

class call_scope;

// What the primitives of one call share. The pointers are set by with_memory.
struct call_state {
  const request& call;
  call_scope* scope = nullptr;
  const launcher* launch = nullptr;
  u32* verdict = nullptr;       // The word in device memory that a failed check sets.
  const u32* failed = nullptr;  // The same word, once a check has been queued.
};

// Calls `steps(memory, false)` to lay the call out, and then `steps(memory, true)` to lay it out and queue it.
void with_memory(call_state& state, const std::function<void(arena&, bool)>& steps);

// A file that cannot compile kernels can use for_each only with the types of compiled_bodies.hpp. Every file can use
// check only with those for which plan/checks.cu instantiates it. The kernel of for_each does nothing if `failed`
// points to a word that is set.
template <class Body>
void for_each(const launcher& launch, const u32* failed, u64 count, const Body& body);
template <class Test>
void check(call_state& state, u64 count, const Test& test);

void gather(const call_state& state, const integer_view& order, const raw_array& from, const raw_array& to);

// The arguments of `wanted` are the keys, which are only read, and any offsets.
std::function<void(range)> plan_index_sort(const call_state& state, arena& memory, const sort_request& wanted,
                                           const integer_view& order);

// Waits for the stream and then throws and clears its fault, or waits for the whole device if the queue has no stream.
void synchronize(const char* operation, const queue& where);
void download(const char* operation, const queue& where, void* to, const void* from, std::size_t bytes);

std::unique_ptr<staging> make_staging(const request& wanted, std::size_t device_bytes, std::size_t pinned_bytes);

// Frees the device memory that psort keeps for this workspace alone.
void drop_blocks_of(const workspace& owner) noexcept;

}  // namespace psort::detail::gpu
