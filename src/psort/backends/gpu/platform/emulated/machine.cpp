// The scheduler. A thread is either ready, waiting in an exchange of its warp, waiting at its block's barrier, or done.
// Whoever arrives last at an exchange or a barrier, or returns while all others wait there, makes the others ready.
#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <exception>
#include <numeric>
#include <psort/backends/gpu/platform/emulated/fiber.hpp>
#include <psort/backends/gpu/platform/intrinsics.cuh>
#include <psort/base/seed.hpp>
#include <random>
#include <stdexcept>
#include <vector>

namespace psort::detail::gpu::emulated {
namespace {

template <class Visit>
void for_each_lane(lane_mask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

struct pending_copy {
  void* to;
  const void* from;
  std::size_t bytes;
};

struct thread {
  fiber code;
  bool idle = false;      // Its fiber stands between two kernels, and can be used again as it is.
  bool is_early = false;  // The previous kernel might still be running.
  position place{};
  std::vector<pending_copy> copies;
};

struct warp {
  lane_mask alive = 0;
  lane_mask ready = 0;
  lane_mask exchanging = 0;
  lane_mask partners[warp_size] = {};
  exchange_rule rules[warp_size] = {};
  u64 values[warp_size] = {};
  u64 results[warp_size] = {};  // At first, the arguments.

  void try_exchange(int first) {
    const lane_mask lanes = partners[first] & alive;
    if ((lanes & ~exchanging) != 0) return;
    bool agree = true;
    for_each_lane(lanes, [&](int lane) { agree &= partners[lane] == partners[first] && rules[lane] == rules[first]; });
    if (!agree) return;
    if (const exchange_rule rule = rules[first]) {
      u64 argument = ~results[std::countr_zero(lanes)];
      u64 result = 0;
      for_each_lane(lanes, [&](int lane) {
        if (results[lane] != argument) result = rule(values, lanes, argument = results[lane]);
        results[lane] = result;
      });
    }
    exchanging &= ~lanes;
    ready |= lanes;
  }
};

// Exactly as long as was asked for, so that AddressSanitizer sees an access past its end.
class shared_memory {
 public:
  explicit shared_memory(std::size_t bytes = 0) : data_(static_cast<std::byte*>(::operator new(bytes, alignment))) {
    std::memset(data_.get(), garbage, bytes);
  }
  std::byte* data() const { return data_.get(); }

 private:
  static constexpr std::align_val_t alignment{128};
  struct release {
    void operator()(std::byte* data) const { ::operator delete(data, alignment); }
  };
  std::unique_ptr<std::byte, release> data_;
};

// The place of one resident block. Its fibers outlive the launch.
struct block {
  std::deque<thread> threads;
  std::vector<warp> warps;
  shared_memory dynamic;
  std::vector<std::pair<const void*, shared_memory>> variables;
  std::size_t variable_bytes = 0;
  u32 alive = 0;
  u32 arrived = 0;
  u32 votes = 0;
  u32 result = 0;

  void try_barrier() {
    if (arrived == 0 || arrived < alive) return;
    result = std::exchange(votes, 0);
    arrived = 0;
    for (warp& lanes : warps) lanes.ready = lanes.alive;
  }
};

struct machine {  // NOLINT(bugprone-random-generator-seed): each launch seeds it
  std::deque<block> blocks;
  const std::function<void()>* body = nullptr;
  std::minstd_rand random;
  u32 lane_order = 0;  // The lanes run in the order of their numbers xor this.
  u32 turn = 0;        // The next place in that order.
  u32 idle_turns = 0;
  std::size_t room_for_variables = 0;
  bool yielded = false;
  std::exception_ptr failure;

  block* own_block = nullptr;
  warp* own_warp = nullptr;
  thread* own_thread = nullptr;
};

thread_local machine gpu;  // NOLINT(bugprone-throwing-static-initialization): a test may end if memory runs out

u32 own_lane() { return gpu.own_thread->place.rank % warp_size; }
lane_mask own_bit() { return lane_mask{1} << own_lane(); }

// The next ready thread in this round of the running warp, or null.
thread* next_ready() {
  const std::size_t first = (gpu.own_warp - gpu.own_block->warps.data()) * warp_size;
  for (; gpu.turn < warp_size; ++gpu.turn) {
    const u32 lane = gpu.turn ^ gpu.lane_order;
    if ((gpu.own_warp->ready >> lane & 1) != 0) return &gpu.own_block->threads[first + lane];
  }
  return nullptr;
}

void begin_turn(thread& next) {
  ++gpu.turn;
  gpu.own_thread = &next;
  gpu.own_warp->ready ^= own_bit();
}

// Switching is much of the tests' time, so a lane passes straight to the next one where it can.
void end_turn() {
  fiber& own = gpu.own_thread->code;
  thread* next = gpu.failure ? nullptr : next_ready();
  if (next == nullptr || !next->code.started()) return own.suspend();
  begin_turn(*next);
  own.hand_over(next->code);
}

void run_kernels() {
  for (;;) {
    try {
      (*gpu.body)();
      PSORT_ASSERT(!gpu.own_thread->is_early);
    } catch (...) {
      gpu.failure = std::current_exception();
    }
    warp& lanes = *gpu.own_warp;
    lanes.alive &= ~own_bit();
    for_each_lane(lanes.exchanging, [&](int lane) {
      if ((lanes.exchanging >> lane & 1) != 0) lanes.try_exchange(lane);
    });
    --gpu.own_block->alive;
    gpu.own_block->try_barrier();
    gpu.own_thread->idle = true;
    end_turn();
  }
}

void start_block(block& slot, u32 index, const launch_shape& shape) {
  slot.threads.resize(larger(slot.threads.size(), shape.threads));
  slot.warps.assign(divide_up(shape.threads, warp_size), {});
  slot.dynamic = shared_memory(shape.shared_bytes);
  slot.variables.clear();
  slot.variable_bytes = 0;
  slot.alive = shape.threads;
  slot.arrived = slot.votes = 0;
  for (u32 rank = 0; rank < shape.threads; ++rank) {
    thread& member = slot.threads[rank];
    if (!std::exchange(member.idle, false)) member.code.restart(run_kernels);
    member.place = {rank, index, shape, slot.dynamic.data()};
    member.is_early = shape.starts_early;
    member.copies.clear();
    warp& lanes = slot.warps[rank / warp_size];
    lanes.ready = lanes.alive |= lane_mask{1} << rank % warp_size;
  }
}

void run_warp(block& slot, std::size_t index) {
  warp& lanes = slot.warps[index];
  gpu.own_block = &slot;
  gpu.own_warp = &lanes;
  while (lanes.ready != 0 && !gpu.yielded) {
    gpu.turn = 0;
    while (thread* next = next_ready()) {
      begin_turn(*next);
      next->code.resume();
      if (gpu.failure) std::rethrow_exception(std::exchange(gpu.failure, nullptr));
    }
  }
}

// Runs warps of a block for a while. Returns whether any was ready.
bool run_block(block& slot) {
  const std::size_t warps = slot.warps.size();
  gpu.yielded = false;
  for (bool ran = false;; ran = true) {
    std::size_t next = gpu.random() % warps;
    std::size_t tried = 0;
    for (; tried < warps && slot.warps[next].ready == 0; ++tried) next = (next + 1) % warps;
    if (tried == warps) return ran;
    run_warp(slot, next);
    if (gpu.yielded || gpu.random() % 64 == 0) return true;
  }
}

}  // namespace

void run_grid(const launch_shape& shape, u32 resident_blocks, std::size_t shared_bytes_per_block,
              const std::function<void()>& body) {
  PSORT_ASSERT(shape.threads <= 1024 && shape.shared_bytes <= shared_bytes_per_block);
  gpu.room_for_variables = shared_bytes_per_block - shape.shared_bytes;
  gpu.body = &body;
  gpu.random.seed(next_seed());
  // Often in the order in which a GPU serves the atomics of a warp, on which some fast paths count.
  gpu.lane_order = gpu.random() % 2 == 0 ? 0 : gpu.random() % warp_size;
  gpu.idle_turns = 0;
  std::vector<u32> waiting(shape.blocks);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::ranges::shuffle(waiting, gpu.random);

  std::vector<block*> resident(smaller(shape.blocks, resident_blocks));
  gpu.blocks.resize(larger(gpu.blocks.size(), resident.size()));
  for (std::size_t b = 0; b < resident.size(); ++b) (resident[b] = &gpu.blocks[b])->alive = 0;
  while (!resident.empty()) {
    const auto slot = resident.begin() + static_cast<std::ptrdiff_t>(gpu.random() % resident.size());
    if ((*slot)->alive > 0) {
      if (!run_block(**slot)) throw std::logic_error("the threads of a block wait for each other");
      gpu.idle_turns = gpu.yielded ? gpu.idle_turns + 1 : 0;
      if (gpu.idle_turns > 100000) throw std::logic_error("the blocks wait for each other");
    } else if (waiting.empty()) {
      resident.erase(slot);
    } else {
      start_block(**slot, waiting.back(), shape);
      waiting.pop_back();
    }
  }
}

const position& here() {
  PSORT_ASSERT(!gpu.own_thread->is_early);
  return gpu.own_thread->place;
}

u64 exchange(lane_mask lanes, exchange_rule rule, u64 value, u64 argument) {
  PSORT_ASSERT((lanes & own_bit()) != 0);
  warp& own = *gpu.own_warp;
  const u32 lane = own_lane();
  own.partners[lane] = lanes;
  own.rules[lane] = rule;
  own.values[lane] = value;
  own.results[lane] = argument;
  own.exchanging |= own_bit();
  own.try_exchange(static_cast<int>(lane));
  end_turn();
  return own.results[lane];
}

u64 value_of_lane(const u64* values, lane_mask lanes, u64 source) {
  return (lanes >> source & 1) != 0 ? values[source] : scramble(garbage);
}

u64 lanes_that_hold(const u64* values, lane_mask lanes, u64 value) {
  u64 found = 0;
  for (int lane = 0; lane < warp_size; ++lane) found |= u64{values[lane] == value} << lane;
  return found & lanes;
}

u64 largest(const u64* values, lane_mask lanes, u64 /*unused*/) {
  PSORT_ASSERT(lanes == all_lanes);
  u64 most = 0;
  for_each_lane(lanes, [&](int lane) { most = larger(most, values[lane]); });
  return most;
}

u64 total(const u64* values, lane_mask lanes, u64 /*unused*/) {
  PSORT_ASSERT(lanes == all_lanes);
  u64 sum = 0;
  for_each_lane(lanes, [&](int lane) { sum += values[lane]; });
  return sum;
}

u32 block_barrier(bool vote) {
  block& own = *gpu.own_block;
  own.votes += vote ? 1 : 0;
  ++own.arrived;
  own.try_barrier();
  end_turn();
  return own.result;
}

u32 block_vote(bool vote) {
  PSORT_ASSERT(gpu.own_block->alive == here().shape.threads);
  return block_barrier(vote);
}

void await_previous_kernel() { gpu.own_thread->is_early = false; }

void yield() {
  gpu.yielded = true;
  gpu.own_warp->ready |= own_bit();
  end_turn();
}

void* shared_variable(const void* site, std::size_t bytes) {
  auto& variables = gpu.own_block->variables;
  const auto found = std::ranges::find(variables, site, [](const auto& variable) { return variable.first; });
  if (found != variables.end()) return found->second.data();
  gpu.own_block->variable_bytes += bytes;
  PSORT_ASSERT(gpu.own_block->variable_bytes <= gpu.room_for_variables);
  return variables.emplace_back(site, shared_memory(bytes)).second.data();
}

void start_copy(void* to, const void* from, std::size_t bytes) {
  std::memset(to, garbage, bytes);
  gpu.own_thread->copies.push_back({to, from, bytes});
}

void finish_copies() {
  for (const pending_copy& copy : gpu.own_thread->copies) std::memcpy(copy.to, copy.from, copy.bytes);
  gpu.own_thread->copies.clear();
}

}  // namespace psort::detail::gpu::emulated
