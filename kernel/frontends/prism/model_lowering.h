#pragma once

#include <vector>

#include "kernel/frontends/initial_states.h"
#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/prism/scope.h"
#include "kernel/logic/query.h"

/// Lowers the variables, commands and reward structures of a PRISM model to the IR.
namespace assay::prism {

struct RewardStructure {
  std::string name;
  std::vector<logic::RewardItem> items;
};

struct ModelLoweringResult {
  std::vector<RewardStructure> rewards;
  std::optional<frontends::InitialCondition> initial_condition;  ///< Set if the model has an init block.
};

/// Fills `model`, which must be empty, and declares its names in `scope`. If `instrumented` is not null, the
/// variables and modules are also recorded there. Throws InputError.
ModelLoweringResult lower_model(const ast::Model& source, PrismScope& scope, ir::Model& model,
                                frontends::InstrumentedModel* instrumented = nullptr);

}  // namespace assay::prism
