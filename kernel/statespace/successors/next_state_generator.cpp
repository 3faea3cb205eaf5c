#include "kernel/statespace/successors/next_state_generator.h"

#include <algorithm>
#include <map>

#include "kernel/ir/effects.h"
#include "kernel/simulation/jit/kernel_compiler.h"

namespace assay::statespace {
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
/// draws after a failed check are not enumerated. So ten variables that are each limited to one of n values
/// cost 10 n tries, and not n^10.
ir::Block filtered_start(ir::Model& model, const logic::HistoryUpdates& history,
                         const std::vector<ExprId>& filters, VarId is_excluded) {
  ir::ExprPool& pool = model.expressions;
  const ir::Block& start = model[model.script().start].body;
  // For each variable, the number of statements after which its value is final.
  std::map<VarId, std::size_t> final_after{{model.script().fault, SIZE_MAX}};
  for (std::size_t i = 0; i < start.size(); ++i) {
    for (const VarId id : written_variables(model, {start[i]})) final_after[id] = i + 1;
  }
  for (const VarId id : written_variables(model, history.start)) final_after[id] = SIZE_MAX;
  std::map<std::size_t, ir::Block> checks;
  for (const ExprId filter : filters) {
    std::size_t position = 0;
    for (const VarId id : pool.variables_read({filter})) position = std::max(position, final_after[id]);
    checks[position].push_back({ir::If{
        filter, {}, {{ir::Assignment{is_excluded, pool.boolean(true)}}, {ir::Check{pool.boolean(false)}}}}});
  }
  ir::Block filtered = checks[0];
  for (std::size_t i = 0; i < start.size(); ++i)
    filtered = std::move(filtered) + ir::Block{start[i]} + checks[i + 1];
  return filtered;
}

/// Finds the draws that give fixed variables their initial values, as in `x = low + draw`, and solves for the
/// outcomes. Otherwise each of the n cases of a split would try all n outcomes. `fixed_values` maps each
/// fixed variable to an expression for its value.
ForcedDraws find_forced_draws(ir::Model& model, const logic::HistoryUpdates& history,
                              const std::map<VarId, ExprId>& fixed_values) {
  ir::ExprPool& pool = model.expressions;
  ForcedDraws forced;
  if (fixed_values.empty()) return forced;
  const ir::Block& start = model[model.script().start].body;
  std::map<VarId, int> writes;
  for_each_reachable_statement(model, start + history.start, [&](const ir::Statement& statement) {
    for (const VarId id : targets_of(statement)) ++writes[id];
  });
  // The draws after which nothing can have failed yet, by the expressions that read them. A fault for another
  // outcome would have to be found.
  std::map<ExprId, ir::Draw> open_draws;
  for (const ir::Statement& statement : start) {
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    const auto* assignment = std::get_if<ir::Assignment>(&statement.node);
    if ((draw == nullptr && assignment == nullptr) || may_fail(model, statement)) open_draws.clear();
    if (draw != nullptr && draw->distribution == ir::DrawDistribution::UniformInt)
      open_draws[model.read(draw->variable)] = *draw;
    if (assignment == nullptr || !fixed_values.contains(assignment->variable) ||
        writes[assignment->variable] > 1)
      continue;
    ExprId low = pool.constant(ir::Type::Int, 0);
    ExprId drawn = assignment->value;
    if (const auto* sum = std::get_if<ir::Binary>(&pool[drawn].node);
        sum != nullptr && sum->op == ir::BinaryOp::Add)
      std::tie(low, drawn) =
          open_draws.contains(sum->rhs) ? std::pair(sum->lhs, sum->rhs) : std::pair(sum->rhs, sum->lhs);
    const auto open = open_draws.find(drawn);
    if (open == open_draws.end() || !pool.constant_value(low) ||
        !pool.constant_value(*open->second.parameter))
      continue;
    // If no outcome gives the fixed value, the nearest one is tried, and the filter excludes it.
    const auto integer = [&](double value) { return pool.constant(ir::Type::Int, value); };
    const ExprId high =
        integer(*pool.constant_value(low) + *pool.constant_value(*open->second.parameter) - 1);
    const ExprId nearest = pool.binary(
        ir::BinaryOp::Min, high, pool.binary(ir::BinaryOp::Max, low, fixed_values.at(assignment->variable)));
    forced[open->second.variable] = pool.binary(ir::BinaryOp::Subtract, nearest, low);
  }
  return forced;
}

std::vector<Observable> observables_of(const logic::SearchProblem& problem) {
  std::vector<Observable> observables;
  for (const ExprId condition : problem.tableau.conditions()) observables.push_back({condition, {0, 1}});
  if (problem.is_deadlock) observables.push_back({*problem.is_deadlock, {0, 1}});
  return observables;
}

}  // namespace

