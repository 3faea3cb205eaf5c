// Evaluates a filter such as PRISM's `filter(max, value, states)`, which combines the values in the states
// that satisfy a condition. The result is unknown unless every reachable state has been expanded.

#include <fmt/format.h>

#include "kernel/numeric/query_checker.h"
#include "kernel/support/errors.h"

namespace assay::numeric {
namespace {

using logic::FilterOperator;

/// A longer list is of no use to a reader, and would bloat the result file.
constexpr std::size_t max_listed_states = 100'000;

class FilterChecker {
 public:
  FilterChecker(const logic::Filter& filter, const CheckContext& context)
      : context_(context),
        explored_(context.checker.explored()),
        values_(context.checker.evaluate(filter.value)),
        selected_(context.checker.budget().vector<StateId>()) {
    const Vector<Bounds> is_selected = context.checker.evaluate(filter.states);
    for (const StateId state : context.checker.matrix().states()) {
      if (explored_.space().status(state) != StateStatus::Expanded || !is_selected[state].is_point())
        is_known_ = false;
      if (is_selected[state].lower == 1) selected_.push_back(state);
    }
  }

  StateValues check(FilterOperator op, std::vector<StateValue>& listing) && {
    if (op == FilterOperator::Print || op == FilterOperator::PrintAll) {
      list(op == FilterOperator::PrintAll, listing);
    } else {
      const bool is_boolean = op == FilterOperator::All || op == FilterOperator::Any;
      const Bounds anything = is_boolean ? Bounds{0, 1} : Bounds{-infinity, infinity};
      std::ranges::fill(values_, is_known_ ? combine(op) : anything);
    }
    return {std::move(values_)};
  }

 private:
  ir::State valuation(StateId state) const {
    ir::State values = explored_.model().initial_state();
    explored_.space().load(state, values);
    return values;
  }

  void list(bool includes_zeros, std::vector<StateValue>& listing) const {
    std::map<ir::State, Bounds> sorted;
    for (const StateId state : selected_) {
      if (includes_zeros || values_[state] != Bounds{}) sorted.emplace(valuation(state), values_[state]);
      if (sorted.size() > max_listed_states)
        reject(context_.span,
               fmt::format("this filter would list more than the limit of {} states", max_listed_states),
               "narrow its condition");
    }
    for (const auto& [state, value] : sorted) listing.push_back({explored_.model().describe(state), value});
  }

  Bounds extreme(bool is_maximum, double if_none) const {
    Bounds best = Bounds::exactly(if_none);
    for (const StateId state : selected_) best = optimum_of(best, values_[state], is_maximum);
    return best;
  }

  /// Values may be negative here, so the rounding error is relative to the sum of their magnitudes.
  Bounds sum_divided_by(double divisor) const {
    const auto bound = [&](double Bounds::* end, double direction) {
      double sum = 0;
      double magnitude = 0;
      bool is_integral = true;
      for (const StateId state : selected_) {
        const double value = values_[state].*end;
        sum += value;
        magnitude += std::abs(value);
        is_integral = is_integral && value == std::floor(value);
      }
      if (std::isnan(sum)) return direction * infinity;
      const bool is_exact = std::isinf(sum) || (is_integral && magnitude < 0x1p53 &&
                                                std::fma(sum / divisor, divisor, -sum) == 0);
      const double error = 2 * unit_roundoff * static_cast<double>(selected_.size() + 2) * magnitude;
      return (is_exact ? sum : sum + direction * error) / divisor;
    };
    return {bound(&Bounds::lower, -1), bound(&Bounds::upper, 1)};
  }

  Bounds combine(FilterOperator op) const {
    using enum FilterOperator;
    if (selected_.empty() && op != All && op != Any && op != Count && op != Sum)
      reject(context_.span, "no reachable state satisfies the condition of this filter");
    switch (op) {
      case Minimum: return extreme(false, infinity);
      case Maximum: return extreme(true, -infinity);
      case All: return extreme(false, 1);
      case Any: return extreme(true, 0);
      case Count:
      case Sum: return sum_divided_by(1);
      case Mean: return sum_divided_by(static_cast<double>(selected_.size()));
      case First:
        return values_[std::ranges::min(selected_, {}, [&](StateId state) { return valuation(state); })];
      case None:
      case State:
        if (selected_.size() == 1) return values_[selected_.front()];
        reject(context_.span,
               fmt::format("this filter needs one state, but {} satisfy its condition", selected_.size()),
               "use min, max, avg or print");
      case Print:
      case PrintAll: break;
    }
    unreachable();
  }

  const CheckContext& context_;
  ExploredModel& explored_;
  Vector<Bounds> values_;
  Vector<StateId> selected_;
  bool is_known_ = true;  // Whether `selected_` has exactly the reachable states that satisfy the condition.
};

}  // namespace

StateValues check_filter(const logic::Filter& filter, const CheckContext& context,
                         std::vector<StateValue>& listing) {
  return FilterChecker(filter, context).check(filter.op, listing);
}

}  // namespace assay::numeric
