#include <algorithm>
#include <cstring>
#include <psort/base/dense.hpp>
#include <psort/base/overlap.hpp>
#include <psort/frontend/snapshot.hpp>

namespace psort::detail {
namespace {

// The bytes of arrays of one shape on either side, end to end and in row-major order on the host.
struct byte_copy {
  struct alignas(128) cache_line {  // Aligned for any element type.
    std::byte bytes[128];
  };

  std::size_t bytes_each;
  std::vector<cache_line> storage;

  byte_copy(std::span<const raw_array> originals, const snapshot::download& copy_to_host)
      : bytes_each(originals[0].elements() * originals[0].element_bytes),
        storage(divide_up(originals.size() * bytes_each, sizeof(cache_line))) {
    raw_array copy = row_major(originals[0]);
    copy.data = data();
    std::vector<std::byte> downloaded;
    for (raw_array original : originals) {
      if (copy_to_host && bytes_each > 0) {
        const byte_range range = bounds_of(original);
        const std::intptr_t lead = reinterpret_cast<std::intptr_t>(original.data) - range.first;
        downloaded.resize(static_cast<std::size_t>(range.last - range.first));
        copy_to_host(downloaded.data(), original.data - lead, downloaded.size());
        original.data = downloaded.data() + lead;
      }
      copy_on_host(original, copy);
      copy.data += bytes_each;
    }
  }

  std::byte* data() { return reinterpret_cast<std::byte*>(storage.data()); }
};

}  // namespace

std::byte* snapshot::copy_bytes(std::span<const raw_array> originals, compared which) {
  const auto copy = std::make_shared<byte_copy>(originals, copy_to_host_);
  comparisons_.emplace_back(
      [this, copy, which, arrays = std::vector(originals.begin(), originals.end())](range unspecified) {
        if (which == compared::nothing || copy->bytes_each == 0) return no_difference;
        byte_copy now(arrays, copy_to_host_);
        const std::size_t length = arrays[0].extent[0];
        const std::size_t row_bytes = copy->bytes_each / length;
        for (std::size_t i = 0; i < length; ++i) {
          if (which != compared::all && i - unspecified.first < unspecified.size()) continue;
          for (std::size_t at = i * row_bytes; at < arrays.size() * copy->bytes_each; at += copy->bytes_each) {
            if (std::memcmp(copy->data() + at, now.data() + at, row_bytes) != 0) return i;
          }
        }
        return no_difference;
      });
  return copy->data();
}

void snapshot::redirect(raw_array& array, compared which) {
  if (!array.exists()) return;
  std::byte* const data = copy_bytes({&array, 1}, which);
  array = row_major(array);
  array.data = data;
}

void snapshot::redirect(array_list& list, compared which) {
  for (const raw_array** arrays : {&list.views, &list.sources}) {
    if (*arrays == nullptr) continue;
    std::vector<raw_array>& copies = lists_.emplace_back(*arrays, *arrays + list.count);
    for (raw_array& view : copies) redirect(view, which);
    *arrays = copies.data();
  }
}

std::size_t snapshot::first_difference(range unspecified) const {
  std::size_t index = no_difference;
  for (const auto& compare : comparisons_) index = std::min(index, compare(unspecified));
  return index;
}

}  // namespace psort::detail
