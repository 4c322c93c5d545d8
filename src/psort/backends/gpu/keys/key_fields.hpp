// Describes built-in keys to the compiled library, as a list of scalars and their places in the elements.
#pragma once

#include <array>
#include <psort/backends/gpu/device.hpp>
#include <psort/base/sort_keys.hpp>

namespace psort::detail::gpu {

template <class Keys>
inline constexpr std::size_t scalars_in = key_layout<typename Keys::compared>::scalars;
template <class Head, class Rest>
inline constexpr std::size_t scalars_in<tuple_keys<Head, Rest>> = scalars_in<Head> + scalars_in<Rest>;

template <class Keys>
inline constexpr key_format plain_format = format_of<typename Keys::key>(Keys::descending);

// Plain keys and keys with a comparator have no list.
template <class Keys>
class field_list {
 public:
  explicit field_list(const Keys& /*keys*/) {}
  key_fields view() const { return {}; }
};

template <class Keys>
  requires(Keys::built_in && !Keys::plain)
class field_list<Keys> {
 public:
  explicit field_list(const Keys& keys) {
    keys.apply([&](const auto&... parts) { (add_part(parts), ...); });
  }

  key_fields view() const { return {fields_, fill_elements_, nullptr, ceiling_}; }

 private:
  template <class Part>
  void add_part(const Part& part) {
    using element = typename Part::key;
    if constexpr (Keys::computed) {
      add_scalars<typename Part::compared, Part::descending>(0);
    } else {
      add<element, Part::descending>(part.compare);
    }
    using whole_bits = composed<bits_rule<sizeof(element)>, natural, bit_range>;
    fill_elements_ = fill_elements_ && !Keys::computed && Part::bytes == sizeof(element) &&
                     (Part::is_natural || std::is_same_v<typename Part::compare_type, whole_bits>);
    ++part_;
  }

  template <class Key, bool Descending>
  void add_scalars(std::size_t offset) {
    key_layout<Key>::template each<Descending>(offset, [&]<class Scalar>(Scalar scalar) {
      fields_[count_++] = {format_of<typename Scalar::type>(Scalar::descending), part_, scalar.offset};
      return true;
    });
  }

  template <class T, bool Descending>
  void add(natural /*ordering*/) {
    add_scalars<T, Descending>(0);
  }

  template <class T, bool Descending, class Member>
  void add(const composed<member_rule<Member>, std::size_t>& member) {
    add_scalars<Member, Descending>(member.first);
  }

  template <class T, bool Descending, class Bin, class Inner>
  void add(const composed<clamp_rule<Bin>, Inner, u64>& clamped) {
    add<T, Descending>(clamped.first);
    ceiling_ = clamped.second;
  }

  // The key has one scalar, or two if it has 128 bits.
  template <class T, bool Descending, std::size_t Bytes, class Inner>
  void add(const composed<bits_rule<Bytes>, Inner, bit_range>& bits) {
    const std::size_t first = count_;
    add<T, Descending>(bits.first);
    const auto below = [](int end) { return end == 128 ? ~u128{0} : (u128{1} << end) - 1; };
    u128 ignored = ~below(bits.second.end) | below(bits.second.begin);
    for (std::size_t f = count_; f-- > first; ignored >>= 64) {
      key_format& format = fields_[f].format;
      format.is_signed = false;
      format.ignored = static_cast<u64>(ignored) << (64 - 8 * format.bytes);
    }
  }

  template <class T, bool Descending, class Former, bool FormerDescends, class Latter, bool LatterDescends, class First,
            class Second>
  void add(
      const composed<pair_rule<directed_pair<Former, FormerDescends, Latter, LatterDescends>>, First, Second>& pair) {
    add<T, Descending != FormerDescends>(pair.first);
    add<T, Descending != LatterDescends>(pair.second);
  }

  std::array<key_field, scalars_in<Keys>> fields_{};
  std::size_t count_ = 0;
  int part_ = 0;
  bool fill_elements_ = true;
  u64 ceiling_ = no_ceiling;
};

}  // namespace psort::detail::gpu
