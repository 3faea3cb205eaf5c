#pragma once

#include <map>
#include <unordered_map>

#include "kernel/verify/verification_task.h"

/// Caches the results of a job's proof obligations, and records which ones still have to be computed. An
/// obligation here is a *leaf* of the proof: one part of one task. A *task* is a search or a probability to
/// sample, and a *part* is a subset of its initial states or a range of its runs. The term is unrelated to
/// the obligations of an LTL tableau.
///
/// A *claim* is one statement of an *argument*, which is a structured proof. A *witness* is the example or
/// counterexample that a search finds. A result is *vacuous* if no run satisfies the assumptions. A
/// property's *trigger* is the condition that makes it apply.
namespace assay::verify {

using TaskId = std::uint32_t;

/// Describes a task, and says how to build it. Building is expensive, so it is done only when needed.
struct TaskEntry {
  /// Describes all that the task's results depend on, except the part and the budget.
  std::string identity;
  std::string owner;  ///< The name of the claim or property that needs the task.

  std::function<std::unique_ptr<VerificationTask>()> make;  ///< Throws InputError.
  /// Whether one of the task's models solves differential equations with an adaptive step size. It is a
  /// function, because the answer may require lowering the model.
  std::function<bool()> has_adaptive_integration;
  bool is_quick_check = false;  ///< It only tries briefly to refute a claim that has no proof.
};

/// A unit of work: one part of one task.
struct ProofLeaf {
  TaskId task;
  TaskPart part;
};

/// A digest that identifies a leaf across arguments, releases and result files.
using LeafKey = std::string;
using LeafResults = std::map<LeafKey, VerificationResult>;

/// Holds the tasks of a job and their results so far. Requesting a result that is missing schedules its leaf.
class ObligationCache {
 public:
  struct PendingObligation {
    LeafKey key;
    ProofLeaf leaf;
    std::string label;  ///< Names the part. It is empty for a whole task.
  };

  /// Tasks with the same identity get the same id.
  TaskId add(TaskEntry task);
  const std::vector<TaskEntry>& tasks() const { return tasks_; }

  /// Returns the leaf's result, or a pending result if it has not been computed. A leaf that ran out of
  /// memory may have been split into smaller leaves by its initial states. Their results are then requested
  /// and merged.
  VerificationResult request(const ProofLeaf& leaf, const std::string& label = {});
  /// All leaves that have been requested, in the order of their first requests.
  const std::vector<PendingObligation>& requests() const { return requests_; }
  const PendingObligation& find_request(const LeafKey& key) const {
    return requests_[request_indices_.at(key)];
  }
  bool is_requested(const LeafKey& key) const { return request_indices_.contains(key); }
  bool is_done(const LeafKey& key) const;

  const LeafResults& results() const { return results_; }
  /// A pending result never replaces a finished one.
  void store(const LeafKey& key, VerificationResult result);
  void erase_results_if(const std::function<bool(const LeafKey&, const VerificationResult&)>& predicate) {
    std::erase_if(results_, [&](const auto& entry) { return predicate(entry.first, entry.second); });
  }
  /// Forgets all requests. It also forgets the results that a larger budget might change, unless their leaves
  /// have been split.
  void reopen();

 private:
  std::vector<TaskEntry> tasks_;
  std::vector<std::string> digests_;  // Indexed by task.
  std::unordered_map<std::string, TaskId> ids_;
  std::vector<PendingObligation> requests_;
  std::unordered_map<LeafKey, std::size_t> request_indices_;
  LeafResults results_;
};

/// Combines the results of one task on two sets of initial states into the result on their union.
VerificationResult merge(const VerificationResult& a, const VerificationResult& b);

}  // namespace assay::verify
