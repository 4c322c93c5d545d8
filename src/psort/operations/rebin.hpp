// The operation behind rebin.
//
// The default lists the particles that lie outside their bin's places, and sorts them by bin to count each bin. That
// decides the layout. It then lists and sorts all that must move. A bin has as many free places as particles to take,
// so the j-th of these goes to the j-th free place.
#pragma once

#include <psort/operations/move.hpp>
#include <psort/operations/rebin_steps.hpp>
#include <psort/operations/sort.hpp>
#include <psort/operations/step.hpp>
#include <tuple>

namespace psort::detail {

template <class Ordering>
inline constexpr bool is_member = false;
template <class Member>
inline constexpr bool is_member<composed<member_rule<Member>, std::size_t>> = true;

template <class Starts, class Ends, class Keys, class... Values>
struct rebin_operation {
  using operands = operands_of<Keys, Starts, Ends, Values...>;
  static constexpr const char* name = "rebin";
  static constexpr bool moves_keys = !Keys::is_natural;  // The bins are a member of elements that move.
  static constexpr bool rewrites_keys = true;

  Starts starts;
  Ends ends;
  Keys keys;
  value_pack<Values...> values;

  template <bool OnDevice, bool CallsOnHost>
  PSORT_FUNCTION static constexpr bool check_types() {
    using array = typename Keys::array_type;
    PSORT_RULE(Keys::rank == 1 && are_bins<Keys> && std::is_signed_v<typename Keys::compared> && !is_computed<array> &&
                   (Keys::is_natural || is_member<typename Keys::compare_type>),
               "psort: the bins of rebin must be an array of signed integers, or such a member by keyed_by.");
    PSORT_RULE(Keys::moved && !std::is_const_v<typename Starts::element> && !std::is_const_v<typename Ends::element>,
               "psort: an array that is written must not be const.");
    PSORT_RULE(!is_copied<array> && !((is_copied<Values> || is_order_sink<Values>) || ...),
               "psort: rebin works in place, and takes no copy_into, order_into or inverse_into.");
    return check_indices<Starts>() && check_indices<Ends>() && check_no_registers<array, Values...>() &&
           (check_keys<OnDevice, CallsOnHost, Keys>() && ... && check_value<OnDevice, 1, Values>());
  }

  template <class Visit>
  void for_each_array(const Visit& visit) const {
    detail::visit_operand(visit, keys, {"bins", role::keys});
    detail::visit_operand(visit, starts, {"starts", role::starts});
    detail::visit_operand(visit, ends, {"ends", role::indices});
    detail::visit_operand(visit, values, {"value", role::value});
  }

  // Calls `visit(array)` for each that moves.
  template <class Visit>
  void for_each_moved(const Visit& visit) const {
    if constexpr (moves_keys) visit(keys.array);
    values.apply([&](const Values&... each) { (visit(each), ...); });
  }

  std::size_t length() const { return keys.array.size(); }

  integer_view bins_of(const raw_array& elements) const {
    integer_view all{flat_view_of(elements, false), sizeof(typename Keys::compared), true};
    if constexpr (moves_keys) all.place.data += all.exists() ? keys.compare.first : 0;
    return all;
  }
  integer_view bins() const { return bins_of(raw_array_of(keys.array)); }

  void check_sizes(std::span<const argument> arguments) const {
    if (starts.size() != ends.size() + 1)
      throw_error(name, "starts has length %zu, but needs one more than the %zu of ends", starts.size(), ends.size());
    if (ends.size() > most_rebinned)
      throw_error(name, "ends has %zu bins, but at most 2^32 - 3 are possible", ends.size());
    if (length() > 0 && bins().place.unit(bins().bytes) != static_cast<u32>(bins().bytes))
      throw_error(name, "the bins are not aligned");
    for (const argument& item : arguments) {
      if (item.source.exists())
        throw_error(name, "%s is a copy_into, but rebin works in place", argument_name(item).text);
      item.purpose == role::starts || item.purpose == role::indices ? check_holds(name, item, length())
                                                                    : check_extent(name, item, arguments.front(), 0);
    }
  }

  template <class Backend>
  void check_contents(Backend& backend, const u64* suspects = nullptr) const {
    backend.check(starts.size(), is_good_offset<integer_view>{integers_in(starts), length(), unbounded});
    backend.check(suspects != nullptr ? divide_up(length(), 64) : length(),
                  is_bin_or_empty{bins(), ends.size(), suspects});
  }

