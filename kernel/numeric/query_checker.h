#pragma once

#include <map>

#include "kernel/numeric/explored_model.h"

namespace assay::numeric {

/// Bounds on a value in each state. True is 1 and false is 0.
struct StateValues {
  Vector<Bounds> bounds;
  /// The graph has decided where the value is 0 and where a probability is 1. So the value is positive
  /// wherever its upper bound is, and below 1 wherever its lower bound is.
  bool has_exact_extremes = false;
};

/// Compares a value with a threshold. Returns nothing if its bounds do not settle that.
std::optional<bool> verdict_on(const Threshold& threshold, Bounds value, bool has_exact_extremes,
                               bool is_probability);
bool is_probability(const logic::Query& query);

/// Evaluates queries on the explored part of a model, from the innermost outwards, as in PCTL model checking.
/// Where the exploration has stopped, any behaviour may follow, and the bounds allow for that.
class QueryChecker {
 public:
  QueryChecker(ExploredModel& explored, Budget& budget) : explored_(explored), budget_(budget) {}

  /// Returns the query's quantity, before any comparison with a threshold. Only the values in `sources` are
  /// meaningful. Throws InputError, Unsupported, OutOfWork or std::bad_alloc.
  StateValues check(const logic::Query& query, Optimum optimum, const Span& span,
                    std::span<const StateId> sources);
  /// What `print` filters have listed.
  std::vector<StateValue> take_listing() { return std::exchange(listing_, {}); }

  // The functions that check each kind of query use these.

  ExploredModel& explored() { return explored_; }
  const SparseMatrix& matrix() { return explored_.space().matrix(); }
  Budget& budget() { return budget_; }
  /// Where the expression is undefined, its bounds are those of its type.
  Vector<Bounds> evaluate(ir::ExprId expression);
  Vector<Bounds> evaluate(const logic::Formula& condition);

 private:
  void check_subquery(const logic::Subquery& subquery);
  Vector<Bounds> evaluate_with_subqueries(ir::ExprId expression, const std::vector<ir::VarId>& read);

  ExploredModel& explored_;
  Budget& budget_;
  std::map<ir::VarId, Vector<Bounds>> subquery_values_;
  std::vector<StateValue> listing_;
};

/// What the function for each kind of query needs to know, besides the formula, reward or filter itself.
struct CheckContext {
  QueryChecker& checker;
  bool is_maximum;
  Span span;
  std::span<const StateId> sources;  ///< The states whose values are wanted.
  /// An upper bound on the reward of an until without a time bound, if the state space has it as costs.
  const logic::RewardBound* cost_bound = nullptr;

  /// The only source, or `no_state` if there are several. Transient analysis is faster for one state.
  StateId focus() const { return sources.size() == 1 ? sources.front() : no_state; }
};

StateValues check_formula(const logic::Formula& formula, const CheckContext& context);
StateValues check_reward(const logic::RewardQuery& query, const CheckContext& context);
StateValues check_filter(const logic::Filter& filter, const CheckContext& context,
                         std::vector<StateValue>& listing);

}  // namespace assay::numeric
