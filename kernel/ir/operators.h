#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

namespace assay::ir {

/// Ints have 32 bits, and overflow is an error. Reals are IEEE doubles.
enum class Type : std::uint8_t { Bool, Int, Real };

/// A double holds a value of every type exactly: 0 or 1, an int (never -0), or a real.
using Value = double;

inline constexpr Value min_int = std::numeric_limits<std::int32_t>::min();
inline constexpr Value max_int = std::numeric_limits<std::int32_t>::max();
inline constexpr Value max_real = std::numeric_limits<double>::max();
inline constexpr Value infinity = std::numeric_limits<double>::infinity();

enum class UnaryOp : std::uint8_t {
  Not,
  Negate,
  ToReal,
  Floor,  ///< Real to int, like the next two.
  Ceil,
  Round,  ///< Ties go up.
  Abs,
  Recall,  ///< Fails unless its operand, which says whether a remembered value is one, is true.
  Log,     ///< Natural. From here on, all are on reals.
  Exp,
  Sqrt,
  Sin,
  Cos,
  Tan,
  Atan,
  Single,  ///< Rounds to single precision.
  Finite,  ///< Its operand, but fails on NaN and infinity.
};

/// Both operands have one type.
enum class BinaryOp : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,     ///< Reals only.
  Modulo,     ///< Ints only. The divisor must be positive, and the result is never negative.
  Quotient,   ///< Ints only. Rounds towards zero.
  Remainder,  ///< What Quotient leaves.
  Index,      ///< Ints only. Its left operand, but fails unless that is an index into as many elements as the
              ///< right says.
  Atan2,      ///< Finite reals only.
  BitAnd,     ///< Ints only, as are the next two.
  BitOr,
  BitXor,
  Mix,  ///< A hash of two ints, from 0 up. For simulations only.
  Power,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  And,  ///< Evaluates its right operand only if needed, as does Or.
  Or,
};

/// The type of the result, or nothing if the operator does not take such operands.
std::optional<Type> result_type(UnaryOp op, Type operand);
std::optional<Type> result_type(BinaryOp op, Type operands);

/// The result, or nothing where there is none: an overflow, mod(1, 0), floor(infinity).
std::optional<Value> apply(UnaryOp op, Type result, Value operand);
std::optional<Value> apply(BinaryOp op, Type result, Value lhs, Value rhs);

/// Why `apply` gave nothing.
std::string explain_failure(UnaryOp op, Value operand);
std::string explain_failure(BinaryOp op, Value lhs, Value rhs);

/// "true", "3" or "0.25".
std::string to_string(Type type, Value value);

}  // namespace assay::ir
