#include "kernel/testgen/unit_solver.h"

#include <algorithm>
#include <utility>

#include "kernel/reach/distance.h"

namespace assay::testgen {
namespace {

using reach::Flows;
using reach::Wish;
using smt::Prober;
using Owner = Anatomy::Owner;

constexpr double operations_to_mend = 5e6;
constexpr double tries_to_show = 200;
constexpr double usual_size = 10;  // The scale of random changes to a value with a wide range.

ir::ProcedureId unit_of(const Anatomy& anatomy, const Owner& owner) {
  return owner.kind == Owner::Kind::Module ? *anatomy.modules[owner.place].procedure
                                           : anatomy.instances[anatomy.instance_of(owner)].tick;
}

}  // namespace

UnitSolver::UnitSolver(const Rig& rig, const Decision& decision, std::vector<ir::Range> ranges,
                       const smt::Patience& patience)
    : rig_(rig),
      model_(rig.anatomy().model),
      decision_(decision),
      patience_(patience),
      code_(reach::call_of(unit_of(rig.anatomy(), decision.owner))),
      footprint_(rig.anatomy(), code_),
      ranges_(std::move(ranges)),
      bench_(model_),
      most_trials_(std::min(operations_to_mend / reach::cost_of(model_, code_), 2000.0) + 20) {
  const Anatomy& anatomy = rig.anatomy();
  if (decision.owner.kind == Owner::Kind::Mode) {
    const Anatomy::Mode& mode = anatomy.modes[decision.owner.place];
    ranges_[index(*anatomy.instances[mode.instance].mode)] = {static_cast<double>(mode.first_leaf),
                                                              static_cast<double>(mode.last_leaf)};
  }
  std::ranges::copy_if(footprint_.read, std::back_inserter(movable_),
                       [&](ir::VarId id) { return !ranges_[index(id)].is_point(); });
  for (const ir::Draw& draw : footprint_.draws) movable_.push_back(draw.variable);
}

Prober& UnitSolver::prober(Flows flows) {
  if (rig_.anatomy().flows.empty()) flows = Flows::Still;
  if (!probers_.contains(flows))
    probers_.try_emplace(flows, model_, premises_of(rig_.anatomy(), footprint_, ranges_, flows), patience_)
        .first->second.append(code_);
  return probers_.at(flows);
}

/// Returns whether the code has faulted.
bool UnitSolver::run(ir::StateView state) {
  reach::Settings draws(footprint_.draws.size());
  std::ranges::transform(footprint_.draws, draws.begin(),
                         [&](const ir::Draw& d) { return std::pair(d.variable, state[index(d.variable)]); });
  bench_.restore(state);
  return bench_.run(code_, draws).has_value();
}

/// If `flips_decision` is set, the code continues as if the decision had the other outcome.
UnitSolver::Trial UnitSolver::try_out(const Wish& wish, ir::StateView state, bool overrules) {
  --trials_left_;
  Trial trial;
  bench_.restore(state);
  if (!std::ranges::all_of(footprint_.facts, [&](ir::ExprId fact) { return bench_.holds(fact); }))
    return trial;
  bench_.watch([&](ir::SiteId site) {
    const auto sight = std::ranges::find(wish, site, &ir::Sight::site);
    if (sight == wish.end() || trial.distance == 0) return;
    trial.distance =
        std::min(trial.distance, reach::distance_to(model_.expressions, sight->condition, bench_.state()));
    if (trial.distance > 0) return;
    const Anatomy::Evaluation& evaluation =
        *std::ranges::find(decision_.evaluations, site, &Anatomy::Evaluation::site);
    trial.vector = vector_at(decision_, evaluation, bench_);
    if (overrules) bench_.set(evaluation.verdict, 1 - bench_[evaluation.verdict]);
  });
  const bool has_faulted = run(state);
  bench_.watch({});
  trial.is_spoilt = has_faulted && (!may_fault_ || overrules);
  return trial;
}

ir::Value UnitSolver::fit(ir::VarId id, ir::Value value) const {
  if (model_[id].type != ir::Type::Real || model_[id].is_whole) value = std::round(value) + 0.0;
  value = std::clamp(value, ranges_[index(id)].low, ranges_[index(id)].high);
  return model_[id].is_single ? static_cast<float>(value) : value;
}

ir::State UnitSolver::guess_from(const std::optional<Prober::Solution>& solution) const {
  ir::State state = solution ? solution->start : model_.initial_state();
  for (const auto& [id, value] : solution ? solution->steps.front().draws : reach::Settings{})
    state[index(id)] = value;
  for (const std::vector<ir::VarId>* variables : {&footprint_.read, &movable_}) {
    for (const ir::VarId id : *variables) state[index(id)] = fit(id, state[index(id)]);
  }
  return state;
}

/// The secant method on one variable: if a step reduces the distance, the slope predicts the rest of the way.
bool UnitSolver::descend(const Wish& wish, ir::VarId id, ir::State& state, Trial& best) {
  const auto move_by = [&](double step) {
    const ir::Value old = std::exchange(state[index(id)], fit(id, state[index(id)] + step));
    if (state[index(id)] != old) {
      if (Trial trial = try_out(wish, state); trial.is_better_than(best)) {
        best = std::move(trial);
        return true;
      }
    }
    state[index(id)] = old;
    return false;
  };
  const double size = std::abs(state[index(id)]);
  const double finest = model_[id].type != ir::Type::Real || model_[id].is_whole
                            ? 1
                            : std::max(size, 1e-3) * (model_[id].is_single ? 0x1p-23 : 0x1p-52);
  const double before = best.distance;
  for (const double length : {before, before / 8, 1e-3 * std::max(size, 1.0), finest}) {
    for (const double step : {std::max(length, finest), -std::max(length, finest)}) {
      if (!std::isfinite(step) || !move_by(step)) continue;
      const double rest = step * best.distance / (before - best.distance);
      if (best.distance > 0 && std::isfinite(rest)) move_by(rest);
      return true;
    }
  }
  return false;
}

void UnitSolver::shake(ir::State& state, const std::vector<ir::VarId>& variables, double share) {
  for (const ir::VarId id : variables) {
    if (chance_.uniform() >= share) continue;
    const ir::Range& range = ranges_[index(id)];
    const bool is_wide = range.high - range.low > 1e6;
    const double value = is_wide ? state[index(id)] + usual_size * chance_.normal()
                                 : range.low + (range.high - range.low) * chance_.uniform();
    state[index(id)] = fit(id, std::round(value * 100) / 100 + 0.0);
  }
}

/// A test is of little use if it expects the same values for both outcomes of the decision.
bool UnitSolver::shows_outcome(const Wish& wish, ir::StateView state) {
  const bool faults_otherwise = try_out(wish, state, true).is_spoilt;
  const ir::State otherwise(bench_.state().begin(), bench_.state().end());
  return run(state) != faults_otherwise || std::ranges::any_of(footprint_.written, [&](ir::VarId id) {
           return rig_.is_observed(id) &&
                  std::abs(bench_[id] - otherwise[index(id)]) > 1e-6 * std::max(std::abs(bench_[id]), 1.0);
         });
}

std::optional<UnitSolver::Point> UnitSolver::mend(const Wish& wish, ir::State state) {
  trials_left_ = most_trials_;
  Trial best = try_out(wish, state);
  while (!best.is_perfect() && trials_left_ > 0) {
    bool has_gained = false;
    for (auto id = movable_.begin(); id != movable_.end() && !best.is_perfect() && trials_left_ > 0; ++id) {
      while (!best.is_perfect() && trials_left_ > 0 && descend(wish, *id, state, best)) has_gained = true;
    }
    for (int i = 0; i < 20 && !has_gained && !best.is_perfect(); ++i) {
      ir::State other = state;
      shake(other, movable_, 2.0 / static_cast<double>(movable_.size() + 1));
      if (Trial trial = try_out(wish, other); !best.is_better_than(trial))
        std::tie(state, best) = std::pair(other, trial);
    }
  }
  if (!best.is_perfect()) return std::nullopt;

  std::vector<ir::VarId> variables = movable_;
  std::ranges::set_difference(footprint_.written, footprint_.read, std::back_inserter(variables));
  if (shows_outcome(wish, state)) return Point{state, best.vector};
  for (trials_left_ = std::min(most_trials_, tries_to_show); trials_left_ > 0;) {
    ir::State other = state;
    shake(other, variables, chance_.uniform());
    if (const Trial trial = try_out(wish, other); trial.is_perfect() && shows_outcome(wish, other))
      return Point{other, trial.vector};
  }
  return Point{state, best.vector};
}

UnitSolver::Result UnitSolver::find(const Wish& wish) {
  const auto confirms = [&](const Prober::Solution& solution) {
    return try_out(wish, guess_from(solution)).is_perfect();
  };
  for (const Prober::Ending ending : {Prober::Ending::WithoutFault, Prober::Ending::Any}) {
    may_fault_ = ending == Prober::Ending::Any;
    Prober::Reply reply = prober(Flows::Still).find(wish, ending, confirms);
    if (reply.answer == Prober::Answer::Impossible && !rig_.anatomy().flows.empty())
      reply = prober(Flows::Free).find(wish, ending, confirms);
    if (reply.answer == Prober::Answer::Impossible && may_fault_) return {std::nullopt, true};
    if (reply.answer == Prober::Answer::Impossible) continue;
    if (std::optional<Point> point = mend(wish, guess_from(reply.solution))) return {std::move(point)};
  }
  return {};
}

bool UnitSolver::is_impossible(const Wish& wish) {
  return prober(Flows::Free)
             .find(wish, Prober::Ending::Any, [](const Prober::Solution&) { return false; })
             .answer == Prober::Answer::Impossible;
}

Case UnitSolver::record(const Point& point) {
  const Anatomy& anatomy = rig_.anatomy();
  const bool is_call = decision_.owner.kind == Owner::Kind::Module;
  Step step{.faults = run(point.state)};
  for (std::uint32_t i = 0; i < point.state.size(); ++i) {
    const ir::VarId id{i};
    const bool is_read = model_[id].is_declared() && std::ranges::binary_search(footprint_.read, id);
    if (is_read || (model_[id].role != ir::Role::Scratch && point.state[i] != model_[id].initial))
      step.inputs.push_back(rig_.spell(id, point.state[i]));
  }
  std::ranges::copy(rig_.spell_draws(bench_.drawn()), std::back_inserter(step.inputs));
  for (const ir::VarId id : footprint_.written) {
    if (rig_.is_observed(id)) step.expected.push_back(rig_.spell(id, bench_[id]));
  }
  return {.kind = is_call ? Case::Kind::Call : Case::Kind::Tick,
          .subject = is_call ? anatomy.name_of(decision_.owner)
                             : anatomy.instances[anatomy.instance_of(decision_.owner)].name,
          .steps = {std::move(step)},
          .conditions = point.vector,
          .outcome = *value_of(decision_.junction, point.vector)};
}

}  // namespace assay::testgen
