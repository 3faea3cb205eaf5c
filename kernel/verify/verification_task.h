#pragma once

#include <memory>

#include "kernel/statespace/distributed/search_resources.h"
#include "kernel/verify/verification_result.h"

/// The interface of the tasks that verify and argue jobs distribute.
///
/// A *task* is one question about a model: a search for a counterexample, a side condition of a proof rule,
/// or a probability to sample. Its work can be divided into *parts*, each of which is a subset of the initial
/// states or a range of simulation runs. One part of one task is a *leaf* of the proof tree. A leaf is the
/// unit of work that a worker computes.
namespace assay::verify {

using statespace::SearchResources;

/// Selects the subset of a task's work that one leaf computes. The default value selects all initial states.
struct TaskPart {
  logic::InitialStateFilter initial_filter;
  std::uint64_t first_run = 0, run_count = 0;  ///< The range of runs, if the task is a sample.
};

/// A question about a model. It is prepared once, and then performed for each of its parts.
class VerificationTask {
 public:
  VerificationTask() = default;
  VerificationTask(const VerificationTask&) = delete;
  VerificationTask& operator=(const VerificationTask&) = delete;
  virtual ~VerificationTask() = default;

  /// Compiles what all parts need. It is called before the first part.
  virtual void prepare() {}
  /// Computes one part. Except for its timing, the result depends only on the part and the budget. Any number
  /// of threads may call this at once, if their `resources` have no thread team. If a group of workers shares
  /// the search, all its members must make the same call.
  virtual VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget,
                                     const SearchResources& resources) = 0;
};

/// A model that many tasks share. Its expression pool has the conditions of all their formulas.
using SharedModel = std::shared_ptr<const ir::Model>;

}  // namespace assay::verify
