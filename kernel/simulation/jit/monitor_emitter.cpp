#include "kernel/simulation/jit/monitor_emitter.h"

#include "kernel/simulation/jit/block_emitter.h"
#include "kernel/simulation/simulator.h"

namespace assay::jit {
namespace {

using ir::Type;
using LaneMonitorState = MonitorEmitter::LaneMonitorState;

double code_of(simulation::RunVerdict verdict) { return static_cast<double>(verdict); }

/// After a monitor has decided, its variables may hold garbage, except for those that the simulator reads.
class MonitorBlockEmitter final : public BlockEmitter {
 public:
  MonitorBlockEmitter(LaneContext& lanes, LaneMonitorState& monitor_state, SimdVector steps)
      : BlockEmitter(lanes), monitor_state_(monitor_state), steps_(steps) {}

 private:
  void fail(SimdVector failing) override { lanes().request_fallback(failing); }

  SimdVector assignable_lanes(ir::VarId variable, ir::ExprId, SimdVector, SimdVector where) override {
    const bool is_result =
        variable == monitor_state_.monitor.value || variable == monitor_state_.monitor.triggered;
    return is_result ? where && monitor_state_.pending.get() : where;
  }

  SimdVector active_lanes(SimdVector where) override {
    return where && monitor_state_.pending.get() && !lanes().needs_fallback();
  }

  void emit_draw_call_or_decide(std::span<const ir::Statement> statements, SimdVector where) override {
    const SimdVector satisfied =
        lanes().builder().constant(Type::Int, code_of(simulation::RunVerdict::Satisfied));
    const SimdVector holds = evaluate(std::get<ir::Decide>(statements.front().node).satisfied, where);
    monitor_state_.decide(where && monitor_state_.pending.get(),
                          select(holds, satisfied, code_of(simulation::RunVerdict::Violated)), steps_);
  }

  LaneMonitorState& monitor_state_;
  SimdVector steps_;
};

}  // namespace

void MonitorEmitter::LaneMonitorState::decide(SimdVector where, SimdVector code, SimdVector steps_made) {
  verdict.set_where(where, code);
  steps.set_where(where, steps_made);
  pending.set(pending.get() && !where);
}

MonitorEmitter::MonitorEmitter(const ir::Program& program, LaneContext& lanes, const FrameLayout& frame)
    : program_(program), lanes_(lanes), frame_(frame) {
  const FunctionBuilder& builder = lanes.builder();
  const auto load = [&](std::size_t offset) { return builder.load(Type::Int, {offset}); };
  for (std::size_t i = 0; i < program.monitors.size(); ++i) {
    const SimdVector verdict =
        select(builder.fresh_lanes(), load(frame.initial_verdict(i)), load(frame.verdict(i)));
    monitor_states_.push_back(
        {program.monitors[i], MonitorWakeupAnalysis(program, program.monitors[i].on_state),
         MutableVector(builder.running_lanes() && verdict == code_of(simulation::RunVerdict::Pending)),
         MutableVector(as_short(verdict)), MutableVector(load(frame.steps(i)))});
  }
}

void MonitorEmitter::store() const {
  const FunctionBuilder& builder = lanes_.builder();
  SimdVector pending = builder.never();
  for (std::size_t i = 0; i < monitor_states_.size(); ++i) {
    pending = pending || monitor_states_[i].verdict.get() == code_of(simulation::RunVerdict::Pending);
    builder.store({frame_.verdict(i)}, monitor_states_[i].verdict.get());
    builder.store({frame_.steps(i)}, monitor_states_[i].steps.get());
  }
  builder.store_lane_set(frame_.pending_lanes(), pending);
}

SimdVector MonitorEmitter::pending_lanes() const {
  SimdVector any = lanes_.builder().never();
  for (const LaneMonitorState& monitor_state : monitor_states_) any = any || monitor_state.pending.get();
  return any;
}

void MonitorEmitter::notify(MonitorEvent event, SimdVector where) {
  const SimdVector steps = lanes_.get(program_.counters.steps);
  for (LaneMonitorState& monitor_state : monitor_states_) {
    MonitorBlockEmitter(lanes_, monitor_state, event == &ir::Monitor::on_jump ? steps + 1 : steps)
        .emit(monitor_state.monitor.*event, monitor_state.pending.get() && where);
  }
}

void MonitorEmitter::notify_state_after(const KnownStep& step, SimdVector where,
                                        const std::function<void()>& after_rare_verdict) {
  for (LaneMonitorState& monitor_state : monitor_states_) {
    const ir::Block& on_state = monitor_state.monitor.on_state;
    if (!monitor_state.wakeups.may_wake(step)) continue;
    lanes_.assume_facts(monitor_state.wakeups.facts_after(step));
    const SimdVector watching = monitor_state.pending.get() && where;
    const auto emit = [&] {
      MonitorBlockEmitter(lanes_, monitor_state, lanes_.get(program_.counters.steps))
          .emit(on_state, watching);
    };
    const std::optional<std::vector<ir::ExprId>>& conditions = monitor_state.wakeups.deciding_conditions();
    if (!after_rare_verdict || !conditions) {
      emit();
      continue;
    }
    SimdVector wakes = lanes_.builder().never();
    for (const ir::ExprId condition : *conditions) {
      const auto [holds, fails] = lanes_.try_evaluate(condition);
      wakes = wakes || holds || fails;
    }
    lanes_.when_any(
        watching && wakes,
        [&] {
          emit();
          after_rare_verdict();
        },
        BranchLikelihood::Unlikely);
  }
  lanes_.assume_facts({});
}

void MonitorEmitter::mark_undecided(SimdVector where) {
  for (LaneMonitorState& monitor_state : monitor_states_)
    monitor_state.decide(where && monitor_state.pending.get(), code_of(simulation::RunVerdict::Undecided),
                         lanes_.get(program_.counters.steps));
}

void MonitorEmitter::restrict_to(SimdVector lanes) {
  for (LaneMonitorState& monitor_state : monitor_states_)
    monitor_state.pending.set(monitor_state.pending.get() && lanes);
}

}  // namespace assay::jit
