#pragma once

#include "kernel/tesl/frontier.h"
#include "kernel/tesl/run.h"

namespace assay::tesl {

inline constexpr std::uint64_t most_runs_selectable = 10'000'000;

/// Holds a set of prefixes and extends it, as far as it is told to. It does a little work at a time, and
/// leaves wide levels to its caller.
///
/// What changes the past or the layout of states, such as a new constraint, makes it begin again and go
/// through all that it has done. So a scenario for a past instant has the effect that it would have had in
/// time.
class Solver {
 public:
  /// With clocks to count, it counts their patterns for so many instants, and has no runs.
  Solver(const Script& script, Clocks counted, std::uint64_t counted_instants);

  // What it knows.
  /// From the next instant on, or so many later.
  void enact(std::uint32_t statement, std::uint64_t later);
  void observe(std::uint64_t instant, const Scenario& scenario, std::optional<std::uint32_t> statement);
  /// So that the scenario needs no new beginning when it comes.
  void expect(const Scenario& scenario);

  // What it is to do. It takes effect in `work`.
  void step(const std::vector<Policy>& policies, const Clocks& until);
  void stutter();
  void keep_finished();
  /// Keeps only this prefix. If the past is changed later, the first with its ticks and known tags stands in.
  void select(const History::Path& path);

  enum class Pause : std::uint8_t { Idle, Tired, WideLevel };
  /// Takes what it does from `effort`. Throws std::bad_alloc, after which it is as it was.
  Pause work(std::int64_t& effort, std::uint64_t memory);
  bool is_idle() const { return to_do_.empty(); }
  // For a wide level.
  const Order& order() const { return order_; }
  const Level& level() const { return *level_; }
  void commit(std::shared_ptr<const Level> next);
  /// In place of `commit`, for a caller with no workers.
  void step_alone(std::uint64_t memory) {
    step_here(memory);
    conclude_action();
  }
  /// Whether it has needed the states of the last level that it was given.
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

  /// Until that returns false.
  void for_each_run(const std::function<bool(const Run&)>& visit) const;
  void for_each_path(const std::function<bool(const History::Path&)>& visit) const;
  Run run_of(const History::Path& path) const { return RunMaker(script_, model_, scenarios_).make(path); }
  /// Whether some prefix would be left if these were given too. False if that would take too long to tell.
  bool would_survive(const Scenarios& more) const;
  /// Why no prefix is left.
  Conflict explain() const;

 private:
  struct Action {
    enum class Kind : std::uint8_t { Step, Stutter, KeepFinished, KeepOne };

    Kind kind;
    std::vector<Policy> policies;
    Clocks until;
    std::vector<std::string> fates;  // Of the prefix to keep.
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
  std::uint64_t solved_ = 0;  // Instants, without stutters.
  std::uint64_t edges_kept_ = 0;
  bool is_only_finished_ = false;
  bool has_read_wide_level_ = false;
};

}  // namespace assay::tesl
