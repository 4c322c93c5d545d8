// Row-major host copies of the arrays of a call, on which `validated` runs the reference.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <psort/base/flat_view.hpp>
#include <psort/base/pieces.hpp>
#include <vector>

namespace psort::detail {

inline constexpr std::size_t no_difference = ~std::size_t{0};

// Which elements of an array count for first_difference.
enum class compared : u8 { all, specified, nothing };

class snapshot {
 public:
  using download = std::function<void(void* to, const void* from, std::size_t bytes)>;

  // Without a function, the arrays are read where they are.
  explicit snapshot(download copy_to_host) : copy_to_host_(std::move(copy_to_host)) {}

  // Copies an array, and makes it refer to its copy.
  void redirect(array_list& list, compared which);

  template <std::size_t Count, space Where>
  void redirect(tiled_list<Count, Where>& list, compared which) {
    for (raw_array& view : list.views) redirect(view, which);
    for (raw_array& source : list.sources) redirect(source, which);
  }

  template <class T, int Rank, space Where>
  void redirect(span<T, Rank, Where>& array, compared which) {
    if constexpr (bitwise<T> && has_pieces<span<T, Rank, Where>>) {
      const pieces all(array, array, sequence::row_major);
      std::vector<raw_array> originals(all.count());
      for (std::size_t p = 0; p < all.count(); ++p) originals[p] = all.of(array, p);
      array.data = reinterpret_cast<T*>(copy_bytes(originals, which));
      // The dimensions within a piece come first, and then those that count the pieces.
      std::size_t step = 1;
      for (const bool within : {true, false}) {
        for (int d = Rank - 1; d >= 0; --d) {
          if (within != (d < 2 || all.holds(d))) continue;
          array.stride[d] = static_cast<std::ptrdiff_t>(step);
          step *= array.extent[d];
        }
      }
    } else {
      if constexpr (bitwise<T>) {
        const raw_array whole[] = {raw_array_of(array)};
        array.data = reinterpret_cast<T*>(copy_bytes(whole, which));
      } else {
        array.data = copy_objects(array, which);
      }
      for (int d = Rank - 1; d >= 0; --d)
        array.stride[d] = d == Rank - 1 ? 1 : array.stride[d + 1] * static_cast<std::ptrdiff_t>(array.extent[d + 1]);
    }
  }

  template <class T, int Rank, space Where>
  void redirect(copied<T, Rank, Where>& array, compared which) {
    redirect(static_cast<span<T, Rank, Where>&>(array), which);
    redirect(array.source, compared::all);
  }

  // The lowest first index at which an original now differs from its copy.
  std::size_t first_difference(range unspecified) const;

 private:
  void redirect(raw_array& array, compared which);

  // Copies arrays of one shape end to end, and returns where the first starts.
  std::byte* copy_bytes(std::span<const raw_array> originals, compared which);

  // Only the host has elements that are not plain bytes.
  template <class Array, class Element = std::remove_const_t<typename Array::element>>
  Element* copy_objects(const Array& original, compared which) {
    static_assert(std::copy_constructible<Element> && std::equality_comparable<Element>,
                  "psort: validated needs elements that can be copied and compared with ==.");
    const std::size_t components = original.components();
    const auto copy = std::make_shared<std::vector<Element>>();
    for (std::size_t i = 0; i < original.size() * components; ++i)
      copy->push_back(original.component(i % components)[i / components]);
    comparisons_.emplace_back([=](range unspecified) {
      for (std::size_t i = 0; i < copy->size(); ++i) {
        if (which != compared::all && i / components - unspecified.first < unspecified.size()) continue;
        if (!((*copy)[i] == original.component(i % components)[i / components])) return i / components;
      }
      return no_difference;
    });
    return copy->data();
  }

  download copy_to_host_;
  std::vector<std::function<std::size_t(range)>> comparisons_;  // Each one owns its copy.
  std::vector<std::vector<raw_array>> lists_;
};

}  // namespace psort::detail
