#pragma once

#include <map>
#include <unordered_map>

#include "kernel/verify/task.h"

/// Caches the results of a job's proof obligations, and records which ones still have to be computed. An
/// obligation here is a leaf of the proof, and is unrelated to the obligations of an LTL tableau.
namespace assay::verify {

using TaskId = std::uint32_t;

struct TaskEntry {
  /// Describes all that the task's results depend on, except the part and the budget.
  std::string essence;
  std::string owner;  ///< The name of the claim or property that needs the task.

  std::function<std::unique_ptr<Task>()> make;  ///< Throws InputError.
  /// Whether its model or query had another meaning in result files of format 1.
  std::function<bool()> has_new_meaning;
  bool is_trial = false;  ///< See VerificationQuery::is_quick_check.
};

/// A unit of work: one part of one task.
struct Leaf {
  TaskId task;
  Part part;
};

/// A digest that identifies a leaf across arguments, releases and result files.
using Key = std::string;
using Outcomes = std::map<Key, Outcome>;

/// Holds the tasks of a job and their results so far. Requesting a result that is missing schedules its leaf.
class Docket {
 public:
  struct Order {
    Key key;
    Leaf leaf;
    std::string label;  ///< Names the part. It is empty for a whole task.
  };

  /// Tasks with the same identity get the same id.
  TaskId add(TaskEntry task);
  const std::vector<TaskEntry>& tasks() const { return tasks_; }

  /// Returns the leaf's result, which is pending if it is missing. If the leaf has been split, the results of
  /// its pieces are requested and merged.
  Outcome ask(const Leaf& leaf, const std::string& label = {});
  /// All leaves that have been requested, in the order of their first requests.
  const std::vector<Order>& orders() const { return orders_; }
  const Order& order(const Key& key) const { return orders_[places_.at(key)]; }
  bool is_ordered(const Key& key) const { return places_.contains(key); }
  bool is_done(const Key& key) const;

  const Outcomes& outcomes() const { return outcomes_; }
  /// A pending result never replaces a finished one.
  void file(const Key& key, Outcome outcome);
  void forget_if(const std::function<bool(const Key&, const Outcome&)>& is_meant) {
    std::erase_if(outcomes_, [&](const auto& entry) { return is_meant(entry.first, entry.second); });
  }
  /// Forgets all requests. It also forgets the results that a larger budget might change, unless their leaves
  /// have been split.
  void reopen();

 private:
  std::vector<TaskEntry> tasks_;
  std::vector<std::string> digests_;  // Indexed by task.
  std::unordered_map<std::string, TaskId> ids_;
  std::vector<Order> orders_;
  std::unordered_map<Key, std::size_t> places_;
  Outcomes outcomes_;
};

/// Combines the results of one task on two sets of initial states into the result on their union.
Outcome merge(const Outcome& a, const Outcome& b);

}  // namespace assay::verify
