// psort._core: the C interface on Python's arrays, which come as buffers or as DLPack capsules.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <psort/psort.h>

#include <bit>
#include <deque>
#include <stdexcept>
#include <string_view>
#include <utility>
#include <vector>

namespace nb = nanobind;

namespace {

psort_type integer_type(bool is_signed, std::size_t bytes) {
  return static_cast<psort_type>((is_signed ? PSORT_INT8 : PSORT_UINT8) + (bytes == 8 ? 3 : bytes / 2));
}

psort_type type_of(nb::dlpack::dtype given) {
  using enum nb::dlpack::dtype_code;
  const auto code = static_cast<nb::dlpack::dtype_code>(given.code);
  if (given.lanes != 1 || given.bits < 8) return PSORT_BYTES;
  if (code == Int || code == UInt || code == Bool) return integer_type(code == Int, given.bits / 8);
  if (code == Float && given.bits <= 64)
    return given.bits == 16 ? PSORT_FLOAT16 : given.bits == 32 ? PSORT_FLOAT32 : PSORT_FLOAT64;
  return code == Bfloat ? PSORT_BFLOAT16 : PSORT_BYTES;
}

psort_type type_of(std::string_view format, std::size_t bytes) {
  if (format.find_first_of(std::endian::native == std::endian::little ? "=@<" : "=@>") == 0) format.remove_prefix(1);
  if (format.size() != 1) return PSORT_BYTES;
  if (std::string_view("bhilqBHILQ?").find(format[0]) != std::string_view::npos)
    return integer_type(format[0] >= 'a', bytes);
  return format == "e" ? PSORT_FLOAT16 : format == "f" ? PSORT_FLOAT32 : format == "d" ? PSORT_FLOAT64 : PSORT_BYTES;
}

// Holds the arrays and the temporary memory of one call.
class call {
 public:
  // The place is the device or -1, the stream or None, and a function from bytes to an owner and its address, or None.
  call(const nb::tuple& place, int threads, bool is_transposed) : allocate_(place[2]), is_transposed_(is_transposed) {
    policy_.device = nb::cast<int>(place[0]);
    policy_.has_device = policy_.device >= 0 ? 1 : 0;
    policy_.side = policy_.device >= 0 ? PSORT_ON_DEVICE : PSORT_ON_HOST;
    policy_.is_queued = place[1].is_none() ? 0 : 1;
    if (policy_.is_queued != 0) policy_.stream = address_of(place[1]);
    policy_.threads = threads;
    if (allocate_.is_none()) return;
    policy_.pool = this;
    policy_.allocate = [](void* own, std::size_t bytes, void* /*stream*/) {
      return static_cast<call*>(own)->allocate(bytes);
    };
    // The block is freed when the call has been queued, which is in the order of the stream.
    policy_.deallocate = [](void* /*own*/, void* /*block*/, std::size_t /*bytes*/, void* /*stream*/) {};
  }
  call(const call&) = delete;
  call& operator=(const call&) = delete;
  ~call() {
    for (Py_buffer& view : buffers_) PyBuffer_Release(&view);
  }

