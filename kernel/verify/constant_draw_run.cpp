#include "kernel/verify/constant_draw_run.h"

#include <algorithm>

#include "kernel/ir/rewriting.h"
#include "kernel/verify/falsifier.h"

namespace assay::verify {
namespace {

using ir::BinaryOp;

constexpr std::size_t max_proof_attempts = 4;

/// Returns the value in the draw's support that is nearest to the wanted one.
ir::ExprId constant_draw_value(ir::Model& model, const ir::Draw& draw, ir::Value wanted) {
  ir::ExprPool& pool = model.expressions;
  if (!draw.parameter) return pool.real(wanted);
  if (draw.distribution == ir::DrawDistribution::UniformInt)
    return pool.binary(BinaryOp::Min, pool.integer(wanted),
                       pool.binary(BinaryOp::Subtract, *draw.parameter, pool.integer(1)));
  return wanted != 0 ? pool.binary(BinaryOp::Less, pool.real(0), *draw.parameter)
                     : pool.binary(BinaryOp::LessEqual, pool.real(1), *draw.parameter);
}

/// Returns a copy of the model that begins in `start`, and in which each draw yields its value in `draws`.
SharedModel make_deterministic(ir::Model model, const ir::State& start,
                               const Falsifier::DrawOverrides& draws) {
  for (std::size_t i = 0; i < start.size(); ++i) model.variables[i].initial = start[i];
  model.script().start = model.add(ir::Procedure{"start"});
  replace_draws(model, [&](const ir::Draw& draw) -> ir::Block {
    const std::optional<ir::Value>& wanted = draws[index(draw.variable)];
    if (!wanted) return {{draw}};
    return {{ir::Assignment{draw.variable, constant_draw_value(model, draw, *wanted)}}};
  });
  return std::make_shared<const ir::Model>(std::move(model));
}

}  // namespace

bool has_constant_draw_run(const VerificationQuery& query, const logic::SearchProblem& any_run,
                           const EngineCall& call) {
  EngineCall brief{EngineKind::Bmc, call.initial_filter, call.budget,
                   nullptr,         call.arithmetic,     EngineCall::Effort::Brief};
  brief.budget.depth.reset();
  // First find an initial state that satisfies the part of the hypothesis that is about state 0.
  ir::Model model = any_run.model;
  const logic::AnnotatedFormula anything = logic::all_of(model.expressions, {});
  const logic::AnnotatedFormula at_start = initial_part(model.expressions, query.hypothesis);
  WitnessFinder starts(query, [&] { return logic::SearchProblem(model, at_start, anything); });
  const std::optional<logic::Witness> start = starts.find(brief).witness;
  if (!start) return false;
  const ir::State first = starts.replay(*start).steps().front().state;

  // Then try a few sets of constant draws. One succeeds if an engine proves that its run has no violation.
  const logic::InitialStateFilter all;
  for (const Falsifier::DrawOverrides& draws :
       Falsifier(*query.model, any_run, call.budget)
           .find_constant_draws(start->steps.front(), max_proof_attempts)) {
    const VerificationQuery deterministic{make_deterministic(model, first, draws), anything,
                                          query.hypothesis};
    WitnessFinder violations(deterministic, [&] { return deterministic.problem(); });
    for (const EngineKind engine : {EngineKind::Induction, EngineKind::Explicit}) {
      if (engine == EngineKind::Explicit && call.arithmetic == logic::Arithmetic::Real) break;
      const logic::SearchResult found =
          violations.find({engine, all, brief.budget, nullptr, brief.arithmetic, brief.effort});
      if (found.witness) break;
      if (found.limit == SearchLimit::None) return true;
    }
  }
  return false;
}

}  // namespace assay::verify
