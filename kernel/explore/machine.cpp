#include "kernel/explore/machine.h"

#include <algorithm>
#include <map>

#include "kernel/ir/effects.h"
#include "kernel/jit/compiler.h"

namespace assay::explore {
namespace {

using ir::ExprId;
using ir::VarId;

void add_conjuncts(const ir::ExprPool& pool, ExprId condition, std::vector<ExprId>& conjuncts) {
  const auto* binary = std::get_if<ir::Binary>(&pool[condition].node);
  if (binary == nullptr || binary->op != ir::BinaryOp::And || pool[condition].range.may_fail) {
    conjuncts.push_back(condition);
    return;
  }
  add_conjuncts(pool, binary->lhs, conjuncts);
  add_conjuncts(pool, binary->rhs, conjuncts);
}

/// Returns the model's start, with each filter checked as soon as the variables that it reads are final. The
/// draws after a failed check are not enumerated. So ten variables that are each fixed to one of n values
/// cost 10 n tries, and not n^10.
ir::Block filtered_start(ir::Model& model, const logic::History& history, const std::vector<ExprId>& filters,
                         VarId is_excluded) {
  ir::ExprPool& pool = model.expressions;
  const ir::Block& start = model[model.script->start].body;
  // For each variable, the number of statements after which its value is final.
  std::map<VarId, std::size_t> settled_after{{model.script->fault, SIZE_MAX}};
  for (std::size_t i = 0; i < start.size(); ++i) {
    for (const VarId id : written_variables(model, {start[i]})) settled_after[id] = i + 1;
  }
  for (const VarId id : written_variables(model, history.start)) settled_after[id] = SIZE_MAX;
  std::map<std::size_t, ir::Block> checks;
  for (const ExprId filter : filters) {
    std::size_t place = 0;
    for (const VarId id : pool.variables_read({filter})) place = std::max(place, settled_after[id]);
    checks[place].push_back({ir::If{
        filter, {}, {{ir::Assignment{is_excluded, pool.boolean(true)}}, {ir::Check{pool.boolean(false)}}}}});
  }
  ir::Block filtered = checks[0];
  for (std::size_t i = 0; i < start.size(); ++i)
    filtered = std::move(filtered) + ir::Block{start[i]} + checks[i + 1];
  return filtered;
}

std::vector<Sight> sights_of(const logic::Problem& problem) {
  std::vector<Sight> sights;
  for (const ExprId condition : problem.tableau.conditions()) sights.push_back({condition, {0, 1}});
  if (problem.is_deadlock) sights.push_back({*problem.is_deadlock, {0, 1}});
  return sights;
}

}  // namespace

Machine::Parts Machine::assemble(const logic::Problem& problem, const std::vector<Sight>& sights,
                                 const std::vector<VarId>& pinned) {
  Parts parts{problem.model};
  ir::Model& model = parts.model;
  ir::ExprPool& pool = model.expressions;
  const auto add = [&](ir::Type type, const ir::Range& range) {
    return model.add({"", type, {range.low, range.high}, 0, ir::Role::Scratch});
  };

  ir::Block look;
  std::vector<ExprId> seen;
  for (const auto& [value, range] : sights) {
    parts.letter.push_back(add(pool[value].type, range));
    look.push_back({ir::Assignment{parts.letter.back(), value}});
    seen.push_back(value);
  }
  parts.carried = carried_variables(model, problem.start() + problem.history.start, problem.step(),
                                    pool.variables_read(seen));

  std::vector<ExprId> filters;
  add_conjuncts(pool, problem.admits, filters);
  for (const VarId id : pinned) {
    parts.pins.push_back(add(model[id].type, model[id].range));
    filters.push_back(pool.binary(ir::BinaryOp::Equal, model.read(id), model.read(parts.pins.back())));
  }
  parts.is_excluded = add(ir::Type::Bool, {0, 1});
  const ir::Block admit{
      {ir::If{problem.admits, {}, {{ir::Assignment{parts.is_excluded, pool.boolean(true)}}}}}};
  for (const ir::Block& body : {filtered_start(model, problem.history, filters, parts.is_excluded),
                                problem.history.start + admit + look, problem.step(), look})
    parts.entries.push_back(model.add(ir::Procedure{"", body}));

  const double draws =
      std::max(freedom_of(model, problem.start()).draws, freedom_of(model, problem.step()).draws);
  parts.tape = put_draws_on_tape(model, static_cast<std::uint32_t>(draws));
  seen.push_back(problem.admits);
  for_each_statement(problem.history.start, [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(seen));
  });
  parts.shielded = pool.variables_read(seen);
  parts.shielded.insert(parts.shielded.end(), {parts.is_excluded, parts.tape.length});
  return parts;
}

Machine::Machine(const logic::Problem& problem, const std::vector<Sight>& sights,
                 const std::vector<VarId>& pinned)
    : parts_(assemble(problem, sights, pinned)),
      layout_(parts_.model, lane_count),
      state_(parts_.model, parts_.carried, layout_),
      letter_(parts_.model, parts_.letter, layout_),
      code_(jit::compile_procedures(parts_.model, parts_.entries, parts_.shielded, layout_)) {}

Machine::Machine(const logic::Problem& problem, const std::vector<VarId>& pinned)
    : Machine(problem, sights_of(problem), pinned) {}

}  // namespace assay::explore
