#include "kernel/tesl/successor_generator.h"

#include <algorithm>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {

/// Enumerates the successors of one state in three stages: the outcome of each pending tick, then the cubes
/// that are consistent with those outcomes, and then the tags.
class TeslSuccessorGenerator::Expansion {
 public:
  Expansion(TeslSuccessorGenerator& generator, std::string_view state, const InstantRules& rules,
            const Visit& visit, bool meets_eagerly)
      : generator_(generator),
        model_(*generator.model_),
        rules_(rules),
        visit_(visit),
        is_asap_(rules.is_asap()),
        meets_eagerly_(meets_eagerly) {
    control_state_ = state.substr(0, model_.control.assign_flags(state, rules.instant, is_asap_, given_));
    VarintReader reader(state.substr(control_state_.size()));
    start_ = TimingState::read(model_, reader);
    if (!rules.omits_later_dates) start_.restore_later_dates(model_);
    copy_cost_ = 1 + (state.size() + given_.size()) / 32;
  }

  void run() {
    if (!std::ranges::all_of(rules_.scenario.literals,
                             [&](TickLiteral literal) { return assign_literal(given_, literal); }) ||
        !generator_.begin_instant(start_, rules_))
      return;
    tick_outcomes_.assign(start_.pending.size(), Kept);
    for (std::size_t i = 0; i < start_.pending.size(); ++i) {
      const bool may_be_due = start_.may_be_due(model_, start_.pending[i]);
      if (may_be_due || model_.tick_kinds[start_.pending[i].kind].reset) undecided_ticks_.push_back(i);
      may_be_due_at_start_.push_back(may_be_due);
      may_be_met_ += may_be_due ? 1 : 0;
    }
    if (is_asap_ && !rules_.until.empty() && try_until_tick_alone()) return;
    choose_all_outcomes();
  }

 private:
  /// The directive `@run until` names clocks whose tick ends the run. If a step can meet a pending tick of
  /// such a clock, it meets no other pending tick at that instant. Returns whether there is such a step.
  bool try_until_tick_alone() {
    const auto is_until_tick = [&](std::size_t i) {
      return std::ranges::count(rules_.until, model_.tick_kinds[start_.pending[i].kind].target) > 0;
    };
    if (std::ranges::none_of(undecided_ticks_,
                             [&](std::size_t i) { return is_until_tick(i) && may_be_due_at_start_[i]; }))
      return false;
    must_not_meet_.resize(start_.pending.size());
    for (const std::size_t i : undecided_ticks_) must_not_meet_[i] = !is_until_tick(i);
    max_met_ = 1;
    choose_all_outcomes();
    must_not_meet_.clear();
    max_met_ = 0;
    return has_successor_;
  }

  void choose_all_outcomes() {
    Cube cube = given_;
    choose_outcomes(0, start_, cube, 0, may_be_met_);
  }

  /// It changes `timing` and `cube` while it works, and leaves them as they were.
  void choose_outcomes(std::size_t depth, TimingState& timing, Cube& cube, std::int64_t met,
                       std::int64_t may_be_met) {
    if (is_asap_ && met + may_be_met < max_met_) return;
    report_work();
    if (depth == undecided_ticks_.size()) {
      report_work(copy_cost_);
      choose_cubes(timing, cube, met);
      return;
    }
    const std::size_t tick_index = undecided_ticks_[depth];
    const PendingTick& tick = start_.pending[tick_index];
    const PendingTickKind& tick_kind = model_.tick_kinds[tick.kind];
    const std::int64_t rest = may_be_met - (may_be_due_at_start_[tick_index] ? 1 : 0);
    const auto try_outcome = [&](TickOutcome outcome, std::optional<TickLiteral> literal) {
      if (is_asap_ && met + rest + (outcome == Met ? 1 : 0) < max_met_) return;
      const char value_before = literal ? cube[literal->clock] : tick_free;
      if (literal && !assign_literal(cube, *literal)) return;
      tick_outcomes_[tick_index] = outcome;
      // An outcome changes at most the zone of the time scale on which the tick's date is measured.
      std::optional<Zone> zone_before;
      if (outcome != Kept && tick_kind.group) zone_before = timing.zones[model_.zone_of[*tick_kind.group]];
      if (generator_.apply_outcome(timing, tick_index, outcome))
        choose_outcomes(depth + 1, timing, cube, met + (outcome == Met ? 1 : 0), rest);
      if (zone_before) timing.zones[model_.zone_of[*tick_kind.group]] = std::move(*zone_before);
      if (literal) cube[literal->clock] = value_before;
    };
    const bool may_be_due = timing.may_be_due(model_, tick);
    if (may_be_due && (must_not_meet_.empty() || !must_not_meet_[tick_index]))
      try_outcome(Met, TickLiteral{tick_kind.target, true});
    if (meets_eagerly_ && cube[tick_kind.target] == tick_present && is_due(timing, tick)) return;
    try_outcome(Kept, tick_kind.reset ? std::optional(TickLiteral{*tick_kind.reset, false}) : std::nullopt);
    if (tick_kind.reset) try_outcome(Cancelled, TickLiteral{*tick_kind.reset, true});
    if (tick_kind.reset && may_be_due) try_outcome(KeptDespiteReset, TickLiteral{*tick_kind.reset, true});
  }

