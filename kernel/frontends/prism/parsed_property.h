#pragma once

#include <map>

#include "kernel/frontends/parsed_model.h"
#include "kernel/frontends/prism/ast.h"

/// The second pass over a chosen PRISM property. It parses the queries, extracts the filters, and inlines
/// references to other named properties.
namespace assay::prism {

using NamedProperties = std::map<std::string_view, const ast::Property*>;

/// A chosen property that has been parsed completely.
struct ParsedPrismProperty {
  ast::Expression body;  ///< Filters are removed, and references to named properties are inlined.
  std::vector<ast::Query> queries;
  std::optional<Span> filter;        ///< The operator of a filter around the whole property.
  std::optional<Span> inner_filter;  ///< The operator of any filter inside the property.

  /// Returns the filter to apply. Throws InputError if the filters do not suit the number of initial states.
  logic::FilterOperator filter_for(bool has_several_initial_states) const;
};

/// `is_exhaustive` says that the property will be verified, and not simulated. Throws InputError.
ParsedPrismProperty resolve_property(const ast::Property& property, const NamedProperties& named,
                                     bool is_exhaustive);

}  // namespace assay::prism