NextStateGenerator::PreparedModel NextStateGenerator::prepare(const logic::SearchProblem& problem,
                                                              const std::vector<Observable>& observables,
                                                              const std::vector<VarId>& fixed_variables) {
  PreparedModel prepared{problem.model};
  ir::Model& model = prepared.model;
  ir::ExprPool& pool = model.expressions;
  const auto add = [&](ir::Type type, const ir::Range& range) {
    return model.add({"", type, {range.low, range.high}, 0, ir::Role::Scratch});
  };

  ir::Block observe;
  std::vector<ExprId> observed;
  for (const auto& [value, range] : observables) {
    prepared.letter.push_back(add(pool[value].type, range));
    observe.push_back({ir::Assignment{prepared.letter.back(), value}});
    observed.push_back(value);
  }
  prepared.carried = carried_variables(model, problem.start() + problem.history.start, problem.step(),
                                       pool.variables_read(observed));

  std::vector<ExprId> filters;
  add_conjuncts(pool, problem.initial_constraint, filters);
  std::map<VarId, ExprId> fixed_values;
  for (const VarId id : fixed_variables) {
    prepared.fixed_value_variables.push_back(add(model[id].type, model[id].range));
    fixed_values[id] = model.read(prepared.fixed_value_variables.back());
    filters.push_back(pool.binary(ir::BinaryOp::Equal, model.read(id), fixed_values[id]));
  }
  prepared.is_excluded = add(ir::Type::Bool, {0, 1});
  const ir::Block check_constraint{
      {ir::If{problem.initial_constraint, {}, {{ir::Assignment{prepared.is_excluded, pool.boolean(true)}}}}}};
  for (const ir::Block& body : {filtered_start(model, problem.history, filters, prepared.is_excluded),
                                problem.history.start + check_constraint + observe, problem.step(), observe})
    prepared.entries.push_back(model.add(ir::Procedure{"", body}));

  const double draws = std::max(estimate_branching(model, problem.start()).draws,
                                estimate_branching(model, problem.step()).draws);
  prepared.choice_vector = replace_draws_with_choices(
      model, static_cast<std::uint32_t>(draws), find_forced_draws(model, problem.history, fixed_values));
  observed.push_back(problem.initial_constraint);
  for_each_statement(problem.history.start, [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(observed));
  });
  prepared.read_after_fault = pool.variables_read(observed);
  prepared.read_after_fault.insert(prepared.read_after_fault.end(),
                                   {prepared.is_excluded, prepared.choice_vector.length});
  return prepared;
}

NextStateGenerator::NextStateGenerator(const logic::SearchProblem& problem,
                                       const std::vector<Observable>& observables,
                                       const std::vector<VarId>& fixed_variables)
    : prepared_(prepare(problem, observables, fixed_variables)),
      layout_(prepared_.model, lane_count),
      state_packing_(prepared_.model, prepared_.carried, layout_),
      letter_packing_(prepared_.model, prepared_.letter, layout_),
      code_(
          jit::compile_procedures(prepared_.model, prepared_.entries, prepared_.read_after_fault, layout_)) {}

NextStateGenerator::NextStateGenerator(const logic::SearchProblem& problem,
                                       const std::vector<VarId>& fixed_variables)
    : NextStateGenerator(problem, observables_of(problem), fixed_variables) {}

}  // namespace assay::statespace
