#pragma once

#include "kernel/ir/program.h"
#include "kernel/logic/formula.h"

namespace assay::logic {

/// Expressions over a program's clock, in steps or in time as the model counts.
class ClockTerms {
 public:
  explicit ClockTerms(ir::Program& program) : program_(program), pool_(program.model.expressions) {}

  bool is_discrete() const { return program_.model.time == ir::Time::Discrete; }

  /// When the current state was entered, as a real.
  ir::ExprId entry() { return pool_.as_real(now()); }
  /// How long the current state lasts.
  ir::ExprId stay() { return is_discrete() ? pool_.real(1) : program_.model.read(program_.clock.delay); }

  ir::ExprId has_jumped() {
    return pool_.binary(ir::BinaryOp::Less, pool_.constant(ir::Type::Int, 0),
                        program_.model.read(program_.clock.steps));
  }

  ir::ExprId has_made(std::uint32_t steps) {
    return pool_.binary(ir::BinaryOp::LessEqual, pool_.constant(ir::Type::Int, steps),
                        program_.model.read(program_.clock.steps));
  }

  ir::ExprId has_reached(double time) {
    if (time == 0 || time == ir::infinity) return pool_.boolean(time == 0);
    return pool_.binary(ir::BinaryOp::LessEqual, pool_.constant(pool_[now()].type, time), now());
  }

  /// For discrete time.
  ir::ExprId is_within(const Window& window) {
    const double after = window.latest < ir::max_int ? window.latest + 1 : ir::infinity;
    return pool_.both(has_reached(window.earliest), pool_.negation(has_reached(after)));
  }

  /// Whether the current state is left only after `time`. For continuous time.
  ir::ExprId outlasts(double time) {
    if (time == ir::infinity) return pool_.boolean(false);
    return pool_.binary(ir::BinaryOp::Less, pool_.real(time),
                        pool_.binary(ir::BinaryOp::Add, entry(), stay()));
  }

 private:
  ir::ExprId now() { return program_.model.read(is_discrete() ? program_.clock.steps : program_.clock.time); }

  ir::Program& program_;
  ir::ExprPool& pool_;
};

}  // namespace assay::logic
