// Two monitors watch each simulated run. Monitor 0 checks the hypothesis, and monitor 1 checks both the
// hypothesis and the property. The estimate is (runs that satisfy monitor 1) / (runs that satisfy monitor 0).

#include "kernel/verify/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor.h"
#include "kernel/simulation/choice/simulator_portfolio.h"
#include "kernel/simulation/choice/simulator_team.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/run_queue.h"
#include "kernel/support/diagnostic.h"

namespace assay::verify {
namespace {

/// A run is stopped after `max_steps`, unless a horizon needs more. A quick check, which only tries to refute
/// a claim that is accepted without proof, has the lower limit.
constexpr std::uint32_t max_steps = 1'000'000, max_quick_check_steps = 10'000;

/// The caller requests runs in rounds, each of which makes the sample this many times as large. The choice of
/// a simulator assumes that one more round will follow.
constexpr double expected_sample_growth = 4;

constexpr std::size_t monitor_count = 2;

/// The outcomes of the runs that do not violate the hypothesis.
struct ConditionalTally {
  static constexpr std::uint64_t no_run = UINT64_MAX;

  void add_run(std::uint64_t run, const simulation::RunOutcome& hypothesis,
               const simulation::RunOutcome& both) {
    using enum simulation::RunVerdict;
    if (hypothesis.verdict == Error || both.verdict == Error) first_error = std::min(first_error, run);
    if (hypothesis.verdict == Violated) return;
    ++counts.runs;
    has_fault = has_fault || both.faulted;
    if (hypothesis.verdict != Satisfied || both.verdict == Undecided) {
      ++counts.undecided;
    } else if (both.verdict == Satisfied) {
      ++counts.successes;
    }
  }

  void add(const ConditionalTally& other) {
    counts.add(other.counts);
    has_fault = has_fault || other.has_fault;
    first_error = std::min(first_error, other.first_error);
  }

  stats::OutcomeCounts counts;
  bool has_fault = false;
  std::uint64_t first_error = no_run;  // The lowest number of a run that ended in an error.
};

/// Gives one thread's simulator the numbers of the runs to make, and adds their outcomes to a tally.
class TallyingRunFeed final : public simulation::QueuedRunFeed {
 public:
  TallyingRunFeed(simulation::RunQueue& queue, const logic::SearchBudget& budget)
      : QueuedRunFeed(queue), budget_(budget) {}

  const ConditionalTally& tally() const { return tally_; }

  /// Every run starts in the initial state, so the simulator may take and report many runs at once.
  bool is_plain() const override { return true; }
  bool is_cancelled() const override { return budget_.is_cancelled(); }
  void record_all(std::span<const std::uint64_t> runs,
                  std::span<const simulation::RunOutcome> outcomes) override {
    for (std::size_t i = 0; i < runs.size(); ++i)
      tally_.add_run(runs[i], outcomes[i * monitor_count], outcomes[i * monitor_count + 1]);
  }

 private:
  const logic::SearchBudget& budget_;
  ConditionalTally tally_;
};

/// Returns the number of steps after which a run is stopped and counts as undecided.
std::uint32_t step_cap(const VerificationQuery& query, logic::Horizon horizon) {
  if (query.is_quick_check) return max_quick_check_steps;
  const double last_relevant_step =
      horizon ? relevant_steps(query.hypothesis.formula && query.property.formula, *horizon).last : 0;
  return static_cast<std::uint32_t>(std::clamp<double>(last_relevant_step, max_steps, ir::max_int));
}

class SamplingTask final : public VerificationTask {
 public:
  SamplingTask(VerificationQuery query, logic::Horizon horizon, std::uint64_t seed)
      : query_(std::move(query)), horizon_(horizon), rules_{seed, step_cap(query_, horizon)} {
    program_for({});  // This reports errors in the formulas before any run is made.
  }

  VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget,
                             const SearchResources& resources) override {
    const ir::Program program = program_for(part.initial_filter.fixed_values);
    const ConditionalTally tally = sample(program, part, budget, resources.team);
    VerificationResult result{
        .verdict = VerificationVerdict::Holds, .engine = EngineKind::Simulation, .counts = tally.counts};
    if (tally.has_fault) result.message = "some sampled runs end in a fault";
    if (tally.first_error == ConditionalTally::no_run) return result;
    // The outcomes do not say what the error was, so the interpreter repeats that run to get the message.
    for (const auto& failure :
         simulation::Interpreter(program, rules_).run({tally.first_error}, active_monitors_).failures) {
      if (!failure) continue;
      const std::string where = fmt::format("in run {} of seed {}", tally.first_error, rules_.seed);
      result = {.unknown_reason = UnknownReason::Error,
                .engine = EngineKind::Simulation,
                .message = render(
                    {.span = failure->error.span, .message = failure->error.what(), .notes = {where}})};
    }
    return result;
  }

