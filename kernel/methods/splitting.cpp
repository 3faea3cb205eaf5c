#include "kernel/methods/splitting.h"

#include <algorithm>
#include <map>

#include "kernel/ir/arithmetic.h"
#include "kernel/logic/clock_terms.h"
#include "kernel/methods/importance.h"
#include "kernel/sim/stream.h"

namespace assay::methods {
namespace {

using ir::Real;

constexpr std::size_t most_levels = 400;
constexpr std::uint32_t fewest_runs_to_set_a_bar = 512;
constexpr std::uint32_t most_runs_per_level = 1U << 22U;
constexpr std::size_t fewest_to_pass = 24;

/// Extends the monitor. Its value becomes the highest importance so far, and `triggered` means that it paused
/// the run.
void pause_at_bar(RareProgram& split, ir::ExprId importance, std::uint32_t max_steps) {
  ir::Program& program = split.program;
  ir::Model& model = program.model;
  ir::ExprPool& pool = model.expressions;
  ir::Monitor& monitor = program.monitors.front();
  monitor.value = model.add({"peak", ir::Type::Real, {}, -ir::max_real});
  monitor.triggered = model.add({"paused", ir::Type::Bool, {0, 1}});
  const Real now{pool, importance};
  const Real peak{pool, model.read(*monitor.value)};
  const Real bar{pool, model.read(split.knob)};

  Real may_go_on = !Real{pool, logic::ClockTerms(program).has_made(max_steps)};
  if (model.script) may_go_on = may_go_on && !Real{pool, model.read(model.script->fault)};
  const ir::Block pause{{ir::Assignment{*monitor.triggered, pool.boolean(true)}},
                        {ir::Decide{pool.boolean(false)}}};
  monitor.on_state =
      monitor.on_state +
      ir::Block{{ir::Assignment{*monitor.value, select(peak < now && now < ir::max_real, now, peak).id}},
                {ir::If{(bar <= peak && may_go_on).id, pause}}};
  if (!monitor.trap) return;
  // The step at which a BSCC is detected must not affect whether a run is paused.
  const std::vector<ir::VarId> read = pool.variables_read({importance});
  if (read.empty() || index(read.back()) < program.state_size) {
    monitor.trap->escape = (Real{pool, monitor.trap->escape} || bar <= now).id;
  } else {
    monitor.trap.reset();
  }
}

/// The state in which a run passed a threshold.
struct Entry {
  ir::State state;              ///< Empty for the initial state, and after the run hit the rare event.
  double peak = -ir::max_real;  ///< The highest importance so far. Infinite after a hit.
};

/// One pass through the levels. The runs of each level are divided evenly among its entrance states, and a
/// random offset assigns the remainder.
class Climb {
 public:
  Climb(Rig& rig, ir::VarId bar, bool is_complement, Phase phase, std::uint64_t number)
      : rig_(rig), bar_(bar), hit_(hit_verdict(is_complement)), phase_(phase), number_(number) {}

  /// Returns the highest importance that each run reaches when no threshold pauses it.
  std::vector<double> peaks(std::uint32_t runs) {
    std::vector<double> found(runs, ir::infinity);
    make_runs(
        {ir::infinity, runs}, [](std::uint32_t, const Entry&) {},
        [&](std::uint32_t run, const sim::Outcome& outcome) {
          if (outcome.verdict != hit_) found[run] = outcome.value;
        });
    return found;
  }

  /// Simulates one level. The runs that pass give the next entrance states. Returns the number of undecided
  /// runs.
  std::uint32_t pass(const Level& level) {
    std::map<std::uint32_t, Entry> passed;
    std::uint32_t undecided = 0;
    make_runs(
        level, [&](std::uint32_t run, const Entry& entry) { passed[run] = entry; },
        [&](std::uint32_t run, const sim::Outcome& outcome) {
          if (outcome.triggered) {
            passed[run] = {rig_.last_state(), outcome.value};
          } else if (outcome.verdict == hit_) {
            passed[run] = {{}, ir::infinity};
          } else if (outcome.verdict == sim::Verdict::Undecided) {
            ++undecided;
          }
        });
    entries_.clear();
    for (auto& [run, entry] : passed) entries_.push_back(std::move(entry));
    ++level_;
    return undecided;
  }

  std::size_t entries() const { return entries_.size(); }
  /// Returns the runs and steps so far. The sample's value is not set.
  const Weighted& cost() const { return cost_; }

