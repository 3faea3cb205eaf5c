#include "kernel/jit/kernel_emitter.h"

#include "kernel/jit/block_emitter.h"
#include "kernel/jit/procedure_emitter.h"
#include "kernel/jit/transition_emitter.h"
#include "kernel/jit/vigilance.h"
#include "kernel/sim/run.h"

namespace assay::jit {
namespace {

using ir::Type;

double code_of(sim::Verdict verdict) { return static_cast<double>(verdict); }

struct Watcher {
  const ir::Monitor& monitor;
  Cell open;  ///< The lanes that are running, and in which it has not decided.
  Cell verdict, steps;

  void decide(Vector where, Vector code, Vector steps_made) {
    verdict.set_where(where, code);
    steps.set_where(where, steps_made);
    open.set(open.get() && !where);
  }
};

/// Once a monitor has decided, its variables no longer matter, but for those that the engine reads.
class MonitorEmitter final : public BlockEmitter {
 public:
  MonitorEmitter(Lanes& lanes, Watcher& watcher, Vector steps)
      : BlockEmitter(lanes), watcher_(watcher), steps_(steps) {}

 private:
  void fail(Vector failing) override { lanes().cast_doubt(failing); }

  Vector admit(ir::VarId variable, ir::ExprId, Vector, Vector where) override {
    const bool is_result = variable == watcher_.monitor.value || variable == watcher_.monitor.triggered;
    return is_result ? where && watcher_.open.get() : where;
  }

  Vector going_on(Vector where) override { return where && watcher_.open.get() && !lanes().in_doubt(); }

  void emit_special(const ir::Statement& statement, Vector where) override {
    const Vector satisfied = lanes().builder().constant(Type::Int, code_of(sim::Verdict::Satisfied));
    const Vector holds = evaluate(std::get<ir::Decide>(statement.node).satisfied, where);
    watcher_.decide(where && watcher_.open.get(), select(holds, satisfied, code_of(sim::Verdict::Violated)),
                    steps_);
  }

  Watcher& watcher_;
  Vector steps_;
};

/// The counterpart of the interpreter's loop. One pass makes one step in every lane, or with a chain several.
class KernelEmitter {
 public:
  KernelEmitter(const ir::Program& program, const Chain& chain, const FrameLayout& frame,
                const Builder& builder)
      : program_(program),
        script_(program.model.script),
        chain_(chain),
        frame_(frame),
        builder_(builder),
        lanes_(builder, program.model, frame) {
    for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
      if (const ir::VarId id{i}; !frame.is_resident(id)) lanes_.hold(id, first_value(id));
    }
    if (!script_) stream_.emplace(lanes_, frame);
    if (!chain.links.empty()) lanes_.pack(chain.control);
    for (std::size_t i = 0; i < program.monitors.size(); ++i) {
      const Vector verdict =
          select(builder.fresh_lanes(), load_int(frame.first_verdict(i)), load_int(frame.verdict(i)));
      watchers_.push_back({program.monitors[i],
                           Cell(builder.running_lanes() && verdict == code_of(sim::Verdict::Open)),
                           Cell(verdict), Cell(load_int(frame.steps(i)))});
    }
  }

  void emit() {
    if (script_) perform(script_->start, builder_.fresh_lanes());
    show_state(builder_.fresh_lanes());
    builder_.repeat([&](Vector passes_made) { return pass(passes_made); });
    store();
    builder_.finish(live(), lanes_.in_doubt());
  }

 private:
  Vector load_int(std::size_t offset) const { return builder_.load(Type::Int, offset); }
  Vector everywhere() const { return !builder_.never(); }

  /// The others do not outlive a pass.
  bool is_kept(ir::VarId id) const {
    const ir::Clock& clock = program_.clock;
    return id != clock.action && id != clock.delay &&
           (id != clock.time || program_.model.expressions.reads(id));
  }

  Vector first_value(ir::VarId id) const {
    const ir::Variable& variable = program_.model[id];
    const Vector initial = builder_.constant(variable.type, variable.initial);
    if (!is_kept(id)) return initial;
    const Vector stored = builder_.load(variable.type, frame_.variable(id));
    return variable.role == ir::Role::Parameter ? stored : select(builder_.fresh_lanes(), initial, stored);
  }

  void store() {
    for (std::uint32_t i = 0; i < program_.model.variables.size(); ++i) {
      const ir::VarId id{i};
      if (is_kept(id) && !frame_.is_resident(id)) builder_.store(frame_.variable(id), lanes_.get(id));
    }
    if (stream_) stream_->store();
    Vector undecided = builder_.never();
    for (std::size_t i = 0; i < watchers_.size(); ++i) {
      undecided = undecided || watchers_[i].verdict.get() == code_of(sim::Verdict::Open);
      builder_.store(frame_.verdict(i), watchers_[i].verdict.get());
      builder_.store(frame_.steps(i), watchers_[i].steps.get());
    }
    builder_.store_lane_set(frame_.undecided(), undecided);
  }

  Vector live() const {
    Vector any = builder_.never();
    for (const Watcher& watcher : watchers_) any = any || watcher.open.get();
    return any;
  }

  Vector steps() { return lanes_.get(program_.clock.steps); }

  Vector pass(Vector passes_made) {
    lanes_.forget_values();
    if (script_) {
      tick();
    } else if (chain_.links.empty()) {
      jump(live(), ir::Confinement(program_.model));
    } else {
      follow_chain(passes_made);
    }
    const Vector goes_on = steps() != load_int(frame_.next_stop()) && !lanes_.in_doubt();
    for (Watcher& watcher : watchers_) watcher.open.set(watcher.open.get() && goes_on);
    return live();
  }

