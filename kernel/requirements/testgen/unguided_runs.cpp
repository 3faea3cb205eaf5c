#include "kernel/requirements/testgen/unguided_runs.h"

#include <array>

#include "kernel/ir/definedness.h"
#include "kernel/simulation/choice/simulator_portfolio.h"

namespace assay::testgen {
namespace {

/// The needed run length is unknown, so each of these lengths gets an equal part of the steps.
constexpr std::array<std::uint32_t, 4> run_lengths{100, 1000, 10'000, 100'000};

/// The program's only monitor is satisfied when the condition holds. It is violated when the run faults or
/// breaks the assumption.
ir::Program program_for(ir::Model model, const reachability::SearchSpace& space, ir::ExprId condition) {
  model.script().start = model.add(ir::Procedure{"start", space.start});
  model.script().step = model.add(ir::Procedure{"step", space.step});
  ir::Program program(std::move(model));
  ir::ExprPool& pool = program.model.expressions;
  const auto holds = [&](ir::ExprId id) { return pool.both(ir::Definedness(pool).condition_for(id), id); };
  const ir::ExprId has_stepped =
      pool.binary(ir::BinaryOp::Less, pool.integer(0), program.model.read(program.counters.steps));
  const ir::ExprId is_refused =
      pool.both(has_stepped, pool.negation(holds(space.assumption.value_or(pool.boolean(true)))));
  const ir::ExprId is_over = pool.either(program.model.read(program.model.script().fault), is_refused);
  program.monitors.push_back({.on_state = {{ir::If{is_over, {{ir::Decide{pool.boolean(false)}}}}},
                                           {ir::If{holds(condition), {{ir::Decide{pool.boolean(true)}}}}}}});
  return program;
}

/// Gives a simulator the numbers of the runs to make, until one satisfies the monitor. Runs start in order,
/// and every started run is finished. So every simulator finds the same first success.
class FirstSuccessFeed final : public simulation::RunFeed {
 public:
  FirstSuccessFeed(double runs, const smt::SolverBudget& solver_budget)
      : runs_(runs), solver_budget_(solver_budget) {}

  const std::optional<UnguidedRun>& found() const { return found_; }

  std::optional<std::uint64_t> next() override {
    return !found_ && static_cast<double>(begun_) < runs_ ? std::optional(begun_++) : std::nullopt;
  }
  void record(std::uint64_t run, std::span<const simulation::RunOutcome> outcomes) override {
    if (outcomes.front().verdict == simulation::RunVerdict::Satisfied && (!found_ || run < found_->number))
      found_ = {run, outcomes.front().steps};
  }
  bool is_cancelled() const override {
    return solver_budget_.cancelled != nullptr && *solver_budget_.cancelled;
  }

 private:
  double runs_;
  const smt::SolverBudget& solver_budget_;
  std::uint64_t begun_ = 0;
  std::optional<UnguidedRun> found_;
};

}  // namespace

std::optional<UnguidedRun> find_unguided_run(const ir::Model& model, const reachability::SearchSpace& space,
                                             ir::ExprId condition, std::uint64_t seed, double steps,
                                             const smt::SolverBudget& solver_budget) {
  const ir::Program program = program_for(model, space, condition);
  const simulation::SimulatorChoice choice = simulation::SimulatorChooser().for_plain_runs(
      program, {seed, run_lengths.front()}, steps / run_lengths.front());
  for (const std::uint32_t length : run_lengths) {
    FirstSuccessFeed feed(std::floor(steps / run_lengths.size() / length), solver_budget);
    choice.make(program, {seed, length})->simulate(feed, {true});
    if (feed.found()) return feed.found();
  }
  return std::nullopt;
}

}  // namespace assay::testgen
