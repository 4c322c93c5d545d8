// A sort as a plan, which can also be a step of another plan.
#pragma once

#include <memory>
#include <psort/backends/gpu/device.hpp>
#include <psort/backends/gpu/runtime/call_scope.hpp>
#include <psort/base/flat_view.hpp>
#include <utility>
#include <vector>

namespace psort::detail::gpu {

class sort_plan {
 public:
  virtual ~sort_plan() = default;

  virtual void lay_out(arena& memory) = 0;
  // A sort of a whole array changes nothing if an earlier kernel has set `skip`, which may be null.
  virtual void run(call_scope& scope, const u32* skip) = 0;
  void run(call_scope& scope) { run(scope, nullptr); }
  // Whether it reads the sources of copy_into itself, so that they need not be copied first. Ask after lay_out.
  virtual bool reads_sources() const { return false; }
};

// The plan refers to the first two arguments.
std::unique_ptr<sort_plan> plan_sort(const sort_request& wanted, const launcher& launch, bool may_read_sources = false);

// The plan for one long array, or null if the request is not of its kind. It reads the sources of copy_into only if
// told to.
std::unique_ptr<sort_plan> plan_array_sort(const sort_request& wanted, const launcher& launch, bool reads_sources);

// The same for an array of small structures, by a member. It must be the only plan of its call.
std::unique_ptr<sort_plan> plan_element_sort(const sort_request& wanted, const launcher& launch);

segments segments_of(const sort_request& wanted);

// A dense temporary array of unsigned integers.
inline argument take_array(arena& memory, std::size_t extent, std::size_t columns, std::size_t bytes, role purpose) {
  const auto step = static_cast<std::ptrdiff_t>(bytes);
  const raw_array array{memory.take(extent * columns * bytes),
                        bytes,
                        {extent, columns, 1},
                        {step * static_cast<std::ptrdiff_t>(columns), step, 0},
                        space::device};
  return {array, "temporary", 0, purpose, false};
}

// A sort of arrays that an outer plan has taken. It is planned anew whenever that is laid out, and its memory is free
// again for the steps that run before or after it.
class inner_sort {
 public:
  // With a `format`, the first argument is the only part of the keys. Without, the keys are the outer request's.
  void lay_out(arena& memory, const launcher& launch, const sort_request& outer, std::vector<argument> arguments,
               const key_format* format = nullptr, bool may_read_sources = false) {
    arguments_ = std::move(arguments);
    request_ = outer;
    request_.call.arguments = arguments_;
    if (format != nullptr) {
      format_ = *format;
      request_.parts = 1;
      request_.format = &format_;
      request_.fields = {};
    }
    plan_ = plan_sort(request_, launch, may_read_sources);
    const std::size_t mark = memory.mark();
    plan_->lay_out(memory);
    memory.rewind(mark);
  }

  void run(call_scope& scope, const u32* skip = nullptr) const { plan_->run(scope, skip); }
  bool reads_sources() const { return plan_->reads_sources(); }

 private:
  std::vector<argument> arguments_;
  key_format format_{};
  sort_request request_{};
  std::unique_ptr<sort_plan> plan_;
};

}  // namespace psort::detail::gpu
