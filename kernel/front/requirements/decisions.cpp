#include "kernel/front/requirements/decisions.h"

#include <algorithm>
#include <set>

#include "kernel/front/requirements/grammar.h"
#include "kernel/front/requirements/survey.h"
#include "kernel/syntax/lexer.h"

namespace assay::requirements {
namespace {

using ast::Expression;
using ir::ExprId;
using Junction = Anatomy::Junction;

std::string_view operator_of(const Expression& written) {
  const bool has_one = written.kind == Expression::Kind::Chain || written.kind == Expression::Kind::Prefix;
  return has_one ? written.marks.front().text() : "";
}

/// `!(a && b)` is compound, but `!a` is a single condition.
bool is_junction(const Expression& written) {
  const std::string_view op = operator_of(written);
  return op == "&&" || op == "||" || op == "->" || (op == "!" && is_junction(written.operands.front()));
}

struct Conditions {
  std::vector<std::string> texts;
  std::vector<ExprId> values;

  std::pair<Junction, ExprId> gather(const Expression& written, Place place) {
    ir::ExprPool& pool = place.pool();
    if (!is_junction(written)) {
      values.push_back(lower_condition(written, place));
      texts.push_back(on_one_line(written.span, grammar()));
      return {{Junction::Kind::Condition, values.size() - 1}, values.back()};
    }
    const std::string_view op = operator_of(written);
    Junction junction{op == "&&" ? Junction::Kind::And : Junction::Kind::Or};
    std::vector<ExprId> parts;
    for (const Expression& operand : written.operands) {
      auto [part, value] = gather(operand, place);
      if (op == "!" || (op == "->" && &operand != &written.operands.back())) {
        part = {.kind = Junction::Kind::Not, .operands = {part}};
        value = pool.negation(value);
      }
      if (op == "!") return {part, value};
      junction.operands.push_back(std::move(part));
      parts.push_back(value);
      place = place.only_if(op == "&&" ? value : pool.negation(value));
    }
    return {junction, op == "&&" ? pool.all_of(parts) : pool.any_of(parts)};
  }
};

ExprId probe(const Expression& written, DecisionKind kind, const Place& place, bool has_else) {
  Survey& survey = *place.workspace().survey;
  ir::ExprPool& pool = place.pool();
  Conditions conditions;
  auto [junction, outcome] = conditions.gather(written, place);
  const bool steers = place.probing == Probing::Steering;
  ExprId is_due = place.is_evaluated.value_or(pool.boolean(true));
  if (!steers) {  // Evaluate the probe only where that cannot cause a fault.
    ir::Definedness definedness(pool);
    is_due = pool.both(pool.both(definedness.of(is_due), is_due), definedness.of(outcome));
  }

  const ir::VarId verdict = place.workspace().add_scratch(ir::Type::Bool, {0, 1});
  const ir::SiteId site = survey.anatomy().add_site();
  const ir::Block block{{ir::Assignment{verdict, outcome, written.span}},
                        {ir::Probe{site, conditions.values}}};
  std::ranges::copy(
      pool.constant_value(is_due) == 1 ? block : ir::Block{{ir::If{is_due, block, {}, written.span}}},
      std::back_inserter(*place.ahead()));

  Anatomy::Decision& decision = survey.decision_at(*place.owner, written.span);
  decision.kind = kind;
  decision.conditions = std::move(conditions.texts);
  decision.junction = std::move(junction);
  decision.has_else = has_else;
  decision.has_switch = has_switch(written, place);
  decision.evaluations.push_back({site, std::move(conditions.values), outcome, verdict});
  return !steers || pool.constant_value(outcome) ? outcome : place.model().read(verdict);
}

}  // namespace

bool is_probed(const Place& place) {
  return place.workspace().survey != nullptr && place.owner && place.ahead() != nullptr &&
         place.probing != Probing::Off;
}

bool has_switch(const Expression& written, const Place& place) {
  if (is_junction(written) || operator_of(written) == "!")
    return std::ranges::any_of(written.operands,
                               [&](const Expression& operand) { return has_switch(operand, place); });
  return written.kind == Expression::Kind::Name && find_local(written.span.text(), place) == nullptr &&
         std::get_if<Constant>(place.scope->find(written.span.text())) != nullptr;
}

ExprId lower_decision(const Expression& written, DecisionKind kind, const Place& place, bool has_else) {
  if (!is_probed(place)) return lower_condition(written, place);
  ExprId outcome{};
  if (place.workspace().errors.attempt([&] { outcome = probe(written, kind, place, has_else); }))
    return outcome;
  return place.workspace().anything();
}

Term lower_value(const Expression& written, const Place& place) {
  static const std::set<std::string_view> comparisons{"<", "<=", ">", ">=", "==", "!="};
  const bool decides = is_junction(written) || comparisons.contains(operator_of(written));
  if (!decides || !is_probed(place)) return lower(written, place);
  return {bool_type, {lower_decision(written, DecisionKind::Value, place)}, written.span};
}

}  // namespace assay::requirements
