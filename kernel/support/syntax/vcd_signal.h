#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

/// Parses the signal declarations and value changes of a value change dump (VCD, IEEE 1364), the text format
/// of waveform viewers. `$var wire 8 ! speed [7:0] $end` declares a signal of 8 bits with the identifier code
/// `!`, and `b101 !` later sets it to 5. A bit may also be x (unknown) or z (not driven).
namespace assay::syntax {

/// A bit range such as `[7:0]`. For a single index such as `[3]`, both ends are equal.
struct BitSelect {
  std::int32_t left, right;
};

struct VcdSignal {
  std::string kind;  ///< The type in lower case: "wire", "integer", "real" and so on.
  std::size_t width = 1;
  std::string code;
  std::string name;  ///< The name without its bit select.
  std::optional<BitSelect> select;

  /// Returns the name with its index if it has a single one, which may select an array element and not a bit.
  std::string indexed_name() const;
  /// A dump does not say whether a `reg` or a `wire` is signed, so only the integer types count as signed.
  bool is_signed() const;
  bool is_real() const;
  /// Returns `width` characters, each 0, 1 or x, with the most significant bit first. A short value is padded
  /// on the left: with x if it starts with x or z, and otherwise with 0. Returns nothing if the value is too
  /// long or is not a bit string.
  std::optional<std::string> extend_to_width(std::string_view value) const;
};

/// Converts the result of `VcdSignal::extend_to_width` to a number. Returns nothing if any bit is x.
template <class Number>
std::optional<Number> bits_to_number(std::string_view bits, bool is_signed) {
  if (bits.empty() || bits.find('x') != std::string_view::npos) return std::nullopt;
  // In two's complement, the leftmost bit has a negative weight. A single bit is treated as unsigned.
  Number number = is_signed && bits.size() > 1 && bits.front() == '1' ? -1 : 0;
  for (const char bit : bits) number = number + number + (bit - '0');
  return number;
}

/// Parses the words between `$var` and `$end`. Returns nothing unless they are a type, a size, an identifier
/// code and a name.
std::optional<VcdSignal> read_vcd_declaration(std::span<const std::string> words);

/// The first word of a value change: all of a scalar change such as `1!`, or the `b101` of `b101 !`.
struct VcdValueChange {
  char kind;  ///< 'b' for bits, 'r' for a real, or 's' for a string.
  std::string_view value;
  std::optional<std::string_view> code;  ///< Only a scalar change has it. Otherwise it is the next word.
};

/// The word must not be empty. The value is not checked, because that needs the signal's declaration.
VcdValueChange read_vcd_value_change(std::string_view word);

}  // namespace assay::syntax