  bool is_due(const TimingState& timing, const PendingTick& tick) const {
    const std::optional<TagGroupId>& group = model_.tick_kinds[tick.kind].group;
    return !group ||
           timing.zones[model_.zone_of[*group]].exact_difference(Zone::now, tick.point) == tick.offset;
  }

  /// Under `asap`, the cheapest cubes are the best, unless their tags have no solution.
  void choose_cubes(const TimingState& timing, const Cube& cube, std::int64_t met) {
    if (!(is_asap_ && visit_cubes(timing, cube, met, true))) visit_cubes(timing, cube, met, false);
  }

  bool visit_cubes(const TimingState& timing, const Cube& given, std::int64_t met, bool wants_only_cheapest) {
    struct NextTiming {
      std::string signature;
      std::optional<TimingState> timing;
      std::string bytes;
    };
    std::vector<NextTiming> next_timings;
    bool has_any = false;
    for (const Cube& cube : generator_.cube_solver_.solve(given, wants_only_cheapest)) {
      report_work(copy_cost_ + next_timings.size() / 16);
      std::string signature;
      for (const ClockId variable : generator_.timing_variables_) signature += cube[variable];
      auto next_timing = std::ranges::find(next_timings, signature, &NextTiming::signature);
      if (next_timing == next_timings.end()) {
        next_timing = next_timings.insert(next_timing, {std::move(signature), timing});
        if (!generator_.finish_instant(*next_timing->timing, rules_, cube, tick_outcomes_))
          next_timing->timing.reset();
        if (VarintWriter writer(next_timing->bytes); next_timing->timing) next_timing->timing->write(writer);
      }
      if (!next_timing->timing || !compute_score(cube, *next_timing->timing, met)) continue;
      state_.clear();
      VarintWriter writer(state_);
      model_.control.advance(control_state_, cube, given_, is_asap_, writer);
      visit_({state_ += next_timing->bytes, cube, tick_outcomes_, score_,
              next_timing->timing->is_finished(model_), next_timing->timing->is_uncertain,
              !next_timing->timing->residual.empty()});
      has_any = has_successor_ = true;
      max_met_ = std::max(max_met_, met);
    }
    return has_any;
  }

  /// Computes the score of a successor. Returns false if a policy forbids the successor.
  bool compute_score(const Cube& cube, const TimingState& timing, std::int64_t met) {
    const auto count = [&](char value) {
      return std::ranges::count(std::string_view(cube).substr(0, model_.clocks.size()), value);
    };
    score_.clear();
    for (const TeslPolicy policy : rules_.policies) {
      switch (policy) {
        case TeslPolicy::Asap: {
          const AsapCost cost = model_.control.clauses().cost_of(cube);
          score_.insert(score_.end(), {must_not_meet_.empty() ? 0 : 1, met, -cost[TickLeftPending],
                                       -cost[DelayStarted], -cost[Tick], -cost[NonRetroactiveTick]});
          break;
        }
        case TeslPolicy::MinimizeTicks: score_.emplace_back(-count(tick_present)); break;
        case TeslPolicy::MaximizeReactiveness:
        case TeslPolicy::LexicographicPriority: score_.emplace_back(count(tick_present)); break;
        case TeslPolicy::MinimizeAbsence: score_.emplace_back(-count(tick_absent)); break;
        case TeslPolicy::MaximizeAbsence: score_.emplace_back(count(tick_absent)); break;
        case TeslPolicy::MinimizeFloatingTicks: score_.emplace_back(-std::ssize(timing.pending)); break;
        case TeslPolicy::MinimizeUnsolvedAffine:
          score_.emplace_back(std::ranges::count_if(timing.zones, [](const Zone& zone) {
            return zone.exact_difference(Zone::now, Zone::origin).has_value();
          }));
          break;
        case TeslPolicy::SpeedupEventOcc: score_next_date(timing); break;
        case TeslPolicy::NoEmptyInstants:
          if (count(tick_present) == 0) return false;
          break;
      }
    }
    return true;
  }

  /// Scores the earliest known date of a pending tick. A later date is better, and having none is best.
  void score_next_date(const TimingState& timing) {
    std::optional<Rational> first;
    for (const PendingTick& tick : timing.pending) {
      const PendingTickKind& tick_kind = model_.tick_kinds[tick.kind];
      if (!tick_kind.group || tick.point != Zone::origin) continue;
      const TagMapping& mapping = *model_.tag_layout.mappings[tick_kind.measuring_clock];
      const Rational date = mapping.factor * tick.offset + mapping.offset;
      first = std::min(date, first.value_or(date));
    }
    score_.insert(score_.end(), {first ? 0 : 1, first.value_or(0)});
  }

