// The numbers by which ranks compare their keys: they tell types and orders apart, and every compiler gives the same.
#pragma once

#include <doctest/doctest.h>

#include <psort/frontend/shared_parts.hpp>
#include <psort/frontend/signature.hpp>
#include <set>
#include <vector>

#include "support/key_forms.hpp"

namespace test {

template <class Keys>
u64 signature_of(const Keys& given) {
  const auto keys = psort::detail::keys_of(given);
  return psort::detail::signature_of(psort::detail::key_types_signature(keys),
                                     psort::detail::key_order_signature(keys));
}

template <class T>
psort::host_span<T> none() {
  return {nullptr, 0};
}

inline void check_signatures() {
  const auto items = none<body>();
  const auto cells = psort::keyed_by(items, &body::cell);
  const auto masses = psort::keyed_by(items, &body::mass);
  const auto compared = psort::ordered_by(cells, by_last_three_bits{});
  const auto joined = [](const auto&... parts) {
    return psort::detail::with_shared_parts_joined(psort::lexicographic(parts...));
  };
  const std::vector<u64> all{
      signature_of(none<u64>()),
      signature_of(none<std::int64_t>()),
      signature_of(none<double>()),
      signature_of(none<u128>()),
      signature_of(none<i128>()),
      signature_of(none<long double>()),
      signature_of(none<std::pair<u32, int>>()),
      signature_of(none<std::pair<int, u32>>()),
      signature_of(none<std::array<float, 2>>()),
      signature_of(psort::descending(none<u64>())),
      signature_of(psort::key_bits(none<u64>(), 0, 20)),
      signature_of(psort::key_bits(none<u64>(), 1, 20)),
      signature_of(psort::key_bits(none<u64>(), 0, 21)),
      signature_of(psort::ordered_by(none<long double>(), std::less<>{})),
      signature_of(psort::ordered_by(none<long double>(), std::greater<>{})),
      signature_of(psort::lexicographic(none<u32>(), psort::descending(none<u32>()))),
      signature_of(psort::lexicographic(psort::descending(none<u32>()), none<u32>())),
      signature_of(cells),
      signature_of(masses),
      signature_of(psort::keyed_by(none<std::pair<u32, u32>>(), &std::pair<u32, u32>::first)),
      signature_of(psort::keyed_by(none<std::pair<u32, u32>>(), &std::pair<u32, u32>::second)),
      signature_of(psort::keyed_by(items, mass_by_kind{})),
      signature_of(psort::keyed_by(items, low_byte_of_cell{})),
      signature_of(compared),
      signature_of(joined(cells, masses)),
      signature_of(joined(cells, psort::descending(masses))),
      signature_of(joined(compared, masses)),
      signature_of(joined(compared, psort::descending(masses))),
  };
  CHECK(std::set(all.begin(), all.end()).size() == all.size());
  u64 sum = 0;
  for (const u64 one : all) sum = mix(sum + one);
  CHECK(sum == 14067968755192855078U);

  CHECK(signature_of(none<long>()) == signature_of(none<long long>()));
  CHECK(signature_of(psort::ordered_by(none<u64>(), std::greater<>{})) == signature_of(psort::descending(none<u64>())));
}

}  // namespace test
