// Values that are known only at run time.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <cstddef>
#include <psort/base/raw_array.hpp>
#include <psort/frontend/adapt.hpp>
#include <psort/operations/operands.hpp>
#include <type_traits>
#include <vector>

namespace psort {

// Stands for any number of values in a call from host code. It does not own the arrays.
class view_list {
 public:
  view_list() = default;

  template <class... Views>
    requires(sizeof...(Views) > 0 && !(std::is_same_v<std::remove_cvref_t<Views>, view_list> || ...))
  explicit view_list(Views&&... views) {
    (push_back(views), ...);
  }

  template <class View>
  void push_back(View&& view) {
    const auto array = detail::value_of(view);
    using array_type = std::remove_const_t<decltype(array)>;
    using element = typename array_type::element;
    static_assert(!detail::is_order_sink<array_type> && array_type::where != detail::space::any,
                  "psort: a view_list holds only views, vectors and spans.");
    static_assert(!std::is_const_v<element>, "psort: the values are moved, so they must not be const.");
    static_assert(detail::bitwise<element>, "psort: the values in a view_list must be trivially copyable.");
    if (views_.empty()) size_ = 0;  // Also if the list was moved from.
    const auto add = [&](const detail::raw_array& piece, const detail::raw_array& source) {
      if (source.exists() || !sources_.empty()) {
        sources_.resize(views_.size());
        sources_.push_back(source);
      }
      views_.push_back(piece);
    };
    detail::for_each_with_source(array, add, detail::sequence::row_major);  // The call may be a distributed one.
    ++size_;
  }

  std::size_t size() const { return views_.empty() ? 0 : size_; }
  bool empty() const { return views_.empty(); }
  void clear() {
    views_.clear();
    sources_.clear();
  }

 private:
  friend struct detail::container_adapter<view_list>;

  std::vector<detail::raw_array> views_;    // The pieces of each view.
  std::vector<detail::raw_array> sources_;  // One for each piece, or none while the list holds no copy_into.
  std::size_t size_ = 0;
};

template <>
struct detail::container_adapter<view_list> {
  PSORT_FUNCTION static array_list array_of([[maybe_unused]] const view_list& list) {
    return PSORT_BY_PASS(
        refuse_in_kernel<array_list>(),
        (array_list{list.views_.data(), list.views_.size(), list.sources_.empty() ? nullptr : list.sources_.data()}));
  }
};

}  // namespace psort

#include <psort/base/epilogue.hpp>
