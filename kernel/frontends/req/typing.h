#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/ir/expression.h"
#include "kernel/support/source.h"

/// The types of the .req language, and the type checking and lowering of its operators. Each function throws
/// InputError.
namespace assay::req {

struct EnumType {
  std::string name;
  std::shared_ptr<const std::vector<std::string>> enumerators;
};

struct ReqType {
  enum class Base : std::uint8_t { Bool, Int, Float, Double, Enum };

  Base base;
  const EnumType* enumeration = nullptr;
  std::vector<std::uint32_t> dimensions;

  bool operator==(const ReqType&) const = default;

  bool is_array() const { return !dimensions.empty(); }
  bool is_real() const { return base == Base::Float || base == Base::Double; }
  bool is_number() const { return base == Base::Int || is_real(); }
  ReqType scalar() const { return {base, enumeration}; }
  /// Returns the number of scalars in a value of this type.
  std::uint32_t size() const;
  ir::Type ir_type() const;
  /// Returns the range of one scalar of this type.
  ir::Range range() const;
  /// Returns the type as it is written, such as "int[3]".
  std::string to_string() const;
};

inline const ReqType bool_type{ReqType::Base::Bool};
inline const ReqType int_type{ReqType::Base::Int};
inline const ReqType double_type{ReqType::Base::Double};

/// A lowered expression, its type, and the source span at which a type error is reported.
struct TypedTerm {
  ReqType type;
  std::vector<ir::ExprId> values;  ///< One for each scalar, in row-major order.
  Span span;
  /// It is made from a hexadecimal number above the largest int. That is a negative int here, and an unsigned
  /// number in C. The two have the same bits, but not the same value.
  bool is_bit_pattern = false;

  ir::ExprId id() const { return values.front(); }
};

/// Applies the implicit conversions: int to real, rounding to float, and repeating a scalar to fill an array.
TypedTerm convert(ir::ExprPool& pool, const TypedTerm& term, const ReqType& wanted);
/// Returns the type to which two terms are converted for a comparison or a conditional expression.
ReqType common_type(const TypedTerm& a, const TypedTerm& b);
/// Returns int or double. Rejects a term that is not a scalar number, or is a bit pattern.
ReqType number_type(const TypedTerm& term);

/// Converts a scalar, and makes NaN and infinity a fault. Use it where they would otherwise vanish without a
/// trace, as in a comparison.
ir::ExprId convert_finite(ir::ExprPool& pool, const TypedTerm& term, const ReqType& wanted);

TypedTerm apply_prefix(ir::ExprPool& pool, const Span& op, const TypedTerm& operand);
/// Handles all infix operators except `&&`, `||` and `->`. It also accepts "min" and "max".
TypedTerm apply_infix(ir::ExprPool& pool, std::string_view op, const TypedTerm& a, const TypedTerm& b);
TypedTerm select_term(ir::ExprPool& pool, ir::ExprId condition, const TypedTerm& yes, const TypedTerm& no);
TypedTerm make_array(ir::ExprPool& pool, std::span<const TypedTerm> elements, const Span& span);

}  // namespace assay::req
