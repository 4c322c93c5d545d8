#include <psort/backends/gpu/block/collectives.cuh>
#include <psort/backends/gpu/runtime/turns.hpp>
#include <psort/backends/group/checks.hpp>

namespace psort::detail::gpu {
namespace {

constexpr u32 taken = 0x9d5c37e1;  // Any other value means that the block is free.

// About a minute. A tool that runs one kernel at a time could keep the other graph from ever going on.
constexpr u32 most_tries = 1U << 27;

PSORT_KERNEL(1)
void take_turn(u32* word) {
  for (u32 tries = 0; atomic_exchange(word, taken) == taken; ++tries, keep_waiting()) {
    group::require(tries < most_tries, "graph", "another replay has not given up the temporary memory after", tries,
                   "tries of", most_tries);
  }
}

PSORT_KERNEL(1)
void end_turn(u32* word) { atomic_exchange(word, 0); }

}  // namespace

captured_turn::captured_turn(const launcher& launch, u32* word) : launch_(launch), word_(word) {
  launch_(take_turn, {1, 1}, word_);
}

// This launch fails only if the capture has, and then no graph comes of it.
captured_turn::~captured_turn() {
  launch_.operation = nullptr;
  launch_(end_turn, {1, 1}, word_);
}

}  // namespace psort::detail::gpu
