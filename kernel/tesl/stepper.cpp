#include "kernel/tesl/stepper.h"

#include <algorithm>

#include "kernel/tesl/stop.h"

namespace assay::tesl {

/// Enumerates the successors of one state in three stages: the outcome of each pending tick, then the cubes
/// that are consistent with those outcomes, and then the tags.
class Stepper::Expansion {
 public:
  Expansion(Stepper& stepper, std::string_view state, const Rules& rules, const Visit& visit,
            bool skips_delays)
      : stepper_(stepper),
        model_(*stepper.model_),
        rules_(rules),
        visit_(visit),
        is_asap_(rules.is_asap()),
        skips_delays_(skips_delays) {
    control_ = state.substr(0, model_.control.raise_flags(state, rules.instant, is_asap_, given_));
    Reader reader(state.substr(control_.size()));
    start_ = Timing::read(model_, reader);
    work_of_a_copy_ = 1 + (state.size() + given_.size()) / 32;
  }

  void run() {
    if (!std::ranges::all_of(rules_.scenario.literals,
                             [&](Literal literal) { return settle(given_, literal); }) ||
        !stepper_.begin(start_, rules_))
      return;
    fates_.assign(start_.owed.size(), Kept);
    for (std::size_t i = 0; i < start_.owed.size(); ++i) {
      const bool may_be_due = start_.may_be_due(model_, start_.owed[i]);
      if (may_be_due || model_.debts[start_.owed[i].debt].reset) open_.push_back(i);
      may_be_met_ += may_be_due ? 1 : 0;
    }
    if (is_asap_ && !rules_.until.empty() && stops_alone()) return;
    decide(0, start_, given_, 0, may_be_met_);
  }

 private:
  /// If a step can meet a pending tick of a clock of `@run until`, it meets no other pending tick at that
  /// instant. Returns whether there is such a step.
  bool stops_alone() {
    const auto is_stop = [&](std::size_t i) {
      return std::ranges::count(rules_.until, model_.debts[start_.owed[i].debt].target) > 0;
    };
    if (std::ranges::none_of(
            open_, [&](std::size_t i) { return is_stop(i) && start_.may_be_due(model_, start_.owed[i]); }))
      return false;
    barred_.resize(start_.owed.size());
    for (const std::size_t i : open_) barred_[i] = !is_stop(i);
    most_met_ = 1;
    decide(0, start_, given_, 0, may_be_met_);
    barred_.clear();
    most_met_ = 0;
    return has_successor_;
  }

  void decide(std::size_t depth, const Timing& timing, const Cube& cube, std::int64_t met,
              std::int64_t may_be_met) {
    if (is_asap_ && met + may_be_met < most_met_) return;
    report_work(work_of_a_copy_);
    if (depth == open_.size()) {
      choose_cubes(timing, cube, met);
      return;
    }
    const std::size_t place = open_[depth];
    const Owed& tick = start_.owed[place];
    const Debt& debt = model_.debts[tick.debt];
    const std::int64_t rest = may_be_met - (start_.may_be_due(model_, tick) ? 1 : 0);
    const auto try_fate = [&](Fate fate, std::optional<Literal> literal) {
      if (is_asap_ && met + rest + (fate == Met ? 1 : 0) < most_met_) return;
      Cube next_cube = cube;
      if (literal && !settle(next_cube, *literal)) return;
      fates_[place] = fate;
      if (fate == Kept) {
        decide(depth + 1, timing, next_cube, met, rest);
      } else if (Timing next = timing; stepper_.suffer(next, place, fate)) {
        decide(depth + 1, next, next_cube, met + (fate == Met ? 1 : 0), rest);
      }
    };
    const bool may_be_due = timing.may_be_due(model_, tick);
    if (may_be_due && (barred_.empty() || !barred_[place])) try_fate(Met, Literal{debt.target, true});
    if (skips_delays_ && cube[debt.target] == ticks && is_due(timing, tick)) return;
    try_fate(Kept, debt.reset ? std::optional(Literal{*debt.reset, false}) : std::nullopt);
    if (debt.reset) try_fate(Cancelled, Literal{*debt.reset, true});
    if (debt.reset && may_be_due) try_fate(KeptAtItsDate, Literal{*debt.reset, true});
  }

