#include "kernel/tesl/model.h"

#include <algorithm>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

/// Returns the number of initial instants in which `pre` or `->` may make the expression behave differently.
std::uint64_t warm_up_length(const TagExpression& expression) {
  std::uint64_t inner = 0;
  for (const TagExpression& operand : expression.operands) inner = std::max(inner, warm_up_length(operand));
  if (expression.kind == TagExpression::Kind::FollowedBy) return std::max(inner, expression.numbers.size());
  return expression.kind == TagExpression::Kind::Previous ? inner + 1 : inner;
}

}  // namespace

Ball InstantRules::given_tag(const ClockInfo& clock, const Rational& tag) const {
  // The error of rounding to the nearest double, and of printing that with 16 digits or more.
  constexpr double relative_error = 6.5e-16;
  constexpr std::size_t max_digits = 17;
  if (!is_from_trace || clock.type == TagType::Integer) return tag;
  const double size = std::abs(tag.to_double());
  // An integer with more digits than a printed double, such as a count of nanoseconds, is taken as exact.
  const bool is_long_count = size > 1e17 && tag.is_integer() &&
                             (tag < 0 ? -tag : tag).to_string().find_last_not_of('0') >= max_digits;
  return {tag, is_long_count || !std::isfinite(size) ? 0 : relative_error * size};
}

TeslModel::TeslModel(const TeslScript& script, ConstraintSet constraints)
    : constraint_set(std::move(constraints)),
      clocks(script.clocks),
      tag_layout(script, constraint_set),
      control(script, constraint_set) {
  for (TagGroupId group = 0; group < tag_layout.groups.size(); ++group) {
    zone_of.push_back(static_cast<std::uint32_t>(islands.size()));
    if (tag_layout.groups[group].has_zone) islands.push_back(group);
    has_equations = has_equations || tag_layout.groups[group].is_in_equations;
  }
  for (const auto& [relation, active, is_display_only] : tag_layout.equations) {
    has_equations = has_equations || !is_display_only;
    steady_from = std::max(steady_from, active.since + std::max(warm_up_length(relation->left),
                                                                warm_up_length(relation->right)));
  }

  const auto index_of_kind = [&](const PendingTickKind& tick_kind) {
    report_work(1 + tick_kinds.size() / 64);
    const auto index =
        std::ranges::find_if(
            tick_kinds, [&](const PendingTickKind& known) { return known.is_equivalent_to(tick_kind); }) -
        tick_kinds.begin();
    if (index == std::ssize(tick_kinds)) tick_kinds.push_back(tick_kind);
    return static_cast<std::uint32_t>(index);
  };
  for (const auto& [statement, since] : constraint_set.constraints) {
    steady_from = std::max(steady_from, since + 1);
    for (const TeslConstraint& constraint :
         std::get<std::vector<TeslConstraint>>(script.statements[statement].body)) {
      const auto* sporadic = std::get_if<Sporadic>(&constraint);
      if (sporadic == nullptr) continue;
      const auto& [target, measuring_clock, dates] = *sporadic;
      if (dates.empty())
        sporadics.emplace(since, ScheduledTick{index_of_kind({target, {}, {}, measuring_clock})});
      for (const Rational& date : dates)
        sporadics.emplace(
            since,
            ScheduledTick{
                index_of_kind({target, tag_layout.mappings[measuring_clock]->group, {}, measuring_clock}),
                tag_layout.mappings[measuring_clock]->variable_at(date)});
    }
  }
  for (const ControlAutomaton::DelayStart& start : control.delay_starts()) {
    const TimeDelay& delay = *start.delay;
    const TagMapping& mapping = *tag_layout.mappings[delay.measuring_clock];
    delays.push_back({index_of_kind({delay.target, mapping.group, delay.reset, delay.measuring_clock}),
                      delay.delay / mapping.factor});
  }
}

}  // namespace assay::tesl
