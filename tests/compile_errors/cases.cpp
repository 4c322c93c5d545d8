// Calls that must not compile. check.cmake builds each on its own, and looks for its sentence in the first error.
#include <psort/psort.hpp>
#include <ranges>
#include <string>
#include <vector>

#include "../support/mdspan.hpp"

struct every_other : test::default_accessor<int> {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): an accessor has no virtual functions
  constexpr int& access(int* data, std::size_t i) const { return data[2 * i]; }
};

struct unordered {
  int field;
};

struct bare_container {
  int* data() const;
  std::size_t size() const;
};

struct tiled_container : bare_container {
  std::size_t stride(int dimension) const;
};

struct pool {
  void* allocate(std::size_t bytes, void* stream);
  void deallocate(void* block, std::size_t bytes, void* stream);
};

void misuse([[maybe_unused]] std::vector<int>& host, [[maybe_unused]] int* pointer) {
  [[maybe_unused]] const psort::device_span device(pointer, 1);
#if CASE == 1  // this policy runs on the device, but an array is host data
  psort::sort(psort::par_device, host);
#elif CASE == 2   // this policy runs on the host, but an array is device data.
  psort::sort(psort::reference, device);
#elif CASE == 3   // host data and device data cannot be mixed in one call
  psort::sort_by_key(psort::par, device, host);
#elif CASE == 4   // the keys must have rank 1.
  psort::sort(psort::par, psort::host_span(pointer, 2, 2));
#elif CASE == 5   // the keys are sorted in place, so they must not be const.
  psort::sort(psort::par, static_cast<const std::vector<int>&>(host));
#elif CASE == 6   // indices and offsets must be integers of 32 or 64 bits.
  psort::argsort(psort::par, host, std::vector<short>{});
#elif CASE == 7   // these keys need an operator< or a comparator.
  psort::sort(psort::par, std::vector<unordered>{});
#elif CASE == 8   // values on the device must be trivially copyable, so for others get the order from psort::argsort
  psort::sort_by_key(psort::par, device, psort::device_span<std::string>(nullptr, 0));
#elif CASE == 9   // long double works only on the host.
  psort::sort(psort::par, psort::device_span<long double>(nullptr, 0));
#elif CASE == 10  // a comparator, a function or a key type of your own needs nvcc or hipcc to run on the device.
  psort::sort(psort::par, psort::ordered_by(device, [](int a, int b) { return a < b; }));
#elif CASE == 40  // keys on the device must be trivially copyable.
  psort::sort(psort::par, psort::device_span<std::string>(nullptr, 0));
#elif CASE == 41  // a transform view is no array
  psort::sort(psort::par, host | std::views::transform([](int a) { return -a; }));
#elif CASE == 42  // std::vector<bool> holds bits, not an array
  psort::sort_by_key(psort::par, host, std::vector<bool>{});
#elif CASE == 43  // this container's memory may be on either side
  psort::sort(psort::par, bare_container{});
#elif CASE == 44  // the device cannot compare std::string_view
  psort::sort(psort::par, psort::device_span<std::string_view>(nullptr, 0));
#elif CASE == 50  // the accessor of an mdspan must give plain references to plain memory
  psort::sort(psort::par, test::mdspan<int, 1, every_other>{});
#elif CASE == 51  // the layout of an mdspan must have a stride in each dimension
  psort::device_span(test::mdspan<int, 2, test::default_accessor<int>, false>{});
#elif CASE == 52  // only count_into takes an array of rank 0.
  psort::sort(psort::par, test::mdspan<int, 0>{});
#elif CASE == 11  // wrap a pointer or a C array in psort::host_span or psort::device_span.
  psort::sort(psort::par, pointer);
#elif CASE == 12  // the first argument must be a policy or a Kokkos execution space instance.
  psort::sort_by_key(host, host);
#elif CASE == 13  // the lanes of warp_of must be a power of two, from 2 up to the lanes of a warp.
  psort::sort(psort::warp_of<3>, host);
#elif CASE == 14  // the bins of bin_by_key must be plain integers.
  psort::bin_by_key(psort::par, host, psort::descending(host));
#elif CASE == 15  // the comparator must take two keys and return a bool.
  psort::sort(psort::par, psort::ordered_by(host, [](int a) { return a; }));
#elif CASE == 16  // these values need an operator+ or an operator.
  psort::reduce_by_key(psort::par, host, std::vector<unordered>{});
#elif CASE == 17  // a fold other than a sum of numbers needs nvcc or hipcc to run on the device.
  psort::reduce_by_key(psort::par, device, device, std::multiplies<>{});
#elif CASE == 18  // out_keys must have the parts, element types and rank of the keys, which must be copyable.
  psort::select_k(psort::par, psort::lexicographic(host, host), host, host);
#elif CASE == 19  // ordered_by wraps one array; put it inside lexicographic.
  psort::sort(psort::par, psort::ordered_by(psort::lexicographic(host, host), std::less<>{}));
#elif CASE == 20  // host data and device data cannot be mixed in one call
  psort::sort(psort::par, psort::lexicographic(host, device));
#elif CASE == 21  // the operator must take two values, by value or by const reference, and return one.
  psort::reduce_by_key(psort::par, host, host, 0);
#elif CASE == 22  // a fold ends with its operator, if any, and then at most one each of count_into
  psort::reduce_by_key(psort::par, host, host, psort::count_into(host), std::plus<>{});
#elif CASE == 23  // the source and the target of copy_into must have the same element type and rank.
  psort::copy_into(std::vector<short>{}, host);
#elif CASE == 24  // an array that is written must not be const.
  psort::copy_into(host, static_cast<const std::vector<int>&>(host));
#elif CASE == 25  // host data and device data cannot be mixed in one call.
  psort::copy_into(device, host);
#elif CASE == 26  // copy_into stands only for keys or values that would be changed in place.
  psort::argsort(psort::par, psort::copy_into(host, host), host);
#elif CASE == 27  // copy_into stands only for keys or values that would be changed in place.
  psort::select_k(psort::par, host, psort::copy_into(host, host), host);
#elif CASE == 28  // keyed_by needs a member or a function that gives a built-in key
  psort::keyed_by(host, [](int key) { return std::to_string(key); });
#elif CASE == 29  // the function of keyed_by must take one element
  psort::keyed_by(host, [](int a, int b) { return a < b; });
#elif CASE == 30  // key_bits wraps one array of integers
  psort::key_bits(std::vector<float>{}, 0, 8);
#elif CASE == 31  // a comparator, a function or a key type of your own needs nvcc or hipcc to run on the device.
  psort::sort(psort::par, psort::keyed_by(device, std::negate<int>{}));
#elif CASE == 32  // this container has a layout of its own
  psort::sort(psort::par, tiled_container{});
#elif CASE == 33  // the queries are descending, but the keys are not
  psort::lower_bound(psort::par, host, psort::descending(host), host);
#elif CASE == 34  // the queries have an order of their own that contradicts
  psort::lower_bound(psort::par, psort::descending(host), psort::ordered_by(host, std::less<>{}), host);
#elif CASE == 35  // a policy only refers to its allocator
  psort::sort(psort::par.with(pool{}), host);
#elif CASE == 36  // an array that is written must not be const.
  psort::sort_by_key(psort::par, host, psort::host_span(std::as_const(host).data(), 8, psort::tiles{4, 8}));
#endif
}
