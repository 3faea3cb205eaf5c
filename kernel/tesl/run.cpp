#include "kernel/tesl/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "kernel/support/text.h"
#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

constexpr std::size_t max_notes = 20;

}  // namespace

/// The linear equations among the tags of all instants. Here the instants of `@stutter` are not counted.
class RunReconstructor::TagEquations {
 public:
  TagEquations(const TeslModel& model, std::size_t instants)
      : model_(model), equations_(instants * model.tag_layout.groups.size()) {}

  LinearForm variable(TagGroupId group, std::uint64_t instant) {
    return instant > 0 ? equations_[(instant - 1) * model_.tag_layout.groups.size() + group] : LinearForm{};
  }

  LinearForm tag(ClockId clock, std::uint64_t instant) {
    const TagMapping& mapping = *model_.tag_layout.mappings[clock];
    return LinearForm{mapping.offset}.plus_scaled(mapping.factor, variable(mapping.group, instant));
  }

  LinearForm date_of(const PendingTick& tick) {
    return variable(*model_.tick_kinds[tick.kind].group, tick.start_instant).plus_scaled(1, {tick.delay});
  }

  void add(const InstantRules& rules, const Cube& cube, const std::vector<PendingTick>& met,
           const TimingState& timing) {
    const std::uint64_t now = rules.instant;
    for (const PendingTick& tick : met) {
      if (const std::optional<TagGroupId> group = model_.tick_kinds[tick.kind].group)
        equate(variable(*group, now), date_of(tick));
    }
    for (std::size_t i = 0; i < model_.islands.size(); ++i) {
      const auto date = model_.tag_layout.groups[model_.islands[i]].needs_origin
                            ? timing.zones[i].exact_difference(Zone::now, Zone::origin)
                            : std::nullopt;
      if (date) equate(variable(model_.islands[i], now), {*date});
    }
    for (const auto& [clock, value] : rules.scenario.tags) equate(tag(clock, now), {value});
    for (const auto& [a, b] : rules.scenario.equal_tags) equate(tag(a, now), tag(b, now));
    for (const TagEquation& equation : model_.tag_layout.equations) {
      const std::optional<ClockId>& condition = equation.relation->condition;
      if (equation.source.since <= now && (!condition || cube[*condition] == tick_present))
        apply({&equation, now});
    }
  }

  struct EquationInstance {
    const TagEquation* equation;
    std::uint64_t instant;
    bool may_be_defined = true;
  };

  /// Propagates values to a fixed point. Returns the equations that remain unsolved.
  const std::vector<EquationInstance>& solve_remaining(std::uint64_t instants) {
    for (const TagGroupId island : model_.islands) {
      if (model_.tag_layout.groups[island].never_decreases) fill_equal_dates(island, instants);
    }
    for (std::size_t before = SIZE_MAX; unsolved_.size() < before;) {
      before = unsolved_.size();
      for (const EquationInstance& instance : std::exchange(unsolved_, {})) apply(instance);
    }
    return unsolved_;
  }

 private:
  void equate(const LinearForm& a, const LinearForm& b) { equations_.add(a.plus_scaled(-1, b)); }

  void apply(const EquationInstance& instance) {
    const auto [kind, form] =
        linearize(*instance.equation->relation, instance.instant - instance.equation->source.since + 1,
                  [&](ClockId clock, std::uint64_t lag) { return tag(clock, instance.instant - lag); });
    if (kind == LinearizedExpression::Kind::Linear) equations_.add(form);
    if (kind != LinearizedExpression::Kind::Linear && kind != LinearizedExpression::Kind::BeforeFirstInstant)
      unsolved_.push_back(
          {instance.equation, instance.instant, kind != LinearizedExpression::Kind::Undefined});
  }

  /// Time never decreases in this group of clocks, so if two instants have the same date, all instants
  /// between them have it too.
  void fill_equal_dates(TagGroupId island, std::uint64_t instants) {
    for (std::uint64_t known = 0, now = 1; now <= instants; ++now) {
      const LinearForm date = variable(island, now);
      if (!date.is_constant()) continue;
      const bool time_stood_still =
          known > 0 && known + 1 < now && variable(island, known).constant.value == date.constant.value;
      while (time_stood_still && ++known < now) equate(variable(island, known), date);
      known = now;
    }
  }

  const TeslModel& model_;
  LinearSystem equations_;
  std::vector<EquationInstance> unsolved_;
};

