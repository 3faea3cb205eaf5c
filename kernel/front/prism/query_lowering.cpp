#include "kernel/front/prism/query_lowering.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/base/errors.h"
#include "kernel/base/spelling.h"

namespace assay::prism {
namespace {

using ir::ExprId;
using Kind = ast::Expression::Kind;

class QueryLowering {
 public:
  QueryLowering(Scope& scope, ir::Model& model)
      : scope_(scope), pool_(model.expressions), discrete_(model.time == ir::Time::Discrete) {}

  logic::PathQuery path(const ast::Expression& formula) {
    if (formula.kind == Kind::Prefix && formula.marks.front().text() == "!") {
      logic::PathQuery inner = path(formula.operands.front());
      inner.negated = !inner.negated;
      return inner;
    }
    const ExprId anything = pool_.boolean(true);
    if (formula.kind != Kind::Temporal) return {logic::Until{pool_.boolean(false), condition(formula)}};

    const std::string_view op = formula.marks.front().text();
    const ExprId a = formula.operands.size() == 2 ? condition(formula.operands.front()) : anything;
    const ExprId b = condition(formula.operands.back());
    if (op == "X") {
      if (!formula.bounds.empty()) reject(formula.marks.back(), "X takes no bound");
      return {logic::Next{b}};
    }
    if (op == "F" || op == "U") return {bounded(formula, a, b)};
    const ExprId not_a = pool_.negation(a);
    const ExprId not_b = pool_.negation(b);
    if (op == "G") return {bounded(formula, anything, not_b), true};
    if (op == "R") return {bounded(formula, not_a, not_b), true};
    return {bounded(formula, pool_.both(a, not_b), pool_.both(not_a, not_b)), true};  // W
  }

  ExprId condition(const ast::Expression& formula) {
    return scope_.lower(formula, ir::Type::Bool, in_property);
  }

  double time(const ast::Expression& bound) {
    const double value = scope_.evaluate(bound, discrete_ ? ir::Type::Int : ir::Type::Real);
    if (value >= 0 && value <= ir::max_real) return value;
    reject(bound.span, fmt::format("a bound must be finite and not negative, but this one is {}", value));
  }

  const RewardStructure& structure(const ast::Query& query, const std::vector<RewardStructure>& rewards) {
    if (rewards.empty()) reject(query.head, "the model has no rewards");
    if (!query.structure) return rewards.front();
    if (query.structure->kind != Kind::Quoted) {
      const double number = scope_.evaluate(*query.structure, ir::Type::Int);
      if (number >= 1 && number <= static_cast<double>(rewards.size()))
        return rewards[static_cast<std::size_t>(number) - 1];
      reject(query.structure->span, fmt::format("the model's rewards are numbered 1 to {}", rewards.size()));
    }
    const Span& name = query.structure->marks.front();
    std::vector<std::string> known;
    for (const RewardStructure& candidate : rewards) {
      if (candidate.name == name.text()) return candidate;
      known.push_back(candidate.name);
    }
    reject(name, fmt::format("there are no rewards named \"{}\"", name.text()),
           did_you_mean(name.text(), known));
  }

 private:
  logic::Until bounded(const ast::Expression& formula, ExprId stay, ExprId goal) {
    logic::Until until{stay, goal};
    if (formula.bounds.empty()) return until;
    const std::string_view relation = formula.marks.back().text();
    const double first = time(formula.bounds.front());
    const double strictness = discrete_ && (relation == "<" || relation == ">") ? 1 : 0;
    if (!relation.starts_with('<')) until.earliest = first + strictness;
    if (!relation.starts_with('>')) until.latest = time(formula.bounds.back()) - strictness;
    const Span bound = formula.marks.back().through(formula.bounds.back().span);
    if (until.earliest > until.latest || (relation == "<" && first == 0))
      reject(bound, "no time is within this bound");
    if (discrete_ && until.earliest > ir::max_int) reject(bound, "this bound does not fit in 32 bits");
    return until;
  }

  Scope& scope_;
  ir::ExprPool& pool_;
  bool discrete_;
};

}  // namespace

logic::Query lower_query(const ast::Query& query, const std::vector<RewardStructure>& rewards, Scope& scope,
                         ir::Model& model) {
  QueryLowering lowering(scope, model);
  const auto reward = [&](auto extent) {
    return logic::Query{logic::RewardQuery{lowering.structure(query, rewards).items, extent}};
  };
  switch (query.kind) {
    case ast::Query::Kind::Probability: return {lowering.path(query.operand)};
    case ast::Query::Kind::Reach: return reward(logic::Reach{lowering.condition(query.operand)});
    case ast::Query::Kind::Cumulative: return reward(logic::Cumulative{lowering.time(query.operand)});
    case ast::Query::Kind::Instant: return reward(logic::Instant{lowering.time(query.operand)});
  }
  unreachable();
}

}  // namespace assay::prism
