#pragma once

#include "kernel/frontends/jani/network.h"
#include "kernel/frontends/prism/ast.h"

/// Properties and importance functions that the user writes in PRISM syntax about a JANI model. They name a
/// variable as a trace does, in quotation marks if that name is not an identifier: `x`, `"a[2]"`, `"pump.x"`.
/// `"pump.idle"` is true in the location `idle`. Each function throws InputError.
namespace assay::jani {

/// Each property must be one query or, if `is_exhaustive`, one formula.
std::vector<prism::ast::Query> parse_prism_queries(const Span& text, bool is_exhaustive);

/// For these two, the network and its moves must already be lowered.
logic::Query lower_prism_query(const prism::ast::Query& query, const JsonNode& root,
                               const AutomataNetwork& network, ExpressionLowering& expressions);
ir::ExprId lower_importance(const syntax::Expression& importance, const JsonNode& root,
                            const AutomataNetwork& network, ExpressionLowering& expressions);

}  // namespace assay::jani