  TeslSuccessorGenerator& generator_;
  const TeslModel& model_;
  const InstantRules& rules_;
  const Visit& visit_;
  bool is_asap_, meets_eagerly_;
  std::string_view control_state_;
  Cube given_;
  TimingState start_;
  std::vector<std::size_t> undecided_ticks_;  // The pending ticks that may have an outcome other than Kept.
  std::vector<bool> may_be_due_at_start_;     // For each pending tick, before any outcome is chosen.
  std::vector<bool> must_not_meet_;           // For each pending tick, whether it must not be met.
  std::int64_t may_be_met_ = 0, max_met_ = 0;
  std::uint64_t copy_cost_ = 1;
  bool has_successor_ = false;
  std::string tick_outcomes_, state_;
  PolicyScore score_;
};

TeslSuccessorGenerator::TeslSuccessorGenerator(std::shared_ptr<const TeslModel> model)
    : model_(std::move(model)), cube_solver_(model_->control.clauses()), tag_solver_(*model_) {
  for (const ControlAutomaton::DelayStart& start : model_->control.delay_starts())
    timing_variables_.push_back(start.is_started);
  for (const TagEquation& equation : model_->tag_layout.equations) {
    if (equation.relation->condition) timing_variables_.push_back(*equation.relation->condition);
  }
}

std::string TeslSuccessorGenerator::initial() const {
  std::string state = model_->control.initial();
  VarintWriter writer(state);
  TimingState::initial(*model_).write(writer);
  return state;
}

void TeslSuccessorGenerator::expand(std::string_view state, const InstantRules& rules, const Visit& visit,
                                    bool meets_eagerly) {
  Expansion(*this, state, rules, visit, meets_eagerly).run();
}

bool TeslSuccessorGenerator::begin_instant(TimingState& timing, const InstantRules& rules) const {
  return timing.begin_instant(*model_, rules) &&
         std::ranges::all_of(rules.scenario.tags, [&](const auto& given) {
           const TagMapping& mapping = *model_->tag_layout.mappings[given.first];
           return !model_->tag_layout.groups[mapping.group].has_zone ||
                  timing.fix_date(
                      *model_, mapping.group,
                      mapping.variable_at(rules.given_tag(model_->clocks[given.first], given.second)), rules);
         });
}

bool TeslSuccessorGenerator::apply_outcome(TimingState& timing, std::size_t tick_index,
                                           TickOutcome outcome) const {
  const PendingTick& tick = timing.pending[tick_index];
  const std::optional<TagGroupId>& group = model_->tick_kinds[tick.kind].group;
  if (!group || outcome == Kept) return true;
  return outcome == Cancelled ? timing.bound_now(*model_, *group, tick.point, tick.offset, true)
                              : timing.fix_now(*model_, *group, tick.point, tick.offset);
}

bool TeslSuccessorGenerator::finish_instant(TimingState& timing, const InstantRules& rules, const Cube& cube,
                                            std::string_view tick_outcomes) {
  const TeslModel& model = *model_;
  if (model.has_equations && !tag_solver_.solve(timing, rules, cube)) return false;
  for (std::size_t i = 0; i < tick_outcomes.size(); ++i) {
    if (tick_outcomes[i] == Met && timing.pending[i].later_dates > 0)
      timing.pending.push_back(next_in_queue(model, timing.pending[i]));
  }
  std::erase_if(timing.pending, [&, first = timing.pending.data()](const PendingTick& tick) {
    const auto i = static_cast<std::size_t>(&tick - first);
    return i < tick_outcomes.size() && (tick_outcomes[i] == Met || tick_outcomes[i] == Cancelled);
  });
  for (std::size_t i = 0; i < model.delays.size(); ++i) {
    if (cube[model.control.delay_starts()[i].is_started] != tick_present) continue;
    const auto& [tick_kind, delay] = model.delays[i];
    if (delay < 0 && model.tag_layout.groups[*model.tick_kinds[tick_kind].group].never_decreases)
      return false;
    timing.pending.push_back({tick_kind, Zone::now, delay, rules.instant, delay});
  }
  timing.normalize(model, rules.instant);
  if (rules.omits_later_dates && model.may_omit_dates_after(rules.instant)) timing.omit_later_dates(model);
  return true;
}

std::vector<PendingTick> TeslSuccessorGenerator::replay_step(TimingState& timing, const InstantRules& rules,
                                                             const Cube& cube,
                                                             std::string_view tick_outcomes) {
  std::vector<PendingTick> met;
  // A step that has listed all dates has an outcome for each of them.
  if (timing.pending.size() < tick_outcomes.size()) timing.restore_later_dates(*model_);
  bool is_consistent = begin_instant(timing, rules) && timing.pending.size() == tick_outcomes.size();
  for (std::size_t i = 0; i < tick_outcomes.size() && is_consistent; ++i) {
    is_consistent = apply_outcome(timing, i, static_cast<TickOutcome>(tick_outcomes[i]));
    if (tick_outcomes[i] == Met || tick_outcomes[i] == KeptDespiteReset) met.push_back(timing.pending[i]);
  }
  ensure(is_consistent && finish_instant(timing, rules, cube, tick_outcomes),
         "a step of a run cannot be made again");
  return met;
}

}  // namespace assay::tesl
