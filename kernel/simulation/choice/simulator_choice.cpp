#include "kernel/simulation/choice/simulator_choice.h"

#include <algorithm>
#include <climits>
#include <ctime>

#include "kernel/ir/interpreter_cost.h"
#include "kernel/simulation/bytecode_simulator.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/simulation/jit/mode_sorting_simulator.h"
#include "kernel/simulation/jit/simd_simulator.h"
#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

using SimulatorKind = SimulatorChoice::Kind;

/// A planned CodegenStrategy takes several times as long to compile, and is compiled again for each point of
/// a sweep.
constexpr double min_time_ratio_for_strategy = 50;
constexpr std::size_t min_moves_for_scalar = 64;

std::span<const ir::Move> moves_of(const ir::Model& model) {
  return match(
      model.behaviour, [](const ir::GuardedCommands& commands) { return std::span(commands.moves); },
      [](const ir::Script&) { return std::span<const ir::Move>(); });
}

double count_branches(const ir::Model& model) {
  double branches = 0;
  for (const ir::Move& move : moves_of(model)) {
    if (const auto* command = std::get_if<ir::Command>(&move))
      branches += static_cast<double>(command->branches.size());
  }
  return branches;
}

/// All moves are in one function, and LLVM's compile time is quadratic in its size.
Seconds estimate_compile_time(const ir::Model& model) {
  const double branches = count_branches(model);
  return Seconds{0.02 + 1e-4 * static_cast<double>(model.expressions.size()) + 2e-3 * branches +
                 2e-6 * branches * branches};
}

/// A probe is shorter than a time slice. On a busy machine, the wall clock could make it seem many times as
/// slow.
Seconds thread_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

/// Measures a simulator's speed on a few runs, which may be truncated. Their outcomes are discarded.
class SimulatorTiming final : RunFeed {
 public:
  /// Raises the step cap until the runs end by themselves, or until a longer try would take more than a tenth
  /// of the compile time.
  SimulatorTiming(const ir::Program& program, SimulatorKind kind, std::uint32_t max_steps)
      : compile_time_(std::min(estimate_compile_time(program.model), Seconds{2})) {
    const ir::Program without_bscc_checks = program.without_bscc_rules();
    // The scalar simulator of a script is the interpreter.
    const bool is_slow =
        std::holds_alternative<ir::Script>(program.model.behaviour) || kind == SimulatorKind::Interpreter;
    double cap = is_slow ? std::clamp(3e5 / operations_per_step(program.model), 2.0, 1024.0) : 1024;
    for (;; cap *= 4) {
      make_runs(*SimulatorChoice{kind}.make(
                    without_bscc_checks, {0, static_cast<std::uint32_t>(std::min<double>(cap, max_steps))}),
                program.monitors.size());
      if (!is_truncated_ || cap >= max_steps || 4 * time_ > compile_time_ / 10) break;
    }
    extrapolation_factor_ = is_truncated_ ? std::clamp(max_steps / cap, 1.0, 64.0) : 1;
  }

  Seconds per_step() const { return time_ / steps_; }
  /// If runs were truncated, this is an extrapolation.
  Seconds per_run() const { return time_ * extrapolation_factor_ / static_cast<double>(runs_); }

 private:
  void make_runs(Simulator& simulator, std::size_t monitors) {
    runs_ = 0;
    steps_ = 0;
    is_truncated_ = false;
    stopwatch_ = {};
    const Seconds start = thread_time();
    simulator.simulate(*this, std::vector(monitors, true));
    time_ = thread_time() - start;
  }

  std::optional<std::uint64_t> next() override {
    return runs_ < 2 || stopwatch_.elapsed() < compile_time_ / 200 ? std::optional(runs_++) : std::nullopt;
  }
  void record(std::uint64_t, std::span<const RunOutcome> outcomes) override {
    const auto is_capped = [](const RunOutcome& outcome) {
      return outcome.verdict == RunVerdict::Undecided && !outcome.faulted;
    };
    steps_ += 1.0 + std::ranges::max(outcomes, {}, &RunOutcome::steps).steps;
    is_truncated_ = is_truncated_ || std::ranges::any_of(outcomes, is_capped);
  }
  bool is_cancelled() const override { return false; }

  Seconds compile_time_;
  std::uint64_t runs_ = 0;
  double steps_ = 0, extrapolation_factor_ = 1;
  bool is_truncated_ = false;
  Stopwatch stopwatch_;
  Seconds time_{0};
};

/// Like the interpreter, the SIMD simulator evaluates every command in every step. Each lane is about seven
/// times as fast as the interpreter.
Seconds estimate_simd_step_time(const ir::Program& program, unsigned width) {
  if (moves_of(program.model).size() < min_moves_for_scalar) return {};
  return SimulatorTiming(program, SimulatorKind::Interpreter, 16).per_step() / (7 * std::min(width, 16U));
}

}  // namespace

double operations_per_step(const ir::Model& model) {
  const auto nodes = static_cast<double>(model.expressions.size());
  return match(
      model.behaviour, [&](const ir::GuardedCommands&) { return nodes; },
      [&](const ir::Script& script) {
        return std::max(nodes, ir::InterpreterCostModel(model, INT_MAX).cost_of(script.step).operations);
      });
}

std::shared_ptr<Simulator> SimulatorChoice::make(const ir::Program& program, const RunRules& rules) const {
  if (kernel && kernel->mode_variable) return make_mode_sorting_simulator(*kernel, program, rules);
  if (kernel) return std::make_shared<jit::SimdSimulator>(*kernel, program, rules);
  if (kind == SimulatorKind::Interpreter) return std::make_shared<Interpreter>(program, rules);
  return make_scalar_simulator(program, rules);
}

SimulatorChooser::SimulatorChooser(std::optional<unsigned> lanes, std::uint32_t max_steps)
    : lanes_(lanes), max_steps_(max_steps) {
  if (lanes != 0U) compiler_.emplace(jit::JitTarget{.width = lanes});
}

SimulatorChoice SimulatorChooser::for_plain_runs(const ir::Program& program, double runs) {
  return choose(program, runs, true);
}

SimulatorChoice SimulatorChooser::for_any_runs(const ir::Program& program) {
  return choose(program, ir::infinity, false);
}

SimulatorChoice SimulatorChooser::choose(const ir::Program& program, double runs, bool are_plain) {
  if (!compiler_) return {SimulatorKind::Interpreter};
  if (program.monitors.empty()) return {SimulatorKind::Scalar};
  const unsigned width = compiler_->width_for(program);
  const SimulatorTiming scalar(program, SimulatorKind::Scalar, max_steps_);
  const Seconds scalar_time = runs * scalar.per_run();
  if (!lanes_) {
    const double simd_time_ratio = estimate_simd_step_time(program, width) / scalar.per_step();
    if (simd_time_ratio > 0.5) return {SimulatorKind::Scalar};
    const Seconds saving = (accumulated_scalar_time_ + scalar_time) * (1 - simd_time_ratio);
    if (saving < last_compile_time_.value_or(estimate_compile_time(program.model)))
      return {SimulatorKind::ScalarForNow};
  }
  const bool is_long =
      are_plain && scalar_time > min_time_ratio_for_strategy * estimate_compile_time(program.model);
  const Stopwatch compiling;
  SimulatorChoice lanes{
      SimulatorKind::Simd,
      compiler_->compile(program, is_long ? jit::plan_strategy(program, width)
                                          : jit::CodegenStrategy{.is_for_plain_runs = are_plain})};
  last_compile_time_ = compiling.elapsed();
  accumulated_scalar_time_ = {};
  return lanes;
}

}  // namespace assay::simulation
