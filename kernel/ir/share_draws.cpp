#include "kernel/ir/share_draws.h"

#include <utility>

#include "kernel/ir/rewriting.h"

namespace assay::ir {
namespace {

bool is_normal_draw(const Statement& statement) {
  const auto* draw = std::get_if<Draw>(&statement.node);
  return draw != nullptr && draw->distribution == DrawDistribution::Normal;
}

bool has_normal_draw(const Block& block) {
  bool is_found = false;
  for_each_statement(block,
                     [&](const Statement& statement) { is_found = is_found || is_normal_draw(statement); });
  return is_found;
}

}  // namespace

void share_normal_draws(Model& model) {
  std::optional<std::pair<ProcedureId, VarId>> shared;
  const StatementRewriter draw_by_call = [&](Statement& statement, Block& preceding) {
    if (!is_normal_draw(statement)) return RewriteAction::Keep;
    const VarId target = std::get<Draw>(statement.node).variable;
    if (!shared) {
      const VarId value =
          model.add_array({"normal", Type::Real, model[target].range, 0, Role::Scratch}, 1).first;
      shared = {model.add(Procedure{"normal", {{Draw{value, DrawDistribution::Normal}}}}), value};
    }
    preceding.push_back({Call{shared->first}});
    statement = {Assignment{target, model.read(shared->second)}};
    return RewriteAction::Keep;
  };
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds procedures, which would invalidate an iterator.
  for (std::size_t i = 0; i < model.procedures.size(); ++i) {
    Block body = std::move(model.procedures[i].body);
    rewrite_statements(body, [&](Statement& statement, Block&) {
      auto* branch = std::get_if<If>(&statement.node);
      if (branch == nullptr || !has_normal_draw(branch->then) || !has_normal_draw(branch->otherwise))
        return RewriteAction::Keep;
      rewrite_statements(branch->then, draw_by_call);
      rewrite_statements(branch->otherwise, draw_by_call);
      return RewriteAction::KeepWhole;
    });
    model.procedures[i].body = std::move(body);
  }
}

}  // namespace assay::ir
