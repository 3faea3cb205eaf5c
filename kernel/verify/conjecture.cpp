#include "kernel/verify/conjecture.h"

#include "kernel/ir/scripting.h"

namespace assay::verify {

logic::Problem Conjecture::problem() const {
  ir::Model searched = *model;
  if (fault && !searched.script) {
    script_moves(searched);
    searched.script->fault = *fault;
  }
  return {std::move(searched), hypothesis, is_existential ? property : property.negation(), origin};
}

}  // namespace assay::verify
