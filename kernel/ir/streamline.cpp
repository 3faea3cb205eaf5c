#include "kernel/ir/streamline.h"

#include <utility>

#include "kernel/ir/hoist.h"
#include "kernel/ir/real_bounds.h"
#include "kernel/ir/rewriting.h"
#include "kernel/ir/slice.h"

namespace assay::ir {

void assume_ranges(Program& program, const std::vector<Range>& ranges) {
  ExprPool& pool = program.model.expressions;
  const ExprPool old = std::exchange(pool, {});
  // Create the reads first. The pool shares equal nodes, so later reads then get the new range too.
  for (std::uint32_t i = 0; i < ranges.size(); ++i) {
    if (old.reads(VarId{i})) pool.read(VarId{i}, program.model.variables[i].type, ranges[i]);
  }
  std::vector<ExprId> remade(old.size());
  const auto replacement = [&](ExprId id) { return remade[index(id)]; };
  for (std::uint32_t i = 0; i < old.size(); ++i) remade[i] = remake(old, ExprId{i}, pool, replacement);

  for (Procedure& procedure : program.model.procedures) replace_expressions(procedure.body, replacement);
  for (Monitor& monitor : program.monitors) {
    for (Block* block : {&monitor.on_state, &monitor.on_halt, &monitor.on_jump, &monitor.on_fault})
      replace_expressions(*block, replacement);
    monitor.trap.reset();  // BSCC detection is not used for scripts.
  }
}

Program streamlined(Program program) {
  assume_ranges(program, bound_reals(program));
  slice(program);
  hoist_constants_of_a_run(program);
  return program;
}

}  // namespace assay::ir
