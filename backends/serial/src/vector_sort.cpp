#include "vector_sort.hpp"

namespace psort::detail::serial {

bool try_vector_sort(const key_format& /*format*/, void* /*keys*/, std::size_t /*count*/) { return false; }

}  // namespace psort::detail::serial
