#include "kernel/tesl/model.h"

#include <algorithm>

#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

/// Returns the number of initial instants in which `pre` or `->` may make the expression behave differently.
std::uint64_t warm_up_of(const Expression& expression) {
  std::uint64_t inner = 0;
  for (const Expression& operand : expression.operands) inner = std::max(inner, warm_up_of(operand));
  if (expression.kind == Expression::Kind::FollowedBy) return std::max(inner, expression.numbers.size());
  return expression.kind == Expression::Kind::Previous ? inner + 1 : inner;
}

}  // namespace

Ball Rules::given_tag(const ClockInfo& clock, const Rational& tag) const {
  // The error of rounding to the nearest double, and of printing that with 16 digits or more.
  constexpr double relative_error = 6.5e-16;
  constexpr std::size_t most_digits = 17;
  if (!is_observed || clock.type == TagType::Integer) return tag;
  const double size = std::abs(tag.to_double());
  // An integer with more digits than a printed double, such as a count of nanoseconds, is taken as exact.
  const bool is_long_count =
      size > 1e17 && tag.is_whole() && (tag < 0 ? -tag : tag).spell().find_last_not_of('0') >= most_digits;
  return {tag, is_long_count || !std::isfinite(size) ? 0 : relative_error * size};
}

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
    report_work(1 + debts.size() / 64);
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
