#pragma once

#include <vector>

#include "kernel/front/anatomy.h"
#include "kernel/front/prism/scope.h"
#include "kernel/front/starts.h"
#include "kernel/logic/query.h"

/// Lowers the variables, commands and reward structures of a PRISM model to the IR.
namespace assay::prism {

struct RewardStructure {
  std::string name;
  std::vector<logic::RewardItem> items;
};

struct LoweredModel {
  std::vector<RewardStructure> rewards;
  std::optional<front::Beginning> beginning;  ///< Set if the model has an init block.
};

/// Fills `model`, which must be empty, and declares its names in `scope`. If `instrumented` is not null, the
/// variables and modules are also recorded there. Throws InputError.
LoweredModel lower_model(const ast::Model& source, Scope& scope, ir::Model& model,
                         front::Anatomy* anatomy = nullptr);

}  // namespace assay::prism
