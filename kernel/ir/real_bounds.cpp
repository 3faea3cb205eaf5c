#include "kernel/ir/real_bounds.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/match.h"

// The range of each real starts at its initial value, and is widened until it is inductive: no assignment can
// leave it. Even a running sum such as x + 0.1 has such a range, because for large x the sum rounds to x.

namespace assay::ir {
namespace {

constexpr double max_expression_size = 1000;
constexpr int max_widenings = 16;  // After this many, the variable is probably in an unstable feedback loop.

/// Evaluates an expression to an interval and an affine form. Intervals alone cannot show that
/// x + 0.1 * (u - x) stays between x and u.
class AffineEvaluator {
 public:
  AffineEvaluator(const ExprPool& pool, const std::vector<Range>& ranges) : pool_(pool), ranges_(ranges) {}

  Range range_of(ExprId id) const {
    return pool_[id].size > max_expression_size ? pool_[id].range : evaluate(id).range;
  }

 private:
  /// The value is in `range`, and differs by at most `max_error` from the sum of coefficient * variable.
  struct AffineBound {
    Range range;
    std::map<VarId, Value> coefficients;
    Value max_error;
  };

  static AffineBound interval_only(const Range& range) { return {range, {}, range.max_magnitude()}; }

  Value affine_magnitude(const AffineBound& form) const {
    Value size = form.max_error;
    for (const auto& [variable, coefficient] : form.coefficients)
      size += std::abs(coefficient) * ranges_[index(variable)].max_magnitude();
    return size;
  }

  /// Returns the bound for p * a + q * b.
  AffineBound combine(const Range& range, Value p, const AffineBound& a, Value q,
                      const AffineBound& b) const {
    if (!range.is_finite()) return interval_only(range);
    AffineBound sum{range, {}, std::abs(p) * a.max_error + std::abs(q) * b.max_error};
    for (const auto& [variable, coefficient] : a.coefficients) sum.coefficients[variable] += p * coefficient;
    for (const auto& [variable, coefficient] : b.coefficients) sum.coefficients[variable] += q * coefficient;
    // This margin far exceeds the rounding errors of the model and of this code, even if a coefficient
    // underflows.
    sum.max_error += 0x1p-40 * (std::abs(p) * affine_magnitude(a) + std::abs(q) * affine_magnitude(b)) + 1e-9;
    const Value size = affine_magnitude(sum);
    if (!std::isfinite(size)) return interval_only(range);
    sum.range = {std::max(range.low, -size), std::min(range.high, size)};
    return sum;
  }

  AffineBound evaluate(const Binary& binary, Type type) const {
    const AffineBound a = evaluate(binary.lhs);
    const AffineBound b = evaluate(binary.rhs);
    const Range range = ir::range_of(binary.op, type, a.range, b.range);
    const AffineBound zero = interval_only({0, 0});
    if (type != Type::Real) return interval_only(range);
    if (binary.op == BinaryOp::Add) return combine(range, 1, a, 1, b);
    if (binary.op == BinaryOp::Subtract) return combine(range, 1, a, -1, b);
    if (binary.op == BinaryOp::Multiply && a.range.is_point()) return combine(range, a.range.low, b, 0, zero);
    if (binary.op == BinaryOp::Multiply && b.range.is_point()) return combine(range, b.range.low, a, 0, zero);
    if (binary.op == BinaryOp::Divide && b.range.is_point())
      return combine(range, 1 / b.range.low, a, 0, zero);
    return interval_only(range);
  }

