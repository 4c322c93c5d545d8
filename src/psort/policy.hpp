// Policies: small values that say who sorts an array, where the work is queued and what memory it may use.
#pragma once

#include <psort/base/prologue.hpp>
//
#include <psort/base/arithmetic.hpp>
#include <psort/base/host_object.hpp>
#include <psort/base/resources.hpp>
#include <type_traits>

namespace psort {
namespace detail {

enum class executor : u8 { reference, seq, warp, block, par_device, par_host, par, portable, distributed };

// The modifiers that change which code is compiled.
namespace flag {
inline constexpr unsigned vendor = 1;
inline constexpr unsigned validated = 2;
inline constexpr unsigned scratch = 4;
inline constexpr unsigned host_instance = 8;
inline constexpr unsigned device_instance = 16;
inline constexpr unsigned host_only = 32;  // Has a stream, a workspace or an allocator, which no kernel can use.
}  // namespace flag

// Makes a type an execution instance, which can stand for a policy. <psort/kokkos.hpp> specialises it for execution
// spaces. It has `on_device` and `backend_of(instance, call)`. If it `is_tuned`, the host or the GPU backend serves the
// instance instead, on `queue_of(instance)`.
template <class Instance>
struct instance_adapter;

// Specialised there too, with a `backend_of(call)` for device data and a `wait()`, if Kokkos has a device for which
// psort has no backend.
template <class Policy>
struct device_fallback;

template <class Policy>
concept falls_back = requires { sizeof(device_fallback<Policy>); };

template <class T>
concept execution_instance = requires { instance_adapter<T>::on_device; };

template <class T>
concept team_member =
    execution_instance<typename T::execution_space> && requires(const T& team) { team.team_barrier(); };

template <class Instance>
inline constexpr unsigned side_of = instance_adapter<Instance>::on_device ? flag::device_instance : flag::host_instance;

template <class T>
concept stream_allocator = requires(T& given, std::size_t bytes, stream_handle stream) {
  given.deallocate(static_cast<void*>(given.allocate(bytes, stream)), bytes, stream);
};

template <class Allocator>
allocator_reference reference_to(Allocator& given) {
  return {const_cast<std::remove_const_t<Allocator>*>(&given),
          [](void* object, std::size_t bytes, stream_handle stream) -> void* {
            return static_cast<Allocator*>(object)->allocate(bytes, stream);
          },
          [](void* object, void* block, std::size_t bytes, stream_handle stream) {
            static_cast<Allocator*>(object)->deallocate(block, bytes, stream);
          }};
}

struct no_context {};

// X and Y are the group's shape, or 0 if it is known only at run time. The context is a pointer to a team, the
// portable backend's instance, or the ranks.
template <executor Who, int X = 0, int Y = 1, unsigned Flags = 0, class Context = no_context>
struct policy {
  static constexpr executor who = Who;
  static constexpr int x = X;
  static constexpr int y = Y;
  static constexpr bool is_group = Who == executor::seq || Who == executor::warp || Who == executor::block;
  static constexpr bool in_team = std::is_pointer_v<Context>;
  template <unsigned Flag>
  static constexpr bool has = (Flags & Flag) != 0;

  static_assert(Who != executor::warp || X == 0 || (X >= 2 && X <= warp_size && is_power_of_two(X)),
                "psort: the lanes of warp_of must be a power of two, from 2 up to the lanes of a warp.");
  static_assert(Who != executor::block || (X >= 0 && Y >= 1 && X * Y <= 1024),
                "psort: block_of needs a shape of 1 to 1024 threads.");

  queue where = {};
  memory_source memory = {};
  Context context = {};

  template <unsigned More>
  PSORT_FUNCTION constexpr policy<Who, X, Y, Flags | More, Context> flagged() const {
    return {where, memory, context};
  }

  // The template parameter keeps apart the copies of files with different flags.
  template <bool PerThread = PSORT_PER_THREAD_STREAM>
  constexpr auto on(stream_handle stream) const {
    static_assert(Who != executor::portable, "psort: portable runs on its execution space instance, not on a stream.");
    static_assert(Who != executor::distributed,
                  "psort: give the stream or instance to the local policy of distributed.");
    auto result = flagged<flag::host_only>();
    result.where = {true, -1, stream, 0, PerThread};
    return result;
  }

