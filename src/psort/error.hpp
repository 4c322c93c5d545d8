// The exception that psort throws.
#pragma once

#include <stdexcept>

namespace psort {

// Names the operation, the argument and the sizes. After a rejected argument or a failed allocation, the data is
// unchanged.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

// Throws "psort::<operation>: <formatted text>".
[[noreturn, gnu::format(printf, 2, 3)]] void throw_error(const char* operation, const char* format, ...);

}  // namespace detail
}  // namespace psort
