#pragma once

#include "kernel/frontends/constant_settings.h"
#include "kernel/frontends/prism/ast.h"

/// The entry points of the parsers for PRISM models and properties. Each function throws InputError.
namespace assay::prism {

ast::Model parse_model(const Span& text);
/// A syntax error in a property is kept in that property.
ast::Properties parse_properties(const Span& text);
/// These two parse the values of the option `const` and the option `importance`.
std::vector<frontends::ConstantSetting> parse_settings(const std::vector<std::string>& texts);
ast::Expression parse_importance(const std::string& text);
/// These two parse the text of an expression of kind Query, which `parse_properties` leaves unparsed.
ast::Query parse_query(const Span& text, bool is_exhaustive);
ast::Filter parse_filter(const Span& text);

}  // namespace assay::prism
