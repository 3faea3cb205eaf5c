#pragma once

#include "kernel/requirements/reachability/block_runner.h"
#include "kernel/requirements/reachability/footprint.h"
#include "kernel/statespace/distributed/replay_log.h"

/// Search-based test generation: a random search that branch distances guide, combined with short symbolic
/// lookaheads by Z3.
///
/// The search looks for runs that reach *targets*. A target is a condition at a *probe*, which is a marked
/// place in the model's code. Its *branch distance* says how far a state is from satisfying that condition,
/// and is 0 once it holds. A *draw* is a random value that the model takes, and that the search may choose
/// instead.
namespace assay::reachability {

/// The inputs and draws that are given for state 0, and then for each tick.
using InputSequence = std::vector<PartialAssignment>;

/// Defines the runs that a search may make.
struct SearchSpace {
  ir::Block start, step;
  std::optional<ir::ExprId> assumption;  ///< It must hold after each step.
  /// Prescribed values for some inputs, such as the messages that a neighbouring component sends in its own
  /// tests. If there are any such *drivers*, each run follows one of them, and is no longer than it.
  std::vector<InputSequence> drivers;
};

struct SearchTarget {
  enum class TargetPriority : std::uint8_t {
    Essential,   ///< Z3 tries it first, and at the full depth.
    Optional,    ///< Z3 tries it only with the effort that is left, and at a small depth.
    Incidental,  ///< It only guides the search, and is recorded if a run reaches it.
  };

  ReachabilityGoal goal;
  bool may_fault = false;  ///< Whether the step may fault after it has reached the goal.
  TargetPriority priority = TargetPriority::Essential;

  bool is_sought() const { return priority != TargetPriority::Incidental; }
};

/// Looks for runs from the initial state that reach the targets. It keeps the state that is closest to each
/// target, and an archive with one state for each combination of modes. It continues from those states with
/// random walks. For the remaining targets, Z3 looks a few steps ahead. Every result is a run of the
/// interpreter, and is reproducible from the seed.
///
/// The ReplayLog lets the search resume after the process is killed. Nearly all walks find nothing, so it
/// records only those that have changed the state of the search. On resuming, only those are made again.
class GuidedSearch {
 public:
  /// The smallest branch distance to a target so far, and the length of the run that has it.
  struct TargetProgress {
    double distance = ir::infinity;
    std::uint32_t steps = 0;
    PartialAssignment watched_values;  ///< The variables that its condition reads, if the goal was reached.
  };

  GuidedSearch(const InstrumentedModel& instrumented, SearchSpace space, std::vector<SearchTarget> targets,
               std::uint64_t seed, const smt::SolverBudget& solver_budget, statespace::ReplayLog& log);

  /// Makes random walks until it has spent that many interpreter operations, or a third of them without
  /// progress.
  void explore(double operations);
  struct RunCost {
    double operations;
    std::uint32_t steps;
  };
  /// Makes the run that an ordinary simulation with that seed and run number would make, for up to `steps`
  /// steps. Its progress towards the targets is recorded like that of a walk.
  RunCost follow_unguided_run(std::uint64_t seed, std::uint64_t number, std::uint32_t steps);
  /// Looks up to `depth` steps ahead with Z3. Returns whether that has reached a new target.
  bool solve(std::uint32_t depth);

  bool is_done() const { return open_target_count_ == 0; }
  const TargetProgress& operator[](std::size_t target) const { return best_[target].progress; }
  /// Returns the run that came closest to the target, extended by up to `more` repetitions of its last step.
  InputSequence run_to(std::size_t target, std::uint32_t more);
  /// Stops looking for a target, because it is known to be unreachable.
  void give_up(std::size_t target);
  const FaultLog& faults() const { return faults_; }

 private:
  using SolutionStep = smt::ReachabilitySolver::ProbeSolution::SolutionStep;

  static constexpr std::size_t no_node = SIZE_MAX;

  /// One step in the tree of all runs that are kept.
  struct RunTreeNode {
    std::size_t parent;
    PartialAssignment given;
    std::uint32_t steps;
    std::size_t driver;
  };

