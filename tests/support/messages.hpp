#pragma once

#include <psort/error.hpp>
#include <string>

namespace test {

// What the psort::error that `call` throws says.
template <class Call>
std::string error_of(Call call) {
  try {
    call();
  } catch (const psort::error& thrown) {
    return thrown.what();
  }
  return "no error";
}

}  // namespace test
