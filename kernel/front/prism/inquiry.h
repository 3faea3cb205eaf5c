#pragma once

#include <map>

#include "kernel/front/document.h"
#include "kernel/front/prism/ast.h"

/// The second pass over a chosen PRISM property. It parses the queries, extracts the filters, and inlines
/// references to other named properties.
namespace assay::prism {

using NamedProperties = std::map<std::string_view, const ast::Property*>;

/// A chosen property that has been parsed completely.
struct Inquiry {
  ast::Expression body;  ///< Filters are removed, and references to named properties are inlined.
  std::vector<ast::Query> queries;
  std::optional<Span> filter;        ///< The operator of a filter around the whole property.
  std::optional<Span> inner_filter;  ///< The operator of any filter inside the property.

  /// Returns the filter to apply. Throws InputError if the filters do not suit the number of initial states.
  front::Filter filter_for(bool has_several_starts) const;
};

/// `is_exhaustive` says that the property will be verified, and not simulated. Throws InputError.
Inquiry read_inquiry(const ast::Property& property, const NamedProperties& named, bool is_exhaustive);

}  // namespace assay::prism
