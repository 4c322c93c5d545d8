// Turns Fortran's descriptor of an array into that of the C interface.
#include <ISO_Fortran_binding.h>
#include <psort/psort.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace {

constexpr std::pair<int, psort_type> types[] = {{CFI_type_int8_t, PSORT_INT8},
                                                {CFI_type_int16_t, PSORT_INT16},
                                                {CFI_type_int32_t, PSORT_INT32},
                                                {CFI_type_int64_t, PSORT_INT64},
                                                {CFI_type_int, PSORT_INT32},
                                                {CFI_type_float, PSORT_FLOAT32},
                                                {CFI_type_double, PSORT_FLOAT64},
                                                {CFI_type_float_Complex, PSORT_COMPLEX64},
                                                {CFI_type_double_Complex, PSORT_COMPLEX128}};

}  // namespace

extern "C" void psort_describe_fortran(const CFI_cdesc_t* given, psort_array* made) {
  const auto* known = std::ranges::find(types, given->type, &std::pair<int, psort_type>::first);
  *made = psort_structures(given->base_addr, given->elem_len, 1);
  made->type = known != std::end(types) ? known->second : PSORT_BYTES;
  made->rank = static_cast<unsigned char>(given->rank);
  for (int d = 0; d < std::min(made->rank, 3); ++d) {
    // An array of assumed size has the extent -1, which the call refuses.
    made->extent[d] = given->dim[d].extent;
    made->stride[d] = given->dim[d].sm;
  }
}
