#include <algorithm>
#include <psort/base/dense.hpp>
#include <psort/base/overlap.hpp>
#include <psort/frontend/snapshot.hpp>

namespace psort::detail {
namespace {

// The bytes of an array on either side, in row-major order on the host.
struct byte_copy {
  struct alignas(128) cache_line {  // Aligned for any element type.
    std::byte bytes[128];
  };

  std::vector<cache_line> storage;
  raw_array array;

  byte_copy(raw_array original, const snapshot::download& copy_to_host)
      : storage(divide_up(original.elements() * original.element_bytes, sizeof(cache_line))),
        array(row_major(original)) {
    array.data = reinterpret_cast<std::byte*>(storage.data());
    std::vector<std::byte> downloaded;
    if (!host_reaches(original.where) && original.elements() > 0) {
      const byte_range range = bounds_of(original);
      const std::intptr_t lead = reinterpret_cast<std::intptr_t>(original.data) - range.first;
      downloaded.resize(static_cast<std::size_t>(range.last - range.first));
      copy_to_host(downloaded.data(), original.data - lead, downloaded.size());
      original.data = downloaded.data() + lead;
    }
    copy_on_host(original, array);
  }
};

}  // namespace

raw_array snapshot::copy_bytes(const raw_array& original, compared which) {
  const auto copy = std::make_shared<byte_copy>(original, copy_to_host_);
  comparisons_.emplace_back([=, this](range unspecified) {
    if (which == compared::nothing) return no_difference;
    const byte_copy now(original, copy_to_host_);
    const auto first_in = [&](u64 first, u64 last) {
      const std::byte* end = copy->array.address(last);
      const std::byte* differing =
          std::mismatch<const std::byte*>(copy->array.address(first), end, now.array.address(first)).first;
      return differing == end ? no_difference
                              : static_cast<std::size_t>((differing - copy->array.data) / copy->array.stride[0]);
    };
    if (which == compared::all) return first_in(0, original.extent[0]);
    return std::min(first_in(0, unspecified.first), first_in(unspecified.last, original.extent[0]));
  });
  return copy->array;
}

void snapshot::redirect(array_list& list, compared which) {
  for (const raw_array** arrays : {&list.views, &list.sources}) {
    if (*arrays == nullptr) continue;
    std::vector<raw_array>& copies = lists_.emplace_back(*arrays, *arrays + list.count);
    for (raw_array& view : copies) {
      if (view.exists()) view = copy_bytes(view, which);
    }
    *arrays = copies.data();
  }
}

std::size_t snapshot::first_difference(range unspecified) const {
  std::size_t index = no_difference;
  for (const auto& compare : comparisons_) index = std::min(index, compare(unspecified));
  return index;
}

}  // namespace psort::detail
