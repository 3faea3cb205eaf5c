#include "kernel/jit/kernel_emitter.h"

#include "kernel/jit/block_emitter.h"
#include "kernel/jit/procedure_emitter.h"
#include "kernel/jit/transition_emitter.h"
#include "kernel/sim/run.h"

namespace assay::jit {
namespace {

using ir::Type;

double code_of(sim::Verdict verdict) { return static_cast<double>(verdict); }

struct Watcher {
  const ir::Monitor& monitor;
  Cell open;  ///< The lanes that are running, and in which it has not decided.
  Cell verdict, steps;

  void decide(Vector where, Vector code) {
    verdict.set_where(where, code);
    open.set(open.get() && !where);
  }
};

/// Once a monitor has decided, its variables no longer matter, but for those that the engine reads.
class MonitorEmitter final : public BlockEmitter {
 public:
  MonitorEmitter(Lanes& lanes, Watcher& watcher) : BlockEmitter(lanes), watcher_(watcher) {}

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
    watcher_.decide(where && watcher_.open.get(), select(holds, satisfied, code_of(sim::Verdict::Violated)));
  }

  Watcher& watcher_;
};

/// The counterpart of the interpreter's loop. One pass makes one step in every lane.
class KernelEmitter {
 public:
  KernelEmitter(const ir::Program& program, const FrameLayout& frame, const Builder& builder)
      : program_(program),
        script_(program.model.script),
        frame_(frame),
        builder_(builder),
        lanes_(builder, program.model, frame) {
    for (std::uint32_t i = 0; i < program.model.variables.size(); ++i) {
      if (const ir::VarId id{i}; !frame.is_resident(id)) lanes_.hold(id, first_value(id));
    }
    if (!script_) stream_.emplace(lanes_, frame);
    for (std::size_t i = 0; i < program.monitors.size(); ++i) {
      const Vector verdict = load_int(frame.verdict(i));
      watchers_.push_back({program.monitors[i],
                           Cell(builder.running_lanes() && verdict == code_of(sim::Verdict::Open)),
                           Cell(verdict), Cell(select(builder.fresh_lanes(), 0, load_int(frame.steps(i))))});
    }
  }

  void emit() {
    if (script_) perform(script_->start, builder_.fresh_lanes());
    show_state(builder_.fresh_lanes());
    builder_.repeat([&] { return pass(); });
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
    for (std::size_t i = 0; i < watchers_.size(); ++i) {
      builder_.store(frame_.verdict(i), watchers_[i].verdict.get());
      builder_.store(frame_.steps(i), watchers_[i].steps.get());
    }
  }

  Vector live() const {
    Vector any = builder_.never();
    for (const Watcher& watcher : watchers_) any = any || watcher.open.get();
    return any;
  }

  Vector pass() {
    lanes_.forget_values();
    const Vector stepping = script_ ? tick() : jump();
    const Vector before = lanes_.get(program_.clock.steps);
    const Vector steps = select(stepping, before + 1, before);
    lanes_.set(program_.clock.steps, steps);
    show_state(everywhere());

    const Vector goes_on = steps != load_int(frame_.next_stop()) && !lanes_.in_doubt();
    for (Watcher& watcher : watchers_) watcher.open.set(watcher.open.get() && goes_on);
    return live();
  }

  /// Returns the lanes that have made it, as does `tick`.
  Vector jump() {
    const ir::Clock& clock = program_.clock;
    TransitionEmitter transitions(lanes_, *stream_, live());
    tell_monitors(&ir::Monitor::on_halt, transitions.is_final());

    const auto [action, delay] = transitions.begin_jump(live());
    lanes_.set(clock.action, action);
    lanes_.set(clock.delay, delay);
    const Vector jumping = announce_jump();
    transitions.finish_jump(jumping);
    lanes_.set(clock.time, select(jumping, lanes_.get(clock.time) + delay, lanes_.get(clock.time)));
    return jumping;
  }

  Vector tick() {
    const Vector ticking = announce_jump();
    perform(script_->step, ticking);
    return ticking;
  }

  Vector announce_jump() {
    for (Watcher& watcher : watchers_) watcher.steps.set_where(watcher.open.get(), watcher.steps.get() + 1);
    tell_monitors(&ir::Monitor::on_jump, everywhere());
    return live();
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
        watcher.decide(faulted && watcher.open.get(), code_of(sim::Verdict::Undecided));
    });
  }

  void tell_monitors(ir::Block ir::Monitor::* event, Vector where) {
    for (Watcher& watcher : watchers_)
      MonitorEmitter(lanes_, watcher).emit(watcher.monitor.*event, watcher.open.get() && where);
  }

  const ir::Program& program_;
  const std::optional<ir::Script>& script_;
  const FrameLayout& frame_;
  const Builder& builder_;
  Lanes lanes_;
  std::optional<LaneStream> stream_;  // Procedures keep it in the frame.
  std::vector<Watcher> watchers_;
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

void emit_kernel(const ir::Program& program, const FrameLayout& frame, llvm::Module& module) {
  KernelEmitter(program, frame, Builder(module, kernel_name, frame.width())).emit();
  if (const std::optional<ir::Script>& script = program.model.script)
    emit_procedures(program.model, {script->start, script->step}, read_by_monitors(program), frame, module);
}

}  // namespace assay::jit
