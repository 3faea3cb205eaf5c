#include "kernel/ir/hoist_invariants.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/ir/rewriting.h"

namespace assay::ir {
namespace {

/// Returns, for each expression, whether its value may change after the start procedure.
std::vector<bool> find_varying(const Program& program) {
  const Model& model = program.model;
  std::vector<bool> is_written(model.variables.size(), true);
  std::fill_n(is_written.begin(), program.state_size, false);
  is_written[index(model.script().fault)] = true;
  for (const VarId id : written_by_monitors(program)) is_written[index(id)] = true;
  for_each_reachable_statement(model, model[model.script().step].body, [&](const Statement& statement) {
    for (const VarId id : targets_of(statement)) is_written[index(id)] = true;
  });

  std::vector<bool> varies(model.expressions.size());
  for (std::uint32_t i = 0; i < varies.size(); ++i) {
    const Expr& expr = model.expressions[ExprId{i}];
    const auto* read = std::get_if<Read>(&expr.node);
    varies[i] = read != nullptr ? is_written[index(read->variable)]
                                : std::holds_alternative<Element>(expr.node) ||
                                      std::ranges::any_of(operands_of(expr),
                                                          [&](ExprId id) { return varies[index(id)]; });
  }
  return varies;
}

}  // namespace

void hoist_run_invariants(Program& program) {
  Model& model = program.model;
  ExprPool& pool = model.expressions;
  const std::vector<bool> varies = find_varying(program);
  Block start{{Call{model.script().start}}};
  std::map<ExprId, ExprId> replacements;

  const ExprMapping replacement = [&](ExprId id) {
    if (const auto known = replacements.find(id); known != replacements.end()) return known->second;
    const Expr expr = pool[id];
    if (std::holds_alternative<Lookup>(expr.node)) return id;  // Rebuilding it would duplicate its table.
    if (varies[index(id)] || expr.type != Type::Real || expr.range.may_fail || expr.depth == 1)
      return replacements[id] = rebuild_node(pool, id, pool, replacement);
    const VarId hoisted = model.add_array({"hoisted", Type::Real, {}, 0, Role::Hidden}, 1).first;
    start.push_back({Assignment{hoisted, id}});
    return replacements[id] = pool.read(hoisted, Type::Real, expr.range);
  };
  // Skip procedures that the start procedure also calls, since they run before the hoisted values are set.
  const std::set<ProcedureId> called_by_start = reachable_procedures(model, {model.script().start});
  for (const ProcedureId procedure : reachable_procedures(model, {model.script().step})) {
    if (!called_by_start.contains(procedure)) replace_expressions(model[procedure].body, replacement);
  }
  if (start.size() > 1) model.script().start = model.add(Procedure{"start", start});
}

}  // namespace assay::ir
