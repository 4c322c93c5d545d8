#include <algorithm>
#include <psort/backends/gpu/move/integers.hpp>
#include <psort/backends/gpu/plan/cargo.hpp>
#include <psort/backends/gpu/plan/checks.hpp>
#include <psort/backends/gpu/search/starts.hpp>
#include <psort/operations/step.hpp>

namespace psort::detail::gpu {

cargo::cargo(const sort_problem& given, terms asked) : given_(given) {
  if (given.values.size() > 1) fields.reserve(given.values.size() + given.keys.size());
  for (const operand& value : given.values) add_fields(fields, value.from, value.to, given.in_rows());
  if (asked.moves_keys && given.writes_keys()) {
    for (const operand& part : given.keys) add_fields(fields, part.from, part.to, given.in_rows());
  }
  // A source that is no payload is first copied to its target, but not into gaps.
  if (asked.carries && fields.size() == 1 && given.orders.empty() &&
      (given.has_gaps() ? fields[0] : fields[0].on_target()).is_payload()) {
    carried = fields[0];
    fields.clear();
  } else if (!fields.empty() || !given.orders.empty() || asked.needs_order) {
    auto bytes = static_cast<int>(index_bytes(given.count + (given.has_gaps() ? 1 : 0)));
    const bool is_all = asked.is_one_step && fields.empty() && given.orders.size() == 1 && !given.has_gaps();
    if (is_all && given.orders[0].is_dense(sizeof(u64))) bytes = sizeof(u64);
    borrows_ = asked.borrows && (!given.in_rows() || given.numbers_flat || is_all) && !given.has_gaps() &&
               !given.orders.empty() && given.orders.back().is_dense(bytes);
    order = dense_integers(borrows_ ? given.orders.back().place.data : nullptr, bytes);
  }
}

void cargo::prepare(plan& made, const guard& allowed) {
  if (carried && !carried->is_payload()) {
    plan_copy(made, {*carried}, given_.count, allowed);
    carried = carried->on_target();
  }
  if (order.bytes == 0 || borrows_) return;
  order = take_integers(made.memory, given_.count, order.bytes);
  if (given_.has_gaps())
    made.add("mark the gaps", for_each<fill_integers>, nullptr, given_.count, fill_integers{order, ~u64{0}});
}

void cargo::deliver(plan& made, const guard& allowed, u32* tickets) const {
  plan_move(made, fields, {order, given_.count, allowed, tickets});
  const u64 row_length = given_.in_rows() && !given_.numbers_flat ? given_.parts.length : 0;
  for (const integer_view& wanted : std::span(given_.orders).first(given_.orders.size() - (borrows_ ? 1 : 0)))
    made.add("write the order", copy_order, order, wanted, given_.count, allowed, row_length);
}

u64 cargo::weight() const {
  u64 sum = 3 * payload_bytes();
  for (const field& value : fields) sum += 2 * value.bytes * value.columns;
  return sum;
}

bool cargo::is_mostly_in_place() const {
  if (carried) return carried->is_in_place();
  std::ptrdiff_t balance = 0;
  for (const field& value : fields)
    balance += (value.is_in_place() ? 1 : -1) * static_cast<std::ptrdiff_t>(value.bytes * value.columns);
  return balance > 0;
}

bool cargo::suits_split() const {
  return std::ranges::all_of(fields, [](const field& value) {
    return value.bytes <= (value.unit() >= 4 ? widest_row : 4) && value.may_shift();
  });
}

bool dense_keys::need_moving(const sort_problem& given, int bytes) {
  const operand& keys = given.keys[0];
  return given.has_gaps() && given.writes_keys() && !given.integers(keys.to).is_dense(bytes);
}

dense_keys::dense_keys(plan& made, const sort_problem& given, int bytes, const guard& allowed)
    : from(given.integers(given.keys[0].from)),
      to(given.writes_keys() ? given.integers(given.keys[0].to) : integer_view{}),
      are_wanted(to.exists() && !need_moving(given, bytes) && (!given.drops_keys || given.starts.exists())),
      given_(given) {
  const auto take = [&] { return take_integers(made.memory, given.count, bytes); };
  if (to.exists() && !to.is_dense(bytes)) {
    if (are_wanted) callers_ = to;
    to = take();
  }
  if (from.is_dense(bytes)) return;
  const integer_view staged = !to.exists() || (given.has_gaps() && are_wanted) ? take() : to;
  made.add("stage the keys", convert_keys, from, staged, given.count, allowed, codec<u64>{}, integer_view{});
  from = staged;
  if (!to.exists()) to = staged;
}

void dense_keys::write_back(plan& made, const guard& allowed) const {
  if (callers_.exists())
    made.add("write the keys", convert_keys, to, callers_, given_.count, allowed, codec<u64>{}, integer_view{});
}

guard plan_checks(plan& made, const sort_problem& given) {
  if (given.skip != nullptr || (!given.parts.offsets.exists() && !given.starts.exists()))
    return {given.skip, given.parts};
  u32* verdict = given.decided != nullptr ? &given.decided->route : made.memory.take<u32>(1);
  const fault_report report = made.report_to(verdict);
  if (given.parts.offsets.exists()) {
    made.add("check the offsets", check_offsets, segment_check{given.parts, given.count, given.bound, report});
    return {verdict, given.parts};
  }
  made.add_clearing(verdict, sizeof *verdict);
  if (given.count > 0)
    made.add("check the bins", check_below, given.integers(given.keys[0].from), given.count, given.bin_check(report));
  return {verdict, given.parts};
}

void plan_raw_keys(plan& made, const sort_problem& given, const guard& allowed) {
  if (given.raw_keys.exists())
    made.add("read the bins out", clamp_integers, given.raw_keys, given.integers(given.keys[0].from), given.count,
             allowed, given.ceiling);
}

void plan_starts(plan& made, const sort_problem& given, const integer_view& sorted, const guard& allowed) {
  if (given.starts.exists())
    made.add("search the starts of the bins", search_starts, sorted, given.count, given.starts, given.bins, allowed);
}

}  // namespace psort::detail::gpu
