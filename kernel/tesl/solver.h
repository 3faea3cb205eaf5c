#pragma once

#include "kernel/tesl/frontier.h"
#include "kernel/tesl/run.h"

/// The TESL solver: a breadth-first exploration of all prefixes of runs, which merges equal states.
namespace assay::tesl {

inline constexpr std::uint64_t most_runs_selectable = 10'000'000;

/// Holds a set of prefixes, and extends it on request. It does a little work per call, and leaves wide levels
/// to its caller, which can distribute them.
///
/// A change to the past or to the layout of states, such as a new constraint, makes it restart and replay all
/// of its actions. So a scenario for a past instant has the same effect as if it had been given in time.
class Solver {
 public:
  /// If `counted` is not empty, the solver counts the tick patterns of those clocks for `counted_instants`
  /// instants, and keeps no runs.
  Solver(const Script& script, Clocks counted, std::uint64_t counted_instants);

  // These functions add to the specification.
  /// The constraint applies from the next instant on, or `delay` instants after that.
  void enact(std::uint32_t statement, std::uint64_t later);
  void observe(std::uint64_t instant, const Scenario& scenario, std::optional<std::uint32_t> statement);
  /// Prepares the model for the tags of a scenario, so that adding the scenario later needs no restart.
  void expect(const Scenario& scenario);

  // These functions queue actions, which `work` performs.
  void step(const std::vector<Policy>& policies, const Clocks& until);
  void stutter();
  void keep_finished();
  /// Keeps only this prefix. If the past is changed later, the first prefix with the same ticks and known
  /// tags replaces it.
  void select(const History::Path& path);

  enum class Pause : std::uint8_t { Idle, Tired, WideLevel };
  /// Performs queued actions, and subtracts their cost from `effort`. If it throws std::bad_alloc, the solver
  /// is unchanged.
  Pause work(std::int64_t& effort, std::uint64_t memory);
  bool is_idle() const { return to_do_.empty(); }
  // After WideLevel, the caller expands `level()` as `expansion_request()` says, and commits the result.
  const Order& order() const { return order_; }
  const Level& level() const { return *level_; }
  void commit(std::shared_ptr<const Level> next);
  /// Expands a wide level on this thread. A caller without workers uses it instead of `commit`.
  void step_alone(std::uint64_t memory) {
    step_here(memory);
    conclude_action();
  }
  /// Whether the solver has needed the states of the last level that was committed.
  bool has_read_wide_level() const { return has_read_wide_level_; }

  const std::shared_ptr<const Model>& model() const { return model_; }
  const History& history() const { return history_; }
  std::uint64_t length() const { return history_.length(); }
  Rational run_count() const { return is_only_finished_ ? figures_.finished_runs : figures_.runs; }
  const Figures& figures() const { return figures_; }
  bool is_certain() const {
    return (is_only_finished_ ? figures_.certain_finished_states : figures_.certain_states) > 0;
  }
  bool has_finished_run() const;
  bool ticks_until() const { return level_->ticks_until; }
  const Recipe& recipe() const { return recipe_; }

  /// Visits runs until `visit` returns false.
  void for_each_run(const std::function<bool(const Run&)>& visit) const;
  void for_each_path(const std::function<bool(const History::Path&)>& visit) const;
  Run run_of(const History::Path& path) const { return RunMaker(script_, model_, scenarios_).make(path); }
  /// Whether some prefix would be left if these scenarios were added. It also returns false if the check
  /// would take too long.
  bool would_survive(const Scenarios& more) const;
  /// Explains why no prefix is left.
  Conflict explain() const;

 private:
  struct Action {
    enum class Kind : std::uint8_t { Step, Stutter, KeepFinished, KeepOne };

    Kind kind;
    std::vector<Policy> policies;
    Clocks until;
    std::vector<std::string> fates;  // For KeepOne: those of each step of the prefix to keep.
    std::uint64_t times = 1;
  };
  struct Given {
    std::uint64_t instant;
    Scenario scenario;
    std::optional<std::uint32_t> statement;
  };

  void begin_again();
  void plan_step(const Action& action);
  void step_here(std::uint64_t memory);
  void keep_one(const std::vector<std::string>& fates);
  void enter(std::shared_ptr<const Level> next);
  void conclude_action();
  Replayer::Instants instants_with(const Scenarios& scenarios, bool has_policies) const;

  const Script& script_;
  Recipe recipe_;
  std::vector<Given> given_;
  Scenarios scenarios_;
  std::deque<Action> done_, to_do_;
  std::uint64_t counted_instants_;
  bool is_stale_ = true;

  std::shared_ptr<const Model> model_;
  std::unique_ptr<Expander> expander_;
  Order order_;
  std::shared_ptr<const Level> level_;
  Figures figures_;
  History history_;
  std::uint64_t solved_ = 0;  // The number of instants, without those of `@stutter`.
  std::uint64_t edges_kept_ = 0;
  bool is_only_finished_ = false;
  bool has_read_wide_level_ = false;
};

}  // namespace assay::tesl
