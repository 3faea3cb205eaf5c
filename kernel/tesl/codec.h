#pragma once

#include <bit>
#include <string>

#include "kernel/support/errors.h"
#include "kernel/tesl/rational.h"

/// The binary encoding of the TESL solver's states, based on variable-length integers (LEB128). Equal values
/// have equal bytes, so states are compared and hashed in encoded form. Result files store this encoding too.
namespace assay::tesl {

class VarintWriter {
 public:
  explicit VarintWriter(std::string& bytes) : bytes_(bytes) {}

  /// Writes seven bits per byte, the lowest first. The top bit says that another byte follows.
  VarintWriter& varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_.push_back(static_cast<char>(value | 0x80U));
    bytes_.push_back(static_cast<char>(value));
    return *this;
  }
  VarintWriter& text(std::string_view value) {
    varint(value.size()).bytes_.append(value);
    return *this;
  }
  /// The first varint selects the form. An even value holds a small integer, 1 precedes a fraction of two
  /// 64-bit integers, and 3 precedes a big number as text. The sign of a small numerator is folded into its
  /// lowest bit.
  VarintWriter& rational(const Rational& value) {
    if (value.big_) return varint(3).text(value.to_string());
    const auto folded =
        static_cast<std::uint64_t>(std::abs(value.numerator_)) << 1U | (value.numerator_ < 0 ? 1U : 0U);
    if (value.is_int64() && folded < UINT64_MAX / 2) return varint(folded << 1U);
    return varint(1).varint(folded).varint(static_cast<std::uint64_t>(value.denominator_));
  }
  VarintWriter& real(double value) { return varint(std::bit_cast<std::uint64_t>(value)); }

 private:
  std::string& bytes_;
};

class VarintReader {
 public:
  explicit VarintReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool at_end() const { return rest_.empty(); }

  std::uint64_t varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value |= std::uint64_t{byte & 0x7FU} << (shift % 64);
      if (byte < 0x80) return value;
    }
  }
  std::uint32_t index() { return static_cast<std::uint32_t>(varint()); }
  std::string_view text() { return take(varint()); }
  double real() { return std::bit_cast<double>(varint()); }
  Rational rational() {
    const std::uint64_t first = varint();
    if (first == 3) return Rational::parse(text()).value_or(0);
    const std::uint64_t folded = first == 1 ? varint() : first >> 1U;
    const auto size = static_cast<std::int64_t>(folded >> 1U);
    return {(folded & 1U) != 0 ? -size : size, first == 1 ? static_cast<std::int64_t>(varint()) : 1};
  }

 private:
  std::string_view take(std::size_t size) {
    ensure(size <= rest_.size(), "a stored state ends too soon");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace assay::tesl