std::optional<Rational> TeslRun::tag(std::size_t instant, ClockId clock) const {
  const std::optional<TagMapping>& mapping = model->tag_layout.mappings[clock];
  if (!mapping || group_values.empty()) return std::nullopt;
  const std::optional<Rational>& variable =
      group_values[instant * model->tag_layout.groups.size() + mapping->group];
  return variable ? std::optional(mapping->factor * *variable + mapping->offset) : std::nullopt;
}

TeslRun RunReconstructor::reconstruct(const LevelHistory::Path& path) {
  const TeslModel& model = *model_;
  TeslRun run{model_};
  TagEquations tags(model, path.size());
  TimingState timing = TimingState::initial(model);
  InstantRules rules{.instant = 0};
  // Maps the number of an instant without those of `@stutter` to its number with them.
  std::vector<std::size_t> lengths{0};
  for (const auto& [bytes, tick_outcomes, last_node] : path) {
    std::string& shown = run.instants.emplace_back(bytes.substr(0, model.clocks.size()));
    shown.resize(model.clocks.size());
    report_work(1 + shown.size() / 16);
    if (tick_outcomes == stutter_outcomes) continue;
    const Cube cube(bytes);
    const auto scenario = scenarios_.find(run.instants.size());
    rules = {rules.instant + 1, scenario != scenarios_.end() ? scenario->second : InstantScenario{}};
    rules.omits_later_dates = true;
    tags.add(rules, cube, generator_.replay_step(timing, rules, cube, tick_outcomes), timing);
    lengths.push_back(run.instants.size());
    for (ClockId clock = 0; clock < shown.size(); ++clock) {
      if (shown[clock] == tick_absent && model.control.is_killed(cube, clock)) shown[clock] = tick_killed;
    }
  }
  place_retroactive_ticks(path, run);

  const auto add_note = [&](const std::function<std::string()>& make_text) {
    if (run.notes.size() <= max_notes)
      run.notes.push_back(run.notes.size() < max_notes ? make_text() : "and more");
  };
  for (const TagEquations::EquationInstance& instance : tags.solve_remaining(rules.instant)) {
    add_note([&] {
      return fmt::format("{} at instant {}: {}", instance.may_be_defined ? "unsolved" : "no value",
                         lengths[instance.instant],
                         printable(script_.statements[instance.equation->source.statement].span.text()));
    });
  }
  const std::size_t groups = model.tag_layout.groups.size();
  run.group_values.resize(path.size() * groups);
  for (std::uint64_t instant = 1; instant <= rules.instant; ++instant) {
    for (TagGroupId group = 0; group < groups; ++group) {
      if (const LinearForm value = tags.variable(group, instant); value.is_constant())
        run.group_values[(lengths[instant] - 1) * groups + group] = value.constant.value;
    }
  }
  timing.restore_later_dates(model);
  for (const PendingTick& tick : timing.pending) {
    add_note([&] {
      const PendingTickKind& tick_kind = model.tick_kinds[tick.kind];
      std::string text = "owed: " + model.clocks[tick_kind.target].name;
      if (!tick_kind.group) return text;
      const TagMapping& mapping = *model.tag_layout.mappings[tick_kind.measuring_clock];
      const LinearForm date = tags.date_of(tick);
      const std::string when =
          date.is_constant() ? "at " + (mapping.factor * date.constant.value + mapping.offset).to_string()
                             : fmt::format("{} after instant {}", (mapping.factor * tick.delay).to_string(),
                                           lengths[tick.start_instant]);
      return fmt::format("{} {} on {}{}", text, when, model.clocks[tick_kind.measuring_clock].name,
                         tick_kind.reset ? ", unless it is reset" : "");
    });
  }
  return run;
}

/// Puts each retroactive tick at the earliest instant where the clock is still free to tick.
void RunReconstructor::place_retroactive_ticks(const LevelHistory::Path& path, TeslRun& run) const {
  for (const auto& [clock, variable] : model_->control.retroactive_ticks()) {
    const auto may_tick_at = [&, retroactive_clock = clock](std::size_t instant) {
      const auto scenario = scenarios_.find(instant + 1);
      const bool is_given =
          scenario != scenarios_.end() &&
          std::ranges::count(scenario->second.literals, retroactive_clock, &TickLiteral::clock) > 0;
      return !is_given && run.instants[instant][retroactive_clock] != tick_present &&
             path[instant].tick_outcomes != stutter_outcomes;
    };
    for (std::size_t free_instant = 0, instant = 0; instant < path.size(); ++instant) {
      if (path[instant].tick_outcomes == stutter_outcomes || path[instant].cube[variable] != tick_present)
        continue;
      while (free_instant < instant && !may_tick_at(free_instant)) ++free_instant;
      run.instants[free_instant][clock] = tick_present;
    }
  }
}

}  // namespace assay::tesl
