#pragma once

#include <deque>

#include "kernel/requirements/reachability/guided_search.h"

/// Decides batches of reachability queries about the probes of an instrumented model. A *probe* marks a place
/// in the model's code, and has a *site* number. A query asks whether some condition can hold at a probe,
/// such as "can this branch be taken?". Lint is built on such queries.
namespace assay::reachability {

/// Collects queries, and answers them together in `solve`. That tries methods in order of cost: a short
/// guided search, Z3 on one step from any state, an exhaustive search if the model is small, and a longer
/// guided search.
class ReachabilityOracle {
 public:
  /// The values are ordered by increasing evidence that the goal is reachable.
  enum class Reachability : std::uint8_t {
    NotAnalyzed,  ///< Its code has an error, and was left out of the model.
    Impossible,
    Undecided,
    Unconfirmed,  ///< Z3 has a solution, but it does not hold in floating point.
    Possible,     ///< It is reachable from some state within the variables' ranges.
    Reached,      ///< A run from the initial state reaches it.
  };

  struct ReachabilityQuery {
    ReachabilityGoal goal;
    std::optional<std::size_t> module;  ///< The module that contains the probes, if any.
    bool is_hazard = false;             ///< Reaching the goal is the defect, as with an overflow.
    /// An exhaustive search proves the goal impossible only if some run passes this site. By default, it is
    /// any site of the goal.
    std::optional<ir::SiteId> required_site;
    /// If it is set, one step is known to reach the goal from the initial state with these variables changed.
    /// If their values are within the variables' ranges, Z3 is not asked.
    std::optional<PartialAssignment> example;

    Reachability answer = Reachability::NotAnalyzed;
    PartialAssignment
        witness;  ///< Values of the variables that the goal's condition reads, with which it holds.
    std::uint32_t steps = 0;  ///< The length of the run that reaches the goal.

    bool is_impossible() const { return answer == Reachability::Impossible; }
    bool is_possible() const { return answer > Reachability::Undecided; }
    /// Returns a phrase such as "a run gets there in 3 steps", or one that describes the weaker evidence.
    std::string describe_evidence() const;
  };

  ReachabilityOracle(const InstrumentedModel& instrumented, const smt::SolverBudget& solver_budget)
      : instrumented_(instrumented), solver_budget_(solver_budget) {}

  /// The returned query has its answer after `solve`.
  const ReachabilityQuery* add_query(ReachabilityQuery query) {
    return &queries_.emplace_back(std::move(query));
  }
  void solve();
  /// The faults that the searches have found on their way.
  const FaultLog& faults() const { return faults_; }
  /// Like `solve`, but it uses only Z3.
  void solve_with_z3() {
    check_with_z3(select([](const ReachabilityQuery& q) { return q.answer != Reachability::Reached; }));
  }

 private:
  using ReachabilityQueries = std::vector<ReachabilityQuery*>;

  ReachabilityQueries select(const std::function<bool(const ReachabilityQuery&)>& test);
  void search(const ReachabilityQueries& queries, double operations, std::uint32_t depth);
  void check_with_z3(const ReachabilityQueries& queries);
  void check_ticks(const ReachabilityQueries& queries, std::vector<ir::Range> ranges, const FactIndex& facts);
  void check_block(const ReachabilityQueries& queries, const ir::Block& code, const Footprint& footprint,
                   const std::vector<ir::Range>& ranges);
  void check_query(ReachabilityQuery& query, smt::ReachabilitySolver& solver, BlockRunner& runner) const;
  void search_exhaustively(const ReachabilityQueries& queries);

  const InstrumentedModel& instrumented_;
  smt::SolverBudget solver_budget_;
  std::deque<ReachabilityQuery> queries_;
  std::optional<smt::ScannedModel>
      scanned_;  // Set once the callers have added all their probes to the model.
  FaultLog faults_;
};

}  // namespace assay::reachability