 private:
  ConditionalTally sample(const ir::Program& program, const TaskPart& part, const logic::SearchBudget& budget,
                          ThreadTeam* team) {
    const unsigned threads = team != nullptr ? team->size() : 1;
    const simulation::SimulatorChoice choice = choose_simulator(program, part, threads);
    simulation::RunQueue queue(part.first_run, part.run_count, threads);
    ConditionalTally tally;
    std::mutex tally_mutex;
    const auto run_thread = [&](const std::shared_ptr<simulation::Simulator>& simulator) {
      TallyingRunFeed feed(queue, budget);
      simulator->simulate(feed, active_monitors_);
      const std::scoped_lock lock(tally_mutex);
      tally.add(feed.tally());
    };
    const Stopwatch working;
    simulation::SimulatorTeam().run(team, choice, program, rules_, run_thread);
    // No compiled code was used. The chooser weighs the time spent in this way against the cost of compiling.
    if (!choice.kernel) {
      const std::scoped_lock lock(mutex_);
      chooser_.add_scalar_time(working.elapsed());
    }
    return tally;
  }

  /// Decides whether the expected number of runs is worth compiling the model with the JIT. The compiled code
  /// (`choice.kernel`) is kept for later calls with the same fixed values.
  simulation::SimulatorChoice choose_simulator(const ir::Program& program, const TaskPart& part,
                                               unsigned threads) {
    const double runs = expected_sample_growth * static_cast<double>(part.first_run + part.run_count);
    const std::scoped_lock lock(mutex_);
    simulation::SimulatorChoice& choice = choices_[part.initial_filter.fixed_values];
    if (!choice.kernel) choice = chooser_.for_plain_runs(program, rules_, runs / threads);
    return choice;
  }

  /// History variables hold past values for operators such as `last`. Both monitors may read the same one,
  /// and either monitor may finish first. So the model updates these variables, and the monitors do not.
  ir::Model model_with_history_updates() const {
    ir::Model model = *query_.model;
    auto* script = std::get_if<ir::Script>(&model.behaviour);
    if (script == nullptr) return model;
    const logic::AnnotatedFormula& property = query_.property;
    const logic::HistoryUpdates shared_history =
        logic::AnnotatedFormula::from_parts(property.formula, "", std::array{query_.hypothesis, property})
            .history();
    script->start = model.add(ir::Procedure{"", ir::Block{{ir::Call{script->start}}} + shared_history.start});
    script->step = model.add(ir::Procedure{"", shared_history.advance + ir::Block{{ir::Call{script->step}}}});
    return model;
  }

  /// Returns the model with its two monitors. The conditions `fixed_variables[i] == fixed_values[i]` on state
  /// 0 are added to the hypothesis.
  ir::Program program_for(const std::vector<ir::Value>& fixed_values) const {
    ir::Program program(model_with_history_updates());
    ir::Model& model = program.model;
    logic::Formula given = query_.hypothesis.formula;
    for (std::size_t i = 0; i < fixed_values.size(); ++i) {
      const ir::VarId id = query_.fixed_variables[i];
      const ir::ExprId fixed_value = model.expressions.constant(model[id].type, fixed_values[i]);
      given =
          logic::atom(model.expressions.binary(ir::BinaryOp::Equal, model.read(id), fixed_value)) && given;
    }
    logic::add_monitor(program, {given}, horizon_, query_.hypothesis.span);
    logic::add_monitor(program, {given && query_.property.formula}, horizon_, query_.property.span);
    return program;
  }

  VerificationQuery query_;
  logic::Horizon horizon_;
  simulation::RunRules rules_;
  std::vector<bool> active_monitors_ = std::vector(monitor_count, true);
  std::mutex mutex_;  // It guards the chooser and the choices.
  simulation::SimulatorChooser chooser_;
  std::map<std::vector<ir::Value>, simulation::SimulatorChoice> choices_;  // Keyed by the fixed values.
};

}  // namespace

std::unique_ptr<VerificationTask> make_sampler(VerificationQuery query, logic::Horizon horizon,
                                               std::uint64_t seed) {
  return std::make_unique<SamplingTask>(std::move(query), horizon, seed);
}

}  // namespace assay::verify
