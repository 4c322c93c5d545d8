// The ranks of one call. They have a communicator of their own, and agree on whether any of them has failed.
#pragma once

#include <mpi.h>
#include <exception>
#include <psort/base/arithmetic.hpp>

namespace psort::detail::mpi {

// What a rank has come for. Which comes first depends on the types of its keys, so the ranks may differ in it.
enum class errand : u8 { question, sort };

class ranks : immovable {
 public:
  // It duplicates the communicator, so that no message of the caller's can be taken for one of psort's.
  ranks(const char* operation, MPI_Comm given);
  ~ranks() { MPI_Comm_free(&communicator_); }

  const char* operation() const { return operation_; }
  MPI_Comm communicator() const { return communicator_; }
  std::size_t own() const { return static_cast<std::size_t>(own_); }
  std::size_t count() const { return static_cast<std::size_t>(count_); }

  void check(int status) const;

  // All ranks must call this first. It throws on all if their errands differ, and else returns whether all say yes.
  bool meet(errand own, bool answer) const;

  // Keeps the first exception for `agree`, and skips later steps, since leaving now would hang the other ranks.
  template <class Step>
  void attempt(const Step& step) noexcept {
    try {
      if (!failure_) step();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  // All ranks must call this. A rank that has failed throws its own exception, and the others throw a psort::error that
  // quotes the first failure.
  void agree() const;

 private:
  const char* operation_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  int own_ = 0;
  int count_ = 0;
  std::exception_ptr failure_;
};

}  // namespace psort::detail::mpi
