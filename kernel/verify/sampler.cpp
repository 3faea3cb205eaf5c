#include "kernel/verify/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/kernel_compiler.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "kernel/support/diagnostic.h"

namespace assay::verify {
namespace {

/// Without a horizon, a run that is longer than this counts as undecided.
constexpr std::uint32_t max_steps = 1'000'000, max_quick_check_steps = 10'000;

/// Monitor 0 checks the hypothesis, and monitor 1 checks the hypothesis and the property together.
class CountingFeed final : public simulation::RunFeed {
 public:
  CountingFeed(const TaskPart& part, const logic::SearchBudget& budget)
      : next_(part.first_run), end_(part.first_run + part.run_count), budget_(budget) {}

  std::optional<std::uint64_t> next() override {
    return next_ < end_ ? std::optional(next_++) : std::nullopt;
  }
  bool is_cancelled() const override { return budget_.is_cancelled(); }

  void record(std::uint64_t run, std::span<const simulation::RunOutcome> outcomes) override {
    using enum simulation::RunVerdict;
    if (outcomes[0].verdict == Error || outcomes[1].verdict == Error)
      first_error = std::min(run, first_error.value_or(run));
    if (outcomes[0].verdict == Violated) return;
    ++counts.runs;
    has_fault = has_fault || outcomes[1].faulted;
    if (outcomes[0].verdict != Satisfied || outcomes[1].verdict == Undecided) {
      ++counts.undecided;
    } else if (outcomes[1].verdict == Satisfied) {
      ++counts.successes;
    }
  }

  stats::OutcomeCounts counts;
  bool has_fault = false;
  std::optional<std::uint64_t> first_error;

 private:
  std::uint64_t next_, end_;
  const logic::SearchBudget& budget_;
};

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
    program_for({});
  }

  VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget, ThreadTeam*) override {
    const ir::Program program = program_for(part.initial_filter.fixed_values);
    std::unique_lock lock(mutex_);
    const jit::SimulationKernel kernel = compiler_.compile(program);
    lock.unlock();
    const std::vector<bool> watched(program.monitors.size(), true);
    CountingFeed feed(part, budget);
    jit::SimdSimulator(kernel, program, rules_).simulate(feed, watched);
    VerificationResult result{
        .verdict = VerificationVerdict::Holds, .engine = EngineKind::Simulation, .counts = feed.counts};
    if (feed.has_fault) result.message = "some sampled runs end in a fault";
    if (!feed.first_error) return result;
    for (const auto& failure :
         simulation::Interpreter(program, rules_).run({*feed.first_error}, watched).failures) {
      if (!failure) continue;
      const std::string where = fmt::format("in run {} of seed {}", *feed.first_error, rules_.seed);
      result = {.unknown_reason = UnknownReason::Error,
                .engine = EngineKind::Simulation,
                .message = render(
                    {.span = failure->error.span, .message = failure->error.what(), .notes = {where}})};
    }
    return result;
  }

 private:
  /// Both monitors may read a history variable, and either may finish first. So the model itself updates
  /// those.
  ir::Model with_history() const {
    ir::Model model = *query_.model;
    if (!model.script) return model;
    const logic::AnnotatedFormula& property = query_.property;
    const logic::HistoryUpdates shared_history =
        logic::AnnotatedFormula::from_parts(property.formula, "", std::array{query_.hypothesis, property})
            .history();
    model.script->start =
        model.add(ir::Procedure{"", ir::Block{{ir::Call{model.script->start}}} + shared_history.start});
    model.script->step =
        model.add(ir::Procedure{"", shared_history.advance + ir::Block{{ir::Call{model.script->step}}}});
    return model;
  }

  ir::Program program_for(const std::vector<ir::Value>& fixed_values) const {
    ir::Program program(with_history());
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
  std::mutex mutex_;
  jit::KernelCompiler compiler_{{}};
};

}  // namespace

std::unique_ptr<VerificationTask> make_sampler(VerificationQuery query, logic::Horizon horizon,
                                               std::uint64_t seed) {
  return std::make_unique<SamplingTask>(std::move(query), horizon, seed);
}

}  // namespace assay::verify
