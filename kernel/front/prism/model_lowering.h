#pragma once

#include <vector>

#include "kernel/front/anatomy.h"
#include "kernel/front/prism/scope.h"
#include "kernel/front/starts.h"
#include "kernel/logic/query.h"

namespace assay::prism {

struct RewardStructure {
  std::string name;
  std::vector<logic::RewardItem> items;
};

struct LoweredModel {
  std::vector<RewardStructure> rewards;
  std::optional<front::Beginning> beginning;  ///< If it has an init block.
};

/// Fills the empty `model`, and `scope` with its names. Throws InputError.
LoweredModel lower_model(const ast::Model& source, Scope& scope, ir::Model& model,
                         front::Anatomy* anatomy = nullptr);

}  // namespace assay::prism
