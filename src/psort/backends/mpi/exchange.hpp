// Sends the elements that change their rank, each once. Each rank starts with its neighbour, so that not all send to
// one at once.
//
// Device data that MPI cannot take goes in pieces. While MPI carries one piece each way, the device fills the next and
// empties the last. Sending and receiving advance by themselves, and both follow one order of all messages. The
// earliest message that is not done has therefore been posted on both its ranks, so no rank waits for ever.
#pragma once

#include <psort/backends/mpi/buffers.hpp>
#include <psort/backends/mpi/ranks.hpp>

namespace psort::detail::mpi {

class exchange {
 public:
  // It takes all its memory. If any rank is staged, all cut their messages into pieces.
  exchange(ranks& all, const buffers& memory, bool is_staged, std::size_t piece_bytes);

  // Rank r gets the outgoing rows from cuts[r] to cuts[r + 1], and its own arrive in the runs from starts[r] on.
  void run(std::span<const u64> cuts, std::span<const u64> starts);

 private:
  // The messages of one direction, in their order.
  struct messages {
    bool are_sent;
    std::span<const raw_array> arrays;
    std::span<const u64> bounds;
    std::size_t step = 1;
    std::size_t array = 0;
    u64 done = 0;  // Rows.
  };

  // Calls `visit(rows, rank, offset)` for the next messages, as long as they fit in `room` bytes together.
  template <class Visit>
  void advance(messages& next, std::size_t room, const Visit& visit) const;
  void post(bool sends, std::byte* data, std::size_t bytes, std::size_t rank);
  void run_staged(std::span<const u64> cuts, std::span<const u64> starts);

  ranks& all_;
  const buffers& memory_;
  bool is_staged_;
  std::size_t longest_;                   // The bytes of a message, unless it is one row.
  std::vector<MPI_Request> requests_[2];  // Of receiving and of sending.
};

// Throws if the MPI says that it cannot take device pointers.
void require_device_support(const char* operation);

}  // namespace psort::detail::mpi
