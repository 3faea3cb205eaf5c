#include "kernel/frontends/probability_sums.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "kernel/ir/expr_handle.h"
#include "kernel/ir/subexpressions.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"

// To divide by a sum that depends on the state would slow down every step, and most such sums are 1 by
// construction, like p + (1 - p). So a sum is first evaluated at some probes (arbitrary values of its
// variables), and is divided by only if one of them shows rounded decimals. Rounding that no probe shows is
// reported as an error by the run that meets it.

namespace assay::frontends {
namespace {

using ir::ExprId;

bool is_slightly_off(double sum) {
  return std::abs(sum - 1) > ir::sum_tolerance && std::abs(sum - 1) <= rounded_sum_tolerance;
}

/// Adds up probabilities for arbitrary values of their variables. The condition of each `? :` is set freely,
/// so that the probes also reach a case that only one state in a million has.
class Prober {
 public:
  Prober(const ir::ExprPool& pool, std::span<const ExprId> probabilities)
      : pool_(pool),
        probabilities_(probabilities),
        nodes_(subexpressions_of(pool, {probabilities.begin(), probabilities.end()})) {
    for (const ExprId id : nodes_) {
      if (const auto* select = std::get_if<ir::Select>(&pool[id].node))
        conditions_.try_emplace(select->condition);
    }
  }

  /// The first probes make one condition true at a time, which visits each case of a table. The others make
  /// them true at random.
  bool finds_rounding() {
    constexpr std::size_t max_cases = 256;
    constexpr std::size_t random_probes = 16;
    const std::size_t cases = std::min(conditions_.size() + 1, max_cases);
    for (std::size_t probe = 0; probe < cases + random_probes; ++probe) {
      for (std::size_t i = 0; auto& [condition, holds] : conditions_)
        holds = probe < cases ? ++i == probe : random_() % 2 == 0;
      values_.clear();
      for (const ExprId id : nodes_) values_.push_back(value_of(pool_[id]));
      double sum = 0;
      for (const ExprId probability : probabilities_) sum += at(probability);
      if (is_slightly_off(sum)) return true;
    }
    return false;
  }

 private:
  double at(ExprId id) const {
    return values_[static_cast<std::size_t>(std::ranges::lower_bound(nodes_, id) - nodes_.begin())];
  }

  /// Returns NaN for an undefined value.
  double value_of(const ir::Expr& expr) {
    return match(
        expr.node, [](const ir::Constant& constant) { return constant.value; },
        [&](const ir::Read&) { return small_value_in(expr.range); },
        [&](const ir::Element&) { return small_value_in(expr.range); },
        [&](const ir::Lookup&) { return small_value_in(expr.range); },
        [&](const ir::Unary& u) {
          return std::isnan(at(u.operand)) ? NAN : apply(u.op, expr.type, at(u.operand)).value_or(NAN);
        },
        [&](const ir::Binary& b) {
          return std::isunordered(at(b.lhs), at(b.rhs))
                     ? NAN
                     : apply(b.op, expr.type, at(b.lhs), at(b.rhs)).value_or(NAN);
        },
        [&](const ir::Select& s) { return at(conditions_.at(s.condition) ? s.yes : s.no); });
  }

  double small_value_in(const ir::Range& range) {
    const double low = std::clamp(0.0, range.low, std::max(range.low, range.high - 1));
    return low +
           static_cast<double>(random_() % static_cast<std::uint32_t>(std::min(range.high - low, 100.0) + 1));
  }

  const ir::ExprPool& pool_;
  std::span<const ExprId> probabilities_;
  std::vector<ExprId> nodes_;   // Operands come before their users.
  std::vector<double> values_;  // Indexed like `nodes_`.
  std::map<ExprId, bool> conditions_;
  std::minstd_rand random_{
      1};  // NOLINT(cert-msc32-c,cert-msc51-cpp): every process must lower the same model.
};

/// Adds from the left, as the simulators do.
ir::ExprHandle sum_of(ir::ExprPool& pool, std::span<const ExprId> probabilities) {
  ir::ExprHandle sum(pool, pool.real(0));
  for (const ExprId probability : probabilities) sum = sum + ir::ExprHandle(pool, probability);
  return sum;
}

}  // namespace

std::optional<ExprId> normalizing_factor(ir::Model& model, std::span<const ExprId> probabilities) {
  ir::ExprPool& pool = model.expressions;
  if (!Prober(pool, probabilities).finds_rounding()) return std::nullopt;
  const ir::ExprHandle sum = sum_of(pool, probabilities);
  const ir::ExprHandle excess = abs(sum - 1);
  return select(ir::sum_tolerance < excess && excess <= rounded_sum_tolerance, 1 / sum, 1).id;
}

ExprId checked_normalizing_factor(ir::Model& model, std::span<const ExprId> probabilities, const Span& span) {
  ir::ExprPool& pool = model.expressions;
  const ir::ExprHandle sum = sum_of(pool, probabilities);
  if (const auto known = pool.constant_value(sum.id);
      known && !(std::abs(*known - 1) <= rounded_sum_tolerance))
    reject(span, fmt::format("these probabilities add up to {}", *known));
  const ir::ExprHandle factor(pool, normalizing_factor(model, probabilities).value_or(pool.real(1)));
  const double tolerance = factor.id == pool.real(1) ? ir::sum_tolerance : rounded_sum_tolerance;
  return select(abs(sum - 1) <= tolerance, factor, NAN).id;
}

}  // namespace assay::frontends
