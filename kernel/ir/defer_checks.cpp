#include "kernel/ir/defer_checks.h"

#include <cmath>
#include <ranges>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/ir/rewriting.h"

namespace assay::ir {
namespace {

/// A variable that is known to stay below this keeps its range, because that proves later checks needless.
constexpr Value huge = 1e200;

/// A backward data-flow analysis. A variable is *covered* at a point if the run is sure to fault, with no
/// other effect, whenever the variable is not finite there.
class CoverageAnalysis {
 public:
  explicit CoverageAnalysis(const Model& model) : model_(model), needs_check_(model.variables.size()) {
    for (const Procedure& procedure : model.procedures) covered_before(procedure.body, {});
  }

  bool needs_check(VarId variable) const { return needs_check_[index(variable)]; }

 private:
  using Covered = std::set<VarId>;

  Covered covered_before(const Block& block, Covered covered) {
    for (const Statement& statement : block | std::views::reverse) {
      if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
        const Variable& target = model_[assignment->variable];
        const bool is_covered = covered.erase(assignment->variable) > 0;
        if (!is_covered &&
            !std::isfinite(model_.expressions.constant_value(assignment->value).value_or(infinity)))
          needs_check_[index(assignment->variable)] = true;
        if (target.role != Role::Scratch) covered.clear();
        if (target.type == Type::Real && target.range.is_finite()) add_propagated(assignment->value, covered);
      } else if (const auto* branch = std::get_if<If>(&statement.node)) {
        const Covered in_then = covered_before(branch->then, covered);
        covered = covered_before(branch->otherwise, std::move(covered));
        std::erase_if(covered, [&](VarId variable) { return !in_then.contains(variable); });
      } else {
        if (const auto* loop = std::get_if<While>(&statement.node)) covered_before(loop->body, {});
        for (const VarId target : targets_of(statement)) needs_check_[index(target)] = true;
        covered.clear();
      }
    }
    return covered;
  }

  /// Adds the variables that must be finite for the expression to be finite.
  void add_propagated(ExprId id, Covered& covered) const {
    const Expr& expr = model_.expressions[id];
    if (const auto* read = std::get_if<Read>(&expr.node)) {
      if (model_[read->variable].role == Role::Scratch) covered.insert(read->variable);
    } else if (const auto* unary = std::get_if<Unary>(&expr.node)) {
      if (unary->op == UnaryOp::Negate || unary->op == UnaryOp::Abs || unary->op == UnaryOp::CheckFinite)
        add_propagated(unary->operand, covered);
    } else if (const auto* binary = std::get_if<Binary>(&expr.node)) {
      const auto [op, lhs, rhs] = *binary;
      const bool propagates_both =
          op == BinaryOp::Add || op == BinaryOp::Subtract || op == BinaryOp::Multiply;
      if (propagates_both || op == BinaryOp::Divide) add_propagated(lhs, covered);
      if (propagates_both) add_propagated(rhs, covered);
    }
  }

  const Model& model_;
  std::vector<bool> needs_check_;
};

}  // namespace

void defer_overflow_checks(Model& model, std::vector<Range>& ranges) {
  const CoverageAnalysis coverage(model);
  std::vector<bool> is_deferred(model.variables.size());
  for (std::uint32_t i = 0; i < is_deferred.size(); ++i) {
    Variable& variable = model.variables[i];
    is_deferred[i] = variable.role == Role::Scratch && !variable.is_array_element &&
                     variable.range.contains({-max_real, max_real}) && ranges[i].max_magnitude() > huge &&
                     !coverage.needs_check(VarId{i});
    if (is_deferred[i]) variable.range = ranges[i] = {};
  }
  for (Procedure& procedure : model.procedures) {
    rewrite_statements(procedure.body, [&](Statement& statement, Block&) {
      auto* assignment = std::get_if<Assignment>(&statement.node);
      if (assignment == nullptr || !is_deferred[index(assignment->variable)]) return RewriteAction::Keep;
      const auto* unary = std::get_if<Unary>(&model.expressions[assignment->value].node);
      if (unary != nullptr && unary->op == UnaryOp::CheckFinite) assignment->value = unary->operand;
      return RewriteAction::Keep;
    });
  }
}

}  // namespace assay::ir
