#include "kernel/frontends/req/semilinear_flows.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "kernel/frontends/req/slope_analysis.h"

namespace assay::req {
namespace {

using ir::BinaryOp;
using ir::ExprHandle;
using ir::ExprId;

/// Lanes in different modes take the steps of each of their matrices.
constexpr std::size_t max_matrices = 8;
/// A step costs an operation for each pair of quantities of which one depends on the other.
constexpr std::size_t max_dependencies = 2500;

// These are limits on z = step size * spectral radius, and on the steps in a tick.
constexpr double negligible_z = 0.02;
/// Any z would be exact. But a longer decay ends below the step's rounding error, and could then cross zero.
constexpr double max_z_if_linear = 16;
constexpr unsigned max_steps_if_linear = 64;
/// The stages must sample the remainder often enough to follow the linear part.
constexpr double max_z_with_remainder = 0.25;
constexpr unsigned max_steps_with_remainder = 8;

/// Reads a slope as a sum of constant multiples of *terms*, which are expressions of any other form.
class TermAnalysis {
 public:
  explicit TermAnalysis(const FlowSystem& system) : pool_(system.pool()), variation_(system) {
    for (std::size_t i = 0; i < system.quantities.size(); ++i)
      columns_[system[system.quantities[i].stage_value].id] = i;
  }

  /// Returns the slope's row of the matrix, and its remainder.
  std::pair<SparseRow, std::optional<ExprId>> split(ExprId slope) {
    row_.clear();
    others_.clear();
    collect_terms(slope, 1);
    std::erase_if(row_, [](const auto& entry) { return entry.second == 0; });
    return {row_, others_.empty() ? std::nullopt : std::optional(pool_.sum_of(others_))};
  }

 private:
  /// If the expression is a sum of constant multiples of its operands, returns these operands and factors.
  std::vector<std::pair<ExprId, double>> linear_operands_of(ExprId id) const {
    if (pool_[id].type != ir::Type::Real) return {};
    if (const auto* unary = std::get_if<ir::Unary>(&pool_[id].node)) {
      if (unary->op == ir::UnaryOp::Negate) return {{unary->operand, -1}};
      if (unary->op == ir::UnaryOp::CheckFinite) return {{unary->operand, 1}};
    }
    const auto* binary = std::get_if<ir::Binary>(&pool_[id].node);
    if (binary == nullptr) return {};
    const auto [op, lhs, rhs] = *binary;
    const std::optional<double> left = pool_.constant_value(lhs);
    const std::optional<double> right = pool_.constant_value(rhs);
    if (op == BinaryOp::Add || op == BinaryOp::Subtract)
      return {{lhs, 1}, {rhs, op == BinaryOp::Add ? 1 : -1}};
    if (op == BinaryOp::Multiply && left) return {{rhs, *left}};
    if (op == BinaryOp::Multiply && right) return {{lhs, *right}};
    if (op == BinaryOp::Divide && right && std::isnormal(1 / *right)) return {{lhs, 1 / *right}};
    return {};
  }

  void collect_terms(ExprId id, double factor) {
    if (!variation_.varies(id)) return;
    const std::vector<std::pair<ExprId, double>> operands = linear_operands_of(id);
    for (const auto& [operand, inner] : operands) collect_terms(operand, factor * inner);
    if (const auto column = columns_.find(id); column != columns_.end()) {
      row_[column->second] += factor;
    } else if (operands.empty()) {
      others_.push_back(factor == 1 ? id : (factor * ExprHandle{pool_, id}).id);
    }
  }

  ir::ExprPool& pool_;
  VariationAnalysis variation_;
  std::map<ExprId, std::size_t> columns_;
  SparseRow row_;
  std::vector<ExprId> others_;  // The terms that vary within a tick, but are not quantities.
};

/// Groups the combinations of active modes by their matrices.
class ModeGrouping {
 public:
  struct Group {
    std::vector<ExprId> conditions;
    std::set<const ModeNode*> modes;  ///< Those that may be active.
  };

