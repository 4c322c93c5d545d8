// The conformance of psort::registers, for backends that run a group.
#pragma once

#include "conformance/suite.hpp"

namespace test {

enum class register_call : u8 { keys, pairs, argsort, compared, tuple, bits };

template <class Rank, int N, register_call Call>
struct sort_in_registers {
  template <class Policy, class Keys, class Values>
  PSORT_FUNCTION static void call(const Policy& policy, Keys keys, [[maybe_unused]] Values values) {
    if constexpr (Call == register_call::keys) sort_by_key(policy, keys);
    if constexpr (Call == register_call::pairs) sort_by_key(policy, psort::descending(keys), values);
    if constexpr (Call == register_call::argsort) argsort(policy, keys, values);
    if constexpr (Call == register_call::compared)
      sort_by_key(policy, psort::ordered_by(keys, by_last_digit{}), psort::order_into(values));
    if constexpr (Call == register_call::tuple) sort_by_key(policy, digit_then(keys, values));
    if constexpr (Call == register_call::bits) {
      sort_by_key(policy, pair_of(psort::key_bits(keys, 0, 3), psort::key_bits(keys, 28, 32)), values);
    }
  }

  template <class Key, class Value>
  void operator()(decltype(psort::reference) policy, view<Key, 1, space::host> keys,
                  view<Value, 1, space::host> values) const {
    call(policy, keys, values);
  }

  template <class Policy, class Key, class Value>
  PSORT_DEVICE void operator()(const Policy& policy, view<Key, 1, space::device> keys,
                               view<Value, 1, space::device> values) const {
    Key own_keys[N];
    Value own_values[N];
    const std::size_t first = member_rank<Rank>(policy) * N;
    for (int i = 0; i < N; ++i) {
      own_keys[i] = keys.elements[first + i];
      own_values[i] = values.elements[first + i];
    }
    call(policy, psort::registers(own_keys), psort::registers(own_values));
    for (int i = 0; i < N; ++i) {
      keys.elements[first + i] = own_keys[i];
      values.elements[first + i] = own_values[i];
    }
  }
};

template <class Rank, int N, register_call Call, class Key, class Value, class Backend>
void registers_agree(const Backend& backend, std::size_t members) {
  for (int kind = 0; kind < (quick() ? 2 : 5); ++kind) {
    INFO(members, " members, ", N, " items, distribution ", kind);
    agree(backend, sort_in_registers<Rank, N, Call>{},
          array_of(make_keys<Key>(static_cast<distribution>(kind), members * N, kind)), array<Value>({members * N}));
  }
}

template <class Rank, class Backend>
void check_registers(const Backend& backend, std::size_t members) {
  registers_agree<Rank, 8, register_call::keys, short, int>(backend, members);
  registers_agree<Rank, 3, register_call::pairs, float, u64>(backend, members);
  registers_agree<Rank, 1, register_call::argsort, double, int>(backend, members);
  registers_agree<Rank, 5, register_call::compared, u64, u32>(backend, members);
  registers_agree<Rank, 2, register_call::tuple, u64, float>(backend, members);
  registers_agree<Rank, 3, register_call::bits, int, u32>(backend, members);
}

}  // namespace test
