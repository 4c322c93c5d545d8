// Built without sanitizers, but tells AddressSanitizer of each switch. swapcontext makes a system call, which would
// dominate the tests, so it only starts a fiber, and the compiler's own jumps switch between them.
#include "emulation/fibers.hpp"

#include <sanitizer/asan_interface.h>
#include <ucontext.h>

#include <algorithm>
#include <exception>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace test::fibers {
namespace {

using u32 = std::uint32_t;
constexpr u32 warp_size = 32;
constexpr std::size_t stack_bytes = std::size_t{256} * 1024;

struct context {
  void* jump[5] = {};
  const void* stack = nullptr;
  std::size_t bytes = 0;
};

struct gate {
  u32 arrived = 0;
  u32 opened = 0;
};

struct member {
  context saved;
  bool started = false;
  bool done = false;
  const gate* waiting_at = nullptr;
  u32 waiting_since = 0;
  u32 words[2] = {};  // Alternating, so that one barrier a shuffle is enough.
};

struct group {
  const std::function<void()>* body = nullptr;
  std::vector<member> members;
  std::vector<gate> warps;
  gate everyone;
  context scheduler;
  u32 current = 0;
  std::exception_ptr failure;
};

group* running = nullptr;

[[noreturn, gnu::noinline]] void jump_to(context& target) { __builtin_longjmp(target.jump, 1); }

// With a `fresh` context, starts it instead of resuming `to`.
[[gnu::noinline]] void switch_to(context& from, context& to, const ucontext_t* fresh = nullptr, bool returns = true) {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(returns ? &fake_stack : nullptr, to.stack, to.bytes);
  if (__builtin_setjmp(from.jump) == 0) {
    if (fresh != nullptr) setcontext(fresh);
    jump_to(to);
  }
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void enter() {
  __sanitizer_finish_switch_fiber(nullptr, &running->scheduler.stack, &running->scheduler.bytes);
  try {
    (*running->body)();
  } catch (...) {
    running->failure = std::current_exception();
  }
  member& self = running->members[running->current];
  self.done = true;
  switch_to(self.saved, running->scheduler, nullptr, false);
}

void resume(member& next) {
  if (next.started) return switch_to(running->scheduler, next.saved);
  static std::vector<std::vector<std::byte>> stacks(1024);
  std::vector<std::byte>& stack = stacks[running->current];
  stack.resize(stack_bytes);
  __asan_unpoison_memory_region(stack.data(), stack_bytes);  // A failed run leaves its frames behind.
  ucontext_t fresh;
  getcontext(&fresh);
  fresh.uc_stack = {stack.data(), 0, stack_bytes};
  makecontext(&fresh, enter, 0);
  next.started = true;
  next.saved.stack = stack.data();
  next.saved.bytes = stack_bytes;
  switch_to(running->scheduler, next.saved, &fresh);
}

void pass(gate& barrier, u32 expected) {
  member& self = running->members[running->current];
  self.waiting_at = &barrier;
  self.waiting_since = barrier.opened;
  if (++barrier.arrived == expected) barrier = {0, barrier.opened + 1};
  switch_to(self.saved, running->scheduler);
}

}  // namespace

void run(u32 members, const std::function<void()>& body) {
  static std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): runs must repeat
  static group state;
  state = {&body, std::vector<member>(members), std::vector<gate>(members / warp_size + 1), {}, {}, 0, nullptr};
  running = &state;
  std::vector<u32> turns(members);
  std::iota(turns.begin(), turns.end(), 0);
  std::shuffle(turns.begin(), turns.end(), random);
  for (bool moved = true; moved;) {
    moved = false;
    for (const u32 turn : turns) {
      member& next = state.members[turn];
      if (next.done || (next.waiting_at != nullptr && next.waiting_at->opened == next.waiting_since)) continue;
      state.current = turn;
      resume(next);
      if (state.failure) std::rethrow_exception(state.failure);
      moved = true;
    }
  }
  if (!std::ranges::all_of(state.members, &member::done)) throw std::logic_error("the members deadlocked");
}

u32 rank() { return running->current; }

u32 size() { return static_cast<u32>(running->members.size()); }

void barrier() { pass(running->everyone, size()); }

u32 shuffle(u32 word, u32 source) {
  const u32 warp = rank() / warp_size;
  if (source / warp_size != warp || source >= size()) throw std::logic_error("a shuffle reads outside its warp");
  const u32 side = running->warps[warp].opened % 2;
  running->members[rank()].words[side] = word;
  pass(running->warps[warp], std::min(warp_size, size() - warp * warp_size));
  return running->members[source].words[side];
}

}  // namespace test::fibers
