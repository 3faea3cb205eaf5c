#include "kernel/smc/methods/importance_splitting.h"

#include <algorithm>
#include <map>

#include "kernel/ir/expr_handle.h"
#include "kernel/logic/clock_expressions.h"
#include "kernel/simulation/random_stream.h"
#include "kernel/smc/methods/importance_function.h"

namespace assay::methods {
namespace {

using ir::ExprHandle;

constexpr std::size_t max_levels = 400;
constexpr std::uint32_t min_runs_to_place_level = 512;
constexpr std::uint32_t max_runs_per_level = 1U << 22U;
constexpr std::size_t min_passing_runs = 24;

/// Extends the monitor. Its value becomes the highest importance so far, and `triggered` means that it paused
/// the run.
void pause_at_threshold(RareEventProgram& split, ir::ExprId importance, std::uint32_t max_steps) {
  ir::Program& program = split.program;
  ir::Model& model = program.model;
  ir::ExprPool& pool = model.expressions;
  ir::Monitor& monitor = program.monitors.front();
  monitor.value = model.add({"peak", ir::Type::Real, {}, -ir::max_real});
  monitor.triggered = model.add({"paused", ir::Type::Bool, {0, 1}});
  const ExprHandle now{pool, importance};
  const ExprHandle peak{pool, model.read(*monitor.value)};
  const ExprHandle threshold{pool, model.read(split.method_parameter)};

  ExprHandle may_go_on = !ExprHandle{pool, logic::ClockExpressions(program).has_made_steps(max_steps)};
  if (const std::optional<ir::VarId> fault = model.fault())
    may_go_on = may_go_on && !ExprHandle{pool, model.read(*fault)};
  const ir::Block pause{{ir::Assignment{*monitor.triggered, pool.boolean(true)}},
                        {ir::Decide{pool.boolean(false)}}};
  monitor.on_state =
      monitor.on_state +
      ir::Block{{ir::Assignment{*monitor.value, select(peak < now && now < ir::max_real, now, peak).id}},
                {ir::If{(threshold <= peak && may_go_on).id, pause}}};
  if (!monitor.bscc_rule) return;
  // The step at which a BSCC is detected must not affect whether a run is paused.
  const std::vector<ir::VarId> read = pool.variables_read({importance});
  if (read.empty() || index(read.back()) < program.state_size) {
    monitor.bscc_rule->escape = (ExprHandle{pool, monitor.bscc_rule->escape} || threshold <= now).id;
  } else {
    monitor.bscc_rule.reset();
  }
}

/// The state in which a run passed a threshold.
struct EntranceState {
  ir::State state;  ///< Empty for the initial state, and for a run that has reached the rare event.
  double peak = -ir::max_real;  ///< The highest importance so far. Infinite once the rare event is reached.
};

/// One pass through the levels. The runs of each level are divided evenly among its entrance states, and a
/// random offset assigns the remainder.
class SplittingReplication {
 public:
  SplittingReplication(BatchSimulator& simulator, ir::VarId threshold, bool is_complement, StreamPhase phase,
                       std::uint64_t number)
      : simulator_(simulator),
        threshold_(threshold),
        hit_(hit_verdict(is_complement)),
        phase_(phase),
        number_(number) {}

  /// Returns the highest importance that each run reaches when no threshold pauses it.
  std::vector<double> peaks(std::uint32_t runs) {
    std::vector<double> found(runs, ir::infinity);
    make_runs(
        {ir::infinity, runs}, [](std::uint32_t, const EntranceState&) {},
        [&](std::uint32_t run, const simulation::RunOutcome& outcome) {
          if (outcome.verdict != hit_) found[run] = outcome.value;
        });
    return found;
  }

  /// Simulates one level. The runs that pass give the next entrance states. Returns the number of undecided
  /// runs.
  std::uint32_t run_level(const SplittingLevel& level) {
    std::map<std::uint32_t, EntranceState> passed;
    std::uint32_t undecided = 0;
    make_runs(
        level, [&](std::uint32_t run, const EntranceState& entry) { passed[run] = entry; },
        [&](std::uint32_t run, const simulation::RunOutcome& outcome) {
          if (outcome.triggered) {
            passed[run] = {simulator_.last_state(), outcome.value};
          } else if (outcome.verdict == hit_) {
            passed[run] = {{}, ir::infinity};
          } else if (outcome.verdict == simulation::RunVerdict::Undecided) {
            ++undecided;
          }
        });
    entrance_states_.clear();
    for (auto& [run, entry] : passed) entrance_states_.push_back(std::move(entry));
    ++level_;
    return undecided;
  }

  std::size_t entrance_count() const { return entrance_states_.size(); }
  /// Returns the runs and steps so far. The sample's value is not set.
  const WeightedSample& cost() const { return cost_; }

