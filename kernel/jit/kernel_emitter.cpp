#include "kernel/jit/kernel_emitter.h"

#include <algorithm>

#include "kernel/ir/effects.h"
#include "kernel/jit/narrowing.h"
#include "kernel/jit/procedure_emitter.h"
#include "kernel/jit/transition_emitter.h"
#include "kernel/jit/watchers.h"

namespace assay::jit {
namespace {

using ir::Monitor;
using ir::Type;

/// Emits the vector version of the interpreter's loop. A pass is one iteration. It makes one step in every
/// lane, or several steps with a location chain or in lockstep.
class KernelEmitter {
 public:
  KernelEmitter(const ir::Program& program, const Tactics& tactics, const FrameLayout& frame,
                const Builder& builder)
      : program_(program),
        model_(program.model),
        clock_(program.clock),
        tactics_(tactics),
        frame_(frame),
        builder_(builder),
        single_(builder.for_single_values()),
        lanes_(builder, model_, frame),
        common_(single_, model_, frame),
        watchers_(program, lanes_, frame) {
    const std::vector<bool> is_short = short_variables(program);
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      const ir::VarId id{i};
      if (is_common(id)) {
        common_.hold(id, builder.single_of(first_value(id)), is_short[i]);
      } else if (!frame.is_resident(id)) {
        lanes_.hold(id, first_value(id), is_short[i]);
      }
    }
    lanes_.read_common_from(common_);
    if (!model_.script) stream_.emplace(lanes_, frame);
    if (tactics.is_chained()) lanes_.pack(tactics.chain.control);
  }

  void emit() {
    if (model_.script) perform(model_.script->start, builder_.fresh_lanes());
    show_state(builder_.fresh_lanes());
    if (tactics_.is_in_lockstep()) common_stop_ = builder_.single_of(next_stop());
    builder_.repeat([&](Vector passes_made) { return pass(passes_made); },
                    model_.script && model_.script->refines_flows);
    store();
    builder_.finish(live(), lanes_.in_doubt());
  }

 private:
  Vector live() const { return watchers_.live(); }
  Vector steps() { return lanes_.get(clock_.steps); }
  Vector next_stop() const { return builder_.load(Type::Int, frame_.next_stop()); }

  bool is_common(ir::VarId id) const {
    return tactics_.is_in_lockstep() &&
           (id == clock_.steps || std::ranges::binary_search(tactics_.lockstep.variables, id));
  }

  /// Returns whether the variable's value is needed after the end of a pass.
  bool is_kept(ir::VarId id) const {
    return id != clock_.action && id != clock_.delay && (id != clock_.time || model_.expressions.reads(id));
  }

  /// Returns whether lanes may keep stepping after their runs have ended. A step then need not wait for the
  /// monitors' verdicts on the previous step, which in continuous time depend on a logarithm and two
  /// divisions.
  bool may_overrun() const { return tactics_.is_for_plain_runs && model_.time == ir::Time::Continuous; }

  Vector first_value(ir::VarId id) const {
    const ir::Variable& variable = model_[id];
    const Vector initial = builder_.constant(variable.type, variable.initial);
    if (!is_kept(id)) return initial;
    const Vector stored = builder_.load(variable.type, frame_.variable(id));
    return variable.role == ir::Role::Parameter ? stored : select(builder_.fresh_lanes(), initial, stored);
  }

  void store() {
    for (std::uint32_t i = 0; i < model_.variables.size(); ++i) {
      const ir::VarId id{i};
      if (is_kept(id) && !frame_.is_resident(id)) builder_.store(frame_.variable(id), lanes_.get(id));
    }
    if (stream_) stream_->store();
    watchers_.store();
  }

  Builder::Pass pass(Vector passes_made) {
    lanes_.forget_values();
    if (model_.script) {
      tick();
    } else if (tactics_.is_chained()) {
      follow_chain(passes_made);
    } else if (tactics_.is_in_lockstep()) {
      lanes_.heeding_only(live(), [&] { march(); });
    } else if (may_overrun()) {
      jump_everywhere();
    } else {
      jump(live(), ir::Confinement(model_));
    }
    const Vector at_stop = live() && steps() == next_stop();
    watchers_.go_on_in(!at_stop && !lanes_.in_doubt());
    return {.running = live(),
            .idle = tactics_.is_in_lockstep() ? builder_.never() : builder_.running_lanes() ^ live(),
            .pressing = may_overrun() ? at_stop : builder_.never()};
  }

