#include "kernel/methods/engine_choice.h"

#include <algorithm>
#include <climits>
#include <ctime>

#include "kernel/ir/work.h"
#include "kernel/jit/lane_engine.h"
#include "kernel/jit/sorting_engine.h"
#include "kernel/sim/interpreter.h"
#include "kernel/sim/sparse_engine.h"

namespace assay::methods {
namespace {

using Kind = EngineChoice::Kind;

/// A planned CodegenStrategy takes several times as long to compile, and is compiled again for each point of
/// a sweep.
constexpr double scalar_time_per_compile_time_of_tactics = 50;
constexpr std::size_t fewest_moves_for_scalar = 64;

double branches_of(const ir::Model& model) {
  double branches = 0;
  for (const ir::Move& move : model.moves) {
    if (const auto* command = std::get_if<ir::Command>(&move))
      branches += static_cast<double>(command->branches.size());
  }
  return branches;
}

/// All moves are in one function, and LLVM's compile time is quadratic in its size.
Seconds guess_compile_time(const ir::Model& model) {
  const double branches = branches_of(model);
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
class Probe final : sim::RunFeed {
 public:
  /// Raises the step cap until the runs end by themselves, or until a longer try would take more than a tenth
  /// of the compile time.
  Probe(const ir::Program& program, Kind kind, std::uint32_t max_steps)
      : compile_time_(std::min(guess_compile_time(program.model), Seconds{2})) {
    const ir::Program unwatched = program.without_traps();
    const bool is_slow = program.model.script || kind == Kind::Interpreter;
    double cap = is_slow ? std::clamp(3e5 / operations_of_a_step(program.model), 2.0, 1024.0) : 1024;
    for (;; cap *= 4) {
      make_runs(*EngineChoice{kind}.make(unwatched,
                                         {0, static_cast<std::uint32_t>(std::min<double>(cap, max_steps))}),
                program.monitors.size());
      if (!is_cut_short_ || cap >= max_steps || 4 * time_ > compile_time_ / 10) break;
    }
    growth_ = is_cut_short_ ? std::clamp(max_steps / cap, 1.0, 64.0) : 1;
  }

  Seconds per_step() const { return time_ / steps_; }
  /// If runs were truncated, this is an extrapolation.
  Seconds per_run() const { return time_ * growth_ / static_cast<double>(runs_); }

 private:
  void make_runs(sim::Engine& engine, std::size_t monitors) {
    runs_ = 0;
    steps_ = 0;
    is_cut_short_ = false;
    stopwatch_ = {};
    const Seconds start = thread_time();
    engine.simulate(*this, std::vector(monitors, true));
    time_ = thread_time() - start;
  }

  std::optional<std::uint64_t> next() override {
    return runs_ < 2 || stopwatch_.elapsed() < compile_time_ / 200 ? std::optional(runs_++) : std::nullopt;
  }
  void record(std::uint64_t, std::span<const sim::Outcome> outcomes) override {
    const auto is_capped = [](const sim::Outcome& outcome) {
      return outcome.verdict == sim::Verdict::Undecided && !outcome.faulted;
    };
    steps_ += 1.0 + std::ranges::max(outcomes, {}, &sim::Outcome::steps).steps;
    is_cut_short_ = is_cut_short_ || std::ranges::any_of(outcomes, is_capped);
  }
  bool is_cancelled() const override { return false; }

  Seconds compile_time_;
  std::uint64_t runs_ = 0;
  double steps_ = 0, growth_ = 1;
  bool is_cut_short_ = false;
  Stopwatch stopwatch_;
  Seconds time_{0};
};

/// Like the interpreter, the SIMD simulator evaluates every command in every step. Each lane is about seven
/// times as fast as the interpreter.
Seconds guess_step_in_lanes(const ir::Program& program, unsigned width) {
  if (program.model.moves.size() < fewest_moves_for_scalar) return {};
  return Probe(program, Kind::Interpreter, 16).per_step() / (7 * std::min(width, 16U));
}

}  // namespace

double operations_of_a_step(const ir::Model& model) {
  const auto nodes = static_cast<double>(model.expressions.size());
  return model.script ? std::max(nodes, ir::WorkMeter(model, INT_MAX).of(model.script->step).operations)
                      : nodes;
}

std::shared_ptr<sim::Engine> EngineChoice::make(const ir::Program& program,
                                                const sim::RunRules& rules) const {
  if (kernel && kernel->mode) return make_sorting_engine(*kernel, program, rules);
  if (kernel) return std::make_shared<jit::LaneEngine>(*kernel, program, rules);
  if (kind == Kind::Interpreter) return std::make_shared<sim::Interpreter>(program, rules);
  return make_scalar_engine(program, rules);
}

EngineChooser::EngineChooser(std::optional<unsigned> lanes, std::uint32_t max_steps)
    : lanes_(lanes), max_steps_(max_steps) {
  if (lanes != 0U) compiler_.emplace(jit::Target{.width = lanes});
}

EngineChoice EngineChooser::for_plain_runs(const ir::Program& program, double runs) {
  return choose(program, runs, true);
}

EngineChoice EngineChooser::for_any_runs(const ir::Program& program) {
  return choose(program, ir::infinity, false);
}

EngineChoice EngineChooser::choose(const ir::Program& program, double runs, bool are_plain) {
  if (!compiler_) return {Kind::Interpreter};
  if (program.monitors.empty()) return {Kind::Scalar};
  const unsigned width = compiler_->width_for(program);
  const Probe scalar(program, Kind::Scalar, max_steps_);
  const Seconds scalar_time = runs * scalar.per_run();
  if (!lanes_) {
    const double lanes_share = guess_step_in_lanes(program, width) / scalar.per_step();
    if (lanes_share > 0.5) return {Kind::Scalar};
    const Seconds saving = (regret_ + scalar_time) * (1 - lanes_share);
    if (saving < last_compile_time_.value_or(guess_compile_time(program.model))) return {Kind::ScalarForNow};
  }
  const bool is_long =
      are_plain && scalar_time > scalar_time_per_compile_time_of_tactics * guess_compile_time(program.model);
  const Stopwatch compiling;
  EngineChoice lanes{Kind::Lanes,
                     compiler_->compile(program, is_long ? jit::plan_tactics(program, width)
                                                         : jit::Tactics{.is_for_plain_runs = are_plain})};
  last_compile_time_ = compiling.elapsed();
  regret_ = {};
  return lanes;
}

}  // namespace assay::methods
