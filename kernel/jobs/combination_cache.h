#pragma once

#include <map>

#include "kernel/jobs/check_subject.h"

namespace assay::jobs {

/// Caches the lowered expressions of compound queries. Each one requires lowering the model, and a sweep or a
/// filter may have 100,000 of them. So each is lowered once, and only after one of its terms has begun.
class CombinationCache {
 public:
  /// Returns the expression of a compound at one grid point and initial state. Throws InputError.
  const front::Combination& at(const CheckSubject& subject, std::size_t place);
  /// Like `at`, but returns null if the expression would have to be lowered.
  const front::Combination* find(const CheckSubject& subject, std::size_t place) const;

 private:
  struct Entry {
    front::Combination combination;
    bool reads_state = true;  ///< If false, the entry serves all initial states of its filter.
  };

  static Entry compact(front::Combination whole);

  std::map<std::size_t, Entry> entries_;  // Keyed by the number of the query.
};

}  // namespace assay::jobs
