#include "kernel/verify/steady_run.h"

#include <algorithm>

#include "kernel/verify/falsifier.h"

namespace assay::verify {
namespace {

using ir::BinaryOp;

constexpr std::size_t most_proofs = 4;

/// Returns the value in the draw's support that is nearest to the wanted one.
ir::ExprId constant_yield(ir::Model& model, const ir::Draw& draw, ir::Value wanted) {
  ir::ExprPool& pool = model.expressions;
  if (!draw.parameter) return pool.real(wanted);
  if (draw.distribution == ir::Distribution::Below)
    return pool.binary(BinaryOp::Min, pool.integer(wanted),
                       pool.binary(BinaryOp::Subtract, *draw.parameter, pool.integer(1)));
  return wanted != 0 ? pool.binary(BinaryOp::Less, pool.real(0), *draw.parameter)
                     : pool.binary(BinaryOp::LessEqual, pool.real(1), *draw.parameter);
}

void fix_draws(ir::Block& block, ir::Model& model, const Falsifier::Draws& draws) {
  for (ir::Statement& statement : block) {
    if (auto* branch = std::get_if<ir::If>(&statement.node)) {
      fix_draws(branch->then, model, draws);
      fix_draws(branch->otherwise, model, draws);
    }
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    if (draw != nullptr && draws[index(draw->variable)])
      statement = {
          ir::Assignment{draw->variable, constant_yield(model, *draw, *draws[index(draw->variable)])}};
  }
}

SharedModel with_one_run(ir::Model model, const ir::State& start, const Falsifier::Draws& draws) {
  for (std::size_t i = 0; i < start.size(); ++i) model.variables[i].initial = start[i];
  model.script->start = model.add(ir::Procedure{"start"});
  for (ir::Procedure& procedure : model.procedures) fix_draws(procedure.body, model, draws);
  return std::make_shared<const ir::Model>(std::move(model));
}

}  // namespace

bool has_steady_run(const Conjecture& conjecture, const logic::Problem& any_run, const EngineCall& call) {
  EngineCall brief{Engine::Bmc, call.roots, call.budget, nullptr, call.arithmetic, EngineCall::Effort::Brief};
  brief.budget.depth.reset();
  ir::Model model = any_run.model;
  const logic::Clause anything = logic::all_of(model.expressions, {});
  const logic::Clause at_start = initial_part(model.expressions, conjecture.hypothesis);
  WitnessFinder starts(conjecture, [&] { return logic::Problem(model, at_start, anything); });
  const std::optional<logic::Witness> start = starts.find(brief).witness;
  if (!start) return false;
  const ir::State first = starts.replay(*start).steps().front().state;

  const logic::Roots all;
  for (const Falsifier::Draws& draws : Falsifier(*conjecture.model, any_run, call.budget)
                                           .find_steady_draws(start->steps.front(), most_proofs)) {
    const Conjecture steady{with_one_run(model, first, draws), anything, conjecture.hypothesis};
    WitnessFinder violations(steady, [&] { return steady.problem(); });
    for (const Engine engine : {Engine::Induction, Engine::Explicit}) {
      if (engine == Engine::Explicit && call.arithmetic == logic::Arithmetic::Real) break;
      const logic::Finding found =
          violations.find({engine, all, brief.budget, nullptr, brief.arithmetic, brief.effort});
      if (found.witness) break;
      if (found.limit == Limit::None) return true;
    }
  }
  return false;
}

}  // namespace assay::verify