  explicit ModeGrouping(const FlowSystem& system) : tree_(system.modes()) {
    TermAnalysis terms(system);
    for (const FlowSystem::Equation& equation : system.equations) {
      rows_[equation.mode].emplace_back(equation.quantity, terms.split(equation.slope).first);
      for (const ModeNode* outer = equation.mode->parent; outer != nullptr; outer = outer->parent)
        with_inner_equations_.insert(outer);
    }
    visit(tree_.root(), SystemMatrix(system.quantities.size()), {});
  }

  /// There may be more groups if this has more than `max_matrices`.
  const std::map<SystemMatrix, Group>& groups() const { return groups_; }

 private:
  void visit(const ModeNode& mode, SystemMatrix matrix, std::vector<const ModeNode*> with_equations) {
    if (groups_.size() > max_matrices) return;
    if (const auto own = rows_.find(&mode); own != rows_.end()) {
      for (const auto& [quantity, row] : own->second) matrix[quantity] = row;
      with_equations.push_back(&mode);
    }
    if (with_inner_equations_.contains(&mode)) {
      for (const ModeNode& child : mode.children) visit(child, matrix, with_equations);
    } else if (!with_equations.empty()) {
      Group& group = groups_[matrix];
      group.conditions.push_back(tree_.is_active(mode));
      group.modes.insert(with_equations.begin(), with_equations.end());
    }
  }

  ModeTree& tree_;
  std::map<const ModeNode*, std::vector<std::pair<std::size_t, SparseRow>>> rows_;
  std::set<const ModeNode*> with_inner_equations_;
  std::map<SystemMatrix, Group> groups_;
};

bool has_few_dependencies(const SystemMatrix& matrix) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < matrix.size() && count <= max_dependencies; ++i)
    count += dependencies_of(matrix, i).size() + 1;
  return count <= max_dependencies;
}

}  // namespace

bool SemilinearFlow::is_linear() const {
  return std::ranges::none_of(remainders,
                              [](const std::optional<ExprId>& remainder) { return remainder.has_value(); });
}

std::vector<SemilinearFlow> split_into_semilinear_flows(const FlowSystem& system) {
  const ModeGrouping grouping(system);
  if (grouping.groups().size() > max_matrices) return {};
  const double negligible_radius = negligible_z / system.tick();
  std::vector<SemilinearFlow> flows;
  for (const auto& [matrix, group] : grouping.groups()) {
    if (!has_few_dependencies(matrix)) return {};
    FlowSystem part = system;
    std::erase_if(part.equations, [&modes = group.modes](const FlowSystem::Equation& equation) {
      return !modes.contains(equation.mode);
    });
    // A lone group needs no test, because the caller makes one for any active flow.
    const ExprId is_active =
        grouping.groups().size() == 1 ? system.boolean(true).id : system.pool().any_of(group.conditions);
    SemilinearFlow& flow = flows.emplace_back(SemilinearFlow{is_active, part.with_new_scratch(), {}, matrix});
    TermAnalysis terms(flow.system);
    for (const FlowSystem::Equation& equation : flow.system.equations)
      flow.remainders.push_back(terms.split(equation.slope).second);

    const double radius_per_step =
        (flow.is_linear() ? max_z_if_linear : max_z_with_remainder) / system.tick();
    const unsigned max_steps = flow.is_linear() ? max_steps_if_linear : max_steps_with_remainder;
    const std::optional<double> radius =
        bound_spectral_radius(matrix, negligible_radius, radius_per_step * max_steps);
    if (!radius) return {};
    flow.radius = *radius;
    flow.steps = static_cast<unsigned>(std::ceil(*radius / radius_per_step));
    if (!flow.is_linear()) flow.steps = std::max(flow.steps, system.substeps);
  }
  const bool pays =
      std::ranges::all_of(flows, &SemilinearFlow::is_linear) ||
      std::ranges::any_of(flows, [&](const auto& flow) { return flow.radius > negligible_radius; });
  if (!pays) flows.clear();
  return flows;
}

}  // namespace assay::req
