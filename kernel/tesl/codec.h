#pragma once

#include <bit>
#include <string>

#include "kernel/base/errors.h"
#include "kernel/tesl/rational.h"

/// The binary encoding of states, based on variable-length integers (LEB128). Equal values have equal bytes,
/// so states are compared and hashed in encoded form. Result files store this encoding too.
namespace assay::tesl {

class Writer {
 public:
  explicit Writer(std::string& bytes) : bytes_(bytes) {}

  /// Writes seven bits per byte, the lowest first. The top bit says that another byte follows.
  Writer& count(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes_.push_back(static_cast<char>(value | 0x80U));
    bytes_.push_back(static_cast<char>(value));
    return *this;
  }
  Writer& text(std::string_view value) {
    count(value.size()).bytes_.append(value);
    return *this;
  }
  /// The first varint selects the form: an even value holds a small integer, 1 precedes a fraction of two
  /// 64-bit integers, and 3 precedes a big number as text.
  Writer& number(const Rational& value) {
    if (value.big_) return count(3).text(value.spell());
    const auto folded =
        static_cast<std::uint64_t>(std::abs(value.numerator_)) << 1U | (value.numerator_ < 0 ? 1U : 0U);
    if (value.is_word() && folded < UINT64_MAX / 2) return count(folded << 1U);
    return count(1).count(folded).count(static_cast<std::uint64_t>(value.denominator_));
  }
  Writer& real(double value) { return count(std::bit_cast<std::uint64_t>(value)); }

 private:
  std::string& bytes_;
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }
  bool is_done() const { return rest_.empty(); }

  std::uint64_t count() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      value |= std::uint64_t{byte & 0x7FU} << (shift % 64);
      if (byte < 0x80) return value;
    }
  }
  std::uint32_t index() { return static_cast<std::uint32_t>(count()); }
  std::string_view text() { return take(count()); }
  double real() { return std::bit_cast<double>(count()); }
  Rational number() {
    const std::uint64_t first = count();
    if (first == 3) return Rational::parse(text()).value_or(0);
    const std::uint64_t folded = first == 1 ? count() : first >> 1U;
    const auto size = static_cast<std::int64_t>(folded >> 1U);
    return {(folded & 1U) != 0 ? -size : size, first == 1 ? static_cast<std::int64_t>(count()) : 1};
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
