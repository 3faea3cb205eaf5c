#include "kernel/jit/watchers.h"

#include "kernel/jit/block_emitter.h"
#include "kernel/sim/run.h"

namespace assay::jit {
namespace {

using ir::Type;
using Watcher = Watchers::Watcher;

double code_of(sim::Verdict verdict) { return static_cast<double>(verdict); }

/// After a monitor has decided, its variables may hold garbage, except for those that the simulator reads.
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

  void emit_special(std::span<const ir::Statement> statements, Vector where) override {
    const Vector satisfied = lanes().builder().constant(Type::Int, code_of(sim::Verdict::Satisfied));
    const Vector holds = evaluate(std::get<ir::Decide>(statements.front().node).satisfied, where);
    watcher_.decide(where && watcher_.open.get(), select(holds, satisfied, code_of(sim::Verdict::Violated)),
                    steps_);
  }

  Watcher& watcher_;
  Vector steps_;
};

}  // namespace

void Watchers::Watcher::decide(Vector where, Vector code, Vector steps_made) {
  verdict.set_where(where, code);
  steps.set_where(where, steps_made);
  open.set(open.get() && !where);
}

Watchers::Watchers(const ir::Program& program, Lanes& lanes, const FrameLayout& frame)
    : program_(program), lanes_(lanes), frame_(frame) {
  const Builder& builder = lanes.builder();
  const auto load = [&](std::size_t offset) { return builder.load(Type::Int, offset); };
  for (std::size_t i = 0; i < program.monitors.size(); ++i) {
    const Vector verdict =
        select(builder.fresh_lanes(), load(frame.first_verdict(i)), load(frame.verdict(i)));
    watchers_.push_back({program.monitors[i],
                         Cell(builder.running_lanes() && verdict == code_of(sim::Verdict::Open)),
                         Cell(as_short(verdict)), Cell(load(frame.steps(i)))});
  }
}

void Watchers::store() const {
  const Builder& builder = lanes_.builder();
  Vector undecided = builder.never();
  for (std::size_t i = 0; i < watchers_.size(); ++i) {
    undecided = undecided || watchers_[i].verdict.get() == code_of(sim::Verdict::Open);
    builder.store(frame_.verdict(i), watchers_[i].verdict.get());
    builder.store(frame_.steps(i), watchers_[i].steps.get());
  }
  builder.store_lane_set(frame_.undecided(), undecided);
}

Vector Watchers::live() const {
  Vector any = lanes_.builder().never();
  for (const Watcher& watcher : watchers_) any = any || watcher.open.get();
  return any;
}

void Watchers::tell(Event event, Vector where) {
  tell(event, where, [](const ir::Block&) { return true; });
}

void Watchers::tell(Event event, Vector where, const std::function<bool(const ir::Block&)>& matters) {
  const Vector steps = lanes_.get(program_.clock.steps);
  for (Watcher& watcher : watchers_) {
    if (!matters(watcher.monitor.*event)) continue;
    MonitorEmitter(lanes_, watcher, event == &ir::Monitor::on_jump ? steps + 1 : steps)
        .emit(watcher.monitor.*event, watcher.open.get() && where);
  }
}

void Watchers::give_up(Vector where) {
  for (Watcher& watcher : watchers_)
    watcher.decide(where && watcher.open.get(), code_of(sim::Verdict::Undecided),
                   lanes_.get(program_.clock.steps));
}

void Watchers::go_on_in(Vector lanes) {
  for (Watcher& watcher : watchers_) watcher.open.set(watcher.open.get() && lanes);
}

}  // namespace assay::jit
