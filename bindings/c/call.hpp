// A call of the C interface, with its arrays as the library describes them.
#pragma once

#include <psort/psort.h>
#include <psort/base/flat_view.hpp>
#include <psort/base/resources.hpp>
#include <vector>

namespace psort::detail::c {

// Its arguments are added in the order in which the C++ operation visits them. All throw psort::error.
class call : immovable {
 public:
  call(const char* operation, const psort_policy* policy);

  void add_keys(const psort_array* parts, int count, const char* name, role purpose, int highest_rank);
  // They have the type and the rank of the keys.
  void add_like_keys(const psort_array* array, const char* name, role purpose);
  void add_values(const psort_array* values, int count);
  void add_summed(const psort_array* values);
  void add_indices(const psort_array* array, const char* name, role purpose, int wanted_rank = 1);

  // Checks the addresses, settles the side, and returns what a backend needs.
  call_context& checked();

  const argument* find(role purpose) const;
  std::size_t length() const { return arguments.front().array.extent[rank - 1]; }
  bool in_rows() const { return rank == 2; }

  const char* name;
  psort_policy given;
  std::vector<argument> arguments;
  std::vector<key_format> formats;  // Of the parts of the keys.
  int rank = 1;                     // Of the keys.
  bool has_nans_first = false;
  key_format summed{};
  int summed_parts = 1;
  bool on_device = false;
  call_context context{};

 private:
  argument& add(const psort_array* array, const char* its_name, role purpose, int number, int lowest_rank,
                int highest_rank);
  key_format number_format(const psort_array& array, const argument& item) const;

  psort_type key_type_ = PSORT_BYTES;
};

std::size_t bytes_of(psort_type type);

// The same operations on each side. The folds return their count.
struct operations {
  void (*sort)(const call& made, division kind);
  void (*permute)(const call& made);
  std::size_t (*fold)(const call& made);
  void (*select)(const call& made);
  void (*search)(const call& made, bool upper);
};

extern const operations on_host;
extern const operations on_gpu;

}  // namespace psort::detail::c