  AffineBound evaluate(ExprId id) const {
    const Expr& expr = pool_[id];
    return match(
        expr.node, [&](const Constant&) { return interval_only(expr.range); },
        [&](const Element&) { return interval_only(expr.range); },
        [&](const Lookup&) { return interval_only(expr.range); },
        [&](const Read& read) { return AffineBound{ranges_[index(read.variable)], {{read.variable, 1}}, 0}; },
        [&](const Unary& unary) {
          AffineBound operand = evaluate(unary.operand);
          const Range range = ir::range_of(unary.op, expr.type, operand.range);
          if (unary.op == UnaryOp::CheckFinite && operand.range.is_finite()) return operand;
          return unary.op == UnaryOp::Negate ? combine(range, -1, operand, 0, interval_only({0, 0}))
                                             : interval_only(range);
        },
        [&](const Binary& binary) { return evaluate(binary, expr.type); },
        [&](const Select& select) {
          return interval_only(
              range_of_select({0, 1}, evaluate(select.yes).range, evaluate(select.no).range));
        });
  }

  const ExprPool& pool_;
  const std::vector<Range>& ranges_;
};

/// Finds the reals that only Assignment statements of the script change, and the expressions assigned to
/// each.
std::map<VarId, std::vector<ExprId>> assigned_values(const Program& program) {
  const Model& model = program.model;
  std::map<VarId, std::vector<ExprId>> values;
  for (std::uint32_t i = 0; i < program.state_size; ++i) {
    if (model.variables[i].type == Type::Real && model.variables[i].role != Role::Parameter) values[VarId{i}];
  }
  for (const VarId id : written_by_monitors(program)) values.erase(id);
  const Block start_and_step{{Call{model.script().start}}, {Call{model.script().step}}};
  for_each_reachable_statement(model, start_and_step, [&](const Statement& statement) {
    if (const auto* assignment = std::get_if<Assignment>(&statement.node)) {
      if (const auto found = values.find(assignment->variable); found != values.end())
        found->second.push_back(assignment->value);
    } else {
      for (const VarId id : targets_of(statement)) values.erase(id);
    }
  });
  return values;
}

}  // namespace

std::vector<Range> infer_real_ranges(const Program& program) {
  const Model& model = program.model;
  const std::map<VarId, std::vector<ExprId>> values = assigned_values(program);
  std::vector<Range> ranges = declared_ranges(model);
  for (const auto& [id, assigned] : values) ranges[index(id)] = Range::exactly(model[id].initial);
  const AffineEvaluator evaluator(model.expressions, ranges);

  // Returns the magnitude of a value that can be assigned to the variable outside its current range, or
  // nothing if there is none. A value outside the declared range causes a fault and is never stored, so it
  // needs no widening.
  const auto excess = [&](VarId id, const std::vector<ExprId>& assigned) -> std::optional<Value> {
    const Range& declared = model[id].range;
    const Range& bound = ranges[index(id)];
    if (bound.contains(declared)) return std::nullopt;
    for (const ExprId value : assigned) {
      const Range range = evaluator.range_of(value);
      if (!range.is_finite()) return infinity;
      if (!bound.contains({std::max(range.low, declared.low), std::min(range.high, declared.high)}))
        return range.max_magnitude();
    }
    return std::nullopt;
  };

  std::map<VarId, std::vector<VarId>> readers;
  std::set<VarId> worklist;
  for (const auto& [id, assigned] : values) {
    for (const VarId read : model.expressions.variables_read(assigned)) readers[read].push_back(id);
    worklist.insert(id);
  }
  std::vector<int> widenings(ranges.size());
  while (!worklist.empty()) {
    const VarId id = worklist.extract(worklist.begin()).value();
    const Range& declared = model[id].range;
    Range& bound = ranges[index(id)];
    for (int doublings = 0; const std::optional<Value> size = excess(id, values.at(id));
         doublings = 2 * doublings + 1) {
      if (doublings == 0) ++widenings[index(id)];
      const Value most = std::ldexp(std::max(*size, bound.max_magnitude()), doublings);
      const bool diverges = widenings[index(id)] > max_widenings || doublings > 64 || most > 1e300;
      bound = diverges ? declared : Range{std::max(-most, declared.low), std::min(most, declared.high)};
      worklist.insert(readers[id].begin(), readers[id].end());
    }
  }
  return ranges;
}

}  // namespace assay::ir
