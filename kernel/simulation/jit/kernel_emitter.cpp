#include "kernel/simulation/jit/kernel_emitter.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/simulation/jit/integer_narrowing.h"
#include "kernel/simulation/jit/monitor_emitter.h"
#include "kernel/simulation/jit/procedure_emitter.h"
#include "kernel/simulation/jit/transition_emitter.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

using ir::Monitor;
using ir::Type;

/// Emits the vector version of the interpreter's loop. A pass is one iteration. It makes one step in every
/// lane, or several steps with a location chain or in lockstep.
class KernelEmitter {
 public:
  KernelEmitter(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
                const FunctionBuilder& builder)
      : program_(program),
        model_(program.model),
        clock_(program.counters),
        strategy_(strategy),
        frame_(frame),
        builder_(builder),
        scalar_builder_(builder.for_scalars()),
        lanes_(builder, model_, frame),
        uniform_values_(scalar_builder_, model_, frame),
        monitors_(program, lanes_, frame) {
    const std::vector<bool> is_short = short_variables(program);
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      const ir::VarId id{i};
      if (is_lane_uniform(id)) {
        uniform_values_.keep_in_registers(id, builder.first_running_value(value_on_entry(id)), is_short[i]);
      } else if (!frame.is_resident(id)) {
        lanes_.keep_in_registers(id, value_on_entry(id), is_short[i]);
      }
    }
    lanes_.set_uniform_values(uniform_values_);
    if (std::holds_alternative<ir::GuardedCommands>(model_.behaviour)) stream_.emplace(lanes_, frame);
    if (strategy.is_chained()) lanes_.pack_control_variables(strategy.chain.control);
  }

  void emit() {
    match(
        model_.behaviour, [](const ir::GuardedCommands&) {},
        [&](const ir::Script& script) { run_procedure(script.start, script.fault, builder_.fresh_lanes()); });
    notify_state(builder_.fresh_lanes());
    if (strategy_.is_in_lockstep()) uniform_stop_ = builder_.first_running_value(next_stop());
    builder_.emit_main_loop([&](SimdVector passes_made) { return emit_pass(passes_made); },
                            model_.has_adaptive_integration());
    store();
    builder_.emit_return(pending_lanes(), lanes_.needs_fallback());
  }

 private:
  SimdVector pending_lanes() const { return monitors_.pending_lanes(); }
  SimdVector steps() { return lanes_.get(clock_.steps); }
  SimdVector next_stop() const { return builder_.load(Type::Int, frame_.next_stop()); }

  bool is_lane_uniform(ir::VarId id) const {
    return strategy_.is_in_lockstep() &&
           (id == clock_.steps || std::ranges::binary_search(strategy_.lockstep.variables, id));
  }

  /// Returns whether the variable's value is needed after the end of a pass.
  bool is_persistent(ir::VarId id) const {
    return id != clock_.action && id != clock_.delay && (id != clock_.time || model_.expressions.reads(id));
  }

  /// Returns whether lanes may keep stepping after their runs have ended. A step then need not wait for the
  /// monitors' verdicts on the previous step, which in continuous time depend on a logarithm and two
  /// divisions.
  bool may_step_past_end() const {
    return strategy_.is_for_plain_runs && model_.time() == ir::Time::Continuous;
  }

  SimdVector value_on_entry(ir::VarId id) const {
    const ir::Variable& variable = model_[id];
    const SimdVector initial = builder_.constant(variable.type, variable.initial);
    if (!is_persistent(id)) return initial;
    const SimdVector stored = builder_.load(variable.type, frame_.variable(id));
    return variable.role == ir::Role::Parameter ? stored : select(builder_.fresh_lanes(), initial, stored);
  }

  void store() {
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      const ir::VarId id{i};
      if (is_persistent(id) && !frame_.is_resident(id)) builder_.store(frame_.variable(id), lanes_.get(id));
    }
    if (stream_) stream_->store();
    monitors_.store();
  }

  FunctionBuilder::PassResult emit_pass(SimdVector passes_made) {
    lanes_.clear_value_cache();
    match(
        model_.behaviour, [&](const ir::GuardedCommands& commands) { emit_jumps(commands, passes_made); },
        [&](const ir::Script& script) { emit_tick(script); });
    const SimdVector at_stop = pending_lanes() && steps() == next_stop();
    monitors_.restrict_to(!at_stop && !lanes_.needs_fallback());
    return {
        .running = pending_lanes(),
        .idle = strategy_.is_in_lockstep() ? builder_.never() : builder_.running_lanes() ^ pending_lanes(),
        .must_stop = may_step_past_end() ? at_stop : builder_.never()};
  }

  void emit_jumps(const ir::GuardedCommands& commands, SimdVector passes_made) {
    if (strategy_.is_chained()) {
      emit_chain_pass(commands, passes_made);
    } else if (strategy_.is_in_lockstep()) {
      lanes_.limit_fallback_to(pending_lanes(), [&] { emit_lockstep_pass(commands); });
    } else if (may_step_past_end()) {
      emit_unmasked_jump(commands);
    } else {
      emit_jump(commands, pending_lanes(), ir::AbstractState(model_));
    }
  }

  void emit_chain_pass(const ir::GuardedCommands& commands, SimdVector passes_made) {
    const std::vector<LocationChain::Link>& links = strategy_.chain.links;
    const SimdVector steps_before = steps();
    deadlocked_.emplace(builder_.never());
    // A lane that might reach its stop in this pass is left to the general code, so that no link must test
    // for it.
    const SimdVector has_room = !unsigned_less(next_stop() - steps_before, static_cast<double>(links.size()));
    for (const LocationChain::Link& link : links) {
      builder_.every_nth_pass(passes_made, link.period, [&] { emit_link(commands, link, has_room); });
      lanes_.clear_value_cache();
    }
    monitors_.notify(&Monitor::on_halt, deadlocked_->get());
    builder_.every_nth_pass(
        passes_made, std::ranges::max(links, {}, &LocationChain::Link::period).period, [&] {
          const SimdVector unstepped = pending_lanes() && steps() == steps_before;
          lanes_.when_any(
              unstepped, [&] { emit_jump(commands, unstepped, ir::AbstractState(model_)); },
              BranchLikelihood::Unlikely);
        });
    lanes_.clear_value_cache();
  }

  void emit_link(const ir::GuardedCommands& commands, const LocationChain::Link& link, SimdVector has_room) {
    const SimdVector here = pending_lanes() && has_room && lanes_.locations() == link.location;
    const auto jump_from_here = [&] {
      ir::AbstractState known(model_);
      for (const auto& field : strategy_.chain.control.fields)
        known.constrain(field.variable, ir::Range::exactly(field.decode(link.location)));
      lanes_.assume_location(link.location);
      emit_jump(commands, here, known);
    };
    if (link.is_rare) {
      lanes_.when_any(here, jump_from_here, BranchLikelihood::Unlikely);
    } else {
      jump_from_here();
    }
  }

  void emit_lockstep_pass(const ir::GuardedCommands& commands) {
    for (const LockstepPlan::UniformCase& uniform_case : strategy_.lockstep.cases) {
      uniform_values_.clear_value_cache();
      SimdVector is_here = uniform_values_.get(clock_.steps) != uniform_stop_;
      for (const auto& [condition, holds] : uniform_case.tests)
        is_here = is_here && uniform_values_.try_evaluate(condition).value == (holds ? 1 : 0);
      lanes_.when_any(is_here, [&] { emit_lockstep_jump(commands, uniform_case); });
    }
    lanes_.assume_facts({});
    lanes_.request_fallback(builder_.broadcast(uniform_values_.needs_fallback()));
  }

  /// Steps all lanes, including those whose runs have ended.
  void emit_lockstep_jump(const ir::GuardedCommands& commands,
                          const LockstepPlan::UniformCase& uniform_case) {
    const ir::AbstractState known = abstract_state_from(uniform_case.facts, model_);
    lanes_.assume_facts(uniform_case.facts);
    TransitionEmitter transitions(commands, lanes_, *stream_, builder_.always(), known);
    const SimdVector halting = pending_lanes() && !transitions.non_absorbing_lanes();
    lanes_.when_any(
        halting, [&] { monitors_.notify(&Monitor::on_halt, halting); }, BranchLikelihood::Unlikely);
    const SimdVector delay = notify_jump(transitions.begin_jump(builder_.always()), builder_.always());
    transitions.finish_jump(builder_.always());
    lanes_.set(clock_.time, lanes_.get(clock_.time) + delay);
    update_uniform_variables(uniform_case.update);
    notify_state_if_relevant(builder_.always(), known, transitions.assigned());
  }

  void update_uniform_variables(const std::vector<ir::Assignment>& update) {
    std::vector<SimdVector> values(update.size());
    std::ranges::transform(update, values.begin(), [&](const ir::Assignment& assignment) {
      const SimdVector value = uniform_values_.evaluate(assignment.value, scalar_builder_.always());
      if (!value.is_mask())
        uniform_values_.request_fallback(is_out_of_range(model_[assignment.variable], value));
      return value;
    });
    for (std::size_t i = 0; i < update.size(); ++i) uniform_values_.set(update[i].variable, values[i]);
    uniform_values_.set(clock_.steps, uniform_values_.get(clock_.steps) + 1);
    lanes_.assume_facts({});
  }

  /// Steps all lanes, including those whose runs have ended.
  void emit_unmasked_jump(const ir::GuardedCommands& commands) {
    const SimdVector all = builder_.always();
    std::optional<TransitionEmitter> transitions;
    lanes_.limit_fallback_to(pending_lanes(), [&] {
      transitions.emplace(commands, lanes_, *stream_, all, ir::AbstractState(model_));
    });
    monitors_.notify(&Monitor::on_halt, !transitions->non_absorbing_lanes());
    lanes_.limit_fallback_to(pending_lanes(), [&] {
      const SimdVector delay = notify_jump(transitions->begin_jump(all), all);
      transitions->finish_jump(all);
      advance_clock(all, delay);
    });
    monitors_.notify(&Monitor::on_state, all);
  }

  /// Steps the lanes in `where`, which must all be live.
  void emit_jump(const ir::GuardedCommands& commands, SimdVector where, const ir::AbstractState& known) {
    const bool is_link = lanes_.assumed_location().has_value();
    TransitionEmitter transitions(commands, lanes_, *stream_, where, known);
    if (is_link && transitions.is_absorbing_only_in_deadlock() &&
        model_.variables_of(ir::Role::Transient).empty()) {
      // Deadlocked lanes do not change, so one piece of code after the last link can handle them all.
      const SimdVector non_absorbing = transitions.non_absorbing_lanes();
      deadlocked_->set(deadlocked_->get() || (where ^ non_absorbing));
      where = non_absorbing;
    } else {
      monitors_.notify(&Monitor::on_halt, where && !transitions.non_absorbing_lanes());
      where = where && pending_lanes();
    }
    const SimdVector delay = notify_jump(transitions.begin_jump(where), where);
    // If all monitors of a lane have just decided, it does not matter whether the lane takes its move.
    // Keeping it in the mask lets the processor compute the next state and the delay in parallel.
    transitions.finish_jump(where);
    advance_clock(is_link ? where : where && pending_lanes(), delay);
    if (is_link) {
      notify_state_if_relevant(where, known, transitions.assigned());
    } else {
      monitors_.notify(&Monitor::on_state, where);
    }
  }

  /// Returns the delay of the jump.
  SimdVector notify_jump(const TransitionEmitter::Jump& jump, SimdVector where) {
    lanes_.set(clock_.action, jump.action);
    lanes_.set(clock_.delay, jump.delay);
    monitors_.notify(&Monitor::on_jump, where);
    return jump.delay;
  }

  void advance_clock(SimdVector where, SimdVector delay) {
    lanes_.set(clock_.time, select(where, lanes_.get(clock_.time) + delay, lanes_.get(clock_.time)));
    lanes_.set(clock_.steps, select(where, steps() + 1, steps()));
  }

  void notify_state_if_relevant(SimdVector where, const ir::AbstractState& before,
                                const AssignedRanges& assigned) {
    monitors_.notify(&Monitor::on_state, where, [&](const ir::Block& on_state) {
      return may_wake_monitor(on_state, program_, before, assigned);
    });
  }

  void emit_tick(const ir::Script& script) {
    monitors_.notify(&Monitor::on_jump, builder_.always());
    const SimdVector ticking = pending_lanes();
    run_procedure(script.step, script.fault, ticking);
    lanes_.set(clock_.steps, select(ticking, steps() + 1, steps()));
    notify_state(builder_.always());
  }

  void run_procedure(ir::ProcedureId procedure, ir::VarId fault, SimdVector where) {
    const auto [faulted, needs_fallback] = call_procedure(builder_, procedure, where, builder_.never());
    lanes_.clear_value_cache();
    lanes_.request_fallback(needs_fallback);
    lanes_.set(fault, lanes_.get(fault) || faulted);
  }

  void notify_state(SimdVector where) {
    monitors_.notify(&Monitor::on_state, where);
    const std::optional<ir::VarId> fault = model_.fault();
    if (!fault) return;
    const SimdVector faulted = pending_lanes() && lanes_.get(*fault);
    lanes_.when_any(faulted, [&] {
      monitors_.notify(&Monitor::on_fault, faulted);
      monitors_.mark_undecided(faulted);
    });
  }

  const ir::Program& program_;
  const ir::Model& model_;
  const ir::RunCounters& clock_;
  const CodegenStrategy& strategy_;
  const FrameLayout& frame_;
  const FunctionBuilder& builder_;
  FunctionBuilder scalar_builder_;
  LaneContext lanes_;
  LaneContext uniform_values_;  // The variables that are equal in all lanes in lockstep, as scalars.
  SimdVector uniform_stop_;
  MonitorEmitter monitors_;
  std::optional<LaneRandomStream>
      stream_;  // Empty for a script, whose procedures keep the stream in the frame.
  std::optional<MutableVector> deadlocked_;  // The lanes that a link found deadlocked in this pass.
};

}  // namespace

void emit_kernel(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
                 llvm::Module& module) {
  KernelEmitter(program, strategy, frame, FunctionBuilder(module, kernel_name, frame.width())).emit();
  if (const auto* script = std::get_if<ir::Script>(&program.model.behaviour))
    emit_procedures(program.model, {script->start, script->step}, read_by_monitors(program),
                    ScratchPolicy::Discarded, frame, module);
}

}  // namespace assay::jit
