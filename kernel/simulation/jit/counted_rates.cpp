#include "kernel/simulation/jit/counted_rates.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "kernel/support/match.h"

namespace assay::jit {
namespace {

constexpr double no_unit = std::numeric_limits<double>::quiet_NaN();
/// Products of such units, and their counts, are far from overflow and underflow.
constexpr double min_unit = 1e-100, max_unit = 1e100;

/// Returns the largest number of which both are whole multiples, up to rounding. It tries the convergents of
/// the continued fraction of b / a. The result is `a` divided by a whole number, so errors do not add up
/// along a list.
double greatest_common_unit(double a, double b) {
  constexpr double tolerance = 0x1p-49;
  if (a == 0 || b == 0) return a + b;
  const double ratio = b / a;
  long double rest = ratio;
  for (double before = 0, denominator = 1; denominator * std::max(ratio, 1.0) <= CountedRates::max_count;) {
    const double multiple = ratio * denominator;
    if (std::abs(multiple - std::round(multiple)) <= tolerance * multiple) return a / denominator;
    rest = 1 / (rest - std::floor(rest));
    denominator = std::exchange(before, denominator) + denominator * static_cast<double>(std::floor(rest));
  }
  return no_unit;
}

template <class Part>
double common_unit(const std::vector<Part>& parts, const auto& unit_of) {
  double common = 0;
  double largest = 0;
  for (const Part& part : parts) {
    const double unit = unit_of(part);
    common = greatest_common_unit(common, unit);
    largest = std::max(largest, unit);
  }
  return largest <= common * CountedRates::max_count ? common : no_unit;
}

double if_moderate(double unit) {
  return unit == 0 || (unit >= min_unit && unit <= max_unit) ? unit : no_unit;
}

}  // namespace

std::optional<CountedRates> CountedRates::find(const ir::Model& model) {
  if (model.time() != ir::Time::Continuous) return std::nullopt;
  CountedRates rates(model);
  rates.unit_ =
      common_unit(model.commands().choices.parts, [&](ir::MoveId id) { return rates.find_unit(id); });
  if (!(rates.unit_ > 0)) return std::nullopt;
  rates.max_total_ = std::round(rates.max_exit_rate() / rates.unit_);
  return rates.max_total_ <= max_count ? std::optional(std::move(rates)) : std::nullopt;
}

double CountedRates::find_unit(ir::ExprId rate) {
  if (const auto known = of_expressions_.find(rate); known != of_expressions_.end()) return known->second;
  const ir::Expr& expr = model_->expressions[rate];
  double unit = no_unit;
  if (const auto* constant = std::get_if<ir::Constant>(&expr.node)) unit = constant->value;
  if (const auto* unary = std::get_if<ir::Unary>(&expr.node);
      unary != nullptr && unary->op == ir::UnaryOp::ToReal)
    unit = 1;
  if (const auto* binary = std::get_if<ir::Binary>(&expr.node)) unit = find_unit(*binary);
  if (const auto* select = std::get_if<ir::Select>(&expr.node))
    unit = common_unit(std::vector{select->yes, select->no}, [&](ir::ExprId id) { return find_unit(id); });
  return of_expressions_[rate] = if_moderate(unit);
}

/// A difference has no unit, because cancellation would magnify the rounding errors of its terms.
double CountedRates::find_unit(const ir::Binary& binary) {
  const ir::ExprPool& pool = model_->expressions;
  const auto [op, lhs, rhs] = binary;
  if (op == ir::BinaryOp::Multiply) return find_unit(lhs) * find_unit(rhs);
  if (op == ir::BinaryOp::Divide) return find_unit(lhs) / pool.constant_value(rhs).value_or(no_unit);
  if (op != ir::BinaryOp::Add || pool[lhs].range.low < 0 || pool[rhs].range.low < 0) return no_unit;
  return common_unit(std::vector{lhs, rhs}, [&](ir::ExprId id) { return find_unit(id); });
}

double CountedRates::find_unit(ir::MoveId move) {
  const auto of_part = [&](ir::MoveId part) { return find_unit(part); };
  return of_moves_[move] = if_moderate(match(
             model_->commands()[move],
             [&](const ir::Command& command) {
               return common_unit(command.branches,
                                  [&](const ir::Branch& each) { return find_unit(each.weight); });
             },
             [&](const ir::Choice& choice) { return common_unit(choice.parts, of_part); },
             [&](const ir::Synchronization& synchronization) {
               double product = 1;
               for (const ir::MoveId part : synchronization.parts)
                 product = if_moderate(product * find_unit(part));
               return product;
             }));
}

double CountedRates::max_rate_of(ir::MoveId move) const {
  const ir::GuardedCommands& commands = model_->commands();
  ir::AbstractState known(*model_);
  double rate = 0;
  match(
      commands[move],
      [&](const ir::Command& command) {
        known.assume(command.guard);
        for (const ir::Branch& branch : command.branches)
          rate += std::max(known.range_of(branch.weight).high, 0.0);
      },
      [&](const ir::Choice& choice) {
        const bool is_exclusive = are_mutually_exclusive(commands, choice.parts, known);
        for (const ir::MoveId part : choice.parts)
          rate = is_exclusive ? std::max(rate, max_rate_of(part)) : rate + max_rate_of(part);
      },
      [&](const ir::Synchronization& synchronization) {
        rate = 1;
        for (const ir::MoveId part : synchronization.parts) rate *= max_rate_of(part);
      });
  return rate;
}

/// A *move* is a command, or a choice or synchronisation of other moves. Top-level moves that need different
/// values of one variable, such as a program counter, are not enabled together.
double CountedRates::max_exit_rate() const {
  double total = 0;
  std::map<ir::VarId, std::map<ir::Value, double>> by_value;
  for (const ir::MoveId option : model_->commands().choices.parts) {
    ir::AbstractState known(*model_);
    known.assume_enabled(model_->commands(), option);
    double* sum = &total;
    double most_values = 0;
    for (const auto& [variable, range] : known.bounds()) {
      const double values = (*model_)[variable].range.high - (*model_)[variable].range.low + 1;
      if (!range.is_point() || values <= most_values) continue;
      sum = &by_value[variable][range.low];
      most_values = values;
    }
    *sum += max_rate_of(option);
  }
  for (const auto& [variable, sums] : by_value)
    total += std::ranges::max_element(sums, {}, [](const auto& entry) { return entry.second; })->second;
  return total;
}

}  // namespace assay::jit