  /// A point from which a run can be continued. If `state` is null, it is the point before the start.
  struct RestartPoint {
    std::size_t node = no_node;
    std::shared_ptr<const StateSnapshot> state;
  };

  struct ArchiveEntry {
    RestartPoint restart_point;
    std::uint32_t visits = 0;
  };

  /// The run that has come closest to one target.
  struct BestApproach {
    TargetProgress progress;
    std::size_t node = no_node;
    RestartPoint restart_point;
  };

  /// How far a call of `explore` has come. The work is counted in steps.
  struct Exploration {
    double budget, spent = 0, spent_at_last_progress = 0;
    std::uint32_t walks = 0;
  };

  /// `Rejected` means that the step broke the assumption, and was undone. `Closer` means that it reduced the
  /// distance to some target, and `Novel` that it reached a new cell of the archive.
  enum class StepOutcome : std::uint8_t { Rejected, Faulted, NoProgress, Closer, Novel };

  void on_probe(ir::SiteId site);
  void restore(const RestartPoint& restart_point, std::size_t driver);
  std::uint32_t next_step() const { return current_node_ == no_node ? 0 : nodes_[current_node_].steps + 1; }
  StepOutcome take_step(PartialAssignment given);
  StepOutcome record_progress(bool has_faulted);
  /// Returns the *cells* of the current state, which are the keys of the archive: its combination of modes,
  /// both alone and with the value of each small counter.
  std::vector<std::vector<ir::Value>> cells() const;
  RestartPoint pick_restart_point();
  std::size_t random_walk(const RestartPoint& from, std::uint32_t length);
  bool is_worth_going_on(const Exploration& exploration) const;
  void make_some_walks(Exploration& exploration, WordBuffer& record);
  void replay_walks(Exploration& exploration, WordReader& record);
  RunCost make_unguided_run(std::uint64_t seed, std::uint64_t number, std::uint32_t steps);
  void solve_from(const RestartPoint& from, std::size_t driver, const std::vector<std::size_t>& targets,
                  std::uint32_t depth);
  void ask_z3(const RestartPoint& from, std::size_t driver, std::vector<std::size_t> targets,
              std::uint32_t depth, WordBuffer& record);
  void replay_solution(const RestartPoint& from, std::size_t driver, std::span<const SolutionStep> solution);
  std::vector<std::size_t> open_targets(SearchTarget::TargetPriority priority) const;

  const InstrumentedModel& instrumented_;
  smt::ScannedModel scanned_{instrumented_.model};
  SearchSpace space_;
  std::vector<SearchTarget> targets_;
  smt::SolverBudget solver_budget_;
  statespace::ReplayLog& log_;
  std::vector<ir::Draw> draws_;
  std::vector<ir::VarId> counters_;  // The int variables with a small range.
  double step_cost_;                 // The interpreter operations of one step.
  // The targets and conditions at each site.
  std::vector<std::vector<std::pair<std::size_t, ir::ExprId>>> targets_by_site_;
  BlockRunner runner_;
  simulation::RandomStream random_;

  std::vector<RunTreeNode> nodes_;
  std::size_t kept_nodes_ = 0, current_node_ = no_node, driver_ = 0;
  std::shared_ptr<const StateSnapshot> last_snapshot_;  // The last one that was taken or restored.
  std::vector<BestApproach> best_;
  std::map<std::size_t, TargetProgress> step_progress_;  // The progress in the current step, by target.
  std::map<std::vector<ir::Value>, std::size_t> cells_;  // Maps each key to its index in `archive_`.
  std::vector<ArchiveEntry> archive_;
  FaultLog faults_;
  double distance_work_ = 0;     // The operations spent on computing branch distances.
  double remaining_effort_ = 0;  // The effort that Z3 may still spend.
  std::size_t open_target_count_ = 0, reached_count_ = 0, improvement_count_ = 0;
  std::size_t change_count_ = 0;  // How often a step has been kept.
};

}  // namespace assay::reachability
