#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/expression.h"

/// The language's types, and its operators in terms of the IR's. Each function throws InputError.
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
  /// How many scalars it has.
  std::uint32_t size() const;
  ir::Type in_ir() const;
  /// All that a scalar of it can hold.
  ir::Range range() const;
  /// "int[3]".
  std::string spell() const;
};

inline const Type bool_type{Type::Base::Bool};
inline const Type int_type{Type::Base::Int};
inline const Type double_type{Type::Base::Double};

/// A lowered expression, with the text to blame if its type is wrong.
struct Term {
  Type type;
  std::vector<ir::ExprId> values;  ///< Of an array, row by row.
  Span span;

  ir::ExprId id() const { return values.front(); }
};

/// An int widens to a real, and a real is rounded to a float. A scalar fills an array.
Term convert(ir::ExprPool& pool, const Term& term, const Type& wanted);
/// The type in which the two are compared or merged.
Type common_type(const Term& a, const Term& b);
/// Int or double.
Type number_type(const Term& term);

/// A number that may go where NaN or infinity would leave no trace, such as into a comparison.
ir::ExprId checked(ir::ExprPool& pool, const Term& term, const Type& wanted);

Term apply_prefix(ir::ExprPool& pool, const Span& op, const Term& operand);
/// All but `&&`, `||` and `->`. Also takes "min" and "max".
Term apply_infix(ir::ExprPool& pool, std::string_view op, const Term& a, const Term& b);
Term choose(ir::ExprPool& pool, ir::ExprId condition, const Term& yes, const Term& no);
Term make_array(ir::ExprPool& pool, std::span<const Term> elements, const Span& span);

}  // namespace assay::requirements
