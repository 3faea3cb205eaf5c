#include "kernel/simulation/jit/time_bounds.h"

#include <algorithm>

namespace assay::jit {

std::optional<std::set<double>> find_time_bounds(const ir::Program& program) {
  const ir::ExprPool& pool = program.model.expressions;
  const auto is_read_of = [&](ir::VarId variable, ir::ExprId id) {
    const auto* read = std::get_if<ir::Read>(&pool[id].node);
    return read != nullptr && read->variable == variable;
  };
  const auto is_time_of_jump = [&](ir::ExprId id) {
    const auto* sum = std::get_if<ir::Binary>(&pool[id].node);
    return is_read_of(program.counters.time, id) ||
           (sum != nullptr && sum->op == ir::BinaryOp::Add && is_read_of(program.counters.time, sum->lhs) &&
            is_read_of(program.counters.delay, sum->rhs));
  };
  const auto is_inexact = [&](ir::ExprId id) {
    return is_time_of_jump(id) || is_read_of(program.counters.delay, id);
  };

  std::set<double> bounds;
  for (std::uint32_t i = 0; i < pool.size(); ++i) {
    const ir::Expr& expr = pool[ir::ExprId{i}];
    if (is_inexact(ir::ExprId{i}) || std::ranges::none_of(operands_of(expr), is_inexact)) continue;
    const auto* comparison = std::get_if<ir::Binary>(&expr.node);
    if (comparison == nullptr || expr.type != ir::Type::Bool || !is_time_of_jump(comparison->rhs))
      return std::nullopt;
    const std::optional<ir::Value> bound = pool.constant_value(comparison->lhs);
    if (!bound) return std::nullopt;
    bounds.insert(*bound);
  }
  bool is_stored = false;
  for (const ir::Monitor& monitor : program.monitors) {
    for (const ir::Block* block : {&monitor.on_state, &monitor.on_halt, &monitor.on_jump}) {
      for_each_statement(*block, [&](const ir::Statement& statement) {
        is_stored = is_stored || std::ranges::any_of(expressions_of(statement), is_inexact);
      });
    }
  }
  return is_stored ? std::nullopt : std::optional(bounds);
}

}  // namespace assay::jit
