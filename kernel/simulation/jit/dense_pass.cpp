#include "kernel/simulation/jit/hyperperiod.h"
#include "kernel/simulation/jit/pass_emitters.h"
#include "kernel/simulation/jit/procedure_emitter.h"
#include "kernel/simulation/jit/time_bounds.h"
#include "kernel/support/match.h"

// The main loop of a compiled simulation function, for the stepping method `dense`. Each SIMD *lane* holds
// one run, and all lanes evaluate the whole model in every step. A *pass* is one iteration of the loop. A
// lane that needs *fallback* has its run repeated by a scalar simulator. simulation_kernel.h defines the
// terms of the JIT.

namespace assay::jit {
namespace {

/// For guarded commands: makes one step in every lane, and evaluates all commands for it.
class JumpPass final : public PassEmitter {
 public:
  JumpPass(RunEmitter& runs, bool are_runs_plain)
      : runs_(runs),
        steps_past_end_(are_runs_plain),
        time_bounds_(find_time_bounds(runs.program())),
        // Each step adds a rounding error to the time. The constant also covers the steps of this call.
        time_error_(to_real(runs.steps()) * 0x1p-52 + 2 * CountedRates::max_relative_error) {}

  bool steps_past_end() const override { return steps_past_end_; }

  void emit_start() override {
    runs_.monitors().notify(&ir::Monitor::on_state, runs_.builder().fresh_lanes());
  }

  void emit_pass(SimdVector /*passes_made*/) override {
    if (!steps_past_end_) {
      runs_.emit_jump(runs_.pending_lanes());
      return;
    }
    const ir::Model& model = runs_.program().model;
    LaneContext& lanes = runs_.lanes();
    const SimdVector all = runs_.builder().always();
    std::optional<TransitionEmitter> transitions;
    lanes.limit_fallback_to(runs_.pending_lanes(), [&] {
      transitions.emplace(model.commands(), lanes, runs_.stream(), all, ir::AbstractState(model));
    });
    runs_.monitors().notify(&ir::Monitor::on_halt, !transitions->non_absorbing_lanes());
    lanes.limit_fallback_to(runs_.pending_lanes(), [&] {
      const SimdVector delay = runs_.notify_jump(transitions->begin_jump(all, time_bounds_.has_value()), all);
      transitions->finish_jump(all);
      runs_.advance_clock(all, delay);
      if (time_bounds_ && transitions->are_rates_counted()) fall_back_near(*time_bounds_);
    });
    runs_.monitors().notify(&ir::Monitor::on_state, all);
  }

 private:
  /// Requests fallback where the time is so near to a monitor's time bound that its rounding could change a
  /// verdict.
  void fall_back_near(const std::set<double>& bounds) {
    const SimdVector time = runs_.lanes().get(runs_.program().counters.time);
    for (const double bound : bounds) runs_.lanes().request_fallback(abs(time - bound) < time_error_ * bound);
  }

  RunEmitter& runs_;
  bool steps_past_end_;
  std::optional<std::set<double>> time_bounds_;
  SimdVector time_error_;  // A bound on the relative error of the time, if delays are rounded.
};

/// Makes one tick of a script in every lane.
class TickPass final : public PassEmitter {
 public:
  TickPass(RunEmitter& runs, const ir::Script& script) : runs_(runs), lanes_(runs.lanes()), script_(script) {}

  unsigned refill_period() const override { return hyperperiod_of(script_); }

  void emit_start() override {
    run_procedure(script_.start, runs_.builder().fresh_lanes());
    notify_state(runs_.builder().fresh_lanes());
  }

  void emit_pass(SimdVector /*passes_made*/) override {
    runs_.monitors().notify(&ir::Monitor::on_jump, runs_.builder().always());
    const SimdVector ticking = runs_.pending_lanes();
    run_procedure(script_.step, ticking);
    lanes_.set(runs_.program().counters.steps, select(ticking, runs_.steps() + 1, runs_.steps()));
    notify_state(runs_.builder().always());
  }

 private:
  void run_procedure(ir::ProcedureId procedure, SimdVector where) {
    const auto [faulted, needs_fallback] =
        call_procedure(runs_.builder(), procedure, where, runs_.builder().never());
    lanes_.clear_value_cache();
    lanes_.request_fallback(needs_fallback);
    lanes_.set(script_.fault, lanes_.get(script_.fault) || faulted);
  }

  void notify_state(SimdVector where) {
    runs_.monitors().notify(&ir::Monitor::on_state, where);
    const SimdVector faulted = runs_.pending_lanes() && lanes_.get(script_.fault);
    lanes_.when_any(
        faulted,
        [&] {
          runs_.monitors().notify(&ir::Monitor::on_fault, faulted);
          runs_.monitors().mark_undecided(faulted);
        },
        BranchLikelihood::Unlikely);
  }

  RunEmitter& runs_;
  LaneContext& lanes_;
  const ir::Script& script_;
};

}  // namespace

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const DensePlan& /*plan*/,
                                               bool are_runs_plain) {
  using Made = std::unique_ptr<PassEmitter>;
  return match(
      runs.program().model.behaviour,
      [&](const ir::GuardedCommands&) -> Made { return std::make_unique<JumpPass>(runs, are_runs_plain); },
      [&](const ir::Script& script) -> Made { return std::make_unique<TickPass>(runs, script); });
}

}  // namespace assay::jit
