#pragma once

#include "kernel/numeric/solver.h"
#include "kernel/smc/stats/stopping.h"

/// How a check chooses between solving and sampling. The two take turns: the numerical engine gets about as
/// much work as sampling is expected to need, and more whenever that forecast grows. Work is counted and not
/// timed, so the choice is the same on every machine. docs/reference/solving.md gives the rules.
///
/// A turn is one call of the engine with a limit on its work. The job hands it to a worker as a task. A query
/// gets a first turn before any run if QuerySet::first_solver_work says so. Its other turns come while its
/// runs go on, or after they have stopped without an answer.
namespace assay::smc {

/// Limits on the work of the numerical engine, in its units of about a nanosecond.
namespace solver_work {
inline constexpr double unlimited = numeric::infinity;
/// The first turn, for a reward or a long-run average of a chain.
inline constexpr double first_turn = 0x1p28;
/// The last turn, for a query that sampling can estimate but cannot bound on both sides or decide.
inline constexpr double last_turn = 0x1p32;
}  // namespace solver_work

/// A work stream that comes after those of the QuerySet. It is one unit of the numerical engine, or else the
/// runs of a query that has turned to the rare-event methods.
struct LaterStream {
  std::vector<std::size_t> queries;  ///< They have the same model.
  double max_work = 0;               ///< The limit of the numerical engine. It is 0 for runs.
};

/// The payload of a lease of a LaterStream.
struct SolverBatch {
  LaterStream task;
  numeric::PrecisionGoal goal;
  std::uint64_t memory = UINT64_MAX;  ///< The user's limit, in bytes.
};

/// The turns that one query has asked for and has been given, and the best solution from them.
struct SolverState {
  /// The least forecast of steps for which sampling asks for a turn. It is infinite if it never does.
  double min_steps = numeric::infinity;
  double wanted_work = 0;        ///< The highest limit that sampling has asked for.
  double granted_work = 0;       ///< The limit of the latest task.
  bool is_pending = false;       ///< That task has no result yet.
  bool holds_back_runs = false;  ///< No run starts until the first turn has ended.
  /// Sampling went on beside a task. How far it got depends on timing, so a solution replaces its runs.
  bool has_raced = false;
  /// The event is too rare for plain runs. Unless the pending turns solve it, the rare-event methods take
  /// over.
  bool wants_rare_method = false;
  std::optional<numeric::Solution> solution;

  bool is_solved() const { return solution && solution->is_final; }
  /// Whether a new task is due.
  bool wants_turn() const {
    return !is_pending && wanted_work > granted_work && (!solution || solution->is_out_of_work);
  }
  /// Raises `wanted_work` or sets `wants_rare_method` if sampling looks slow, or has stopped without an
  /// answer. Call it only where the stopping rule has been tested, so that it does not depend on the batches.
  void observe_sampling(const stats::SamplingPlan& plan, const stats::SampleStatistics& statistics,
                        std::uint64_t steps, stats::StopReason stop_reason);
};

}  // namespace assay::smc
