#pragma once

#include "kernel/tesl/run.h"
#include "kernel/tesl/state_frontier.h"

/// The TESL solver: a breadth-first exploration of all *prefixes* (beginnings of runs), which merges equal
/// states. The solver consists of:
/// - model.h, which compiles the constraints;
/// - successor_generator.h, which lists the successors of a state. It uses control_automaton.h for the ticks,
///   and timing_state.h for the tags;
/// - prefix_level.h, which makes one *level* (all states after n instants) from the level before. A *wide*
///   level has so many states that workers expand it (wide_levels.h);
/// - level_history.h and run.h, which keep the edges, and turn a path into a run with its tags.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *date* is a tag that measures time. The *script* is the parsed TESL
/// file, and the *model* is the compiled form of its constraints. A *scenario* gives some ticks and tags of
/// one instant. A *policy* says which of the possible next instants the solver keeps. `@stutter` adds an
/// instant to which no constraint applies.
///
/// A *pending tick* is one that a constraint requires, and that has not happened yet. The *tick outcomes* of
/// a step say what happens to each. A *pattern* says at which instants each of some chosen clocks ticks. A
/// level is split into *shards* by the hash of its states.
namespace assay::tesl {

inline constexpr std::uint64_t max_runs_selectable = 10'000'000;

/// Thrown if the solver needs the states of a level, but the workers have returned only its edges.
struct StatesMissing {};

/// Holds a set of prefixes, and extends it on request. It does a little work per call, and leaves wide levels
/// to its caller, which can distribute them.
///
/// A change to the past or to the layout of states, such as a new constraint, makes it restart and replay all
/// of its actions. So a scenario for a past instant has the same effect as if it had been given in time.
class PrefixSolver {
 public:
  /// If `counted_clocks` is not empty, the solver counts the tick patterns of those clocks for
  /// `counted_instants` instants, and keeps no runs.
  PrefixSolver(const TeslScript& script, ClockIds counted_clocks, std::uint64_t counted_instants);

  // These functions add to the specification.
  /// The constraint applies from the next instant on, or `delay` instants after that.
  void add_constraint(std::uint32_t statement, std::uint64_t delay);
  void add_scenario(std::uint64_t instant, const InstantScenario& scenario,
                    std::optional<std::uint32_t> statement);
  /// Prepares the model for the tags of a scenario, so that adding the scenario later needs no restart.
  void prepare_for_scenario(const InstantScenario& scenario);

  // These functions queue actions, which `work` performs.
  void step(const std::vector<TeslPolicy>& policies, const ClockIds& until);
  void stutter();
  /// Drops the prefixes in which some required tick is still pending.
  void keep_finished();
  /// Keeps only this prefix. If the past is changed later, the first prefix with the same ticks and known
  /// tags replaces it.
  void select(const LevelHistory::Path& path);

  enum class WorkStatus : std::uint8_t { Idle, EffortSpent, WideLevel };
  /// Performs queued actions, and subtracts their cost from `effort`. If it throws std::bad_alloc, the solver
  /// is unchanged. It may also throw StatesMissing.
  WorkStatus work(std::int64_t& effort, std::uint64_t memory);
  bool is_idle() const { return queued_actions_.empty(); }
  // After WideLevel, the caller expands `level()` as `expansion_request()` says, and commits the result.
  const ExpansionRequest& expansion_request() const { return request_; }
  const PrefixLevel& level() const { return *level_; }
  void commit(std::shared_ptr<const PrefixLevel> next);
  /// Expands a wide level on this thread. A caller without workers uses it instead of `commit`.
  void expand_wide_level_locally(std::uint64_t memory) {
    expand_locally(memory);
    finish_action();
  }

  const std::shared_ptr<const TeslModel>& model() const { return model_; }
  const LevelHistory& history() const { return history_; }
  std::uint64_t length() const { return history_.length(); }
  Rational run_count() const { return is_only_finished_ ? statistics_.finished_runs : statistics_.runs; }
  const LevelStatistics& statistics() const { return statistics_; }
  /// Whether some prefix certainly exists, which means that its equations have been decided.
  bool is_certain() const {
    return (is_only_finished_ ? statistics_.certain_finished_states : statistics_.certain_states) > 0;
  }
  bool has_finished_run() const;
  bool until_clock_ticked() const { return level_->until_clock_ticked; }
  const ConstraintSet& constraint_set() const { return constraint_set_; }

  /// Visits runs until `visit` returns false.
  void for_each_run(const std::function<bool(const TeslRun&)>& visit) const;
  void for_each_path(const std::function<bool(const LevelHistory::Path&)>& visit) const;
  TeslRun reconstruct_run(const LevelHistory::Path& path) const {
    return RunReconstructor(script_, model_, scenarios_).reconstruct(path);
  }
  /// Whether some prefix would be left if these scenarios were added. It also returns false if the check
  /// would take too long.
  bool is_satisfiable_with(const ScenariosByInstant& more) const;
  /// Explains why no prefix is left.
  TeslUnsatCore find_unsat_core() const;

 private:
  struct Action {
    enum class Kind : std::uint8_t { Step, Stutter, KeepFinished, KeepOne };

    Kind kind;
    std::vector<TeslPolicy> policies;
    ClockIds until;
    std::vector<std::string> tick_outcomes;  // For KeepOne: those of each step of the prefix to keep.
    std::uint64_t repeat_count = 1;
  };
  struct GivenScenario {
    std::uint64_t instant;
    InstantScenario scenario;
    std::optional<std::uint32_t> statement;
  };

  void restart();
  void prepare_request(const Action& action);
  void expand_locally(std::uint64_t memory);
  void keep_one(const std::vector<std::string>& tick_outcomes);
  void set_level(std::shared_ptr<const PrefixLevel> next);
  void require_states() const;
  void finish_action();
  BudgetedReplayer::InstantSource instants_with(const ScenariosByInstant& scenarios, bool has_policies) const;

  const TeslScript& script_;
  ConstraintSet constraint_set_;
  std::vector<GivenScenario> given_scenarios_;
  ScenariosByInstant scenarios_;
  std::deque<Action> finished_actions_, queued_actions_;
  std::uint64_t counted_instants_;
  bool needs_restart_ = true;

  std::shared_ptr<const TeslModel> model_;
  std::unique_ptr<ShardExpander> expander_;
  ExpansionRequest request_;
  std::shared_ptr<const PrefixLevel> level_;
  LevelStatistics statistics_;
  LevelHistory history_;
  std::uint64_t solved_instants_ = 0;  // The number of instants, without those of `@stutter`.
  std::uint64_t edges_kept_ = 0;
  // From this instant on, states list all pending dates. A restart keeps it, so that a selected prefix has
  // the same tick outcomes when it is solved again.
  std::uint64_t lists_all_dates_from_ = UINT64_MAX;
  bool is_only_finished_ = false;
};

}  // namespace assay::tesl
