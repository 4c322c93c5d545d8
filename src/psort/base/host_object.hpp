// Holds a copy of an object whose constructors and destructor exist only on the host. A GPU compiler would warn of
// calls to those in the device's copy of an operation, though nothing runs it.
#pragma once

#include <psort/base/config.hpp>

namespace psort::detail {

template <class T>
class host_object {
 public:
  using type = T;

  PSORT_FUNCTION host_object() : owns_(false) {}  // It holds nothing.
  PSORT_FUNCTION explicit host_object([[maybe_unused]] const T& given)
      : object_(PSORT_BY_PASS(nullptr, new T(given))) {}
  PSORT_FUNCTION host_object(const host_object& other)
      : object_(other.owns_ ? PSORT_BY_PASS(nullptr, new T(*other.object_)) : other.object_), owns_(other.owns_) {}
  PSORT_FUNCTION host_object& operator=(host_object other) {
    T* const old = object_;
    const bool owned = owns_;
    object_ = other.object_;
    owns_ = other.owns_;
    other.object_ = old;
    other.owns_ = owned;
    return *this;
  }
  PSORT_FUNCTION ~host_object() { PSORT_BY_PASS(void(), delete (owns_ ? object_ : nullptr)); }

  // Refers to this one's object, as do all its copies.
  PSORT_FUNCTION host_object borrowed() const { return host_object(object_); }

  T& get() const { return *object_; }

 private:
  PSORT_FUNCTION explicit host_object(T* others) : object_(others), owns_(false) {}

  T* object_ = nullptr;
  bool owns_ = true;
};

}  // namespace psort::detail
