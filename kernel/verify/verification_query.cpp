#include "kernel/verify/verification_query.h"

#include "kernel/ir/moves_to_script.h"

namespace assay::verify {

logic::SearchProblem VerificationQuery::problem() const {
  ir::Model searched = *model;
  if (fault && !searched.fault()) {
    check_verifiable(hypothesis, searched.time());
    check_verifiable(property, searched.time());
    lower_moves_to_script(searched);
    searched.script().fault = *fault;
  }
  return {std::move(searched), hypothesis, is_existential ? property : property.negation(), origin};
}

}  // namespace assay::verify
