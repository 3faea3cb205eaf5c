#pragma once

#include <span>
#include <string_view>

#include "kernel/base/source.h"
#include "kernel/ir/expression.h"

/// PRISM's operators and functions in terms of the IR's, with its rules of type: an int widens to a
/// double, never the reverse, and Booleans and numbers do not mix. Each throws InputError.
namespace assay::prism {

/// A lowered expression, with the text to blame if its type is wrong.
struct Term {
  ir::ExprId id;
  Span span;
};

ir::ExprId convert(ir::ExprPool& pool, const Term& term, ir::Type wanted);

ir::ExprId apply_prefix(ir::ExprPool& pool, std::string_view op, const Term& operand);
/// Operators of one precedence, with one term more than there are operators.
ir::ExprId apply_chain(ir::ExprPool& pool, std::span<const Span> ops, std::span<const Term> terms);
/// Conditions and values in turn, then the last value.
ir::ExprId apply_conditional(ir::ExprPool& pool, std::span<const Term> terms);
ir::ExprId apply_function(ir::ExprPool& pool, const Span& name, std::span<const Term> arguments);

}  // namespace assay::prism