 private:
  void make_runs(const SplittingLevel& level,
                 const std::function<void(std::uint32_t, const EntranceState&)>& on_already_passed,
                 const std::function<void(std::uint32_t, const simulation::RunOutcome&)>& record) {
    const auto count = static_cast<std::uint32_t>(entrance_states_.size());
    const std::uint32_t offset =
        simulation::RandomStream(simulator_.seed(), number_, encode_phase(phase_, level_, UINT32_MAX))
            .uniform_below(count);
    const auto entry_of = [&](std::uint32_t run) -> const EntranceState& {
      return entrance_states_[(offset + run) % count];
    };
    std::vector<std::uint32_t> runs_to_simulate;
    for (std::uint32_t run = 0; run < level.runs; ++run) {
      if (entry_of(run).peak >= level.threshold) {
        on_already_passed(run, entry_of(run));
      } else {
        runs_to_simulate.push_back(run);
      }
    }
    const std::array<simulation::VariableValue, 2> settings{
        {{threshold_, level.threshold}, {*simulator_.program().monitors.front().triggered, 0}}};
    cost_.runs += runs_to_simulate.size();
    simulator_.run(
        runs_to_simulate.size(),
        [&](std::uint64_t i) {
          const ir::State& resume_state = entry_of(runs_to_simulate[i]).state;
          return simulation::RunStart{number_, encode_phase(phase_, level_, runs_to_simulate[i]),
                                      resume_state, std::span(settings).first(resume_state.empty() ? 1 : 2)};
        },
        [&](std::uint64_t i, const simulation::RunOutcome& outcome) {
          const ir::State& resume_state = entry_of(runs_to_simulate[i]).state;
          cost_.steps +=
              outcome.steps -
              (resume_state.empty()
                   ? 0
                   : static_cast<std::uint32_t>(resume_state[index(simulator_.program().counters.steps)]));
          cost_.faulted = cost_.faulted || outcome.faulted;
          record(runs_to_simulate[i], outcome);
        });
  }

  BatchSimulator& simulator_;
  ir::VarId threshold_;
  simulation::RunVerdict hit_;
  StreamPhase phase_;
  std::uint64_t number_;
  std::uint32_t level_ = 0;
  std::vector<EntranceState> entrance_states_{{}};
  WeightedSample cost_;
};

/// A threshold, and the fraction of the pilot's runs that passed it.
struct PilotLevel {
  double threshold, pass_fraction;
};

/// Returns the highest threshold that a fifth of the runs reach, and how many reach it. If more than three
/// quarters reach it, the next higher peak is used. `peaks` must be in descending order.
std::pair<double, std::size_t> next_threshold(const std::vector<double>& peaks) {
  const auto reaching = [&](double threshold) {
    return static_cast<std::size_t>(std::ranges::upper_bound(peaks, threshold, std::greater{}) -
                                    peaks.begin());
  };
  const auto above = [&](double threshold) {
    return static_cast<std::size_t>(std::ranges::lower_bound(peaks, threshold, std::greater{}) -
                                    peaks.begin());
  };
  const double threshold = peaks[peaks.size() / 5];
  if (std::isinf(threshold) || reaching(threshold) <= peaks.size() * 3 / 4)
    return {threshold, reaching(threshold)};
  return {above(threshold) > 0 ? peaks[above(threshold) - 1] : threshold, above(threshold)};
}

}  // namespace

std::optional<RareEventProgram> make_splitting_program(const QueryContext& context, const Tuning& tuning) {
  ir::Model model = context.model;
  apply_scheduler(model, tuning);
  const ir::VarId threshold = model.add({"", ir::Type::Real, {}, ir::infinity, ir::Role::Parameter});
  RareEventProgram split{ir::Program(std::move(model)), threshold};
  const RareTarget target = rare_target(context, tuning.is_complement, split.program.model);
  const std::optional<ir::ExprId> importance =
      make_importance_function(tuning.importance, context, target, split.program);
  if (!importance) return std::nullopt;
  add_monitor(split.program, context.query, context.horizon, context.span);
  pause_at_threshold(split, *importance, context.rules.max_steps);
  return split;
}

std::vector<SplittingLevel> find_levels(BatchSimulator& simulator, ir::VarId threshold_parameter,
                                        bool is_complement, double work_per_level) {
  SplittingReplication replication(simulator, threshold_parameter, is_complement, StreamPhase::LevelPlacement,
                                   0);
  const auto work = [&] {
    return simulator.work(static_cast<double>(replication.cost().runs),
                          static_cast<double>(replication.cost().steps));
  };
  std::vector<PilotLevel> pilot_levels;
  while (pilot_levels.empty() || std::isfinite(pilot_levels.back().threshold)) {
    if (pilot_levels.size() == max_levels) return {};
    const double work_before = work();
    for (std::uint32_t runs = min_runs_to_place_level;; runs *= 4) {
      std::vector<double> peaks = replication.peaks(runs);
      std::ranges::sort(peaks, std::greater{});
      const auto [threshold, passing] = next_threshold(peaks);
      const bool is_budget_spent =
          runs * 4 > max_runs_per_level || 4 * (work() - work_before) > work_per_level;
      if (passing < min_passing_runs && !is_budget_spent) continue;
      if (passing < min_passing_runs / 8) return {};
      replication.run_level({threshold, runs});
      if (replication.entrance_count() == 0) return {};
      pilot_levels.push_back({threshold, static_cast<double>(replication.entrance_count()) / runs});
      break;
    }
  }
  // If this many runs pass each level, the variance of a replication is about mean^2 / 8.
  const double passing = std::clamp(8 * static_cast<double>(pilot_levels.size()), 64.0, 256.0);
  std::vector<SplittingLevel> levels;
  levels.reserve(pilot_levels.size());
  for (const auto& [threshold, pass_fraction] : pilot_levels)
    levels.push_back({threshold, static_cast<std::uint32_t>(std::min<double>(
                                     std::ceil(passing / pass_fraction), max_runs_per_level))});
  return levels;
}

WeightedSample run_replication(BatchSimulator& simulator, ir::VarId threshold, const Tuning& tuning,
                               std::uint64_t number, StreamPhase phase) {
  SplittingReplication replication(simulator, threshold, tuning.is_complement, phase, number);
  double probability = 1;
  double undecided = 0;
  for (const SplittingLevel& level : tuning.levels) {
    undecided += probability * replication.run_level(level) / level.runs;
    probability *= static_cast<double>(replication.entrance_count()) / level.runs;
    if (replication.entrance_count() == 0) break;
  }
  WeightedSample sample = replication.cost();
  sample.value = probability;
  sample.undecided = undecided;
  return sample;
}

}  // namespace assay::methods
