#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

/// The signals of a value change dump, as IEEE 1364 has them.
namespace assay::syntax {

/// `[7:0]`, or `[3]` with both ends equal.
struct BitSelect {
  std::int32_t left, right;
};

struct VcdSignal {
  std::string kind;  ///< In lower case: "wire", "integer", "real" and so on.
  std::size_t width = 1;
  std::string code;
  std::string name;  ///< Without its select.
  std::optional<BitSelect> select;

  /// With a single index, which may be that of an array's element and not of a bit.
  std::string indexed_name() const;
  /// A dump does not say whether a `reg` or a `wire` is signed, so only the integer types are.
  bool is_signed() const;
  bool is_real() const;
  /// A value as one of 0, 1 and x for each bit, the leftmost first. A short one is extended to the left: with
  /// x if it begins with x or z, and else with 0. Nothing if it is too long, or is not made of bits.
  std::optional<std::string> extend(std::string_view value) const;
};

/// Of bits as `VcdSignal::extend` gives them. Nothing if any is x.
template <class Number>
std::optional<Number> number_in_bits(std::string_view bits, bool is_signed) {
  if (bits.empty() || bits.find('x') != std::string_view::npos) return std::nullopt;
  // In two's complement, the leftmost bit counts negatively. A single bit has no sign.
  Number number = is_signed && bits.size() > 1 && bits.front() == '1' ? -1 : 0;
  for (const char bit : bits) number = number + number + (bit - '0');
  return number;
}

/// From the words between `$var` and `$end`. Nothing unless they are a kind, a size, a code and a name.
std::optional<VcdSignal> read_vcd_declaration(std::span<const std::string> words);

}  // namespace assay::syntax
