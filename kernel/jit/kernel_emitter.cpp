#include "kernel/jit/kernel_emitter.h"

#include "kernel/base/match.h"
#include "kernel/jit/transition_emitter.h"
#include "kernel/sim/run.h"

namespace assay::jit {
namespace {

using ir::Type;

double code_of(sim::Verdict verdict) { return static_cast<double>(verdict); }

/// The counterpart of the interpreter's loop. One pass makes one step in every lane.
class KernelEmitter {
 public:
  KernelEmitter(const ir::Program& program, const FrameLayout& frame, const Builder& builder)
      : program_(program),
        frame_(frame),
        builder_(builder),
        lanes_(builder, program.model, load_variables()),
        stream_(lanes_, {load_int(frame.stream(0)), load_int(frame.stream(1)), load_int(frame.stream(2)),
                         load_int(frame.stream(3))}) {
    for (std::size_t i = 0; i < program.monitors.size(); ++i) {
      const Vector verdict = load_int(frame.verdict(i));
      watchers_.push_back({program.monitors[i],
                           Cell(builder.running_lanes() && verdict == code_of(sim::Verdict::Open)),
                           Cell(verdict), Cell(select(builder.fresh_lanes(), 0, load_int(frame.steps(i))))});
    }
  }

  void emit() {
    tell_monitors(&ir::Monitor::on_state, builder_.fresh_lanes());
    builder_.repeat([&] { return pass(); });
    store();
    builder_.finish(live(), lanes_.in_doubt());
  }

 private:
  struct Watcher {
    const ir::Monitor& monitor;
    Cell open;  // The lanes that are running, and in which it has not decided.
    Cell verdict, steps;
  };

  Vector load_int(std::size_t offset) const { return builder_.load(Type::Int, offset); }

  /// The others do not outlive a pass.
  bool is_kept(ir::VarId id) const {
    const ir::Clock& clock = program_.clock;
    return id != clock.action && id != clock.delay &&
           (id != clock.time || program_.model.expressions.reads(id));
  }

  std::vector<Vector> load_variables() const {
    std::vector<Vector> values;
    for (const ir::Variable& variable : program_.model.variables) {
      const auto id = static_cast<ir::VarId>(values.size());
      const Vector initial = builder_.constant(variable.type, variable.initial);
      values.push_back(is_kept(id) ? select(builder_.fresh_lanes(), initial,
                                            builder_.load(variable.type, frame_.variable(id)))
                                   : initial);
    }
    return values;
  }

  void store() const {
    for (std::uint32_t i = 0; i < program_.model.variables.size(); ++i) {
      if (const ir::VarId id{i}; is_kept(id)) builder_.store(frame_.variable(id), lanes_.get(id));
    }
    for (std::size_t word = 0; word < 4; ++word) builder_.store(frame_.stream(word), stream_.state(word));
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
    const ir::Clock& clock = program_.clock;
    const Vector everywhere = !builder_.never();
    lanes_.forget_values();
    TransitionEmitter transitions(lanes_, stream_, live());
    tell_monitors(&ir::Monitor::on_halt, transitions.is_final());

    const auto [action, delay] = transitions.begin_jump(live());
    for (Watcher& watcher : watchers_) watcher.steps.set_where(watcher.open.get(), watcher.steps.get() + 1);
    lanes_.set(clock.action, action);
    lanes_.set(clock.delay, delay);
    tell_monitors(&ir::Monitor::on_jump, everywhere);

    const Vector jumping = live();
    transitions.finish_jump(jumping);
    const Vector steps = select(jumping, lanes_.get(clock.steps) + 1, lanes_.get(clock.steps));
    lanes_.set(clock.steps, steps);
    lanes_.set(clock.time, select(jumping, lanes_.get(clock.time) + delay, lanes_.get(clock.time)));
    tell_monitors(&ir::Monitor::on_state, everywhere);

    const Vector goes_on = steps != load_int(frame_.next_stop()) && !lanes_.in_doubt();
    for (Watcher& watcher : watchers_) watcher.open.set(watcher.open.get() && goes_on);
    return live();
  }

  void tell_monitors(ir::Block ir::Monitor::* event, Vector where) {
    for (Watcher& watcher : watchers_) execute(watcher.monitor.*event, watcher, watcher.open.get() && where);
  }

  void execute(const ir::Block& block, Watcher& watcher, Vector where) {
    if (where.is_never()) return;
    for (const ir::Statement& statement : block) {
      match(
          statement.node,
          [&](const ir::Assignment& assignment) {
            const Vector value = lanes_.evaluate(assignment.value, where);
            lanes_.set(assignment.variable, select(where, value, lanes_.get(assignment.variable)));
          },
          [&](const ir::If& branch) {
            const Vector condition = lanes_.evaluate(branch.condition, where);
            execute(branch.then, watcher, where && condition);
            execute(branch.otherwise, watcher, where && !condition);
          },
          [&](const ir::Check& check) {
            lanes_.cast_doubt(where && !lanes_.evaluate(check.condition, where));
          },
          [&](const ir::Decide& decide) {
            const Vector satisfied = builder_.constant(Type::Int, code_of(sim::Verdict::Satisfied));
            const Vector holds = lanes_.evaluate(decide.satisfied, where);
            watcher.verdict.set_where(where, select(holds, satisfied, code_of(sim::Verdict::Violated)));
            watcher.open.set(watcher.open.get() && !where);
          });
    }
  }

  const ir::Program& program_;
  const FrameLayout& frame_;
  const Builder& builder_;
  Lanes lanes_;
  LaneStream stream_;
  std::vector<Watcher> watchers_;
};

}  // namespace

void emit_kernel(const ir::Program& program, const FrameLayout& frame, const Builder& builder) {
  KernelEmitter(program, frame, builder).emit();
}

}  // namespace assay::jit
