#pragma once

#include "kernel/frontends/jani/expressions.h"
#include "kernel/frontends/jani/parsed_property.h"
#include "kernel/frontends/jani/qualitative_property.h"
#include "kernel/logic/query.h"

/// Lowers JANI's probability, expectation and long-run operators to `logic::Query`. parsed_model.h explains
/// JANI's terms.
namespace assay::jani {

/// The network and its moves must already be lowered. Throws InputError.
logic::Query lower_query(const JaniQuery& query, ExpressionLowering& expressions);
logic::Query lower_query(const QualitativeProperty& property, ExpressionLowering& expressions);
/// Lowers a whole expression to one query, whose subqueries are the queries and filters inside it.
logic::Query lower_for_solver(const JsonNode& expression, bool has_nondeterminism,
                              ExpressionLowering& expressions);

/// Returns what a transient variable earns: its value in a location over time, and what a transition assigns
/// to it.
std::vector<logic::RewardItem> rewards_of(const JaniVariable& transient, ExpressionLowering& expressions);

/// Describes the query's trigger (see triggers.h), or returns an empty string if it has none.
std::string describe_trigger(const JaniQuery& query);
std::string describe_trigger(const QualitativeProperty& property);

/// Whether the formula has a temporal operator at its root, or under Boolean connectives only.
bool has_temporal(const JsonNode& formula);

}  // namespace assay::jani