  void follow_chain(Vector passes_made) {
    const Vector steps_before = steps();
    deadlocked_.emplace(builder_.never());
    // A lane that might get to its stop in this pass is left to the general code, so that no link has to ask.
    const Vector has_room =
        !is_below(load_int(frame_.next_stop()) - steps_before, static_cast<double>(chain_.links.size()));
    unsigned longest_period = 1;
    for (const Chain::Link& link : chain_.links) {
      builder_.when_due(passes_made, link.period, [&] { visit(link, has_room); });
      lanes_.forget_values();
      longest_period = std::max(longest_period, link.period);
    }
    tell_monitors(&ir::Monitor::on_halt, deadlocked_->get());
    builder_.when_due(passes_made, longest_period, [&] {
      const Vector astray = live() && steps() == steps_before;
      lanes_.when_any(astray, [&] { jump(astray, ir::Confinement(program_.model)); }, Odds::Low);
    });
    lanes_.forget_values();
  }

  void visit(const Chain::Link& link, Vector has_room) {
    const Vector here = live() && has_room && lanes_.locations() == link.location;
    const auto jump_from_here = [&] {
      ir::Confinement known(program_.model);
      for (const auto& field : chain_.control.fields)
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

  /// Of lanes that are live.
  void jump(Vector where, const ir::Confinement& known) {
    const ir::Clock& clock = program_.clock;
    const bool is_link = lanes_.pinned().has_value();
    TransitionEmitter transitions(lanes_, *stream_, where, known);
    if (is_link && transitions.is_final_only_in_deadlock() &&
        program_.model.variables_of(ir::Role::Transient).empty()) {
      // They stay as they are, so all links can leave them to one piece of code.
      const Vector going_on = transitions.going_on();
      deadlocked_->set(deadlocked_->get() || (where ^ going_on));
      where = going_on;
    } else {
      tell_monitors(&ir::Monitor::on_halt, where && !transitions.going_on());
      where = where && live();
    }

    const auto [action, delay] = transitions.begin_jump(where);
    lanes_.set(clock.action, action);
    lanes_.set(clock.delay, delay);
    tell_monitors(&ir::Monitor::on_jump, where);
    // A lane whose monitors have all just decided may take its move or not: nobody will look. Leaving it in
    // lets the next state be computed while the delay still is.
    transitions.finish_jump(where);
    const Vector jumping = is_link ? where : where && live();
    lanes_.set(clock.time, select(jumping, lanes_.get(clock.time) + delay, lanes_.get(clock.time)));
    lanes_.set(clock.steps, select(jumping, steps() + 1, steps()));
    for (Watcher& watcher : watchers_) {
      if (!is_link || may_act(watcher.monitor.on_state, program_, known, transitions.assigned()))
        tell(watcher, &ir::Monitor::on_state, where);
    }
  }

  void tick() {
    tell_monitors(&ir::Monitor::on_jump, everywhere());
    const Vector ticking = live();
    perform(script_->step, ticking);
    lanes_.set(program_.clock.steps, select(ticking, steps() + 1, steps()));
    show_state(everywhere());
  }

  void perform(ir::ProcedureId procedure, Vector where) {
    const auto [faulted, in_doubt] = call_procedure(builder_, procedure, where, builder_.never());
    lanes_.forget_values();
    lanes_.cast_doubt(in_doubt);
    lanes_.set(script_->fault, lanes_.get(script_->fault) || faulted);
  }

  void show_state(Vector where) {
    tell_monitors(&ir::Monitor::on_state, where);
    if (!script_) return;
    const Vector faulted = live() && lanes_.get(script_->fault);
    lanes_.when_any(faulted, [&] {
      tell_monitors(&ir::Monitor::on_fault, faulted);
      for (Watcher& watcher : watchers_)
        watcher.decide(faulted && watcher.open.get(), code_of(sim::Verdict::Undecided), steps());
    });
  }

  void tell_monitors(ir::Block ir::Monitor::* event, Vector where) {
    for (Watcher& watcher : watchers_) tell(watcher, event, where);
  }

  void tell(Watcher& watcher, ir::Block ir::Monitor::* event, Vector where) {
    const Vector steps_made = event == &ir::Monitor::on_jump ? steps() + 1 : steps();
    MonitorEmitter(lanes_, watcher, steps_made).emit(watcher.monitor.*event, watcher.open.get() && where);
  }

  const ir::Program& program_;
  const std::optional<ir::Script>& script_;
  const Chain& chain_;
  const FrameLayout& frame_;
  const Builder& builder_;
  Lanes lanes_;
  std::optional<LaneStream> stream_;  // Procedures keep it in the frame.
  std::vector<Watcher> watchers_;
  std::optional<Cell> deadlocked_;  // At a link of this pass.
};

std::vector<ir::VarId> read_by_monitors(const ir::Program& program) {
  std::vector<ir::ExprId> expressions;
  for (const ir::Monitor& monitor : program.monitors) {
    for (const ir::Block* block : {&monitor.on_state, &monitor.on_jump, &monitor.on_fault}) {
      for_each_statement(*block, [&](const ir::Statement& statement) {
        std::ranges::copy(expressions_of(statement), std::back_inserter(expressions));
      });
    }
  }
  return program.model.expressions.variables_read(expressions);
}

}  // namespace

void emit_kernel(const ir::Program& program, const Chain& chain, const FrameLayout& frame,
                 llvm::Module& module) {
  KernelEmitter(program, chain, frame, Builder(module, kernel_name, frame.width())).emit();
  if (const std::optional<ir::Script>& script = program.model.script)
    emit_procedures(program.model, {script->start, script->step}, read_by_monitors(program), frame, module);
}

}  // namespace assay::jit
