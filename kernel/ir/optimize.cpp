#include "kernel/ir/optimize.h"

#include <utility>

#include "kernel/ir/defer_checks.h"
#include "kernel/ir/hoist_invariants.h"
#include "kernel/ir/int_bounds.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/ir/real_bounds.h"
#include "kernel/ir/rewriting.h"
#include "kernel/ir/share_draws.h"
#include "kernel/ir/slice.h"

namespace assay::ir {

void assume_ranges(Program& program, const std::vector<Range>& ranges) {
  ExprPool& pool = program.model.expressions;
  const ExprPool old = std::exchange(pool, {});
  // Create the reads first. The pool shares equal nodes, so later reads then get the new range too.
  for (std::uint32_t i = 0; i < ranges.size(); ++i) {
    if (old.reads(VarId{i})) pool.read(VarId{i}, program.model.variables[i].type, ranges[i]);
  }
  std::vector<ExprId> rebuilt(old.size());
  const auto replacement = [&](ExprId id) { return rebuilt[index(id)]; };
  for (std::uint32_t i = 0; i < old.size(); ++i) {
    const Expr& expr = old[ExprId{i}];
    const auto* element = std::get_if<Element>(&expr.node);
    rebuilt[i] = element != nullptr && expr.type == Type::Int
                     ? pool.element({element->array, replacement(element->subscript)}, expr.type,
                                    hull_of_elements(element->array, ranges))
                     : rebuild_node(old, ExprId{i}, pool, replacement);
  }

  for (Procedure& procedure : program.model.procedures) replace_expressions(procedure.body, replacement);
  for (Monitor& monitor : program.monitors) {
    for (Block* block : {&monitor.on_state, &monitor.on_halt, &monitor.on_jump, &monitor.on_fault})
      replace_expressions(*block, replacement);
    monitor.bscc_rule.reset();  // BSCC detection is not used for scripts.
  }
}

Program optimize(Program program) {
  narrow_int_ranges(program);
  std::vector<Range> ranges = infer_real_ranges(program);
  defer_overflow_checks(program.model, ranges);
  assume_ranges(program, ranges);
  slice(program);
  hoist_run_invariants(program);
  share_normal_draws(program.model);
  return program;
}

}  // namespace assay::ir
