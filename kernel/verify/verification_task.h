#pragma once

#include <memory>

#include "kernel/statespace/distributed/search_resources.h"
#include "kernel/verify/verification_result.h"

/// The interface of the tasks that verify and argue jobs distribute.
namespace assay::verify {

using statespace::SearchResources;

/// Selects the piece of a task that one leaf computes.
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
  /// Any number of threads may call this at once, if they pass no team. Except for its timing, the result
  /// depends only on the part and the budget. All members of a group must make the same call.
  virtual VerificationResult perform(const TaskPart& part, const logic::SearchBudget& budget,
                                     const SearchResources& resources) = 0;
};

/// A model that many tasks share. Its expression pool has the conditions of all their formulas.
using SharedModel = std::shared_ptr<const ir::Model>;

}  // namespace assay::verify
