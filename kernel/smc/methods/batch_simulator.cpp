#include "kernel/smc/methods/batch_simulator.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/simulation/choice/simulator_portfolio.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"

namespace assay::methods {
namespace {

/// Gives the simulator the run numbers 0 to count - 1, and passes each outcome to a callback. It gives no
/// more runs after an error.
struct BatchFeed final : simulation::RunFeed {
  BatchFeed(std::uint64_t runs, const BatchSimulator::RunStartCallback& starts,
            const BatchSimulator::OutcomeCallback& records, std::size_t monitor_index,
            const std::atomic<bool>& flag)
      : count(runs), on_start(starts), on_outcome(records), monitor(monitor_index), cancelled(flag) {}

  std::optional<std::uint64_t> next() override {
    return started < count && !first_error ? std::optional(started++) : std::nullopt;
  }
  simulation::RunStart start_of(std::uint64_t run) override { return on_start(run); }
  void record(std::uint64_t run, std::span<const simulation::RunOutcome> outcomes) override {
    if (outcomes[monitor].verdict == simulation::RunVerdict::Error) {
      first_error = std::min(first_error.value_or(run), run);
    } else {
      on_outcome(run, outcomes[monitor]);
    }
  }
  bool is_cancelled() const override { return cancelled.load(std::memory_order_relaxed); }

  std::uint64_t count;
  const BatchSimulator::RunStartCallback& on_start;
  const BatchSimulator::OutcomeCallback& on_outcome;
  std::size_t monitor;
  const std::atomic<bool>& cancelled;
  std::uint64_t started = 0;
  std::optional<std::uint64_t> first_error;
};

}  // namespace

BatchSimulator::BatchSimulator(const ir::Program& program, const simulation::RunRules& rules,
                               std::shared_ptr<simulation::Simulator> simulator,
                               const std::atomic<bool>& cancelled)
    : program_(program),
      rules_(rules),
      simulator_(std::move(simulator)),
      cancelled_(cancelled),
      work_per_run_(4000 + 100 * static_cast<double>(program.model.variables.size())),
      work_per_step_(200 + simulation::operations_per_step(program.model)) {}

void BatchSimulator::run(std::uint64_t count, const RunStartCallback& start_of, const OutcomeCallback& record,
                         std::size_t monitor) {
  std::vector<bool> watched(program_.monitors.size());
  watched[monitor] = true;
  BatchFeed feed(count, start_of, record, monitor, cancelled_);
  simulator_->simulate(feed, watched);
  if (cancelled_) throw Cancelled();
  if (feed.first_error) reject_run(start_of(*feed.first_error), watched, monitor);
}

void BatchSimulator::reject_run(const simulation::RunStart& start, const std::vector<bool>& watched,
                                std::size_t monitor) const {
  const auto failure = simulation::Interpreter(program_, rules_).run(start, watched).failures[monitor];
  ensure(failure.has_value(), "an engine met an error that its run does not have");
  throw InputError(
      {{.span = failure->error.span,
        .message = failure->error.what(),
        .notes = {fmt::format("after {} step{}, in the state", failure->step, failure->step == 1 ? "" : "s"),
                  "  " + program_.model.describe(failure->state)}}});
}

BatchSimulator SimulatorFactory::create(const ir::Program& program, const simulation::RunRules& rules) const {
  return {program, rules, chooser.for_any_runs(program, rules).make(program, rules), cancelled};
}

}  // namespace assay::methods