 private:
  void make_runs(const Level& level, const std::function<void(std::uint32_t, const Entry&)>& is_past_already,
                 const std::function<void(std::uint32_t, const sim::Outcome&)>& record) {
    const auto count = static_cast<std::uint32_t>(entries_.size());
    const std::uint32_t offset =
        sim::Stream(rig_.seed(), number_, phase_of(phase_, level_, UINT32_MAX)).below(count);
    const auto entry_of = [&](std::uint32_t run) -> const Entry& { return entries_[(offset + run) % count]; };
    std::vector<std::uint32_t> made;
    for (std::uint32_t run = 0; run < level.runs; ++run) {
      if (entry_of(run).peak >= level.bar) {
        is_past_already(run, entry_of(run));
      } else {
        made.push_back(run);
      }
    }
    const std::array<sim::Setting, 2> settings{
        {{bar_, level.bar}, {*rig_.program().monitors.front().triggered, 0}}};
    cost_.runs += made.size();
    rig_.run(
        made.size(),
        [&](std::uint64_t i) {
          const ir::State& origin = entry_of(made[i]).state;
          return sim::Start{number_, phase_of(phase_, level_, made[i]), origin,
                            std::span(settings).first(origin.empty() ? 1 : 2)};
        },
        [&](std::uint64_t i, const sim::Outcome& outcome) {
          const ir::State& origin = entry_of(made[i]).state;
          cost_.steps +=
              outcome.steps -
              (origin.empty() ? 0 : static_cast<std::uint32_t>(origin[index(rig_.program().clock.steps)]));
          cost_.faulted = cost_.faulted || outcome.faulted;
          record(made[i], outcome);
        });
  }

  Rig& rig_;
  ir::VarId bar_;
  sim::Verdict hit_;
  Phase phase_;
  std::uint64_t number_;
  std::uint32_t level_ = 0;
  std::vector<Entry> entries_{{}};
  Weighted cost_;
};

/// A threshold, and the fraction of the pilot's runs that passed it.
struct Rung {
  double bar, share;
};

/// Returns the highest threshold that a fifth of the runs reach, and how many reach it. If more than three
/// quarters reach it, the next higher peak is used. `peaks` must be in descending order.
std::pair<double, std::size_t> next_bar(const std::vector<double>& peaks) {
  const auto reaching = [&](double bar) {
    return static_cast<std::size_t>(std::ranges::upper_bound(peaks, bar, std::greater{}) - peaks.begin());
  };
  const auto above = [&](double bar) {
    return static_cast<std::size_t>(std::ranges::lower_bound(peaks, bar, std::greater{}) - peaks.begin());
  };
  const double bar = peaks[peaks.size() / 5];
  if (std::isinf(bar) || reaching(bar) <= peaks.size() * 3 / 4) return {bar, reaching(bar)};
  return {above(bar) > 0 ? peaks[above(bar) - 1] : bar, above(bar)};
}

}  // namespace

std::optional<RareProgram> make_splitting_program(const Brief& brief, const Tuning& tuning) {
  ir::Model model = brief.model;
  apply_scheduler(model, tuning);
  const ir::VarId bar = model.add({"", ir::Type::Real, {}, ir::infinity, ir::Role::Parameter});
  RareProgram split{ir::Program(std::move(model)), bar};
  const Aim aim = aim_of(brief, tuning.is_complement, split.program.model);
  const std::optional<ir::ExprId> importance = importance_of(tuning.importance, brief, aim, split.program);
  if (!importance) return std::nullopt;
  add_monitor(split.program, brief.query, brief.horizon, brief.span);
  pause_at_bar(split, *importance, brief.rules.max_steps);
  return split;
}

std::vector<Level> find_levels(Rig& rig, ir::VarId knob, bool is_complement, double work_per_level) {
  Climb climb(rig, knob, is_complement, Phase::Levels, 0);
  const auto work = [&] {
    return rig.work(static_cast<double>(climb.cost().runs), static_cast<double>(climb.cost().steps));
  };
  std::vector<Rung> rungs;
  while (rungs.empty() || std::isfinite(rungs.back().bar)) {
    if (rungs.size() == most_levels) return {};
    const double work_before = work();
    for (std::uint32_t runs = fewest_runs_to_set_a_bar;; runs *= 4) {
      std::vector<double> peaks = climb.peaks(runs);
      std::ranges::sort(peaks, std::greater{});
      const auto [bar, passing] = next_bar(peaks);
      const bool is_spent = runs * 4 > most_runs_per_level || 4 * (work() - work_before) > work_per_level;
      if (passing < fewest_to_pass && !is_spent) continue;
      if (passing < fewest_to_pass / 8) return {};
      climb.pass({bar, runs});
      if (climb.entries() == 0) return {};
      rungs.push_back({bar, static_cast<double>(climb.entries()) / runs});
      break;
    }
  }
  // If this many runs pass each level, the variance of a replication is about mean^2 / 8.
  const double passing = std::clamp(8 * static_cast<double>(rungs.size()), 64.0, 256.0);
  std::vector<Level> levels;
  levels.reserve(rungs.size());
  for (const auto& [bar, share] : rungs)
    levels.push_back(
        {bar, static_cast<std::uint32_t>(std::min<double>(std::ceil(passing / share), most_runs_per_level))});
  return levels;
}

Weighted replicate(Rig& rig, ir::VarId bar, const Tuning& tuning, std::uint64_t number, Phase phase) {
  Climb climb(rig, bar, tuning.is_complement, phase, number);
  double mass = 1;
  double undecided = 0;
  for (const Level& level : tuning.levels) {
    undecided += mass * climb.pass(level) / level.runs;
    mass *= static_cast<double>(climb.entries()) / level.runs;
    if (climb.entries() == 0) break;
  }
  Weighted sample = climb.cost();
  sample.value = mass;
  sample.undecided = undecided;
  return sample;
}

}  // namespace assay::methods
