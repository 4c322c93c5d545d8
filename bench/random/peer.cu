// The plain peer: CUB on a key and an index, a gather of each array, and a copy back where psort works in place. CUB is
// told the bits that vary, has its memory ready, and carries a lone value of 4 bytes in place of the index.
#include <algorithm>

#include "loop.cuh"

namespace bench::drawn {
namespace {

struct strided {
  std::byte* data;
  u32 stride;
};

template <class Unit>
void copy_units(cudaStream_t stream, u64 count, const u32* order, strided from, strided to, u32 units) {
  loop(stream, count * units, [=] __device__(u64 i) {
    const u32 row = units == 1 ? static_cast<u32>(i) : static_cast<u32>(i) / units;
    const u32 unit = static_cast<u32>(i) - row * units;
    reinterpret_cast<Unit*>(to.data + u64{row} * to.stride)[unit] =
        reinterpret_cast<const Unit*>(from.data + u64{order != nullptr ? order[row] : row} * from.stride)[unit];
  });
}

// In the widest units that are aligned.
void copy(const arrays& data, const u32* order, strided from, strided to, u32 bytes) {
  if (order == nullptr && from.stride == bytes && to.stride == bytes)
    return check(cudaMemcpyAsync(to.data, from.data, data.about.count * bytes, cudaMemcpyDeviceToDevice, data.stream));
  const u64 all =
      reinterpret_cast<u64>(from.data) | reinterpret_cast<u64>(to.data) | from.stride | to.stride | bytes | 16;
  const auto unit = static_cast<u32>(all & (0 - all));
  const auto by_units = unit == 16  ? copy_units<uint4>
                        : unit == 8 ? copy_units<u64>
                        : unit == 4 ? copy_units<u32>
                        : unit == 2 ? copy_units<std::uint16_t>
                                    : copy_units<char>;
  by_units(data.stream, data.about.count, order, from, to, bytes / unit);
}

void search_starts(const arrays& data, const u32* keys) {
  loop(data.stream, data.about.bins() + 1, [=, count = data.about.count, starts = data.bounds] __device__(u64 bin) {
    u32 low = 0;
    for (auto high = static_cast<u32>(count); low < high;) {
      const u32 middle = (low + high) / 2;
      keys[middle] < bin ? low = middle + 1 : high = middle;
    }
    starts[bin] = low;
  });
}

std::function<void(const u32*)> gatherer(arrays& data, const std::vector<array>& moved) {
  u32 widest = 0;
  for (const array& each : moved) widest = std::max(widest, each.bytes);
  return [&data, moved, spare = data.take(data.about.count * widest)](const u32* order) {
    for (const array& each : moved) {
      const strided target{each.to, each.stride};
      const strided buffer{spare, each.bytes};
      copy(data, order, {each.from, each.stride}, data.about.copies ? target : buffer, each.bytes);
      if (!data.about.copies) copy(data, nullptr, buffer, target, each.bytes);
    }
  };
}

}  // namespace

runner by_peer(arrays& data) {
  const test_case& about = data.about;
  if (about.only_moves()) return [gather = gatherer(data, data.values), order = data.order] { gather(order); };

  const u32 bytes = about.bytes_of_key();
  const bool has_members = about.element_bytes > 0;
  std::vector<array> moved = data.values;
  if (has_members) moved.push_back(data.keys);
  const bool carries = moved.size() == 1 && moved[0].bytes == 4 && moved[0].stride == 4 && !about.has_segments() &&
                       reinterpret_cast<u64>(moved[0].to) % 4 == 0;
  const bool has_indices = (!moved.empty() && !carries) || about.call == operation::argsort;
  const bool keeps_input = about.copies || about.has_segments() || about.call == operation::argsort;
  // The segmented sort cannot work in place, and must leave the gaps as they are.
  const bool copies_keys = has_members || (about.has_segments() && !about.copies);

  const auto take_indices = [&] {
    auto* indices = reinterpret_cast<u32*>(data.take(4 * about.count));
    fill_indices(data.stream, indices, about.count);
    return indices;
  };
  const bool writes_target = keeps_input && !has_members && about.call != operation::argsort;
  cub_job job{{copies_keys ? data.take(about.count * bytes) : data.keys.from,
               writes_target ? data.keys.to : data.take(about.count * bytes)},
              {},
              keeps_input};
  if (has_indices || carries) {
    job.values[0] = carries ? reinterpret_cast<u32*>(moved[0].from) : take_indices();
    job.values[1] = carries && keeps_input ? reinterpret_cast<u32*>(moved[0].to) : take_indices();
  }
  if (about.call == operation::argsort) job.values[1] = data.order;
  const auto sort = about.has_segments() ? segmented_sort(data, job) : radix_sort(data, job);
  return [=, &data, &about, gather = gatherer(data, moved)] {
    if (copies_keys)
      copy(data, nullptr, {data.keys.from, data.keys.stride}, {static_cast<std::byte*>(job.keys[0]), bytes}, bytes);
    if (has_indices && !keeps_input) fill_indices(data.stream, job.values[0], about.count);
    const int side = sort();
    if (side == 1 && !keeps_input && !has_members)
      copy(data, nullptr, {static_cast<std::byte*>(job.keys[1]), bytes}, {data.keys.to, bytes}, bytes);
    if (side == 1 && !keeps_input && carries)
      copy(data, nullptr, {reinterpret_cast<std::byte*>(job.values[1]), 4}, {moved[0].to, 4}, 4);
    if (about.call == operation::bins) search_starts(data, static_cast<const u32*>(job.keys[side]));
    if (!carries) gather(job.values[side]);
  };
}

}  // namespace bench::drawn
