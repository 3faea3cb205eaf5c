#include <algorithm>

#include "kernel/simulation/jit/pass_emitters.h"

// The main loop of a compiled simulation function, for the stepping method `chain` (see location_chain.h).
// Each SIMD *lane* holds one run. A *location* is a valuation of the model's control variables, such as
// program counters, and a *link* is the code for one step from one location. A *pass* is one iteration of the
// loop. simulation_kernel.h defines the terms of the JIT.

namespace assay::jit {
namespace {

/// Emits one pass, which goes through the links in order. A lane that no link has stepped makes its step by
/// the general code.
class ChainPass final : public PassEmitter {
 public:
  ChainPass(RunEmitter& runs, const LocationChain& chain)
      : runs_(runs), lanes_(runs.lanes()), model_(runs.program().model), chain_(chain) {
    lanes_.pack_control_variables(chain.control);
  }

  void emit_start() override {
    runs_.monitors().notify(&ir::Monitor::on_state, runs_.builder().fresh_lanes());
  }

  void emit_pass(SimdVector passes_made) override {
    const FunctionBuilder& builder = runs_.builder();
    const SimdVector steps_before = runs_.steps();
    MutableVector deadlocked(builder.never());
    // A lane that might reach its stop (the step count at which it must pause) in this pass is left to the
    // general code, so that no link must test for it.
    const SimdVector is_far_from_stop =
        !unsigned_less(runs_.next_stop() - steps_before, static_cast<double>(chain_.links.size()));
    for (const LocationChain::Link& link : chain_.links) {
      builder.every_nth_pass(passes_made, link.period, [&] {
        const SimdVector at_location =
            runs_.pending_lanes() && is_far_from_stop && lanes_.locations() == link.location;
        const auto emit = [&] { emit_jump_from(link.location, at_location, deadlocked); };
        if (link.is_rare) {
          lanes_.when_any(at_location, emit, BranchLikelihood::Unlikely);
        } else {
          emit();
        }
      });
      lanes_.clear_value_cache();
    }
    runs_.monitors().notify(&ir::Monitor::on_halt, deadlocked.get());
    const unsigned longest_period = std::ranges::max(chain_.links, {}, &LocationChain::Link::period).period;
    builder.every_nth_pass(passes_made, longest_period, [&] {
      const SimdVector unstepped = runs_.pending_lanes() && runs_.steps() == steps_before;
      lanes_.when_any(unstepped, [&] { runs_.emit_jump(unstepped); }, BranchLikelihood::Unlikely);
    });
    lanes_.clear_value_cache();
  }

 private:
  void emit_jump_from(Location location, SimdVector where, MutableVector& deadlocked) {
    ir::AbstractState known(model_);
    for (const auto& field : chain_.control.fields)
      known.constrain(field.variable, ir::Range::exactly(field.decode(location)));
    lanes_.assume_location(location);
    TransitionEmitter transitions(model_.commands(), lanes_, runs_.stream(), where, known);
    if (transitions.is_absorbing_only_in_deadlock() && model_.variables_of(ir::Role::Transient).empty()) {
      // Deadlocked lanes do not change, so one piece of code after the last link can handle them all.
      const SimdVector non_absorbing = transitions.non_absorbing_lanes();
      deadlocked.set(deadlocked.get() || (where ^ non_absorbing));
      where = non_absorbing;
    } else {
      runs_.monitors().notify(&ir::Monitor::on_halt, where && !transitions.non_absorbing_lanes());
      where = where && runs_.pending_lanes();
    }
    const SimdVector delay = runs_.notify_jump(transitions.begin_jump(where), where);
    transitions.finish_jump(where);
    runs_.advance_clock(where, delay);
    runs_.monitors().notify_state_after(transitions.known_step(), where);
  }

  RunEmitter& runs_;
  LaneContext& lanes_;
  const ir::Model& model_;
  const LocationChain& chain_;
};

}  // namespace

std::unique_ptr<PassEmitter> make_pass_emitter(RunEmitter& runs, const LocationChain& chain,
                                               bool /*are_runs_plain*/) {
  return std::make_unique<ChainPass>(runs, chain);
}

}  // namespace assay::jit
