#pragma once

#include <memory>

#include "kernel/parallel/thread_team.h"
#include "kernel/verify/outcome.h"

namespace assay::verify {

/// Which piece of a task a leaf is.
struct Part {
  logic::Roots roots;
  std::uint64_t first_run = 0, run_count = 0;  ///< Of a sample.
};

/// A question about a model, made ready once for all its parts.
class Task {
 public:
  Task() = default;
  Task(const Task&) = delete;
  Task& operator=(const Task&) = delete;
  virtual ~Task() = default;

  /// Compiles what every part will need. It comes before the first of them.
  virtual void prepare() {}
  /// Any number of threads may call it at once, with no team. But for its time, the outcome depends on
  /// nothing but the part and the budget.
  virtual Outcome perform(const Part& part, const logic::Budget& budget, ThreadTeam* team) = 0;
};

/// A model that many tasks share. Its pool has the expressions of all their clauses.
using SharedModel = std::shared_ptr<const ir::Model>;

inline bool refines_flows(const ir::Model& model) { return model.script && model.script->refines_flows; }

}  // namespace assay::verify