  template <backend_type Backend>
  void run_default(Backend& backend) const {
    const auto lay_out = [&](arena& memory) {
      rebin_steps body{};
      body.bins = bins();
      body.starts = integers_in(starts);
      body.ends = integers_in(ends);
      body.places = length();
      body.bin_count = ends.size();
      for (place_set* set : {&body.residents, &body.movers, &body.holes})
        *set = {memory.take<u64>(body.words()), memory.take<u64>(body.words())};
      for (u64*& sums : body.sums_before) sums = memory.take<u64>(starts.size());
      body.new_firsts = memory.take<u64>(starts.size());
      body.new_ends = memory.take<u64>(ends.size());
      const auto offsets = take_span<u64>(memory, 2);
      const auto mover_bins = take_span<u32>(memory, length());
      const auto order = take_span<u64>(memory, length());
      body.listed = offsets.data;
      body.mover_bins = mover_bins.data;
      body.order = order.data;
      body.sources = memory.take<u64>(length());
      using sort = sort_operation<own_segments, sort_keys<span<u32, 1, space::any>>, span<u64, 1, space::any>>;
      const auto by_bin =
          detail::plan_step(backend, memory, sort{name, {read_only(offsets)}, {mover_bins, {}}, {order}});
      body.targets = memory.take<u64>(length());
      return std::tuple(body, by_bin, memory.take(length() * detail::widest_moved(*this)));
    };
    backend.with_memory(lay_out, [&](const auto& memory) {
      std::apply([&](const auto&... parts) { run_steps(backend, parts...); }, memory);
    });
  }

 private:
  template <class Backend, class Sort>
  void run_steps(Backend& backend, rebin_steps body, const Sort& by_bin, std::byte* buffer) const {
    using enum rebin_steps::step;
    const auto run = [&](rebin_steps::step now, u64 items) {
      body.now = now;
      backend.for_each(items, body);
    };
    const auto view_of = [](u64* numbers) {
      return dense_integers(reinterpret_cast<std::byte*>(numbers), sizeof(u64));
    };
    const auto sort_movers = [&](const place_set& other) {
      for (const place_set& set : {body.movers, other}) backend.exclusive_scan(view_of(set.before), body.words());
      run(list, body.words());
      by_bin.run(backend);
    };
    run(mark, body.words());
    check_contents(backend, body.holes.before);
    sort_movers(body.residents);
    run(count, starts.size());
    for (u64* sums : body.sums_before) backend.exclusive_scan(view_of(sums), starts.size());
    run(rebin_steps::step::lay_out, starts.size());
    run(mark_movers, body.words());
    sort_movers(body.holes);
    run(list_holes, body.words());

    const u64 movers = read_integer(backend, view_of(body.listed), 1);
    for_each_moved([&]<class Array>(const Array& array) {
      detail::for_each_raw_array(array, [&](const raw_array& view) {
        detail::for_each_component({}, view, view, false, [&](const transfer& route) {
          move_listed<typename Array::element>(backend, body, movers, route, buffer);
        });
      });
    });
    run(write_bins, body.words());
    run(write_bounds, starts.size());
  }

  template <class T, class Backend>
  static void move_listed(Backend& backend, const rebin_steps& lists, u64 count, const transfer& route,
                          std::byte* buffer) {
    if (count == 0) return;
    if constexpr (bitwise<T>) {
      const auto move = [&]<class Word>(Word /*type*/) {
        backend.for_each(count,
                         move_at_places<Word, true>{lists.sources, nullptr, count, route.from, buffer, route.bytes});
        backend.for_each(count,
                         move_at_places<Word, false>{lists.targets, lists.order, count, route.to, buffer, route.bytes});
      };
      const std::size_t unit = route.from.unit(route.bytes);
      unit == sizeof(u64) ? move(u64{}) : unit == sizeof(u32) ? move(u32{}) : move(u8{});
    } else {
      struct listed {
        flat_view array;
        const u64* places;

        const T& operator[](u64 i) const { return *reinterpret_cast<T*>(array.address(places[i])); }
      };
      const auto source = [&](u64 i) -> T& {
        return *reinterpret_cast<T*>(route.source(lists.sources[lists.order[i]]));
      };
      detail::move_objects<T>(backend, count, buffer, source, listed{route.to, lists.targets});
    }
  }
};

}  // namespace psort::detail
