#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>

/// The types and operators of the IR, with their typing rules and their semantics on values.
namespace assay::ir {

/// Ints have 32 bits, and overflow is an error. Reals are IEEE doubles.
enum class Type : std::uint8_t { Bool, Int, Real };

/// A double can hold a value of every type exactly: 0 or 1 for a Boolean, an int (never -0), or a real.
using Value = double;

inline constexpr Value min_int = std::numeric_limits<std::int32_t>::min();
inline constexpr Value max_int = std::numeric_limits<std::int32_t>::max();
inline constexpr Value max_real = std::numeric_limits<double>::max();
inline constexpr Value infinity = std::numeric_limits<double>::infinity();

enum class UnaryOp : std::uint8_t {
  Not,
  Negate,
  ToReal,
  Floor,  ///< Floor, Ceil and Round convert a real to an int.
  Ceil,
  Round,  ///< Ties are rounded up.
  Abs,
  CheckPastDefined,  ///< Fails if its operand is false. The operand says whether a recorded past value was
                     ///< defined.
  CheckInBounds,  ///< Fails if its operand is false. The operand says whether a value fits its bounded type.
  Log,            ///< The natural logarithm. This and all later operators take reals.
  Exp,
  Sqrt,
  Sin,
  Cos,
  Tan,
  Atan,
  ToSingle,     ///< Rounds to single precision.
  CheckFinite,  ///< Returns its operand, but fails on NaN and infinity.
};

/// Both operands must have the same type.
enum class BinaryOp : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,      ///< Reals only.
  Modulo,      ///< Ints only. The divisor must be positive, and the result is never negative.
  Quotient,    ///< Ints only. Rounds towards zero.
  Remainder,   ///< Ints only. The remainder of Quotient, as in C.
  CheckIndex,  ///< Ints only. Returns lhs, but fails unless 0 <= lhs < rhs.
  Atan2,       ///< Finite reals only.
  BitAnd,      ///< BitAnd, BitOr and BitXor take ints only.
  BitOr,
  BitXor,
  Mix,  ///< A non-negative hash of two ints. Only simulation supports it.
  Power,
  Min,
  Max,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  And,  ///< And and Or short-circuit: they evaluate the right operand only if needed.
  Or,
};

/// Returns the type of the result, or nothing if the operator does not accept operands of this type.
std::optional<Type> result_type(UnaryOp op, Type operand);
std::optional<Type> result_type(BinaryOp op, Type operands);

/// Returns nothing if the result is undefined, as for an overflow, mod(1, 0) or floor(infinity).
std::optional<Value> apply(UnaryOp op, Type result, Value operand);
std::optional<Value> apply(BinaryOp op, Type result, Value lhs, Value rhs);

/// Returns the error message for operands on which `apply` is undefined.
std::string explain_failure(UnaryOp op, Value operand);
std::string explain_failure(BinaryOp op, Value lhs, Value rhs);

/// Returns text such as "true", "3" or "0.25".
std::string to_string(Type type, Value value);

}  // namespace assay::ir
