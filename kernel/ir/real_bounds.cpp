#include "kernel/ir/real_bounds.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/base/match.h"
#include "kernel/ir/effects.h"

// The range of each real starts at its initial value, and is widened until it is inductive: no assignment can
// leave it. Even a running sum such as x + 0.1 has such a range, because for large x the sum rounds to x.

namespace assay::ir {
namespace {

constexpr double largest_expression = 1000;
constexpr int most_widenings = 16;  // After this many, the variable is probably in an unstable feedback loop.

Value size_of(const Range& range) { return std::max(-range.low, range.high); }

/// Evaluates an expression to an interval and an affine form. Intervals alone cannot show that
/// x + 0.1 * (u - x) stays between x and u.
class Estimator {
 public:
  Estimator(const ExprPool& pool, const std::vector<Range>& ranges) : pool_(pool), ranges_(ranges) {}

  Range range_of(ExprId id) const {
    return pool_[id].size > largest_expression ? pool_[id].range : estimate(id).range;
  }

 private:
  /// The value is in `range`, and differs by at most `max_error` from the sum of coefficient * variable.
  struct Estimate {
    Range range;
    std::map<VarId, Value> multiples;
    Value slack;
  };

  static Estimate opaque(const Range& range) { return {range, {}, size_of(range)}; }

  Value size_by_form(const Estimate& estimate) const {
    Value size = estimate.slack;
    for (const auto& [variable, multiple] : estimate.multiples)
      size += std::abs(multiple) * size_of(ranges_[index(variable)]);
    return size;
  }

  /// Returns the bound for p * a + q * b.
  Estimate combine(const Range& range, Value p, const Estimate& a, Value q, const Estimate& b) const {
    if (!range.is_finite()) return opaque(range);
    Estimate sum{range, {}, std::abs(p) * a.slack + std::abs(q) * b.slack};
    for (const auto& [variable, multiple] : a.multiples) sum.multiples[variable] += p * multiple;
    for (const auto& [variable, multiple] : b.multiples) sum.multiples[variable] += q * multiple;
    // This margin far exceeds the rounding errors of the model and of this code, even if a coefficient
    // underflows.
    sum.slack += 0x1p-40 * (std::abs(p) * size_by_form(a) + std::abs(q) * size_by_form(b)) + 1e-9;
    const Value size = size_by_form(sum);
    if (!std::isfinite(size)) return opaque(range);
    sum.range = {std::max(range.low, -size), std::min(range.high, size)};
    return sum;
  }

  Estimate estimate(const Binary& binary, Type type) const {
    const Estimate a = estimate(binary.lhs);
    const Estimate b = estimate(binary.rhs);
    const Range range = ir::range_of(binary.op, type, a.range, b.range);
    const Estimate zero = opaque({0, 0});
    if (type != Type::Real) return opaque(range);
    if (binary.op == BinaryOp::Add) return combine(range, 1, a, 1, b);
    if (binary.op == BinaryOp::Subtract) return combine(range, 1, a, -1, b);
    if (binary.op == BinaryOp::Multiply && a.range.is_point()) return combine(range, a.range.low, b, 0, zero);
    if (binary.op == BinaryOp::Multiply && b.range.is_point()) return combine(range, b.range.low, a, 0, zero);
    if (binary.op == BinaryOp::Divide && b.range.is_point())
      return combine(range, 1 / b.range.low, a, 0, zero);
    return opaque(range);
  }

  Estimate estimate(ExprId id) const {
    const Expr& expr = pool_[id];
    return match(
        expr.node, [&](const Constant&) { return opaque(expr.range); },
        [&](const Element&) { return opaque(expr.range); }, [&](const Lookup&) { return opaque(expr.range); },
        [&](const Read& read) { return Estimate{ranges_[index(read.variable)], {{read.variable, 1}}, 0}; },
        [&](const Unary& unary) {
          Estimate operand = estimate(unary.operand);
          const Range range = ir::range_of(unary.op, expr.type, operand.range);
          if (unary.op == UnaryOp::Finite && operand.range.is_finite()) return operand;
          return unary.op == UnaryOp::Negate ? combine(range, -1, operand, 0, opaque({0, 0})) : opaque(range);
        },
        [&](const Binary& binary) { return estimate(binary, expr.type); },
        [&](const Select& select) {
          return opaque(range_of_select({0, 1}, estimate(select.yes).range, estimate(select.no).range));
        });
  }

  const ExprPool& pool_;
  const std::vector<Range>& ranges_;
};

/// Finds the reals that only plain assignments of the script change, and the expressions assigned to each.
std::map<VarId, std::vector<ExprId>> values_of_reals(const Program& program) {
  const Model& model = program.model;
  std::map<VarId, std::vector<ExprId>> values;
  for (std::uint32_t i = 0; i < program.state_size; ++i) {
    if (model.variables[i].type == Type::Real && model.variables[i].role != Role::Parameter) values[VarId{i}];
  }
  for (const VarId id : written_by_monitors(program)) values.erase(id);
  const Block whole{{Call{model.script->start}}, {Call{model.script->step}}};
  for_each_reachable(model, whole, [&](const Statement& statement) {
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

std::vector<Range> declared_ranges(const Model& model) {
  std::vector<Range> ranges(model.variables.size());
  std::ranges::transform(model.variables, ranges.begin(), &Variable::range);
  return ranges;
}

std::vector<Range> bound_reals(const Program& program) {
  const Model& model = program.model;
  const std::map<VarId, std::vector<ExprId>> values = values_of_reals(program);
  std::vector<Range> ranges = declared_ranges(model);
  for (const auto& [id, given] : values) ranges[index(id)] = Range::exactly(model[id].initial);
  const Estimator estimator(model.expressions, ranges);

  // A value outside the declared range causes a fault and is never stored, so it needs no widening.
  const auto excess = [&](VarId id, const std::vector<ExprId>& given) -> std::optional<Value> {
    const Range& declared = model[id].range;
    const Range& bound = ranges[index(id)];
    if (bound.contains(declared)) return std::nullopt;
    for (const ExprId value : given) {
      const Range range = estimator.range_of(value);
      if (!range.is_finite()) return infinity;
      if (!bound.contains({std::max(range.low, declared.low), std::min(range.high, declared.high)}))
        return size_of(range);
    }
    return std::nullopt;
  };

  std::map<VarId, std::vector<VarId>> readers;
  std::set<VarId> unsettled;
  for (const auto& [id, given] : values) {
    for (const VarId read : model.expressions.variables_read(given)) readers[read].push_back(id);
    unsettled.insert(id);
  }
  std::vector<int> widenings(ranges.size());
  while (!unsettled.empty()) {
    const VarId id = unsettled.extract(unsettled.begin()).value();
    const Range& declared = model[id].range;
    Range& bound = ranges[index(id)];
    for (int doublings = 0; const std::optional<Value> size = excess(id, values.at(id));
         doublings = 2 * doublings + 1) {
      if (doublings == 0) ++widenings[index(id)];
      const Value most = std::ldexp(std::max(*size, size_of(bound)), doublings);
      const bool is_hopeless = widenings[index(id)] > most_widenings || doublings > 64 || most > 1e300;
      bound = is_hopeless ? declared : Range{std::max(-most, declared.low), std::min(most, declared.high)};
      unsettled.insert(readers[id].begin(), readers[id].end());
    }
  }
  return ranges;
}

}  // namespace assay::ir