  void follow_chain(Vector passes_made) {
    const std::vector<Chain::Link>& links = tactics_.chain.links;
    const Vector steps_before = steps();
    deadlocked_.emplace(builder_.never());
    // A lane that might reach its stop in this pass is left to the general code, so that no link must test
    // for it.
    const Vector has_room = !is_below(next_stop() - steps_before, static_cast<double>(links.size()));
    for (const Chain::Link& link : links) {
      builder_.when_due(passes_made, link.period, [&] { visit(link, has_room); });
      lanes_.forget_values();
    }
    watchers_.tell(&Monitor::on_halt, deadlocked_->get());
    builder_.when_due(passes_made, std::ranges::max(links, {}, &Chain::Link::period).period, [&] {
      const Vector astray = live() && steps() == steps_before;
      lanes_.when_any(astray, [&] { jump(astray, ir::Confinement(model_)); }, Odds::Low);
    });
    lanes_.forget_values();
  }

  void visit(const Chain::Link& link, Vector has_room) {
    const Vector here = live() && has_room && lanes_.locations() == link.location;
    const auto jump_from_here = [&] {
      ir::Confinement known(model_);
      for (const auto& field : tactics_.chain.control.fields)
        known.confine(field.variable, ir::Range::exactly(field.decode(link.location)));
      lanes_.pin(link.location);
      jump(here, known);
    };
    if (link.is_rare) {
      lanes_.when_any(here, jump_from_here, Odds::Low);
    } else {
      jump_from_here();
    }
  }

  void march() {
    for (const Lockstep::Stage& stage : tactics_.lockstep.stages) {
      common_.forget_values();
      Vector is_here = common_.get(clock_.steps) != common_stop_;
      for (const auto& [condition, holds] : stage.tests)
        is_here = is_here && common_.try_evaluate(condition).value == (holds ? 1 : 0);
      lanes_.when_any(is_here, [&] { jump_together(stage); });
    }
    lanes_.take_as_given({});
    lanes_.cast_doubt(builder_.spread(common_.in_doubt()));
  }

  /// Steps all lanes, including those whose runs have ended.
  void jump_together(const Lockstep::Stage& stage) {
    const ir::Confinement known = confinement_by(stage.facts, model_);
    lanes_.take_as_given(stage.facts);
    TransitionEmitter transitions(lanes_, *stream_, builder_.always(), known);
    const Vector halting = live() && !transitions.going_on();
    lanes_.when_any(halting, [&] { watchers_.tell(&Monitor::on_halt, halting); }, Odds::Low);
    const Vector delay = announce(transitions.begin_jump(builder_.always()), builder_.always());
    transitions.finish_jump(builder_.always());
    lanes_.set(clock_.time, lanes_.get(clock_.time) + delay);
    update_common_variables(stage.update);
    show_change(builder_.always(), known, transitions.assigned());
  }

  void update_common_variables(const std::vector<ir::Assignment>& update) {
    std::vector<Vector> values(update.size());
    std::ranges::transform(update, values.begin(), [&](const ir::Assignment& assignment) {
      const Vector value = common_.evaluate(assignment.value, single_.always());
      if (!value.is_mask()) common_.cast_doubt(is_outside(model_[assignment.variable], value));
      return value;
    });
    for (std::size_t i = 0; i < update.size(); ++i) common_.set(update[i].variable, values[i]);
    common_.set(clock_.steps, common_.get(clock_.steps) + 1);
    lanes_.take_as_given({});
  }

  /// Steps all lanes, including those whose runs have ended.
  void jump_everywhere() {
    const Vector all = builder_.always();
    std::optional<TransitionEmitter> transitions;
    lanes_.heeding_only(live(), [&] { transitions.emplace(lanes_, *stream_, all, ir::Confinement(model_)); });
    watchers_.tell(&Monitor::on_halt, !transitions->going_on());
    lanes_.heeding_only(live(), [&] {
      const Vector delay = announce(transitions->begin_jump(all), all);
      transitions->finish_jump(all);
      advance_clock(all, delay);
    });
    watchers_.tell(&Monitor::on_state, all);
  }

