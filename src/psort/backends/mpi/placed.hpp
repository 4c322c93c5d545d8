// The arrays of the caller's types at the places that the compiled part has chosen, for the local steps of a call.
#pragma once

#include <algorithm>
#include <cstddef>
#include <psort/operations/operands.hpp>
#include <span>
#include <vector>

namespace psort::detail::mpi {

template <class T, int Rank, space Where>
span<T, Rank, Where> typed(const raw_array& place) {
  span<T, Rank, Where> array{reinterpret_cast<T*>(place.data), {}, {}};
  for (int d = 0; d < Rank; ++d) {
    array.extent[d] = place.extent[d];
    array.stride[d] = place.stride[d] / static_cast<std::ptrdiff_t>(sizeof(T));
  }
  return array;
}

// Converts the arrays of an operation, one after another, to arrays like them at `targets`. With Copies, each becomes a
// copy_into from `sources`. The pieces of a value of high rank become a list.
template <bool Copies>
struct placed {
  mutable const raw_array* targets;
  mutable const raw_array* sources = nullptr;

  template <class Given>
  auto operator()(const Given& given) const {
    std::size_t count = 0;
    detail::for_each_with_source(
        storage_of(given), [&](const raw_array&, const raw_array&) { ++count; }, sequence::row_major);
    const array_list own{targets, count, sources};
    targets += count;
    if constexpr (Copies) sources += count;

    using element = typename Given::element;
    constexpr int rank = Given::rank;
    constexpr space where = Given::where;
    if constexpr (is_array_list<Given> || has_pieces<Given>) {
      return own;
    } else if constexpr (Copies) {
      return copied<element, rank, where>{typed<element, rank, where>(*own.views),
                                          typed<const element, rank, where>(*own.sources)};
    } else {
      return typed<element, rank, where>(*own.views);
    }
  }
};

// The arguments of the local steps. Unlike an argument_list, it takes its memory before the ranks agree to begin.
class step_arguments {
 public:
  void keep(std::span<const argument> given) {
    given_.assign(given.begin(), given.end());
    step_.reserve(given.size() + 1);
  }

  std::span<const argument> given() const { return given_; }

  // The result holds until the next call. `sources` may be null, and the offsets need not exist.
  std::span<const argument> at(const raw_array* targets, const raw_array* sources, const raw_array& offsets) {
    step_.clear();
    for (argument item : given_) {
      item.array = *targets++;
      item.source = sources != nullptr ? *sources++ : raw_array{};
      if (item.purpose == role::indices) item.purpose = role::value;
      step_.push_back(item);
    }
    const auto values = std::ranges::find(step_, role::value, &argument::purpose);
    if (offsets.exists()) step_.insert(values, {offsets, "offsets", 0, role::input, false});
    return step_;
  }

 private:
  std::vector<argument> given_;
  std::vector<argument> step_;
};

// Two keys that lie anywhere on the host, read like an array.
template <class T>
struct two_keys {
  using element = const T;
  static constexpr int rank = 1;
  static constexpr space where = space::host;

  const std::byte* address[2];

  PSORT_FUNCTION const T& operator[](std::size_t i) const { return *reinterpret_cast<const T*>(address[i]); }
};

}  // namespace psort::detail::mpi
