#include "kernel/verify/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "kernel/base/diagnostic.h"
#include "kernel/jit/compiler.h"
#include "kernel/jit/lane_engine.h"
#include "kernel/logic/horizon.h"
#include "kernel/logic/monitor.h"
#include "kernel/sim/interpreter.h"

namespace assay::verify {
namespace {

/// Without a horizon, a run that is longer than this counts as undecided.
constexpr std::uint32_t most_steps = 1'000'000, most_steps_of_a_trial = 10'000;

/// Monitor 0 checks the hypothesis, and monitor 1 checks the hypothesis and the property together.
class CountingFeed final : public sim::RunFeed {
 public:
  CountingFeed(const Part& part, const logic::Budget& budget)
      : next_(part.first_run), end_(part.first_run + part.run_count), budget_(budget) {}

  std::optional<std::uint64_t> next() override {
    return next_ < end_ ? std::optional(next_++) : std::nullopt;
  }
  bool is_cancelled() const override { return budget_.is_cancelled(); }

  void record(std::uint64_t run, std::span<const sim::Outcome> outcomes) override {
    using enum sim::Verdict;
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

  stats::Counts counts;
  bool has_fault = false;
  std::optional<std::uint64_t> first_error;

 private:
  std::uint64_t next_, end_;
  const logic::Budget& budget_;
};

std::uint32_t step_cap(const Conjecture& conjecture, logic::Horizon horizon) {
  if (conjecture.is_trial) return most_steps_of_a_trial;
  const double judged =
      horizon ? judged_steps(conjecture.hypothesis.formula && conjecture.property.formula, *horizon).last : 0;
  return static_cast<std::uint32_t>(std::clamp<double>(judged, most_steps, ir::max_int));
}

class Sampler final : public Task {
 public:
  Sampler(Conjecture conjecture, logic::Horizon horizon, std::uint64_t seed)
      : conjecture_(std::move(conjecture)), horizon_(horizon), rules_{seed, step_cap(conjecture_, horizon)} {
    program_for({});
  }

  Outcome perform(const Part& part, const logic::Budget& budget, ThreadTeam*) override {
    const ir::Program program = program_for(part.roots.values);
    std::unique_lock lock(mutex_);
    const jit::Kernel kernel = compiler_.compile(program);
    lock.unlock();
    const std::vector<bool> watched(program.monitors.size(), true);
    CountingFeed feed(part, budget);
    jit::LaneEngine(kernel, program, rules_).simulate(feed, watched);
    Outcome outcome{.verdict = Verdict::Holds, .engine = Engine::Simulation, .counts = feed.counts};
    if (feed.has_fault) outcome.remark = "some sampled runs end in a fault";
    if (!feed.first_error) return outcome;
    for (const auto& failure : sim::Interpreter(program, rules_).run({*feed.first_error}, watched).failures) {
      if (!failure) continue;
      const std::string where = fmt::format("in run {} of seed {}", *feed.first_error, rules_.seed);
      outcome = {.hitch = Hitch::Error,
                 .engine = Engine::Simulation,
                 .remark = render(
                     {.span = failure->error.span, .message = failure->error.what(), .notes = {where}})};
    }
    return outcome;
  }

 private:
  /// Both monitors may read a history variable, and either may finish first. So the model itself updates
  /// those.
  ir::Model with_past() const {
    ir::Model model = *conjecture_.model;
    if (!model.script) return model;
    const logic::Clause& property = conjecture_.property;
    const logic::History past =
        logic::Clause::from(property.formula, "", std::array{conjecture_.hypothesis, property}).history();
    model.script->start =
        model.add(ir::Procedure{"", ir::Block{{ir::Call{model.script->start}}} + past.start});
    model.script->step =
        model.add(ir::Procedure{"", past.advance + ir::Block{{ir::Call{model.script->step}}}});
    return model;
  }

  ir::Program program_for(const std::vector<ir::Value>& pins) const {
    ir::Program program(with_past());
    ir::Model& model = program.model;
    logic::Formula given = conjecture_.hypothesis.formula;
    for (std::size_t i = 0; i < pins.size(); ++i) {
      const ir::VarId id = conjecture_.pinned[i];
      const ir::ExprId pin = model.expressions.constant(model[id].type, pins[i]);
      given = logic::atom(model.expressions.binary(ir::BinaryOp::Equal, model.read(id), pin)) && given;
    }
    logic::add_monitor(program, {given}, horizon_, conjecture_.hypothesis.span);
    logic::add_monitor(program, {given && conjecture_.property.formula}, horizon_, conjecture_.property.span);
    return program;
  }

  Conjecture conjecture_;
  logic::Horizon horizon_;
  sim::RunRules rules_;
  std::mutex mutex_;
  jit::Compiler compiler_{{}};
};

}  // namespace

std::unique_ptr<Task> make_sampler(Conjecture conjecture, logic::Horizon horizon, std::uint64_t seed) {
  return std::make_unique<Sampler>(std::move(conjecture), horizon, seed);
}

}  // namespace assay::verify
