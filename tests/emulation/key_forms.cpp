#include "conformance/key_forms.hpp"

#include "emulation/device.hpp"

PSORT_CONFORMANCE_KEY_FORMS("par_device", test::emulated_device<true>{2100})
