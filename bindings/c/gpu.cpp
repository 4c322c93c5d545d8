// The GPU backend already takes its arrays and their types at run time.
#include <psort/backends/gpu/device.hpp>

#include "call.hpp"

namespace psort::detail::c {
namespace {

// Calls `use(request)`.
template <class Use>
auto with_request(const call& made, division kind, const Use& use) {
  const auto parts = static_cast<int>(made.formats.size());
  gpu::sort_request wanted{made.context, {gpu::scope::device, 0, false}, kind, ~std::size_t{0}, parts};
  std::vector<gpu::key_field> fields;
  for (int p = 0; p < parts && parts > 1; ++p) fields.push_back({made.formats[p], p, 0});
  if (parts == 1) wanted.format = made.formats[0];
  wanted.fields = {fields, parts > 1};
  wanted.has_nans_first = made.has_nans_first;
  return use(wanted);
}

std::size_t fold(const call& made) {
  return with_request(made, division::whole, [&](const gpu::sort_request& keys) {
    gpu::fold_request wanted{keys, true};
    if (made.summed.bytes > 0) wanted.values = gpu::sum_kernels(made.summed, made.summed_parts);
    return gpu::fold(wanted);
  });
}

}  // namespace

constexpr operations on_gpu{
    [](const call& made, division kind) { with_request(made, kind, gpu::sort); },
    [](const call& made) { gpu::permute(made.context); }, fold,
    [](const call& made) { with_request(made, made.in_rows() ? division::rows : division::whole, gpu::select); },
    [](const call& made, bool upper) { gpu::search(made.context, made.formats[0], upper, made.in_rows()); }};

}  // namespace psort::detail::c
