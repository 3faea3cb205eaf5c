#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/trigonometry.h"

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace assay::jit {

/// A SIMD value in the generated code, with one element per lane: a mask, a 16-bit or 32-bit int, or a
/// double. An operation on ints is as wide as its widest operand. The operators emit LLVM instructions and
/// fold constants, so a code generator reads like the arithmetic that it produces. `&&` and `select` do not
/// short-circuit: all lanes compute all operands.
class Vector {
 public:
  /// A literal takes the type of the other operand.
  Vector(double literal = 0) : literal_(literal) {}
  Vector(llvm::IRBuilderBase& builder, llvm::Value* value) : builder_(&builder), value_(value) {}

  /// Returns the value if it is a compile-time constant and equal in all lanes.
  std::optional<double> constant() const;
  bool is_mask() const;
  bool is_short() const;
  bool is_never() const { return constant() == 0; }

  llvm::IRBuilderBase* builder() const { return builder_; }
  llvm::Value* value() const { return value_; }

 private:
  llvm::IRBuilderBase* builder_ = nullptr;
  llvm::Value* value_ = nullptr;
  double literal_ = 0;
};

// Ints wrap around, and compare as signed. Comparisons with NaN are as in C++.
Vector operator-(Vector a);
Vector operator+(Vector a, Vector b);
Vector operator-(Vector a, Vector b);
Vector operator*(Vector a, Vector b);
Vector operator/(Vector a, Vector b);
Vector operator<(Vector a, Vector b);
Vector operator<=(Vector a, Vector b);
Vector operator==(Vector a, Vector b);
Vector operator!=(Vector a, Vector b);
inline Vector operator>(Vector a, Vector b) { return b < a; }
inline Vector operator>=(Vector a, Vector b) { return b <= a; }

Vector operator!(Vector mask);
Vector operator&&(Vector a, Vector b);
Vector operator||(Vector a, Vector b);
/// If both values are literals, the result is a double.
Vector select(Vector mask, Vector yes, Vector no);

// These operations treat ints as unsigned.
Vector operator&(Vector a, Vector b);
Vector operator^(Vector a, Vector b);
Vector operator<<(Vector word, unsigned bits);
Vector operator>>(Vector word, unsigned bits);
Vector rotl(Vector word, unsigned bits);
Vector is_below(Vector word, Vector bound);
Vector high_product(Vector a, Vector b);
Vector word_to_real(Vector word);
/// Returns the double with the given upper and lower 32 bits.
Vector real_from_words(Vector high, Vector low);

/// Converts an int to 16 or 32 bits; the value must fit. A mask becomes 0 or -1, and a double is unchanged.
Vector as_short(Vector value);
Vector as_word(Vector value);
bool fits_a_short(double number);
/// Converts `value` to the bit width of `other`.
Vector sized_like(Vector other, Vector value);
/// Accepts an int or a double.
Vector to_real(Vector number);
/// The argument must be a whole number. If it does not fit, the result is an arbitrary int.
Vector to_int(Vector number);

/// Concatenates the lanes of several vectors. `split_evenly` is the inverse.
Vector joined(std::span<const Vector> parts);
std::vector<Vector> parts_of(Vector whole, std::size_t count);

// The primitives that kernel/ir/elementary.h requires.
Vector abs(Vector x);
Vector floor(Vector x);
Vector sqrt(Vector x);
Vector single(Vector x);
Vector fma(Vector a, Vector b, Vector c);
elementary::Split<Vector> split(Vector x);
Vector two_to_the(Vector k);

}  // namespace assay::jit
