// Makes one allocation by operator new fail, and counts those that are live. A program links allocations.cpp for it.
#pragma once

namespace test {

class failing_allocation {
 public:
  // Lets so many pass first; all, if negative.
  explicit failing_allocation(int after);
  failing_allocation(const failing_allocation&) = delete;
  failing_allocation& operator=(const failing_allocation&) = delete;
  ~failing_allocation();

  bool fired() const;
};

long live_allocations();

}  // namespace test
