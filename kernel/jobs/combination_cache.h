#pragma once

#include <map>

#include "kernel/jobs/check_subject.h"

namespace assay::jobs {

/// The expressions of compounds. Each takes a lowering of the model, which is therefore done once, and only
/// where a term has begun: a sweep or a filter may have a hundred thousand of them.
class CombinationCache {
 public:
  /// Of a compound at one point and initial state. Throws InputError.
  const front::Combination& at(const CheckSubject& subject, std::size_t place);
  /// The same if that takes no lowering, and else null.
  const front::Combination* find(const CheckSubject& subject, std::size_t place) const;

 private:
  struct Entry {
    front::Combination combination;
    bool reads_state = true;  ///< If not, it serves all initial states of its filter.
  };

  static Entry compact(front::Combination whole);

  std::map<std::size_t, Entry> entries_;  // By place.
};

}  // namespace assay::jobs
