#pragma once

#include <functional>
#include <vector>

#include "kernel/ir/operators.h"
#include "kernel/support/syntax/expression_parser.h"

/// Parses and evaluates the values of the option `const`, for all languages. Each function throws InputError.
namespace assay::frontends {

/// One assignment in the option `const`, such as `N=20`, `N=1:4` or `T=0:10:100`.
struct ConstantSetting {
  Span name;
  std::vector<syntax::Expression> values;  ///< {value}, {first, last} or {first, step, last}.
};

/// Parses the rest of the parser's text as a list such as `N=20,p=1/3`.
std::vector<ConstantSetting> parse_settings(syntax::ExpressionParser& parser);

/// Returns the single value of a setting, or all the values in its range.
std::vector<ir::Value> values_of(const ConstantSetting& setting, ir::Type type,
                                 const std::function<ir::Value(const syntax::Expression&)>& evaluate);

/// Reports constants that have no value. Each span is the name in a constant's declaration.
[[noreturn]] void reject_unset_constants(const std::vector<Span>& constants);

}  // namespace assay::frontends
