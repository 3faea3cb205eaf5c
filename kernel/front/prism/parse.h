#pragma once

#include "kernel/front/prism/ast.h"
#include "kernel/front/settings.h"

namespace assay::prism {

// Each throws InputError.

ast::Model parse_model(const Span& text);
ast::Properties parse_properties(const Span& text);
/// What is typed after --const and --importance.
std::vector<front::Setting> parse_settings(const std::vector<std::string>& texts);
ast::Expression parse_importance(const std::string& text);
/// These two read what `parse_properties` has left as an expression of the kind Query.
ast::Query parse_query(const Span& text, bool is_exhaustive);
ast::Filter parse_filter(const Span& text);

}  // namespace assay::prism
