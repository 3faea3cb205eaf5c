#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/formula.h"

/// Builds the expressions with which monitors test the time. Time is the number of steps in a discrete-time
/// model, and the sum of the delays in a continuous-time model.
namespace assay::logic {

class ClockExpressions {
 public:
  explicit ClockExpressions(ir::Program& program) : program_(program), pool_(program.model.expressions) {}

  bool is_discrete() const { return program_.model.time() == ir::Time::Discrete; }

  /// The time at which the current state was entered, as a real.
  ir::ExprId entry_time() { return pool_.as_real(now()); }
  /// The time that the run spends in the current state.
  ir::ExprId sojourn_time() {
    return is_discrete() ? pool_.real(1) : program_.model.read(program_.counters.delay);
  }

  ir::ExprId has_jumped() {
    return pool_.binary(ir::BinaryOp::Less, pool_.constant(ir::Type::Int, 0),
                        program_.model.read(program_.counters.steps));
  }

  ir::ExprId has_made_steps(std::uint32_t steps) {
    return pool_.binary(ir::BinaryOp::LessEqual, pool_.constant(ir::Type::Int, steps),
                        program_.model.read(program_.counters.steps));
  }

  ir::ExprId has_reached(double time) {
    if (time == 0 || time == ir::infinity) return pool_.boolean(time == 0);
    return pool_.binary(ir::BinaryOp::LessEqual, pool_.constant(pool_[now()].type, time), now());
  }

  /// Whether the current step is in the window. Use it in discrete time only.
  ir::ExprId is_within(const Window& window) {
    const double after = window.latest < ir::max_int ? window.latest + 1 : ir::infinity;
    return pool_.both(has_reached(window.earliest), pool_.negation(has_reached(after)));
  }

  /// Whether the current state is left after `time`. Use it in continuous time only.
  ir::ExprId is_left_after(double time) {
    if (time == ir::infinity) return pool_.boolean(false);
    return pool_.binary(ir::BinaryOp::Less, pool_.real(time),
                        pool_.binary(ir::BinaryOp::Add, entry_time(), sojourn_time()));
  }

 private:
  ir::ExprId now() {
    return program_.model.read(is_discrete() ? program_.counters.steps : program_.counters.time);
  }

  ir::Program& program_;
  ir::ExprPool& pool_;
};

}  // namespace assay::logic