  bool is_due(const Timing& timing, const Owed& tick) const {
    const std::optional<GroupId>& group = model_.debts[tick.debt].group;
    return !group || timing.zones[model_.zone_of[*group]].distance(Zone::now, tick.point) == tick.offset;
  }

  /// Under `asap`, the cheapest cubes are the best, unless their tags have no solution.
  void choose_cubes(const Timing& timing, const Cube& cube, std::int64_t met) {
    if (!(is_asap_ && visit_cubes(timing, cube, met, true))) visit_cubes(timing, cube, met, false);
  }

  bool visit_cubes(const Timing& timing, const Cube& given, std::int64_t met, bool wants_only_cheapest) {
    struct Sequel {
      std::string signature;
      std::optional<Timing> timing;
      std::string bytes;
    };
    std::vector<Sequel> sequels;
    bool has_any = false;
    for (const Cube& cube : stepper_.cubes_.solve(given, wants_only_cheapest)) {
      report_work(work_of_a_copy_ + sequels.size() / 16);
      std::string signature;
      for (const Clock variable : stepper_.timed_variables_) signature += cube[variable];
      auto sequel = std::ranges::find(sequels, signature, &Sequel::signature);
      if (sequel == sequels.end()) {
        sequel = sequels.insert(sequel, {std::move(signature), timing});
        if (!stepper_.finish(*sequel->timing, rules_, cube, fates_)) sequel->timing.reset();
        if (Writer writer(sequel->bytes); sequel->timing) sequel->timing->write(writer);
      }
      if (!sequel->timing || !rate(cube, *sequel->timing, met)) continue;
      state_.clear();
      Writer writer(state_);
      model_.control.advance(control_, cube, given_, is_asap_, writer);
      visit_({state_ += sequel->bytes, cube, fates_, score_, sequel->timing->is_finished(model_),
              sequel->timing->is_doubtful, !sequel->timing->residue.empty()});
      has_any = has_successor_ = true;
      most_met_ = std::max(most_met_, met);
    }
    return has_any;
  }

  /// Computes the score of a successor. Returns false if a policy forbids the successor.
  bool rate(const Cube& cube, const Timing& timing, std::int64_t met) {
    const auto count = [&](char value) {
      return std::ranges::count(std::string_view(cube).substr(0, model_.clocks.size()), value);
    };
    score_.clear();
    for (const Policy policy : rules_.policies) {
      switch (policy) {
        case Policy::Asap: {
          const Cost cost = model_.control.clauses().cost_of(cube);
          score_.insert(score_.end(), {barred_.empty() ? 0 : 1, met, -cost[TickLeftOwed], -cost[DelayStarted],
                                       -cost[Tick], -cost[TickInThePresent]});
          break;
        }
        case Policy::MinimizeTicks: score_.emplace_back(-count(ticks)); break;
        case Policy::MaximizeReactiveness:
        case Policy::LexicographicPriority: score_.emplace_back(count(ticks)); break;
        case Policy::MinimizeAbsence: score_.emplace_back(-count(is_absent)); break;
        case Policy::MaximizeAbsence: score_.emplace_back(count(is_absent)); break;
        case Policy::MinimizeFloatingTicks: score_.emplace_back(-std::ssize(timing.owed)); break;
        case Policy::MinimizeUnsolvedAffine:
          score_.emplace_back(std::ranges::count_if(timing.zones, [](const Zone& zone) {
            return zone.distance(Zone::now, Zone::origin).has_value();
          }));
          break;
        case Policy::SpeedupEventOcc: rate_next_date(timing); break;
        case Policy::NoEmptyInstants:
          if (count(ticks) == 0) return false;
          break;
      }
    }
    return true;
  }

  /// Scores the earliest known date of a pending tick. A later date is better, and having none is best.
  void rate_next_date(const Timing& timing) {
    std::optional<Rational> first;
    for (const Owed& tick : timing.owed) {
      const Debt& debt = model_.debts[tick.debt];
      if (!debt.group || tick.point != Zone::origin) continue;
      const Placing& placing = *model_.scales.placings[debt.measure];
      const Rational date = placing.factor * tick.offset + placing.offset;
      first = std::min(date, first.value_or(date));
    }
    score_.insert(score_.end(), {first ? 0 : 1, first.value_or(0)});
  }

