#pragma once

#include <span>
#include <string_view>

#include "kernel/ir/expression.h"
#include "kernel/support/source.h"

/// Type-checks PRISM's operators and functions, and lowers them to the IR. An int converts to a double but
/// not the reverse, and Booleans and numbers do not mix. Each function throws InputError.
namespace assay::prism {

/// A lowered expression, and the source span at which a type error is reported.
struct PrismTerm {
  ir::ExprId id;
  Span span;
};

ir::ExprId convert(ir::ExprPool& pool, const PrismTerm& term, ir::Type wanted);

ir::ExprId apply_prefix(ir::ExprPool& pool, std::string_view op, const PrismTerm& operand);
/// Applies a chain of operators of the same precedence. There is one more term than there are operators.
ir::ExprId apply_chain(ir::ExprPool& pool, std::span<const Span> ops, std::span<const PrismTerm> terms);
/// The terms are {condition, value, condition, value, ..., default value}.
ir::ExprId apply_conditional(ir::ExprPool& pool, std::span<const PrismTerm> terms);
ir::ExprId apply_function(ir::ExprPool& pool, const Span& name, std::span<const PrismTerm> arguments);

}  // namespace assay::prism
