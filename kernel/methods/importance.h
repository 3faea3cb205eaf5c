#pragma once

#include "kernel/logic/formula.h"
#include "kernel/methods/setup.h"

namespace assay::methods {

/// What a run must come to for the rare event, as far as a condition on one state can say.
struct Aim {
  ir::ExprId goal;
  ir::ExprId stay;                 ///< Where neither holds, there is no getting there.
  double duration = ir::infinity;  ///< Within which it must, or for which it must last out.
};

/// The expressions go into the model, which is the brief's or has grown from it.
Aim aim_of(const Brief& brief, bool is_complement, ir::Model& model);

/// A real over the program's state. Nothing if that kind has no hold on this aim.
std::optional<ir::ExprId> importance_of(Importance kind, const Brief& brief, const Aim& aim,
                                        ir::Program& program);

}  // namespace assay::methods
