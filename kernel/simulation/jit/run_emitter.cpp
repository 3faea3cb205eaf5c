#include "kernel/simulation/jit/run_emitter.h"

namespace assay::jit {

RunEmitter::RunEmitter(const ir::Program& program, const FrameLayout& frame, const FunctionBuilder& builder)
    : program_(program),
      frame_(frame),
      lanes_(builder, program.model, frame),
      monitors_(program, lanes_, frame) {
  if (!frame.reset_regions().empty()) {
    builder.when_any(builder.fresh_lanes(), [&] {
      for (const FrameLayout::ResetRegion& region : frame.reset_regions())
        builder.reset(region, builder.fresh_lanes());
    });
  }
  for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
    const ir::VarId id{i};
    if (frame.residence_of(id) == Residence::Registers) lanes_.keep_in_registers(id, value_on_entry(id));
  }
  if (std::holds_alternative<ir::GuardedCommands>(program.model.behaviour)) stream_.emplace(lanes_, frame);
}

/// Returns whether the variable's value is needed after the end of a pass.
bool RunEmitter::is_persistent(ir::VarId id) const {
  const ir::RunCounters& clock = program_.counters;
  return id != clock.action && id != clock.delay &&
         (id != clock.time || program_.model.expressions.reads(id));
}

SimdVector RunEmitter::value_on_entry(ir::VarId id) const {
  const ir::Variable& variable = program_.model[id];
  if (!is_persistent(id)) return builder().constant(variable.type, variable.initial);
  const SimdVector stored = builder().load(variable.type, frame_.slot_of(id));
  return variable.role == ir::Role::Parameter ? stored
                                              : select(builder().fresh_lanes(), variable.initial, stored);
}

void RunEmitter::store() {
  for (std::uint32_t i = 0; i < program_.model.variables.size(); ++i) {
    const ir::VarId id{i};
    if (frame_.residence_of(id) == Residence::Registers && is_persistent(id))
      builder().store(frame_.slot_of(id), lanes_.get(id));
  }
  if (stream_) stream_->store();
  monitors_.store();
}

SimdVector RunEmitter::notify_jump(const TransitionEmitter::Jump& jump, SimdVector where) {
  lanes_.set(program_.counters.action, jump.action);
  lanes_.set(program_.counters.delay, jump.delay);
  monitors_.notify(&ir::Monitor::on_jump, where);
  return jump.delay;
}

void RunEmitter::advance_clock(SimdVector where, SimdVector delay) {
  const SimdVector time = lanes_.get(program_.counters.time);
  lanes_.set(program_.counters.time, select(where, time + delay, time));
  lanes_.set(program_.counters.steps, select(where, steps() + 1, steps()));
}

void RunEmitter::emit_jump(SimdVector where) {
  const ir::Model& model = program_.model;
  TransitionEmitter transitions(model.commands(), lanes_, stream(), where, ir::AbstractState(model));
  monitors_.notify(&ir::Monitor::on_halt, where && !transitions.non_absorbing_lanes());
  where = where && pending_lanes();
  const SimdVector delay = notify_jump(transitions.begin_jump(where), where);
  // If all monitors of a lane have just decided, it does not matter whether the lane takes its move. Keeping
  // it in the mask lets the processor compute the next state and the delay in parallel.
  transitions.finish_jump(where);
  advance_clock(where && pending_lanes(), delay);
  monitors_.notify(&ir::Monitor::on_state, where);
}

}  // namespace assay::jit
