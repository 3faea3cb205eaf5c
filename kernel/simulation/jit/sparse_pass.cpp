#include "kernel/simulation/jit/pass_emitters.h"

// The main loop of a compiled simulation function, for the stepping method `sparse` (see sparse_plan.h). Each
// SIMD *lane* holds one run. This vector code draws the random numbers and runs the monitors. It calls the
// *runtime* (sparse_runtime.h), which is C++, to find and take each lane's *option*: one of the model's
// top-level moves. A *move* is a command, or a choice or synchronisation of other moves. A lane that needs
// *fallback* has its run repeated by a scalar simulator. simulation_kernel.h defines the terms of the JIT.

namespace assay::jit {
namespace {

/// Makes one step in every lane. The runtime does the parts that depend on the option.
class SparsePass final : public PassEmitter {
 public:
  explicit SparsePass(RunEmitter& runs)
      : runs_(runs),
        lanes_(runs.lanes()),
        builder_(runs.builder()),
        commands_(runs.program().model.commands()),
        layout_{runs.frame().runtime()} {}

  void emit_start() override { runs_.monitors().notify(&ir::Monitor::on_state, builder_.fresh_lanes()); }

  void emit_pass(SimdVector /*passes_made*/) override {
    const bool is_continuous = commands_.time == ir::Time::Continuous;
    const SimdVector total = builder_.load(ir::Type::Real, layout_.total_weight());
    const SimdVector enabled = builder_.load(ir::Type::Int, layout_.enabled_options());
    const SimdVector is_valid =
        total >= ir::min_total_rate && total <= (is_continuous ? ir::max_real : ir::max_int);
    lanes_.request_fallback(runs_.pending_lanes() && enabled != 0 && !is_valid);
    runs_.monitors().notify(&ir::Monitor::on_halt,
                            builder_.load(ir::Type::Int, layout_.changing_options()) == 0);
    lanes_.request_fallback(runs_.pending_lanes() && enabled == 0);
    const SimdVector stepping = runs_.pending_lanes() && !lanes_.needs_fallback();

    LaneRandomStream& stream = runs_.stream();
    SimdVector delay = builder_.constant(ir::Type::Real, 1);
    if (is_continuous) {
      builder_.store(layout_.point(), stream.uniform(stepping) * total);
      delay = stream.exponential(stepping) / total;
      if (commands_.urgent) delay = select(lanes_.evaluate(*commands_.urgent, stepping), 0, delay);
    } else {
      const SimdVector drawing = stepping && enabled > 1;
      builder_.store(layout_.point(),
                     to_real(select(drawing, stream.uniform_below(to_int(total), drawing), 0)));
    }
    stream.store();
    lanes_.request_fallback(builder_.call_runtime(layout_.choose(), stepping));
    runs_.notify_jump({builder_.load(ir::Type::Int, layout_.action()), delay}, stepping);
    lanes_.request_fallback(builder_.call_runtime(layout_.take(), stepping && !lanes_.needs_fallback()));
    stream.reload();
    lanes_.clear_value_cache();
    runs_.advance_clock(stepping && runs_.pending_lanes(), delay);
    runs_.monitors().notify(&ir::Monitor::on_state, stepping);
  }

 private:
  RunEmitter& runs_;
  LaneContext& lanes_;
  const FunctionBuilder& builder_;
  const ir::GuardedCommands& commands_;
  SparseLayout layout_;
};

}  // namespace

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const SparsePlan& /*plan*/,
                                               bool /*are_runs_plain*/) {
  return std::make_unique<SparsePass>(runs);
}

}  // namespace assay::jit
