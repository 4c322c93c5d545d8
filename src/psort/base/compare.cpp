#include <cmath>
#include <psort/base/compare.hpp>

bool psort::detail::is_nan(long double value) { return std::isnan(value); }
