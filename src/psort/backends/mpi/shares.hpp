// How the elements are shared among the ranks, before and after a call. Finding that out is also where the ranks
// compare their arguments.
#pragma once

#include <psort/backends/mpi/global_sort.hpp>
#include <psort/backends/mpi/ranks.hpp>
#include <vector>

namespace psort::detail::mpi {

// The elements of an argument as they stand before the call.
inline const raw_array& input_of(const argument& item) { return item.source.exists() ? item.source : item.array; }

class shares {
 public:
  // It takes all its memory, and checks that this rank's inputs have one length.
  shares(ranks& all, std::span<const argument> arguments);

  // All ranks must call this. It throws on all unless their arguments fit together.
  void agree(const signatures& types);

  // Where each rank's share begins in the whole array, and the end.
  std::span<const u64> before() const { return before_; }
  std::span<const u64> after() const { return after_; }

 private:
  struct description {
    u64 length_before;
    u64 length_after;
    u64 key_shapes;
    u64 value_shapes;
    signatures types;

    bool is_empty() const { return length_before == 0 && length_after == 0; }
  };

  void compare_with(std::size_t rank) const;

  ranks& all_;
  std::span<const argument> arguments_;
  std::vector<description> described_;
  std::vector<u64> before_;
  std::vector<u64> after_;
};

}  // namespace psort::detail::mpi
