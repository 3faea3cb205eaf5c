#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernel/ir/trigonometry.h"
#include "kernel/simulation/jit/instruction_set.h"

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace assay::jit {

/// A SIMD value in the generated code, with one element per lane: a Boolean (the vector is then a *mask*), an
/// int of 16 bits (a *short*) or of 32 bits (a *word*), or a double. An operation on ints is as wide as its
/// widest operand. The operators emit LLVM instructions and fold constants, so a code generator reads like
/// the arithmetic that it produces. `&&` and `select` do not short-circuit: all lanes compute all operands.
class SimdVector {
 public:
  /// A literal takes the type of the other operand.
  SimdVector(double literal = 0) : literal_(literal) {}
  SimdVector(llvm::IRBuilderBase& builder, llvm::Value* value) : builder_(&builder), value_(value) {}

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
SimdVector operator-(SimdVector a);
SimdVector operator+(SimdVector a, SimdVector b);
SimdVector operator-(SimdVector a, SimdVector b);
SimdVector operator*(SimdVector a, SimdVector b);
SimdVector operator/(SimdVector a, SimdVector b);
SimdVector operator<(SimdVector a, SimdVector b);
SimdVector operator<=(SimdVector a, SimdVector b);
SimdVector operator==(SimdVector a, SimdVector b);
SimdVector operator!=(SimdVector a, SimdVector b);
inline SimdVector operator>(SimdVector a, SimdVector b) { return b < a; }
inline SimdVector operator>=(SimdVector a, SimdVector b) { return b <= a; }

SimdVector operator!(SimdVector mask);
SimdVector operator&&(SimdVector a, SimdVector b);
SimdVector operator||(SimdVector a, SimdVector b);
/// If both values are literals, the result is a double.
SimdVector select(SimdVector mask, SimdVector yes, SimdVector no);

// These operations treat ints as unsigned.
SimdVector operator&(SimdVector a, SimdVector b);
SimdVector operator^(SimdVector a, SimdVector b);
SimdVector operator<<(SimdVector word, unsigned bits);
SimdVector operator>>(SimdVector word, unsigned bits);
/// Returns 2 to the power of the word's lowest five bits.
SimdVector bit_at(SimdVector place);
SimdVector shift_signed_right(SimdVector value, unsigned bits);
SimdVector rotl(SimdVector word, unsigned bits);
SimdVector unsigned_less(SimdVector a, SimdVector b);
SimdVector unsigned_minimum(SimdVector a, SimdVector b);
SimdVector multiply_high(SimdVector a, SimdVector b);
/// Returns the upper 16 bits of the product of a short and a number below 2^16.
SimdVector multiply_high_shorts(SimdVector a, double b);
SimdVector word_to_real(SimdVector word);
/// Returns the double with the given upper and lower 32 bits.
SimdVector real_from_words(SimdVector high, SimdVector low);

/// Converts an int to 16 or 32 bits; the value must fit. A mask becomes 0 or -1, and a double is unchanged.
SimdVector as_short(SimdVector value);
SimdVector as_word(SimdVector value);
/// Returns the bits of doubles as ints of 64 bits.
SimdVector reals_as_longs(SimdVector real);
/// Converts an unsigned int to 64 bits.
SimdVector as_long(SimdVector word);
bool fits_a_short(double number);
/// Converts `value` to the bit width of `other`.
SimdVector resize_like(SimdVector other, SimdVector value);
/// Accepts an int or a double.
SimdVector to_real(SimdVector number);
/// The argument must be a whole number. If it does not fit, the result is an arbitrary int.
SimdVector to_int(SimdVector number);

/// Concatenates the lanes of several vectors. `split_evenly` is the inverse.
SimdVector concatenate(std::span<const SimdVector> parts);
std::vector<SimdVector> split_evenly(SimdVector whole, std::size_t count);

/// Returns the vector whose lane i is lane `indices[i]` of `values`.
SimdVector permute(SimdVector values, SimdVector indices, InstructionSet instructions);
/// Takes a mask of at most 8 lanes, and returns for each lane how many of the lanes below it are in the mask.
SimdVector count_lanes_below(SimdVector mask);
/// Returns a vector with `count` copies of a scalar.
SimdVector repeat(SimdVector scalar, unsigned count);
/// Takes a mask that compares 16-bit ints, and returns the number of its true bytes as a scalar.
SimdVector count_true_bytes(SimdVector mask);

// The primitives that kernel/ir/elementary.h requires.
SimdVector abs(SimdVector x);
SimdVector floor(SimdVector x);
SimdVector sqrt(SimdVector x);
SimdVector single(SimdVector x);
SimdVector fma(SimdVector a, SimdVector b, SimdVector c);
elementary::Split<SimdVector> split(SimdVector x);
SimdVector two_to_the(SimdVector k);

}  // namespace assay::jit
