#pragma once

#include "kernel/smc/compound_cache.h"
#include "kernel/smc/query_state.h"

/// The results of a check as they are reported. A query gets its result from its runs, or from the numerical
/// engine. A compound, which is an expression over other queries, gets its bounds from those of its terms by
/// interval arithmetic.
namespace assay::smc {

/// The current result of a sampled, solved or compound query.
struct QueryResult {
  stats::Estimate estimate;  ///< A Boolean compound has the value 1 for true and 0 for false.
  bool has_value = false;
  bool is_boolean = false;  ///< The query is true or false, as a threshold query is.
  std::optional<bool> holds;
  bool is_complete = true;
  std::string error;
  stats::Interval guaranteed_bounds{-ir::infinity, ir::infinity};  ///< Bounds that use no approximation.
  /// For an undecided Boolean query, the verdict that approximate intervals would give.
  std::optional<bool> leans_to_hold;
  bool is_value_undecided = false;  ///< There is no value, because runs or Boolean terms are undecided.

  bool is_violated() const { return error.empty() && holds == false; }
  bool is_undecided() const { return error.empty() && (is_boolean ? !holds : is_value_undecided); }
  /// Returns "complete", "interrupted" or "error".
  std::string status() const;
  /// Returns "holds", "violated" or "undecided". Empty if the query is not Boolean or has an error.
  std::string verdict() const;
  /// Returns `leans_to_hold` as "holds" or "violated". Empty if that is not set.
  std::string leaning() const;
};

/// Computes each result once, and keeps it until the query's state changes. Without this cache, a large sweep
/// would compute all results when it stops, and overrun its time limit.
class QueryResultCache {
 public:
  /// Returns the result of a query. `query_states` is indexed by query.
  const QueryResult& at(const QuerySet& query_set, const std::vector<QueryState>& query_states,
                        std::size_t query);
  /// Call this after the query's state has changed. It invalidates the affected results, and at once computes
  /// what can no longer change: the result of a stopped query, and the expression of its compound.
  void update(const QuerySet& query_set, const std::vector<QueryState>& query_states, std::size_t query);
  void clear() { results_.clear(); }

 private:
  QueryResult compound_result(const QuerySet& query_set, const std::vector<QueryState>& query_states,
                              std::size_t compound);

  // Indexed by query. A filter is stored only at its first initial state.
  std::vector<std::optional<QueryResult>> results_;
  CompoundCache compounds_;
};

}  // namespace assay::smc
