#pragma once

#include <functional>
#include <vector>

#include "kernel/ir/operators.h"
#include "kernel/syntax/expression_parser.h"

/// What --const says, in any language. Each function throws InputError.
namespace assay::front {

/// `N=20`, `N=1:4` or `T=0:10:100`.
struct Setting {
  Span name;
  std::vector<syntax::Expression> values;  ///< One; or the first and the last, with the step between them.
};

/// All that the parser has left, such as `N=20,p=1/3`.
std::vector<Setting> parse_settings(syntax::ExpressionParser& parser);

/// The one value of a setting, or those of its range.
std::vector<ir::Value> values_of(const Setting& setting, ir::Type type,
                                 const std::function<ir::Value(const syntax::Expression&)>& evaluate);

/// Given the names in their declarations.
[[noreturn]] void reject_unset(const std::vector<Span>& constants);

}  // namespace assay::front
