#include "kernel/frontends/req/decisions.h"

#include <algorithm>
#include <set>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/req/instrumentation.h"
#include "kernel/support/syntax/lexer.h"

namespace assay::req {
namespace {

using ast::Expression;
using ir::ExprId;
using ConditionTree = InstrumentedModel::ConditionTree;

std::string_view operator_of(const Expression& written) {
  const bool has_one = written.kind == Expression::Kind::Chain || written.kind == Expression::Kind::Prefix;
  return has_one ? written.tokens.front().text() : "";
}

/// `!(a && b)` is compound, but `!a` is a single condition.
bool is_compound_condition(const Expression& written) {
  const std::string_view op = operator_of(written);
  return op == "&&" || op == "||" || op == "->" ||
         (op == "!" && is_compound_condition(written.operands.front()));
}

/// Lowers the conditions of one decision, and keeps the text and the value of each. `collect` returns the
/// tree of the Boolean operators over them, and the expression for the outcome.
struct ConditionCollector {
  std::vector<std::string> texts;
  std::vector<ExprId> values;

  std::pair<ConditionTree, ExprId> collect(const Expression& written, LoweringContext context) {
    ir::ExprPool& pool = context.pool();
    if (!is_compound_condition(written)) {
      values.push_back(lower_condition(written, context));
      texts.push_back(to_single_line(written.span, grammar()));
      return {{ConditionTree::Kind::Condition, values.size() - 1}, values.back()};
    }
    const std::string_view op = operator_of(written);
    ConditionTree tree{op == "&&" ? ConditionTree::Kind::And : ConditionTree::Kind::Or};
    std::vector<ExprId> parts;
    for (const Expression& operand : written.operands) {
      auto [part, value] = collect(operand, context);
      if (op == "!" || (op == "->" && &operand != &written.operands.back())) {
        part = {.kind = ConditionTree::Kind::Not, .operands = {part}};
        value = pool.negation(value);
      }
      if (op == "!") return {part, value};
      tree.operands.push_back(std::move(part));
      parts.push_back(value);
      context = context.only_if(op == "&&" ? value : pool.negation(value));
    }
    return {tree, op == "&&" ? pool.all_of(parts) : pool.any_of(parts)};
  }
};

ExprId instrument_decision(const Expression& written, DecisionKind kind, const LoweringContext& context,
                           bool has_else) {
  Instrumentation& instrumentation = *context.workspace().instrumentation;
  ir::ExprPool& pool = context.pool();
  ConditionCollector conditions;
  auto [tree, outcome] = conditions.collect(written, context);
  const bool reuses_outcome = context.probe_mode == ProbeMode::ReuseOutcome;
  ExprId is_reached = context.path_condition.value_or(pool.boolean(true));
  if (!reuses_outcome) {  // Evaluate the probe only where that cannot cause a fault.
    ir::Definedness definedness(pool);
    is_reached = pool.both(pool.both(definedness.condition_for(is_reached), is_reached),
                           definedness.condition_for(outcome));
  }

  const ir::VarId outcome_variable = context.workspace().add_scratch(ir::Type::Bool, {0, 1});
  const ir::SiteId site = instrumentation.instrumented().add_site();
  const ir::Block block{{ir::Assignment{outcome_variable, outcome, written.span}},
                        {ir::Probe{site, conditions.values}}};
  std::ranges::copy(
      pool.constant_value(is_reached) == 1 ? block : ir::Block{{ir::If{is_reached, block, {}, written.span}}},
      std::back_inserter(*context.prelude()));

  InstrumentedModel::Decision& decision = instrumentation.decision_at(*context.owner, written.span);
  decision.kind = kind;
  decision.conditions = std::move(conditions.texts);
  decision.condition_tree = std::move(tree);
  decision.has_else = has_else;
  decision.has_bool_constant = has_bool_constant(written, context);
  decision.evaluations.push_back({site, std::move(conditions.values), outcome, outcome_variable});
  return !reuses_outcome || pool.constant_value(outcome) ? outcome : context.model().read(outcome_variable);
}

}  // namespace

bool is_instrumented(const LoweringContext& context) {
  return context.workspace().instrumentation != nullptr && context.owner && context.prelude() != nullptr &&
         context.probe_mode != ProbeMode::Off;
}

bool has_bool_constant(const Expression& written, const LoweringContext& context) {
  if (is_compound_condition(written) || operator_of(written) == "!")
    return std::ranges::any_of(
        written.operands, [&](const Expression& operand) { return has_bool_constant(operand, context); });
  return written.kind == Expression::Kind::Name && find_local(written.span.text(), context) == nullptr &&
         std::get_if<ConstantSymbol>(context.scope->find(written.span.text())) != nullptr;
}

ExprId lower_decision(const Expression& written, DecisionKind kind, const LoweringContext& context,
                      bool has_else) {
  if (!is_instrumented(context)) return lower_condition(written, context);
  ExprId outcome{};
  if (context.workspace().errors.attempt(
          [&] { outcome = instrument_decision(written, kind, context, has_else); }))
    return outcome;
  // The error has been recorded. An unknown value takes the condition's place, so that lint can go on.
  return context.workspace().unknown_condition();
}

TypedTerm lower_value(const Expression& written, const LoweringContext& context) {
  static const std::set<std::string_view> comparisons{"<", "<=", ">", ">=", "==", "!="};
  const bool is_decision = is_compound_condition(written) || comparisons.contains(operator_of(written));
  if (!is_decision || !is_instrumented(context)) return lower(written, context);
  return {bool_type, {lower_decision(written, DecisionKind::Value, context)}, written.span};
}

}  // namespace assay::req
