#pragma once

#include <map>
#include <set>
#include <variant>

#include "kernel/frontends/prism/ast.h"

/// The second pass over a chosen PRISM property. It parses the queries and filters, and inlines references to
/// other named properties.
namespace assay::prism {

/// What a property can refer to, and what will be done with it.
struct PropertyContext {
  std::map<std::string_view, const ast::Property*> named;
  /// Between the brackets of a query, and in the states of a filter, a label hides a property of its name.
  std::set<std::string_view> labels;
  bool has_nondeterminism = false;  ///< A scheduler makes choices, so queries ask for a minimum or maximum.
  bool is_exhaustive = false;       ///< The property will be verified, and not checked.
};

/// A chosen property that has been parsed completely.
struct ParsedPrismProperty {
  using Operator = std::variant<ast::Query, ast::Filter>;

  /// A conditional query has become a quotient, and a filter in braces has become one around its query.
  ast::Expression body;
  /// What each expression of kind Query stands for, at any depth. The key is where its text begins.
  std::map<const char*, Operator> operators;

  /// Returns null if the expression is neither a query nor a filter.
  const Operator* find(const ast::Expression& expression) const;
};

/// Throws InputError.
ParsedPrismProperty resolve_property(const ast::Property& property, const PropertyContext& context);

/// Whether the filter's states are written as the label "init".
bool is_over_initial_states(const ast::Filter& filter);
/// Throws InputError if the filter is unknown or not supported.
logic::FilterOperator operator_of(const ast::Filter& filter);

}  // namespace assay::prism
