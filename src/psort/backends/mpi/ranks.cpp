#include <cstdio>
#include <new>
#include <psort/backends/mpi/ranks.hpp>
#include <psort/error.hpp>

namespace psort::detail::mpi {
namespace {

// A communicator from a session needs no MPI_Init. Open MPI 5 has sessions, although its MPI_VERSION is 3.
bool needs_world([[maybe_unused]] MPI_Comm given) {
#if MPI_VERSION >= 4 || defined(MPI_SESSION_NULL)
  return given == MPI_COMM_WORLD || given == MPI_COMM_SELF;
#else
  return true;
#endif
}

}  // namespace

ranks::ranks(const char* operation, MPI_Comm given) : operation_(operation) {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if ((started == 0 || ended != 0) && needs_world(given))
    throw_error(operation, "distributed must be called between MPI_Init and MPI_Finalize");
  int joins_groups = 0;
  if (given != MPI_COMM_NULL) check(MPI_Comm_test_inter(given, &joins_groups));
  if (given == MPI_COMM_NULL || joins_groups != 0)
    throw_error(operation, "distributed needs an intracommunicator that this rank is in");
  check(MPI_Comm_rank(given, &own_));
  check(MPI_Comm_size(given, &count_));
  check(MPI_Comm_dup(given, &communicator_));
}

void ranks::check(int status) const {
  if (status == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING] = {};
  int length = 0;
  MPI_Error_string(status, text, &length);
  throw_error(operation_, "MPI failed: %s", text);
}

bool ranks::meet(errand own, bool answer) const {
  int all_say[] = {own == errand::question, own == errand::sort, answer};
  check(MPI_Allreduce(MPI_IN_PLACE, all_say, 3, MPI_INT, MPI_MIN, communicator_));
  if (all_say[0] == 0 && all_say[1] == 0)
    throw_error(operation_, "the keys of the ranks differ in number, type or shape");
  return all_say[2] != 0;
}

void ranks::agree() const {
  int first = failure_ ? own_ : count_;
  check(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, communicator_));
  if (first == count_) return;
  char text[400] = "an exception of the caller's";
  bool lacks_memory = false;
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (const std::bad_alloc&) {
    lacks_memory = true;
    std::snprintf(text, sizeof text, "out of host memory");
  } catch (const std::exception& thrown) {
    std::snprintf(text, sizeof text, "%s", thrown.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is thrown again below
  }
  check(MPI_Bcast(text, sizeof text, MPI_CHAR, first, communicator_));
  if (lacks_memory) throw_error(operation_, "out of host memory");
  if (failure_) std::rethrow_exception(failure_);
  throw_error(operation_, "rank %d failed: %s", first, text);
}

}  // namespace psort::detail::mpi
