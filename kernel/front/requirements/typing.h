#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/expression.h"

/// The types of the .req language, and the type checking and lowering of its operators. Each function throws
/// InputError.
namespace assay::requirements {

struct Enumeration {
  std::string name;
  std::shared_ptr<const std::vector<std::string>> enumerators;
};

struct Type {
  enum class Base : std::uint8_t { Bool, Int, Float, Double, Enum };

  Base base;
  const Enumeration* enumeration = nullptr;
  std::vector<std::uint32_t> dimensions;

  bool operator==(const Type&) const = default;

  bool is_array() const { return !dimensions.empty(); }
  bool is_real() const { return base == Base::Float || base == Base::Double; }
  bool is_number() const { return base == Base::Int || is_real(); }
  Type scalar() const { return {base, enumeration}; }
  /// Returns the number of scalars in a value of this type.
  std::uint32_t size() const;
  ir::Type in_ir() const;
  /// Returns the range of one scalar of this type.
  ir::Range range() const;
  /// Returns the type as it is written, such as "int[3]".
  std::string spell() const;
};

inline const Type bool_type{Type::Base::Bool};
inline const Type int_type{Type::Base::Int};
inline const Type double_type{Type::Base::Double};

/// A lowered expression, its type, and the source span at which a type error is reported.
struct Term {
  Type type;
  std::vector<ir::ExprId> values;  ///< One for each scalar, in row-major order.
  Span span;

  ir::ExprId id() const { return values.front(); }
};

/// Applies the implicit conversions: int to real, rounding to float, and repeating a scalar to fill an array.
Term convert(ir::ExprPool& pool, const Term& term, const Type& wanted);
/// Returns the type to which two terms are converted for a comparison or a conditional expression.
Type common_type(const Term& a, const Term& b);
/// Returns int or double. Rejects a term that is not a scalar number.
Type number_type(const Term& term);

/// Converts a scalar, and makes NaN and infinity a fault. Use it where they would otherwise vanish without a
/// trace, as in a comparison.
ir::ExprId checked(ir::ExprPool& pool, const Term& term, const Type& wanted);

Term apply_prefix(ir::ExprPool& pool, const Span& op, const Term& operand);
/// Handles all infix operators except `&&`, `||` and `->`. It also accepts "min" and "max".
Term apply_infix(ir::ExprPool& pool, std::string_view op, const Term& a, const Term& b);
Term choose(ir::ExprPool& pool, ir::ExprId condition, const Term& yes, const Term& no);
Term make_array(ir::ExprPool& pool, std::span<const Term> elements, const Span& span);

}  // namespace assay::requirements
