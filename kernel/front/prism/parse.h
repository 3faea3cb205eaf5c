#pragma once

#include "kernel/front/prism/ast.h"

namespace assay::prism {

// Each throws InputError.

ast::Model parse_model(const Span& text);
ast::Properties parse_properties(const Span& text);
/// Reads the query that a property is, or refuses it by name.
ast::Query parse_query(const ast::Property& property, bool is_exhaustive);

}  // namespace assay::prism
