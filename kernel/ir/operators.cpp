#include "kernel/ir/operators.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/ir/mixing.h"
#include "kernel/ir/trigonometry.h"
#include "kernel/support/errors.h"

namespace assay::ir {
namespace {

std::optional<Type> only_if(bool allowed, Type type) { return allowed ? std::optional(type) : std::nullopt; }

std::int32_t to_int32(Value value) { return static_cast<std::int32_t>(value); }

std::optional<Value> checked_result(Type type, Value value) {
  if (type != Type::Int) return value;
  if (value >= min_int && value <= max_int) return value + 0.0;  // Adding zero turns -0 into 0.
  return std::nullopt;
}

}  // namespace

std::optional<Type> result_type(UnaryOp op, Type operand) {
  switch (op) {
    case UnaryOp::Not:
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined: return only_if(operand == Type::Bool, Type::Bool);
    case UnaryOp::Negate:
    case UnaryOp::Abs: return only_if(operand != Type::Bool, operand);
    case UnaryOp::ToReal: return only_if(operand == Type::Int, Type::Real);
    case UnaryOp::Floor:
    case UnaryOp::Ceil:
    case UnaryOp::Round: return only_if(operand == Type::Real, Type::Int);
    case UnaryOp::Log:
    case UnaryOp::Exp:
    case UnaryOp::Sqrt:
    case UnaryOp::Sin:
    case UnaryOp::Cos:
    case UnaryOp::Tan:
    case UnaryOp::Atan:
    case UnaryOp::ToSingle:
    case UnaryOp::CheckFinite: return only_if(operand == Type::Real, Type::Real);
  }
  unreachable();
}

std::optional<Type> result_type(BinaryOp op, Type operands) {
  switch (op) {
    case BinaryOp::Add:
    case BinaryOp::Subtract:
    case BinaryOp::Multiply:
    case BinaryOp::Power:
    case BinaryOp::Min:
    case BinaryOp::Max: return only_if(operands != Type::Bool, operands);
    case BinaryOp::Atan2:
    case BinaryOp::Divide: return only_if(operands == Type::Real, Type::Real);
    case BinaryOp::Quotient:
    case BinaryOp::Remainder:
    case BinaryOp::CheckIndex:
    case BinaryOp::BitAnd:
    case BinaryOp::BitOr:
    case BinaryOp::BitXor:
    case BinaryOp::Mix:
    case BinaryOp::Modulo: return only_if(operands == Type::Int, Type::Int);
    case BinaryOp::Less:
    case BinaryOp::LessEqual: return only_if(operands != Type::Bool, Type::Bool);
    case BinaryOp::Equal:
    case BinaryOp::NotEqual: return Type::Bool;
    case BinaryOp::And:
    case BinaryOp::Or: return only_if(operands == Type::Bool, Type::Bool);
  }
  unreachable();
}

std::optional<Value> apply(UnaryOp op, Type result, Value operand) {
  switch (op) {
    case UnaryOp::Not: return operand == 0;
    case UnaryOp::CheckInBounds:
    case UnaryOp::CheckPastDefined: return operand != 0 ? std::optional(operand) : std::nullopt;
    case UnaryOp::Negate: return checked_result(result, -operand);
    case UnaryOp::ToReal: return operand;
    case UnaryOp::Floor: return checked_result(result, std::floor(operand));
    case UnaryOp::Ceil: return checked_result(result, -std::floor(-operand));
    case UnaryOp::Round: return checked_result(result, elementary::round_half_up(operand));
    case UnaryOp::Log: return elementary::logarithm(operand);
    case UnaryOp::Abs: return checked_result(result, std::abs(operand));
    case UnaryOp::Exp: return elementary::exponential(operand);
    case UnaryOp::Sqrt: return std::sqrt(operand);
    case UnaryOp::Sin: return elementary::sine(operand);
    case UnaryOp::Cos: return elementary::cosine(operand);
    case UnaryOp::Tan: return elementary::tangent(operand);
    case UnaryOp::Atan: return elementary::arctangent(operand);
    case UnaryOp::ToSingle: return elementary::single(operand);
    case UnaryOp::CheckFinite: return std::isfinite(operand) ? std::optional(operand) : std::nullopt;
  }
  unreachable();
}

std::optional<Value> apply(BinaryOp op, Type result, Value lhs, Value rhs) {
  switch (op) {
    case BinaryOp::Add: return checked_result(result, lhs + rhs);
    case BinaryOp::Subtract: return checked_result(result, lhs - rhs);
    case BinaryOp::Multiply: return checked_result(result, lhs * rhs);
    case BinaryOp::Divide: return lhs / rhs;
    case BinaryOp::Modulo:
      if (rhs <= 0) return std::nullopt;
      return checked_result(result, elementary::modulo(lhs, rhs));
    case BinaryOp::Quotient: return checked_result(result, elementary::quotient(lhs, rhs));
    case BinaryOp::Remainder: return checked_result(result, lhs - elementary::quotient(lhs, rhs) * rhs);
    case BinaryOp::CheckIndex: return lhs >= 0 && lhs < rhs ? std::optional(lhs) : std::nullopt;
    case BinaryOp::Atan2: return elementary::arctangent2(lhs, rhs);
    case BinaryOp::BitAnd: return to_int32(lhs) & to_int32(rhs);
    case BinaryOp::BitOr: return to_int32(lhs) | to_int32(rhs);
    case BinaryOp::BitXor: return to_int32(lhs) ^ to_int32(rhs);
    case BinaryOp::Mix:
      return mix(static_cast<std::uint32_t>(to_int32(lhs)), static_cast<std::uint32_t>(to_int32(rhs)));
    case BinaryOp::Power:
      if (result == Type::Int && rhs < 0) return std::nullopt;
      return checked_result(result, elementary::power(lhs, rhs));
    case BinaryOp::Min: return elementary::minimum(lhs, rhs);
    case BinaryOp::Max: return elementary::maximum(lhs, rhs);
    case BinaryOp::Less: return lhs < rhs;
    case BinaryOp::LessEqual: return lhs <= rhs;
    case BinaryOp::Equal: return lhs == rhs;
    case BinaryOp::NotEqual: return lhs != rhs;
    case BinaryOp::And: return lhs != 0 && rhs != 0;
    case BinaryOp::Or: return lhs != 0 || rhs != 0;
  }
  unreachable();
}

std::string explain_failure(UnaryOp op, Value operand) {
  if (op == UnaryOp::CheckPastDefined) return "this looks back to a state in which its operand had no value";
  if (op == UnaryOp::CheckInBounds)
    return "a transient variable, an argument or the result of a function is outside the bounds of its type";
  if (op == UnaryOp::Negate) return fmt::format("integer overflow in -({})", operand);
  if (op == UnaryOp::Abs) return fmt::format("integer overflow in abs({})", operand);
  if (op == UnaryOp::CheckFinite)
    return fmt::format("a value in this expression is {}", std::isnan(operand) ? "NaN" : "infinite");
  return fmt::format("{} cannot be rounded to an integer of 32 bits", to_string(Type::Real, operand));
}

std::string explain_failure(BinaryOp op, Value lhs, Value rhs) {
  const auto overflow = [&](char sign) {
    return fmt::format("integer overflow in {} {} {}", lhs, sign, rhs);
  };
  switch (op) {
    case BinaryOp::Add: return overflow('+');
    case BinaryOp::Subtract: return overflow('-');
    case BinaryOp::Multiply: return overflow('*');
    case BinaryOp::Quotient:
    case BinaryOp::Remainder: return rhs == 0 ? fmt::format("{} is divided by zero", lhs) : overflow('/');
    case BinaryOp::CheckIndex: return fmt::format("the index {} is outside [0, {}]", lhs, rhs - 1);
    case BinaryOp::Modulo: return fmt::format("the divisor of mod({}, {}) is not positive", lhs, rhs);
    case BinaryOp::Power:
      return rhs < 0 ? fmt::format("the integer power {} ^ {} has a negative exponent", lhs, rhs)
                     : overflow('^');
    default: unreachable();
  }
}

std::string to_string(Type type, Value value) {
  if (type == Type::Bool) return value != 0 ? "true" : "false";
  return std::isnan(value) ? "NaN" : fmt::format("{}", value);
}

}  // namespace assay::ir
