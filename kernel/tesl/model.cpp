#include "kernel/tesl/model.h"

#include <algorithm>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

constexpr std::size_t min_queue_length = 4;  // A shorter list of dates costs less to keep in the state.

/// Returns the number of initial instants in which the expression may behave differently. `pre x` (Previous)
/// reads the previous instant, and `[1, 2] -> x` (FollowedBy) has the listed values at first.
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

  // Kinds that differ only in their measuring clocks are the same.
  std::map<std::tuple<ClockId, std::optional<TagGroupId>, std::optional<ClockId>>, std::uint32_t>
      kind_indices;
  const auto index_of_kind = [&](const PendingTickKind& tick_kind) {
    report_work();
    const auto [entry, is_new] =
        kind_indices.try_emplace({tick_kind.target, tick_kind.group, tick_kind.reset}, tick_kinds.size());
    if (is_new) tick_kinds.push_back(tick_kind);
    return entry->second;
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
  // Rounding could make two dates one, and only equations round.
  if (!has_equations) queue_dates();
}

void TeslModel::queue_dates() {
  for (const auto& [since, tick] : sporadics) {
    const std::optional<TagGroupId>& group = tick_kinds[tick.kind].group;
    if (group && tag_layout.groups[*group].never_decreases) date_queues[tick.kind].push_back(tick.offset);
  }
  for (const ScheduledTick& delay : delays) date_queues.erase(delay.kind);
  for (auto& [kind, dates] : date_queues) {
    std::ranges::sort(dates);
    dates.erase(std::ranges::unique(dates).begin(), dates.end());
  }
  std::erase_if(date_queues, [](const auto& queue) { return queue.second.size() < min_queue_length; });
}

}  // namespace assay::tesl