  template <execution_instance Instance>
  auto on(const Instance& instance) const {
    static_assert(Who != executor::distributed,
                  "psort: give the stream or instance to the local policy of distributed.");
    using adapter = instance_adapter<Instance>;
    constexpr bool stays_on_host = !adapter::on_device && Who != executor::par;
    if constexpr (Who == executor::portable || !(adapter::is_tuned || stays_on_host)) {
      return portably_on(instance);
    } else {
      auto result = flagged<flag::host_only | side_of<Instance>>();
      result.where = adapter::queue_of(instance);
      return result;
    }
  }

  template <execution_instance Instance>
  auto portably_on(const Instance& instance) const {
    using result = policy<executor::portable, 0, 1, Flags | flag::host_only | side_of<Instance>, host_object<Instance>>;
    return result{{}, memory, host_object<Instance>(instance)};
  }

  template <team_member Member>
  PSORT_FUNCTION auto on(const Member& member) const {
    static_assert(Who == executor::warp || Who == executor::block, "psort: only warp and block can run on a team.");
    constexpr unsigned side = side_of<typename Member::execution_space>;
    return policy<Who, X, Y, Flags | side, const Member*>{where, memory, &member};
  }

  constexpr auto with(workspace& pool) const {
    auto result = flagged<flag::host_only>();
    result.memory.pool = &pool;
    result.memory.has_scratch = false;
    return result;
  }

  template <stream_allocator Allocator>
  auto with(Allocator&& given) const {
    static_assert(
        std::is_lvalue_reference_v<Allocator>,
        "psort: a policy only refers to its allocator, so give the allocator a name that outlives the calls.");
    auto result = flagged<flag::host_only>();
    result.memory.allocator = detail::reference_to(given);
    result.memory.has_scratch = false;
    return result;
  }

  PSORT_FUNCTION constexpr auto with(scratch given) const {
    auto result = flagged<flag::scratch>();
    result.memory = {nullptr, true, given, memory.query};
    result.memory.stages = memory.stages;
    return result;
  }
};

template <class>
inline constexpr bool is_policy = false;
template <executor Who, int X, int Y, unsigned Flags, class Context>
inline constexpr bool is_policy<policy<Who, X, Y, Flags, Context>> = true;

// It keeps the functions that have the names of standard algorithms from taking their calls.
template <class Given>
concept policy_or_instance = is_policy<Given> || execution_instance<Given>;

template <class Given>
  requires is_policy<Given>
PSORT_FUNCTION constexpr const Given& policy_of(const Given& given) {
  return given;  // NOLINT(bugprone-return-const-ref-from-parameter): a copy might allocate
}

// A Kokkos execution space instance is short for par.on(instance).
template <class Given>
  requires(!is_policy<Given>)
PSORT_FUNCTION constexpr auto policy_of(const Given& given) {
  if constexpr (execution_instance<Given>) {
#if PSORT_DEVICE_PASS
    using result = decltype(policy<executor::par>{}.on(given));
    if constexpr (result::who == executor::portable) {
      return result{{}, {}, host_object<Given>(given)};
    } else {
      return result{};
    }
#else
    return policy<executor::par>{}.on(given);
#endif
  } else {
    static_assert(never<Given>, "psort: the first argument must be a policy or a Kokkos execution space instance.");
  }
}

}  // namespace detail

PSORT_CONSTANT detail::policy<detail::executor::reference> reference{};
PSORT_CONSTANT detail::policy<detail::executor::seq> seq{};
PSORT_CONSTANT detail::policy<detail::executor::warp> warp{};
PSORT_CONSTANT detail::policy<detail::executor::block> block{};
PSORT_CONSTANT detail::policy<detail::executor::par_device> par_device{};
PSORT_CONSTANT detail::policy<detail::executor::par_host> par_host{};
PSORT_CONSTANT detail::policy<detail::executor::par> par{};

template <int Lanes>
PSORT_CONSTANT detail::policy<detail::executor::warp, Lanes == 0 ? -1 : Lanes> warp_of{};

template <int X, int Y = 1>
PSORT_CONSTANT detail::policy<detail::executor::block, X == 0 ? -1 : X, Y> block_of{};

// The GPU vendor's own algorithm, where it can keep the contract.
template <class Policy>
PSORT_FUNCTION constexpr auto vendor(const Policy& policy) {
  return detail::policy_of(policy).template flagged<detail::flag::vendor>();
}

// Also runs `reference` on a copy, and throws if the results differ.
template <class Policy>
constexpr auto validated(const Policy& policy) {
  return detail::policy_of(policy).template flagged<detail::flag::validated | detail::flag::host_only>();
}

}  // namespace psort

#include <psort/base/epilogue.hpp>
