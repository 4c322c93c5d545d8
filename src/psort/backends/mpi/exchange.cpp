#include <mpi.h>
#if __has_include(<mpi-ext.h>) && defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#include <psort/backends/mpi/exchange.hpp>
#include <psort/base/dense.hpp>
#include <psort/error.hpp>

namespace psort::detail::mpi {
namespace {

constexpr std::size_t longest_message = 1 << 30;  // MPI counts in int.

// The rows as they lie in a piece.
raw_array in_piece(raw_array rows, std::byte* place) {
  rows.data = place;
  return row_major(rows);
}

}  // namespace

exchange::exchange(ranks& all, const buffers& memory, bool is_staged, std::size_t piece_bytes)
    : all_(all), memory_(memory), is_staged_(is_staged), longest_(piece_bytes) {
  for (const bool sends : {false, true}) {
    std::size_t most = 0;
    for (const raw_array& array : sends ? memory.outgoing : memory.runs)
      most += all.count() + 2 + array.extent[0] * row_bytes(array) / piece_bytes;
    requests_[sends ? 1 : 0].reserve(2 * most);
  }
}

template <class Visit>
void exchange::advance(messages& next, std::size_t room, const Visit& visit) const {
  for (std::size_t offset = 0; next.step < all_.count();) {
    const std::size_t rank = (all_.own() + (next.are_sent ? next.step : all_.count() - next.step)) % all_.count();
    const raw_array& array = next.arrays[next.array];
    const u64 left = row_bytes(array) == 0 ? 0 : next.bounds[rank + 1] - next.bounds[rank] - next.done;
    if (left == 0) {
      next.done = 0;
      if (++next.array == next.arrays.size()) next.array = 0, ++next.step;
      continue;
    }
    const u64 rows = smaller(left, larger(longest_ / row_bytes(array), 1));
    if (offset > room || rows * row_bytes(array) > room - offset) return;
    visit(array.slice(next.bounds[rank] + next.done, rows), rank, offset);
    next.done += rows;
    offset += round_up(rows * row_bytes(array), 16);
  }
}

// Messages between two ranks arrive in the order in which they were posted.
void exchange::post(bool sends, std::byte* data, std::size_t bytes, std::size_t rank) {
  for (std::size_t first = 0; first < bytes; first += longest_message) {
    const auto length = static_cast<int>(smaller(bytes - first, longest_message));
    MPI_Request* request = &requests_[sends ? 1 : 0].emplace_back();
    all_.check(
        sends ? MPI_Isend(data + first, length, MPI_BYTE, static_cast<int>(rank), 0, all_.communicator(), request)
              : MPI_Irecv(data + first, length, MPI_BYTE, static_cast<int>(rank), 0, all_.communicator(), request));
  }
}

void exchange::run(std::span<const u64> cuts, std::span<const u64> starts) {
  int has_pieces = is_staged_ ? 1 : 0;
  all_.check(MPI_Allreduce(MPI_IN_PLACE, &has_pieces, 1, MPI_INT, MPI_MAX, all_.communicator()));
  if (is_staged_) return run_staged(cuts, starts);
  constexpr std::size_t any = ~std::size_t{0};
  if (has_pieces == 0) longest_ = longest_message;
  for (messages next : {messages{false, memory_.runs, starts}, messages{true, memory_.outgoing, cuts}}) {
    advance(next, any, [&](const raw_array& rows, std::size_t rank, std::size_t /*offset*/) {
      post(next.are_sent, rows.data, rows.extent[0] * row_bytes(rows), rank);
    });
  }
  for (std::vector<MPI_Request>& posted : requests_)
    all_.check(MPI_Waitall(static_cast<int>(posted.size()), posted.data(), MPI_STATUSES_IGNORE));
}

void exchange::run_staged(std::span<const u64> cuts, std::span<const u64> starts) {
  const std::size_t room = memory_.pieces[0].size();
  // Each direction has a cursor for MPI and one for the device, which is a piece ahead of the sends and behind the
  // receives.
  messages posted[] = {{false, memory_.runs, starts}, {true, memory_.outgoing, cuts}};
  messages copied[] = {posted[0], posted[1]};
  std::size_t turns[] = {0, 0};
  const auto piece = [&](int sends, std::size_t turn) { return memory_.pieces[2 * sends + turn % 2].data(); };
  const auto copy = [&](int sends, std::size_t turn) {
    advance(copied[sends], room, [&](const raw_array& rows, std::size_t /*rank*/, std::size_t offset) {
      const raw_array staged = in_piece(rows, piece(sends, turn) + offset);
      all_.attempt([&] { sends == 1 ? memory_.copy(rows, staged) : memory_.copy(staged, rows); });
    });
  };
  copy(1, 0);
  bool is_copying[] = {false, true};
  for (bool is_done[] = {false, false}; !is_done[0] || !is_done[1];) {
    int has_ended[2] = {};
    for (const int sends : {0, 1}) {
      std::vector<MPI_Request>& open = requests_[sends];
      if (!is_done[sends])
        all_.check(MPI_Testall(static_cast<int>(open.size()), open.data(), &has_ended[sends], MPI_STATUSES_IGNORE));
    }
    // MPI may stand still during a wait, which covers the copies of both directions.
    if ((has_ended[0] != 0 && is_copying[0]) || (has_ended[1] != 0 && is_copying[1])) {
      all_.attempt([&] { memory_.wait(); });
      is_copying[0] = is_copying[1] = false;
    }
    for (const int sends : {0, 1}) {
      if (has_ended[sends] == 0) continue;
      const std::size_t turn = turns[sends]++;
      requests_[sends].clear();
      advance(posted[sends], room, [&](const raw_array& rows, std::size_t rank, std::size_t offset) {
        post(sends == 1, piece(sends, turn) + offset, rows.extent[0] * row_bytes(rows), rank);
      });
      is_copying[sends] = sends == 1 || turn > 0;
      if (is_copying[sends]) copy(sends, turn + 1);
      is_done[sends] = requests_[sends].empty();
    }
  }
}

void require_device_support([[maybe_unused]] const char* operation) {
#if defined(PSORT_HAS_CUDA) && (defined(MPIX_CUDA_AWARE_SUPPORT) || defined(MPIX_GPU_SUPPORT_CUDA))
  if (MPIX_Query_cuda_support() == 0)
    throw_error(operation, "cuda_aware was asked for, but this MPI says that it has no support for CUDA");
#elif defined(PSORT_HAS_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT)
  if (MPIX_Query_rocm_support() == 0)
    throw_error(operation, "cuda_aware was asked for, but this MPI says that it has no support for ROCm");
#endif
}

}  // namespace psort::detail::mpi
