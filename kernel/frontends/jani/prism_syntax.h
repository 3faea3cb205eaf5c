#pragma once

#include "kernel/frontends/jani/network.h"
#include "kernel/frontends/prism/chosen_property.h"

/// Properties and importance functions that the user writes in PRISM syntax about a JANI model. They name a
/// variable as a trace does, in quotation marks if that name is not an identifier: `x`, `"a[2]"`, `"pump.x"`.
/// `"pump.idle"` is true in the location `idle`. Each function throws InputError.
namespace assay::jani {

std::vector<prism::ast::Property> parse_prism_properties(const Span& text);

/// Adds the names of the transient variables that the property may use as rewards.
void add_reward_names(const prism::ChosenProperty& property, const JsonNode& root,
                      std::set<std::string_view>& names);

/// For these three, the network and its moves must already be lowered.
logic::Query lower_prism_query(const prism::ChosenProperty& property, std::size_t index, const JsonNode& root,
                               const AutomataNetwork& network, ExpressionLowering& expressions);
void lower_prism_compound(const prism::ChosenProperty& property, frontends::CompoundExpression& compound,
                          const JsonNode& root, const AutomataNetwork& network,
                          ExpressionLowering& expressions);
ir::ExprId lower_importance(const syntax::Expression& importance, const JsonNode& root,
                            const AutomataNetwork& network, ExpressionLowering& expressions);

}  // namespace assay::jani
