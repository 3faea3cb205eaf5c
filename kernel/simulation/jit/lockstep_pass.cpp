#include "kernel/simulation/jit/pass_emitters.h"

// The main loop of a compiled simulation function, for the stepping method `lockstep` (see lockstep.h). Each
// SIMD *lane* holds one run, and all runs step together. The *uniform* variables are equal in all lanes, so
// they are kept as scalars. A *case* is a set of their values for which the same commands can be enabled. A
// *pass* is one iteration of the loop. simulation_kernel.h defines the terms of the JIT.

namespace assay::jit {
namespace {

using UniformCases = std::span<const LockstepPlan::UniformCase>;

/// Goes through the cases of a LockstepPlan once, and makes a step of all lanes in each case that applies.
class LockstepPass final : public PassEmitter {
 public:
  LockstepPass(RunEmitter& runs, const LockstepPlan& plan)
      : runs_(runs),
        lanes_(runs.lanes()),
        model_(runs.program().model),
        clock_(runs.program().counters),
        plan_(plan),
        scalar_builder_(runs.builder().for_scalars()),
        uniform_values_(scalar_builder_, model_, runs.frame()),
        stop_(runs.builder().first_running_value(runs.next_stop())) {
    const auto make_uniform = [&](ir::VarId id) {
      uniform_values_.keep_in_registers(id, runs.builder().first_running_value(lanes_.get(id)));
    };
    for (const ir::VarId id : plan.variables) make_uniform(id);
    make_uniform(clock_.steps);
    lanes_.set_uniform_values(uniform_values_);
  }

  void emit_start() override {
    runs_.monitors().notify(&ir::Monitor::on_state, runs_.builder().fresh_lanes());
  }

  void emit_pass(SimdVector /*passes_made*/) override {
    lanes_.limit_fallback_to(runs_.pending_lanes(), [&] {
      emit_cases(plan_.cases);
      lanes_.request_fallback(runs_.builder().broadcast(uniform_values_.needs_fallback()));
    });
  }

 private:
  /// Many cases form a tree of groups. A group is skipped as a whole if the uniform variables are outside the
  /// bounds of all its cases, so the cost of a pass grows with the cases that apply and not with all cases.
  void emit_cases(UniformCases cases) {
    constexpr std::size_t fan_out = 6;
    if (cases.size() <= 2 * fan_out) {
      for (const LockstepPlan::UniformCase& uniform_case : cases) emit_case(uniform_case);
      return;
    }
    const std::size_t group_size = std::max((cases.size() + fan_out - 1) / fan_out, fan_out);
    for (std::size_t first = 0; first < cases.size(); first += group_size) {
      const UniformCases group = cases.subspan(first, std::min(group_size, cases.size() - first));
      ir::AbstractState any_case = group.front().known;
      for (const LockstepPlan::UniformCase& uniform_case : group) any_case.join(uniform_case.known);
      lanes_.when_any(is_within_bounds(any_case), [&] { emit_cases(group); });
    }
  }

  SimdVector is_within_bounds(const ir::AbstractState& states) {
    uniform_values_.clear_value_cache();
    SimdVector is_within = scalar_builder_.always();
    for (const auto& [id, range] : states.bounds()) {
      const SimdVector value = uniform_values_.get(id);
      if (range.is_point()) {
        is_within = is_within && value == range.low;
        continue;
      }
      if (range.low > model_[id].range.low) is_within = is_within && value >= range.low;
      if (range.high < model_[id].range.high) is_within = is_within && value <= range.high;
    }
    return is_within;
  }

  void emit_case(const LockstepPlan::UniformCase& uniform_case) {
    SimdVector applies = is_within_bounds(uniform_case.known);
    applies = applies && uniform_values_.get(clock_.steps) != stop_.get();
    for (const auto& [condition, holds] : uniform_case.facts_beyond_bounds)
      applies = applies && uniform_values_.try_evaluate(condition).value == (holds ? 1 : 0);
    lanes_.when_any(applies, [&] { emit_jump(uniform_case); });
  }

  /// Steps all lanes, including those whose runs have ended.
  void emit_jump(const LockstepPlan::UniformCase& uniform_case) {
    const SimdVector all = runs_.builder().always();
    lanes_.assume_facts(uniform_case.facts);
    TransitionEmitter transitions(uniform_case.commands, lanes_, runs_.stream(), all, uniform_case.known);
    const SimdVector halting = runs_.pending_lanes() && !transitions.non_absorbing_lanes();
    lanes_.when_any(
        halting, [&] { runs_.monitors().notify(&ir::Monitor::on_halt, halting); },
        BranchLikelihood::Unlikely);
    const SimdVector delay = runs_.notify_jump(transitions.begin_jump(all), all);
    transitions.finish_jump(all);
    lanes_.set(clock_.time, lanes_.get(clock_.time) + delay);
    update_uniform_variables(uniform_case.update);
    runs_.monitors().notify_state_after(transitions.known_step(), all, [&] {
      // The rest of the pass is skipped once all runs have ended.
      stop_.set_where(!runs_.builder().any(runs_.pending_lanes()), uniform_values_.get(clock_.steps));
    });
  }

  void update_uniform_variables(const std::vector<ir::Assignment>& update) {
    std::vector<SimdVector> values;
    for (const auto& [id, expression, span] : update) {
      values.push_back(uniform_values_.evaluate(expression, scalar_builder_.always()));
      if (!values.back().is_mask() && plan_.may_leave_ranges)
        uniform_values_.request_fallback(is_out_of_range(model_[id], values.back()));
    }
    for (std::size_t i = 0; i < update.size(); ++i) uniform_values_.set(update[i].variable, values[i]);
    uniform_values_.set(clock_.steps, uniform_values_.get(clock_.steps) + 1);
    lanes_.assume_facts({});
  }

  RunEmitter& runs_;
  LaneContext& lanes_;
  const ir::Model& model_;
  const ir::RunCounters& clock_;
  const LockstepPlan& plan_;
  FunctionBuilder scalar_builder_;
  LaneContext uniform_values_;  // The variables that are equal in all lanes, as scalars.
  MutableVector stop_;
};

}  // namespace

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LockstepPlan& plan,
                                               bool /*are_runs_plain*/) {
  return std::make_unique<LockstepPass>(runs, plan);
}

}  // namespace assay::jit
