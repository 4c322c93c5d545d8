// The backend concept: the primitives on which the default of every operation is written. docs/extending.md shows how
// to write a backend. One backend object serves one call, and its primitives take effect in the order of their calls.
#pragma once

#include <concepts>
#include <cstddef>
#include <psort/base/arena.hpp>
#include <psort/base/fault.hpp>
#include <psort/base/flat_view.hpp>
#include <psort/base/resources.hpp>
#include <psort/base/sort_keys.hpp>

namespace psort::detail {

template <class Backend>
concept backend_type = requires(Backend& backend, u64 count, integer_view integers, raw_array array, void* address,
                                arena& memory, sort_keys<span<const int, 1, space::any>> keys, int (*lay_out)(arena&),
                                void (*work)(int), void (*body)(u64), fault (*test)(u64)) {
  // Whether the bodies of for_each and the tests of check run on a device.
  { Backend::on_device } -> std::convertible_to<bool>;

  // The call that it serves, and a backend like it for another call, which is a step of this one.
  backend.with_call(backend.call);

  // Takes all temporary memory of the call as one block, and calls `work(lay_out(arena))` on that block. If the
  // call only asks for its size, it notes that size instead. All primitives down to gather run inside `work`, except
  // for plan_sort, which runs inside `lay_out`.
  backend.with_memory(lay_out, work);

  // Calls `body(i)` for each i below `count`, in any order or all at once.
  backend.for_each(count, body);

  // Replaces each of `count` integers by the sum of those before it.
  backend.exclusive_scan(integers, count);

  // Reports a fault if `test(i)` returns one for any i below `count`. It either throws at once, or makes all later
  // primitives of the call do nothing and leaves the fault for psort::wait.
  backend.check(count, test);

  // Takes memory for a stable sort of each segment or row of the keys, and returns a function that runs it, given
  // the range that the segments cover. The keys stay, and `integers` receives their flat indices in sorted order.
  backend.plan_sort(memory, whole_array{}, keys, integers)(range{});

  // gather(order, from, to) copies the bytes of from(order[i], j, k) to to(i, j, k). An order that does not exist
  // stands for the identity.
  backend.gather(integers, array, array);

  // Returns when all earlier work on the backend's queue is done.
  backend.wait();

  // copy_to_host(to, from, bytes) waits for earlier work, and returns when the bytes have arrived.
  backend.copy_to_host(address, address, count);
};

// Runs the backend's own overload for the operation if it has one, and the operation's default if not.
template <class Backend, class Operation>
  requires requires { typename Operation::operands; }
void execute(Backend& backend, const Operation& operation) {
  if constexpr (requires { backend.run(operation); }) {
    backend.run(operation);
  } else {
    operation.run_default(backend);
  }
}

// Reads one integer of the backend's memory, and so waits for the backend.
template <backend_type Backend>
u64 read_integer(Backend& backend, const integer_view& from, u64 index) {
  std::byte copy[sizeof(u64)];
  backend.copy_to_host(copy, from.place.address(index), from.bytes);
  return integer_view{{copy}, from.bytes, from.is_signed}.load(0);
}

}  // namespace psort::detail
