#pragma once

#include <map>

#include "kernel/smc/query_set.h"

namespace assay::smc {

/// Caches the lowered expressions of compound queries. A compound is an expression over other queries, which
/// are its terms, such as `P=? [ F a ] / P=? [ F b ]`. Each expression requires lowering the model, and a
/// sweep or a filter may have 100,000 of them. So each is lowered once, and only after one of its terms has
/// begun.
class CompoundCache {
 public:
  /// Returns the expression of a compound at one grid point and initial state. Throws InputError.
  const frontends::CompoundExpression& at(const QuerySet& query_set, std::size_t instance);
  /// Like `at`, but returns null if the expression would have to be lowered.
  const frontends::CompoundExpression* find(const QuerySet& query_set, std::size_t instance) const;

 private:
  struct Entry {
    frontends::CompoundExpression expression;
    bool reads_state = true;  ///< If false, the entry serves all initial states of its filter.
  };

  static Entry fold_initial_state(frontends::CompoundExpression original);

  std::map<std::size_t, Entry> entries_;  // Keyed by the number of the query.
};

}  // namespace assay::smc
