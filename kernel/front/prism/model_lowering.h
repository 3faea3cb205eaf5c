#pragma once

#include <vector>

#include "kernel/front/anatomy.h"
#include "kernel/front/prism/scope.h"
#include "kernel/logic/query.h"

namespace assay::prism {

struct RewardStructure {
  std::string name;
  std::vector<logic::RewardItem> items;
};

/// Fills the empty `model`, and `scope` with its names. Returns its rewards. Throws InputError.
std::vector<RewardStructure> lower_model(const ast::Model& source, Scope& scope, ir::Model& model,
                                         front::Anatomy* anatomy = nullptr);

}  // namespace assay::prism
