#include <psort/backends/mpi/shares.hpp>
#include <psort/error.hpp>
#include <psort/operations/arguments.hpp>

namespace psort::detail::mpi {

shares::shares(ranks& all, std::span<const argument> arguments)
    : all_(all), arguments_(arguments), described_(all.count()), before_(all.count() + 1), after_(all.count() + 1) {
  const auto name_of = [](const argument& item) {
    return argument_name(item, item.source.exists() ? "the source of " : "");
  };
  const std::size_t length = input_of(arguments[0]).extent[0];
  for (const argument& item : arguments) {
    if (item.purpose == role::indices || input_of(item).extent[0] == length) continue;
    throw_error(all.operation(), "%s has length %zu, but %s has length %zu", name_of(item).text,
                input_of(item).extent[0], name_of(arguments[0]).text, length);
  }
}

void shares::agree(const signatures& types) {
  description own{input_of(arguments_[0]).extent[0], arguments_[0].array.extent[0], 0, 0, types};
  for (const argument& item : arguments_) {
    u64& hash = is_key(item.purpose) ? own.key_shapes : own.value_shapes;
    const auto purpose = static_cast<std::size_t>(item.purpose);
    for (const std::size_t size : {purpose, item.array.element_bytes, item.array.extent[1], item.array.extent[2]})
      hash = scramble(hash + size);
  }
  constexpr int words = sizeof(description) / sizeof(u64);
  all_.check(MPI_Allgather(&own, words, MPI_UINT64_T, described_.data(), words, MPI_UINT64_T, all_.communicator()));
  for (std::size_t r = 0; r < all_.count(); ++r) {
    before_[r + 1] = before_[r] + described_[r].length_before;
    after_[r + 1] = after_[r] + described_[r].length_after;
  }
  all_.attempt([&] {
    for (std::size_t r = 0; r < all_.count(); ++r) compare_with(r);
    const std::size_t total = before_.back();
    if (after_.back() != total) {
      throw_error(all_.operation(), "the ranks have %zu elements in all, but their targets have room for %zu", total,
                  static_cast<std::size_t>(after_.back()));
    }
    for (const argument& item : arguments_) {
      if (item.purpose == role::indices && total > 0) check_holds(all_.operation(), item, total - 1);
    }
  });
  all_.agree();
}

void shares::compare_with(std::size_t rank) const {
  const description& a = described_[all_.own()];
  const description& b = described_[rank];
  const auto refuse = [&](const char* what, const char* how) {
    throw_error(all_.operation(), "the %s of rank %zu differ from those of rank %zu in %s", what, all_.own(), rank,
                how);
  };
  if (a.key_shapes != b.key_shapes || a.types.key_types != b.types.key_types) refuse("keys", "number, type or shape");
  if (a.types.order != b.types.order) refuse("keys", "their order");
  // A rank that never has an element may have values of any shape, as an array that was never allocated does.
  if (a.is_empty() || b.is_empty()) return;
  const bool knows_types = a.types.value_types != signatures::unknown && b.types.value_types != signatures::unknown;
  if (a.value_shapes != b.value_shapes || (knows_types && a.types.value_types != b.types.value_types))
    refuse("values", "number, type or shape");
}

}  // namespace psort::detail::mpi
