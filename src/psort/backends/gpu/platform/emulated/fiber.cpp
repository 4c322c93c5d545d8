// Built without sanitizers, but tells AddressSanitizer of each switch. swapcontext makes a system call, which would
// dominate the tests, so setcontext only starts a fiber, and the compiler's own jumps switch between them.
#include <sanitizer/asan_interface.h>
#include <ucontext.h>
#include <psort/backends/gpu/platform/emulated/fiber.hpp>

namespace psort::detail::gpu::emulated {
namespace {

constexpr std::size_t stack_bytes = std::size_t{256} * 1024;

thread_local fiber* starting = nullptr;

[[noreturn, gnu::noinline]] void jump_to(void** registers) { __builtin_longjmp(registers, 1); }

[[gnu::noinline]] void start_on(std::byte* stack, void (*function)()) {
  ucontext_t fresh;
  getcontext(&fresh);
  fresh.uc_stack = {stack, 0, stack_bytes};
  makecontext(&fresh, function, 0);
  setcontext(&fresh);
}

}  // namespace

[[gnu::noinline]] void fiber::switch_to(context& from, context& to, fiber* fresh) {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.bytes);
  if (__builtin_setjmp(from.registers) == 0) {
    if (fresh != nullptr) start_on((starting = fresh)->stack_.get(), enter);
    jump_to(to.registers);
  }
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void fiber::enter() {
  __sanitizer_finish_switch_fiber(nullptr, &starting->caller_.stack, &starting->caller_.bytes);
  starting->entry_();
}

void fiber::restart(void (*entry)()) {
  if (!stack_) stack_ = std::make_unique_for_overwrite<std::byte[]>(stack_bytes);
  __asan_unpoison_memory_region(stack_.get(), stack_bytes);  // An abandoned run leaves its frames behind.
  own_ = {{}, stack_.get(), stack_bytes};
  entry_ = entry;
  started_ = false;
}

void fiber::resume() {
  const bool fresh = !started_;
  started_ = true;
  switch_to(caller_, own_, fresh ? this : nullptr);
}

void fiber::suspend() { switch_to(own_, caller_); }

void fiber::hand_over(fiber& next) {
  next.caller_ = caller_;
  switch_to(own_, next.own_);
}

}  // namespace psort::detail::gpu::emulated
