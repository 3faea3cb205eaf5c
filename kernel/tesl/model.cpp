#include "kernel/tesl/model.h"

#include <algorithm>

namespace assay::tesl {
namespace {

/// For how many instants it may differ from what it is later.
std::uint64_t warm_up_of(const Expression& expression) {
  std::uint64_t inner = 0;
  for (const Expression& operand : expression.operands) inner = std::max(inner, warm_up_of(operand));
  if (expression.kind == Expression::Kind::FollowedBy) return std::max(inner, expression.numbers.size());
  return expression.kind == Expression::Kind::Previous ? inner + 1 : inner;
}

}  // namespace

Model::Model(const Script& script, Recipe made_from)
    : recipe(std::move(made_from)), clocks(script.clocks), scales(script, recipe), control(script, recipe) {
  for (GroupId group = 0; group < scales.groups.size(); ++group) {
    zone_of.push_back(static_cast<std::uint32_t>(islands.size()));
    if (scales.groups[group].has_zone) islands.push_back(group);
    has_equations = has_equations || scales.groups[group].is_in_equations;
  }
  for (const auto& [relation, enactment, is_for_show] : scales.equations) {
    has_equations = has_equations || !is_for_show;
    settled_from = std::max(
        settled_from, enactment.since + std::max(warm_up_of(relation->left), warm_up_of(relation->right)));
  }

  const auto number_of = [&](const Debt& debt) {
    const auto place =
        std::ranges::find_if(debts, [&](const Debt& known) { return known.is_like(debt); }) - debts.begin();
    if (place == std::ssize(debts)) debts.push_back(debt);
    return static_cast<std::uint32_t>(place);
  };
  for (const auto& [statement, since] : recipe.constraints) {
    settled_from = std::max(settled_from, since + 1);
    for (const Constraint& constraint :
         std::get<std::vector<Constraint>>(script.statements[statement].body)) {
      const auto* sporadic = std::get_if<Sporadic>(&constraint);
      if (sporadic == nullptr) continue;
      const auto& [target, measure, dates] = *sporadic;
      if (dates.empty()) sporadics.emplace(since, Due{number_of({target, {}, {}, measure})});
      for (const Rational& date : dates)
        sporadics.emplace(since, Due{number_of({target, scales.placings[measure]->group, {}, measure}),
                                     scales.placings[measure]->variable_at(date)});
    }
  }
  for (const Control::Start& start : control.starts()) {
    const TimeDelay& delay = *start.delay;
    const Placing& placing = *scales.placings[delay.measure];
    delays.push_back(
        {number_of({delay.target, placing.group, delay.reset, delay.measure}), delay.delay / placing.factor});
  }
}

}  // namespace assay::tesl
