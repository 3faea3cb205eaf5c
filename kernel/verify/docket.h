#pragma once

#include <map>
#include <unordered_map>

#include "kernel/verify/task.h"

namespace assay::verify {

using TaskId = std::uint32_t;

struct TaskEntry {
  std::string essence;  ///< Says all that its outcomes depend on, but for the part and the budget.
  std::string owner;    ///< The claim or property that it is for.

  std::function<std::unique_ptr<Task>()> make;  ///< Throws InputError.
  /// Whether its model or its question means something else than in files of format 1.
  std::function<bool()> has_new_meaning;
  bool is_trial = false;  ///< See Conjecture::is_trial.
};

/// A unit of work.
struct Leaf {
  TaskId task;
  Part part;
};

/// Stands for a leaf in any argument, release or file.
using Key = std::string;
using Outcomes = std::map<Key, Outcome>;

/// The tasks of a job and the outcomes so far. Whoever asks for one that is missing thereby orders it.
class Docket {
 public:
  struct Order {
    Key key;
    Leaf leaf;
    std::string label;  ///< Says which part it is. Empty for the whole.
  };

  /// Tasks with one essence are one.
  TaskId add(TaskEntry task);
  const std::vector<TaskEntry>& tasks() const { return tasks_; }

  /// If it has been split, the outcome is that of its pieces together. One that is missing is pending.
  Outcome ask(const Leaf& leaf, const std::string& label = {});
  /// All that have been asked for, in the order in which that first happened.
  const std::vector<Order>& orders() const { return orders_; }
  const Order& order(const Key& key) const { return orders_[places_.at(key)]; }
  bool is_ordered(const Key& key) const { return places_.contains(key); }
  bool is_done(const Key& key) const;

  const Outcomes& outcomes() const { return outcomes_; }
  /// What is pending replaces nothing that is done.
  void file(const Key& key, Outcome outcome);
  void forget_if(const std::function<bool(const Key&, const Outcome&)>& is_meant) {
    std::erase_if(outcomes_, [&](const auto& entry) { return is_meant(entry.first, entry.second); });
  }
  /// Forgets all orders, and the outcomes that another budget might change unless they have been split.
  void reopen();

 private:
  std::vector<TaskEntry> tasks_;
  std::vector<std::string> digests_;  // By task.
  std::unordered_map<std::string, TaskId> ids_;
  std::vector<Order> orders_;
  std::unordered_map<Key, std::size_t> places_;
  Outcomes outcomes_;
};

/// Of two outcomes of one task on different initial states, that on all of them.
Outcome merge(const Outcome& a, const Outcome& b);

}  // namespace assay::verify
