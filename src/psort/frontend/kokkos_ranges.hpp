// A range of the first index of a Kokkos view, as an argument of psort's operations.
#pragma once

#include <Kokkos_Core.hpp>
#include <psort/error.hpp>
#include <psort/frontend/kokkos_views.hpp>

namespace psort::detail {

template <class Span>
struct view_range {
  Span array;

  PSORT_FUNCTION friend Span span_of(const view_range& part) { return part.array; }
};

inline void check_range(const char* operation, std::size_t begin, std::size_t end, std::size_t length) {
  if (begin > end || end > length) {
    throw_error(operation, "the range from %td to %td does not lie in a view of length %zu",
                static_cast<std::ptrdiff_t>(begin), static_cast<std::ptrdiff_t>(end), length);
  }
}

template <class From, class To>
struct copy_range {
  From from;
  std::size_t from_first;
  To to;
  std::size_t to_first;

  KOKKOS_FUNCTION void operator()(std::size_t i) const { to(to_first + i) = from(from_first + i); }
};

// Calls `work(array)`. A DynamicView lies in chunks, so it is copied out and back.
template <class Execution, class View, class Work>
void with_range(const char* operation, [[maybe_unused]] const Execution& instance, const View& view, std::size_t begin,
                std::size_t end, const Work& work) {
  check_range(operation, begin, end, view.extent(0));
  if (begin == end) return;
  if constexpr (is_chunked_view<View>) {
    using dense_view = Kokkos::View<typename View::value_type*, typename View::memory_space>;
    const dense_view dense(Kokkos::view_alloc(instance, Kokkos::WithoutInitializing, "psort::dense"), end - begin);
    const Kokkos::RangePolicy<Execution, Kokkos::IndexType<std::size_t>> all(instance, 0, end - begin);
    Kokkos::parallel_for("psort::copy_out", all, copy_range<View, dense_view>{view, begin, dense, 0});
    work(dense);
    Kokkos::parallel_for("psort::copy_back", all, copy_range<dense_view, View>{dense, 0, view, begin});
    instance.fence();
  } else {
    const auto whole = detail::value_of(view);
    work(view_range<std::remove_const_t<decltype(whole)>>{whole.slice(begin, end - begin)});
  }
}

}  // namespace psort::detail
