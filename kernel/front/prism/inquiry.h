#pragma once

#include <map>

#include "kernel/front/document.h"
#include "kernel/front/prism/ast.h"

namespace assay::prism {

using NamedProperties = std::map<std::string_view, const ast::Property*>;

/// A chosen property, read in full.
struct Inquiry {
  ast::Expression body;  ///< Without filters, and with the properties that it names written out.
  std::vector<ast::Query> queries;
  std::optional<Span> filter;        ///< The name of one that is around the whole.
  std::optional<Span> inner_filter;  ///< That of any other.

  /// Throws InputError if the filters do not suit so many initial states.
  front::Filter filter_for(bool has_several_starts) const;
};

/// Throws InputError.
Inquiry read_inquiry(const ast::Property& property, const NamedProperties& named, bool is_exhaustive);

}  // namespace assay::prism
