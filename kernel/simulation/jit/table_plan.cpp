#include "kernel/simulation/jit/table_plan.h"

#include <algorithm>
#include <set>

#include "kernel/ir/effects.h"

namespace assay::jit {
namespace {

constexpr std::size_t max_columns = 16;

/// Finds the largest subexpressions that depend on the model's state and on nothing else.
class ObservationFinder {
 public:
  ObservationFinder(const ir::Program& program, const ir::GuardedCommands& commands)
      : program_(program), pool_(program.model.expressions), is_observable_(pool_.size()) {
    // A *derived value* is one that many commands share, and that is computed just before each jump. So it
    // changes between the events of one state.
    std::set<ir::VarId> derived;
    for (const ir::Assignment& assignment : commands.derived_values) derived.insert(assignment.variable);
    for (std::uint32_t i = 0; i < pool_.size(); ++i) {
      const ir::Expr& expr = pool_[ir::ExprId{i}];
      const std::optional<ir::VarId> variable = variable_read_by(expr);
      is_observable_[i] =
          (!variable || (is_model_variable(*variable) && !derived.contains(*variable))) &&
          std::ranges::all_of(operands_of(expr), [&](ir::ExprId id) { return is_observable_[index(id)]; });
    }
    if (commands.urgent) add_observation(*commands.urgent);
  }

  void visit(ir::ExprId id) {
    if (is_observable_[index(id)]) {
      add_observation(id);
    } else if (visited_.insert(id).second) {
      const std::optional<ir::VarId> variable = variable_read_by(pool_[id]);
      needs_variables_ = needs_variables_ || (variable && is_model_variable(*variable));
      plan_.has_action = plan_.has_action || variable == program_.counters.action;
      for (const ir::ExprId operand : operands_of(pool_[id])) visit(operand);
    }
  }

  std::optional<TablePlan> plan() const {
    return needs_variables_ || plan_.column_count() > max_columns ? std::nullopt : std::optional(plan_);
  }

 private:
  static std::optional<ir::VarId> variable_read_by(const ir::Expr& expr) {
    if (const auto* read = std::get_if<ir::Read>(&expr.node)) return read->variable;
    if (const auto* element = std::get_if<ir::Element>(&expr.node)) return element->array.first;
    return std::nullopt;
  }
  bool is_model_variable(ir::VarId variable) const { return index(variable) < program_.state_size; }

  void add_observation(ir::ExprId id) {
    if (pool_.constant_value(id) || !visited_.insert(id).second) return;
    const bool has_bit =
        pool_[id].type == ir::Type::Bool && plan_.conditions.size() < TableEdge::conditions.size();
    (has_bit ? plan_.conditions : plan_.columns).push_back(id);
  }

  const ir::Program& program_;
  const ir::ExprPool& pool_;
  std::vector<bool> is_observable_;
  std::set<ir::ExprId> visited_;
  TablePlan plan_;
  bool needs_variables_ = false;
};

bool has_random_variables(const ir::Move& move) {
  const auto* command = std::get_if<ir::Command>(&move);
  return command != nullptr &&
         !std::ranges::all_of(command->branches, std::ranges::empty, &ir::Branch::random_variables);
}

}  // namespace

std::optional<TablePlan> plan_table(const ir::Program& program) {
  const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour);
  const auto is_model_variable = [&](ir::VarId id) { return index(id) < program.state_size; };
  if (commands == nullptr || std::ranges::any_of(commands->moves, has_random_variables) ||
      std::ranges::any_of(written_by_monitors(program), is_model_variable))
    return std::nullopt;
  ObservationFinder finder(program, *commands);
  for (const ir::Monitor& monitor : program.monitors) {
    for (const ir::Block* block : {&monitor.on_state, &monitor.on_halt, &monitor.on_jump}) {
      for_each_statement(*block, [&](const ir::Statement& statement) {
        for (const ir::ExprId id : expressions_of(statement)) finder.visit(id);
      });
    }
  }
  return finder.plan();
}

}  // namespace assay::jit
