#include "kernel/simulation/jit/kernel_emitter.h"

#include <algorithm>
#include <bit>

#include "kernel/ir/effects.h"
#include "kernel/simulation/jit/pass_emitters.h"
#include "kernel/simulation/jit/procedure_emitter.h"
#include "kernel/simulation/jit/refill_emitter.h"

namespace assay::jit {
namespace {

/// A call should take about a millisecond at most.
unsigned max_passes_per_call(const ir::Model& model) {
  const std::size_t affordable =
      model.has_adaptive_integration() ? 0 : 500'000 / (model.expressions.size() + 1);
  return std::bit_floor(std::clamp<std::size_t>(affordable, 64, 2048));
}

/// Emits the vector version of the interpreter's loop.
void emit_loop(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
               const FunctionBuilder& builder) {
  RunEmitter runs(program, frame, builder);
  const std::unique_ptr<PassEmitter> passes =
      std::visit([&](const auto& plan) { return make_pass_emitter(runs, plan, strategy.is_for_plain_runs); },
                 strategy.method);
  passes->emit_start();
  builder.emit_main_loop(
      [&](SimdVector passes_made) -> FunctionBuilder::PassResult {
        runs.lanes().clear_value_cache();
        passes->emit_pass(passes_made);
        const SimdVector at_stop = runs.pending_lanes() && runs.steps() == runs.next_stop();
        runs.monitors().restrict_to(!at_stop && !runs.lanes().needs_fallback());
        const SimdVector running = runs.pending_lanes();
        SimdVector must_stop = builder.any(passes->steps_past_end() ? at_stop : builder.never());
        if (const std::optional<SimdVector> is_late = passes->has_taken_long())
          must_stop = must_stop || *is_late;
        return {.running = running,
                .idle = strategy.is_in_lockstep() ? builder.never() : builder.running_lanes() ^ running,
                .must_stop = must_stop};
      },
      max_passes_per_call(program.model), passes->refill_period());
  passes->store();
  runs.store();
  if (strategy.is_for_plain_runs) {
    const SimdVector has_ended =
        !builder.load_lane_set(frame.pending_lanes()) && !runs.lanes().needs_fallback();
    emit_counting_of_runs(builder, program, frame, builder.running_lanes() && has_ended);
  }
  builder.emit_return(runs.pending_lanes(), runs.lanes().needs_fallback());
}

}  // namespace

void emit_kernel(const ir::Program& program, const CodegenStrategy& strategy, const FrameLayout& frame,
                 InstructionSet instructions, llvm::Module& module) {
  const FunctionBuilder builder(module, kernel_name, frame.width());
  if (strategy.is_for_plain_runs) emit_taking_of_runs(builder, frame, instructions);
  emit_loop(program, strategy, frame, builder);
  if (const auto* script = std::get_if<ir::Script>(&program.model.behaviour))
    emit_procedures(program.model, {script->start, script->step}, read_by_monitors(program),
                    ScratchPolicy::Discarded, frame, module);
}

}  // namespace assay::jit