  psort_array describe(nb::handle given, int direction = PSORT_ASCENDING) {
    psort_array made{};
    made.direction = static_cast<psort_direction>(direction);
    const auto set_shape = [&](std::size_t rank, const auto* extent, const auto* stride, std::int64_t unit) {
      made.rank = static_cast<int>(rank);
      for (std::size_t d = 0; d < rank && d < 3; ++d) made.extent[d] = extent[d], made.stride[d] = stride[d] * unit;
    };
    if (PyCapsule_CheckExact(given.ptr())) {
      const auto& array = tensors_.emplace_back(nb::cast<nb::ndarray<nb::ro>>(given, false));
      made.data = const_cast<void*>(array.data());
      made.type = type_of(array.dtype());
      made.element_bytes = array.itemsize();
      set_shape(array.ndim(), array.shape_ptr(), array.stride_ptr(), static_cast<std::int64_t>(array.itemsize()));
    } else {
      Py_buffer& view = buffers_.emplace_back();
      if (PyObject_GetBuffer(given.ptr(), &view, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
      made.data = view.buf;
      made.element_bytes = static_cast<std::size_t>(view.itemsize);
      made.type = type_of(view.format, made.element_bytes);
      set_shape(static_cast<std::size_t>(view.ndim), view.shape, view.strides, 1);
    }
    if (is_transposed_) std::swap(made.extent[0], made.extent[1]), std::swap(made.stride[0], made.stride[1]);
    return made;
  }

  std::vector<psort_array> describe_all(const nb::list& given, int direction = PSORT_ASCENDING) {
    std::vector<psort_array> all;
    for (const nb::handle each : given) all.push_back(describe(each, direction));
    return all;
  }

  template <class... Parameters>
  void run(psort_status (*function)(const psort_policy*, Parameters...),
           std::type_identity_t<Parameters>... arguments) {
    psort_status status = PSORT_OK;
    {
      const nb::gil_scoped_release released;
      status = function(&policy_, arguments...);
    }
    if (status == PSORT_OK) return;
    PyErr_SetString(status == PSORT_NO_MEMORY ? PyExc_MemoryError : PyExc_ValueError, psort_error_message());
    throw nb::python_error();
  }

 private:
  static void* address_of(nb::handle number) {
    return reinterpret_cast<void*>(nb::cast<std::uintptr_t>(number));  // NOLINT(performance-no-int-to-ptr)
  }

  void* allocate(std::size_t bytes) {
    const nb::gil_scoped_acquire held;
    try {
      block_ = allocate_(bytes);
      return address_of(block_[1]);
    } catch (const nb::python_error& failure) {
      // psort tries a leaner method, and otherwise quotes this.
      throw std::runtime_error(nb::str(failure.value()).c_str());
    }
  }

  psort_policy policy_{};
  nb::object allocate_;
  nb::object block_;
  bool is_transposed_;
  std::deque<Py_buffer> buffers_;
  std::vector<nb::ndarray<nb::ro>> tensors_;
};

// `source` and `order` may be None.
void sort(const nb::tuple& place, int threads, bool is_transposed, nb::handle keys, nb::handle source, nb::handle order,
          bool descending) {
  call made(place, threads, is_transposed);
  psort_array target = made.describe(keys, descending ? PSORT_DESCENDING : PSORT_ASCENDING);
  const psort_array from = source.is_none() ? psort_array{} : made.describe(source);
  const psort_array indices = order.is_none() ? psort_array{} : made.describe(order);
  target.source = source.is_none() ? nullptr : &from;
  order.is_none() ? made.run(psort_sort, &target) : made.run(psort_sort_by_key, &target, 1, nullptr, 0, &indices);
}

void sort_by_key(const nb::tuple& place, int threads, const nb::list& keys, const nb::list& values, bool descending) {
  call made(place, threads, false);
  const auto parts = made.describe_all(keys, descending ? PSORT_DESCENDING : PSORT_ASCENDING);
  const auto moved = made.describe_all(values);
  made.run(psort_sort_by_key, parts.data(), static_cast<int>(parts.size()), moved.data(),
           static_cast<int>(moved.size()), nullptr);
}

void argsort(const nb::tuple& place, int threads, bool is_transposed, const nb::list& keys, nb::handle order,
             bool descending) {
  call made(place, threads, is_transposed);
  const auto parts = made.describe_all(keys, descending ? PSORT_DESCENDING : PSORT_ASCENDING);
  const psort_array indices = made.describe(order);
  made.run(psort_argsort, parts.data(), static_cast<int>(parts.size()), &indices);
}

void topk(const nb::tuple& place, int threads, bool is_transposed, nb::handle keys, nb::handle values,
          nb::handle indices, bool largest) {
  call made(place, threads, is_transposed);
  const psort_array all[] = {made.describe(keys, largest ? PSORT_NANS_THEN_DESCENDING : PSORT_ASCENDING),
                             made.describe(values), made.describe(indices)};
  made.run(psort_select_k, all, all + 1, all + 2);
}

void search(const nb::tuple& place, int threads, nb::handle keys, nb::handle queries, nb::handle positions,
            bool upper) {
  call made(place, threads, false);
  const psort_array all[] = {made.describe(keys), made.describe(queries), made.describe(positions)};
  made.run(upper ? psort_upper_bound : psort_lower_bound, all, all + 1, all + 2);
}

// Each of `keys` receives the distinct ones of its source. The last three may be None.
std::int64_t unique(const nb::tuple& place, int threads, const nb::list& keys, const nb::list& sources,
                    nb::handle starts, nb::handle ids, nb::handle order) {
  call made(place, threads, false);
  auto parts = made.describe_all(keys);
  const auto from = made.describe_all(sources);
  for (std::size_t p = 0; p < parts.size(); ++p) parts[p].source = &from.at(p);
  psort_array outputs[3];
  const auto optional = [&](nb::handle given, psort_array& room) {
    return given.is_none() ? nullptr : &(room = made.describe(given));
  };
  psort_runs runs{0, nullptr, optional(starts, outputs[0]), optional(ids, outputs[1]), optional(order, outputs[2])};
  made.run(psort_sort_unique, parts.data(), static_cast<int>(parts.size()), &runs);
  return runs.count;
}

}  // namespace

NB_MODULE(_core, module) {
  module.def("sort", sort, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
  module.def("sort_by_key", sort_by_key);
  module.def("argsort", argsort);
  module.def("topk", topk);
  module.def("search", search);
  module.def("unique", unique, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none());
  module.def("release_memory", [] { psort_release_memory(); }, nb::call_guard<nb::gil_scoped_release>());
}