  /// Steps the lanes in `where`, which must all be live.
  void jump(Vector where, const ir::Confinement& known) {
    const bool is_link = lanes_.pinned().has_value();
    TransitionEmitter transitions(lanes_, *stream_, where, known);
    if (is_link && transitions.is_final_only_in_deadlock() &&
        model_.variables_of(ir::Role::Transient).empty()) {
      // Deadlocked lanes do not change, so one piece of code after the last link can handle them all.
      const Vector going_on = transitions.going_on();
      deadlocked_->set(deadlocked_->get() || (where ^ going_on));
      where = going_on;
    } else {
      watchers_.tell(&Monitor::on_halt, where && !transitions.going_on());
      where = where && live();
    }
    const Vector delay = announce(transitions.begin_jump(where), where);
    // If all monitors of a lane have just decided, it does not matter whether the lane takes its move.
    // Keeping it in the mask lets the processor compute the next state and the delay in parallel.
    transitions.finish_jump(where);
    advance_clock(is_link ? where : where && live(), delay);
    if (is_link) {
      show_change(where, known, transitions.assigned());
    } else {
      watchers_.tell(&Monitor::on_state, where);
    }
  }

  /// Returns the delay of the jump.
  Vector announce(const TransitionEmitter::Jump& jump, Vector where) {
    lanes_.set(clock_.action, jump.action);
    lanes_.set(clock_.delay, jump.delay);
    watchers_.tell(&Monitor::on_jump, where);
    return jump.delay;
  }

  void advance_clock(Vector where, Vector delay) {
    lanes_.set(clock_.time, select(where, lanes_.get(clock_.time) + delay, lanes_.get(clock_.time)));
    lanes_.set(clock_.steps, select(where, steps() + 1, steps()));
  }

  void show_change(Vector where, const ir::Confinement& before, const Assigned& assigned) {
    watchers_.tell(&Monitor::on_state, where,
                   [&](const ir::Block& on_state) { return may_act(on_state, program_, before, assigned); });
  }

  void tick() {
    watchers_.tell(&Monitor::on_jump, builder_.always());
    const Vector ticking = live();
    perform(model_.script->step, ticking);
    lanes_.set(clock_.steps, select(ticking, steps() + 1, steps()));
    show_state(builder_.always());
  }

  void perform(ir::ProcedureId procedure, Vector where) {
    const auto [faulted, in_doubt] = call_procedure(builder_, procedure, where, builder_.never());
    lanes_.forget_values();
    lanes_.cast_doubt(in_doubt);
    lanes_.set(model_.script->fault, lanes_.get(model_.script->fault) || faulted);
  }

  void show_state(Vector where) {
    watchers_.tell(&Monitor::on_state, where);
    if (!model_.script) return;
    const Vector faulted = live() && lanes_.get(model_.script->fault);
    lanes_.when_any(faulted, [&] {
      watchers_.tell(&Monitor::on_fault, faulted);
      watchers_.give_up(faulted);
    });
  }

  const ir::Program& program_;
  const ir::Model& model_;
  const ir::Clock& clock_;
  const Tactics& tactics_;
  const FrameLayout& frame_;
  const Builder& builder_;
  Builder single_;
  Lanes lanes_;
  Lanes common_;  // The variables that are equal in all lanes in lockstep, as scalars.
  Vector common_stop_;
  Watchers watchers_;
  std::optional<LaneStream> stream_;  // Empty for a script, whose procedures keep the stream in the frame.
  std::optional<Cell> deadlocked_;    // The lanes that a link found deadlocked in this pass.
};

}  // namespace

void emit_kernel(const ir::Program& program, const Tactics& tactics, const FrameLayout& frame,
                 llvm::Module& module) {
  KernelEmitter(program, tactics, frame, Builder(module, kernel_name, frame.width())).emit();
  if (const std::optional<ir::Script>& script = program.model.script)
    emit_procedures(program.model, {script->start, script->step}, read_by_monitors(program),
                    Scratch::Discarded, frame, module);
}

}  // namespace assay::jit