  Stepper& stepper_;
  const Model& model_;
  const Rules& rules_;
  const Visit& visit_;
  bool is_asap_, skips_delays_;
  std::string_view control_;
  Cube given_;
  Timing start_;
  std::vector<std::size_t> open_;  // The pending ticks that may have an outcome other than Kept.
  std::vector<bool> barred_;       // For each pending tick, whether it must not be met.
  std::int64_t may_be_met_ = 0, most_met_ = 0;
  std::uint64_t work_of_a_copy_ = 1;
  bool has_successor_ = false;
  std::string fates_, state_;
  Score score_;
};

Stepper::Stepper(std::shared_ptr<const Model> model)
    : model_(std::move(model)), cubes_(model_->control.clauses()), tags_(*model_) {
  for (const Control::Start& start : model_->control.starts()) timed_variables_.push_back(start.starts);
  for (const Equation& equation : model_->scales.equations) {
    if (equation.relation->condition) timed_variables_.push_back(*equation.relation->condition);
  }
}

std::string Stepper::initial() const {
  std::string state = model_->control.initial();
  Writer writer(state);
  Timing::initial(*model_).write(writer);
  return state;
}

void Stepper::expand(std::string_view state, const Rules& rules, const Visit& visit, bool skips_delays) {
  Expansion(*this, state, rules, visit, skips_delays).run();
}

bool Stepper::begin(Timing& timing, const Rules& rules) const {
  return timing.begin_instant(*model_, rules) &&
         std::ranges::all_of(rules.scenario.tags, [&](const auto& given) {
           const Placing& placing = *model_->scales.placings[given.first];
           return !model_->scales.groups[placing.group].has_zone ||
                  timing.fix_date(
                      *model_, placing.group,
                      placing.variable_at(rules.given_tag(model_->clocks[given.first], given.second)), rules);
         });
}

bool Stepper::suffer(Timing& timing, std::size_t place, Fate fate) const {
  const Owed& tick = timing.owed[place];
  const std::optional<GroupId>& group = model_->debts[tick.debt].group;
  if (!group || fate == Kept) return true;
  return fate == Cancelled ? timing.bound_now(*model_, *group, tick.point, tick.offset, true)
                           : timing.fix_now(*model_, *group, tick.point, tick.offset);
}

bool Stepper::finish(Timing& timing, const Rules& rules, const Cube& cube, std::string_view fates) {
  const Model& model = *model_;
  if (model.has_equations && !tags_.solve(timing, rules, cube)) return false;
  std::erase_if(timing.owed, [&, first = timing.owed.data()](const Owed& tick) {
    const char fate = fates[static_cast<std::size_t>(&tick - first)];
    return fate == Met || fate == Cancelled;
  });
  for (std::size_t i = 0; i < model.delays.size(); ++i) {
    if (cube[model.control.starts()[i].starts] != ticks) continue;
    const auto& [debt, delay] = model.delays[i];
    if (delay < 0 && model.scales.groups[*model.debts[debt].group].never_decreases) return false;
    timing.owed.push_back({debt, Zone::now, delay, rules.instant, delay});
  }
  timing.tidy(model, rules.instant);
  return true;
}

std::vector<Owed> Stepper::repeat(Timing& timing, const Rules& rules, const Cube& cube,
                                  std::string_view fates) {
  std::vector<Owed> met;
  bool goes_well = begin(timing, rules) && timing.owed.size() == fates.size();
  for (std::size_t i = 0; i < fates.size() && goes_well; ++i) {
    goes_well = suffer(timing, i, static_cast<Fate>(fates[i]));
    if (fates[i] == Met || fates[i] == KeptAtItsDate) met.push_back(timing.owed[i]);
  }
  ensure(goes_well && finish(timing, rules, cube, fates), "a step of a run cannot be made again");
  return met;
}

}  // namespace assay::tesl
