#include "kernel/ir/prune.h"

#include <algorithm>

namespace assay::ir {
namespace {

class Pruner {
 public:
  explicit Pruner(Model& model) : model_(model), is_pruned_(model.procedures.size()) {}

  const Block& body_of(ProcedureId id) {
    if (!is_pruned_[index(id)]) model_[id].body = pruned(std::move(model_[id].body));
    is_pruned_[index(id)] = true;
    return model_[id].body;
  }

 private:
  Block pruned(Block block) {
    Block kept;
    for (Statement& statement : block) {
      auto* branch = std::get_if<If>(&statement.node);
      if (const auto constant_condition =
              branch != nullptr ? model_.expressions.constant_value(branch->condition) : std::nullopt) {
        std::ranges::move(pruned(std::move(*constant_condition != 0 ? branch->then : branch->otherwise)),
                          std::back_inserter(kept));
        continue;
      }
      if (branch != nullptr) {
        branch->then = pruned(std::move(branch->then));
        branch->otherwise = pruned(std::move(branch->otherwise));
      }
      if (auto* loop = std::get_if<While>(&statement.node)) loop->body = pruned(std::move(loop->body));
      if (!does_nothing(statement)) kept.push_back(std::move(statement));
    }
    return kept;
  }

  bool does_nothing(const Statement& statement) {
    if (const auto* call = std::get_if<Call>(&statement.node)) return body_of(call->procedure).empty();
    if (const auto* check = std::get_if<Check>(&statement.node))
      return model_.expressions.constant_value(check->condition) == 1;
    const auto* branch = std::get_if<If>(&statement.node);
    return branch != nullptr && branch->then.empty() && branch->otherwise.empty() &&
           !model_.expressions[branch->condition].range.may_fail;
  }

  Model& model_;
  std::vector<bool> is_pruned_;
};

}  // namespace

void prune(Model& model) {
  Pruner pruner(model);
  pruner.body_of(model.script().start);
  pruner.body_of(model.script().step);
}

}  // namespace assay::ir
