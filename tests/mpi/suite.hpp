// The conformance of `distributed`. Every rank makes the whole input, and compares its share with the reference's.
#pragma once

#include <psort/mpi.hpp>
#include <tuple>

#include "conformance/key_forms.hpp"

namespace test {

inline bool gives_device_pointers = false;

inline std::size_t rank_in(MPI_Comm ranks) {
  int rank = 0;
  MPI_Comm_rank(ranks, &rank);
  return static_cast<std::size_t>(rank);
}

inline std::size_t size_of(MPI_Comm ranks) {
  int size = 0;
  MPI_Comm_size(ranks, &size);
  return static_cast<std::size_t>(size);
}

// Where the ranks' shares start: even, uneven, with empty ranks, or all on one rank.
inline std::vector<std::size_t> make_starts(std::size_t n, std::size_t ranks, u64 seed) {
  std::vector<std::size_t> starts = random_below<std::size_t>(ranks + 1, n + 1, seed);
  for (std::size_t r = 0; r <= ranks; ++r) {
    if (seed % 4 == 0) starts[r] = n * r / ranks;
    if (seed % 4 == 1) starts[r] = starts[r / 2 * 2];
    if (seed % 8 == 2) starts[r] = r > seed % ranks ? n : 0;
  }
  starts.front() = 0;
  starts.back() = n;
  return sorted_copy(starts);
}

// An operation whose ranks hold other shares before it than after. Bit a of Sources says that array a is only read.
template <unsigned Sources, class Operation>
struct rebalancing : Operation {
  static constexpr unsigned sources = Sources;
  u64 seed_before;
};

// `run(call, arrays...)` calls `call(local policy, views...)` on the side under test.
template <class Run, class Operation, class... Arrays>
void shares_agree(MPI_Comm ranks, const Run& run, u64 seed, Operation operation, Arrays... actual) {
  const auto share_for = [&](u64 division) {
    const std::vector<std::size_t> starts = make_starts(std::min({actual.extent[0]...}), size_of(ranks), division);
    return psort::detail::range{starts[rank_in(ranks)], starts[rank_in(ranks) + 1]};
  };
  const psort::detail::range after = share_for(seed);
  const auto share_of = [&]([[maybe_unused]] std::size_t array) {
    if constexpr (requires { Operation::sources; }) {
      if ((Operation::sources >> array & 1) != 0) return share_for(operation.seed_before);
    }
    return after;
  };
  const auto expect = [&](auto sorted, auto given) {
    for (std::size_t c = 0; c < sorted.on_host().elements.components(); ++c) {
      for (std::size_t i = after.first; i < after.last; ++i) {
        const auto* item = sorted.on_host().elements.component(c).address(i);
        std::memcpy(static_cast<void*>(given.on_host().elements.component(c).address(i)),
                    static_cast<const void*>(item), sizeof *item);
      }
    }
    return given.storage;
  };
  const std::vector expected = [&](Arrays... sorted) {
    operation(psort::reference, sorted.on_host()...);
    return std::vector<std::vector<std::byte>>{expect(sorted, actual)...};
  }(actual...);
  run(
      [&](const auto& local, auto... views) {
        std::size_t array = 0;
        const auto own = [&](auto whole) {
          const psort::detail::range share = share_of(array++);
          return decltype(whole){whole.elements.slice(share.first, share.size())};
        };
        auto policy = psort::distributed(ranks, local);
        if (mix(seed) % 5 == 0) policy.context.most_merged = 2;  // A few ranks then stand for hundreds.
        if (mix(seed) % 3 == 0) policy.context.piece_bytes = 1000;
        policy.context.cuda_aware = gives_device_pointers;
        std::apply([&](auto... shares) { operation(policy, shares...); }, std::tuple{own(views)...});
      },
      actual...);
  CHECK((std::vector<std::vector<std::byte>>{actual.storage...} == expected));
}

struct sort_by_digit {
  template <class Policy, class Keys, class Values>
  void operator()(const Policy& policy, Keys keys, Values values) const {
    psort::sort_by_key(policy, psort::descending(psort::ordered_by(keys, by_last_digit{})), psort::view_list(values));
  }
};

struct sort_into_copies {
  template <class Policy, class Keys, class Values>
  void operator()(const Policy& policy, Keys keys, Keys sorted, Values from, Values to, Values in_place) const {
    psort::sort_by_key(policy, psort::copy_into(keys, sorted), psort::view_list(psort::copy_into(from, to), in_place));
  }
};

struct copy_with_order {
  template <class Policy, class Items, class Values, class Order>
  void operator()(const Policy& policy, Items from, Items to, Values values, Values moved, Order order) const {
    psort::sort_by_key(policy, by_cell::keys(psort::copy_into(from, to)), psort::copy_into(values, moved),
                       psort::order_into(order));
  }
};

template <class Run>
void check_distributed(MPI_Comm ranks, const Run& run) {
  u64 seed = 0;
  for (const std::size_t n : {0, 1, 5, 100, 3000, 60000}) {
    for (int k = 0; k < (n == 3000 ? distributions : 4); ++k, ++seed) {
      const auto kind = static_cast<distribution>(n == 3000 ? k : mix(seed) % distributions);
      INFO(n, " keys, distribution ", static_cast<int>(kind), ", seed ", seed);
      shares_agree(ranks, run, seed, sort_all<>{}, array_of(make_keys<int>(kind, n, seed)));
      shares_agree(ranks, run, seed + 1, sort_all<true>{}, array_of(make_keys<double>(kind, n, seed)), array<u32>({n}));
      shares_agree(ranks, run, seed + 2, sort_with_order{}, array_of(make_keys<short>(kind, n, seed), layout_for(seed)),
                   array<std::int64_t>({n}, layout_for(seed + 1)), array<float, 3>({n, 2, 3}, layout_for(seed + 2)),
                   array<three_bytes>({n}));
      shares_agree(ranks, run, seed + 3, sort_pairs{}, array_of(random_below<u8>(n, 3, seed)),
                   array_of(make_keys<u64>(kind, n, seed)), array<int>({n}));
      shares_agree(ranks, run, seed, sort_by_digit{}, array_of(make_keys<u64>(kind, n, seed)), array<particle>({n}));
      shares_agree(ranks, run, seed + 2, sort_form<by_function_then_member>{},
                   array_of(make_items<body>(kind, n, seed)));
      shares_agree(ranks, run, seed + 1, sort_into_copies{}, array_of(make_keys<int>(kind, n, seed)),
                   array<int>({n}, layout_for(seed)), array<u32, 2>({n, 2}, layout::left), array<u32, 2>({n, 2}),
                   array<u32, 2>({n, 2}));
    }
  }
}

template <class Run>
void check_rebalancing(MPI_Comm ranks, const Run& run) {
  u64 seed = 0;
  for (const std::size_t n : {0, 1, 5, 100, 1000, 20000}) {
    for (int k = 0; k < (n < 20000 ? 8 : 3); ++k, ++seed) {
      INFO(n, " keys, seed ", seed);
      const auto kind = static_cast<distribution>(mix(seed) % distributions);
      shares_agree(ranks, run, seed, rebalancing<0b101, copy_with_order>{{}, mix(seed)},
                   array_of(make_items<body>(kind, n, seed), layout_for(seed)), array<body>({n}, layout_for(seed + 1)),
                   array<u32, 4>({n, 1, 2, 2}, layout_for(seed + 2)), array<u32, 4>({n, 1, 2, 2}, layout_for(seed + 3)),
                   array<int>({n}, layout_for(seed + 4)));
    }
  }
}

// Keys that were in order, of which one in a hundred has moved by up to `reach` places. They come in equal pairs.
inline std::vector<u32> after_time_step(std::size_t n, std::size_t reach, u64 seed) {
  std::vector<u32> keys(n);
  for (std::size_t i = 0; i < n; ++i) {
    const u64 chance = mix(mix(seed) + i);
    keys[i] = static_cast<u32>((chance % 100 == 0 ? i + n - reach + mix(chance) % (2 * reach) : i) % n / 2);
  }
  return keys;
}

// Each rank keeps nearly all that it had, and so merges in place if it can. The seeds give even and uneven shares.
template <class Run>
void check_time_steps(MPI_Comm ranks, const Run& run) {
  constexpr std::size_t n = 16000;
  for (const u64 seed : {0, 3, 4, 7}) {
    INFO("seed ", seed);
    const std::vector<u32> cells = after_time_step(n, seed < 4 ? n : 800, seed);
    std::vector<double> falling(n);
    std::vector<body> items = make_items<body>(distribution::random, n, seed);
    for (std::size_t i = 0; i < n; ++i) falling[i] = -static_cast<double>(items[i].cell = cells[i]);
    shares_agree(ranks, run, seed, sort_all<true>{}, array_of(falling), array<u32>({n}, layout_for(seed)));
    for (const u64 before : {seed, seed + 8}) {
      shares_agree(ranks, run, seed, rebalancing<0b101, copy_with_order>{{}, before}, array_of(items), array<body>({n}),
                   array<u32, 4>({n, 1, 2, 2}), array<u32, 4>({n, 1, 2, 2}), array<int>({n}));
    }
  }
}

template <class Run>
void check_key_forms(MPI_Comm ranks, const Run& run) {
  using nested = std::tuple<std::array<float, 2>, std::pair<signed char, u16>, u128>;
  for (u64 seed = 0; seed < distributions; ++seed) {
    INFO("seed ", seed);
    const auto form_agrees = [&]<class Form>(Form /*form*/) {
      const auto items = make_items<typename Form::item>(static_cast<distribution>(seed), 2000, seed);
      shares_agree(ranks, run, seed, sort_form<Form>{}, array_of(items, layout_for(seed)));
    };
    form_agrees(by_three_members{});
    form_agrees(by_straddling_bits{});
    form_agrees(by_greater<nested>{});
  }
}

// The odd and the even ranks sort side by side, in reverse order.
template <class Run>
void check_sub_communicators(const Run& run) {
  const auto rank = static_cast<int>(rank_in(MPI_COMM_WORLD));
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  shares_agree(half, run, 3, sort_all<true>{}, array_of(make_keys<double>(distribution::narrow, 9000, rank % 2)),
               array<u32>({9000}));
  MPI_Comm_free(&half);
}

}  // namespace test
