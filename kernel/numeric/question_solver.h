#pragma once

#include "kernel/numeric/exploration/guided_exploration.h"
#include "kernel/numeric/explored_model.h"

namespace assay::numeric {

/// Keeps the best bounds on one question while the state space grows, and decides when they are good enough.
/// Each step must be made through `attempt`, which records an error or an obstacle in the solution.
class QuestionSolver {
 public:
  /// `report_progress` is called whenever the solution has changed.
  QuestionSolver(const Problem& problem, Question question, const PrecisionGoal& goal, Budget& budget,
                 std::function<void(const Solution&)> report_progress);

  const Question& question() const { return question_; }
  const Solution& solution() const { return solution_; }
  bool is_open() const {
    return !solution_.is_final && solution_.error.empty() && solution_.obstacle.empty();
  }

  /// Takes bounds from an incomplete state space, if the question can have useful ones at its size. `asked`
  /// is this question as `explored` has rewritten it.
  void bound_from_part(ExploredModel& explored, const Question& asked, Work exploration_work);
  /// Solves on the complete state space, with finer and finer tolerances until the goal is met.
  void solve(ExploredModel& explored, const Question& asked);
  /// Gives a turn to guided exploration, if the question suits it. It gets more work while it makes progress.
  void explore_guided(Work exploration_work);
  /// For a bound on a reward, explores the model without the counter for that much work. If that is complete,
  /// the bound can often be checked far faster than by exploring all values of the counter.
  void explore_without_counter(Work work);
  /// Ends the attempt. The bounds so far are final if they meet the goal.
  void give_up(std::string obstacle, bool is_out_of_work);

  /// Calls `step`, and gives up if it throws.
  void attempt(const std::function<void()>& step);

 private:
  struct GuidedSearch {
    std::unique_ptr<ExploredModel> explored;
    std::unique_ptr<GuidedExploration> exploration;
    Work next_work = 1e6;
    unsigned vain_rounds = 0;  // The latest rounds that have found no new state.
    double share = 1;
  };

  /// Checks the question, and tightens the solution. Returns the values in all states.
  Vector<Bounds> check(ExploredModel& explored, const Question& asked, Exploration exploration);
  void set_tolerance(double coarse, Work fine_work);
  double first_tolerance() const;
  bool is_boolean() const;
  bool has_fine_bounds() const;
  bool meets_goal() const;
  void accept_if_good_enough();

  const Problem& problem_;
  Question question_;
  PrecisionGoal goal_;
  Budget& budget_;
  std::function<void(const Solution&)> report_progress_;
  Solution solution_;
  std::optional<Diagnostic> failure_;  // An error of the model in some explored state.
  std::optional<GuidedSearch> guided_;
  bool may_drop_counter_;
  std::optional<ExploredModel> without_counter_;
  Work first_work_;
  double min_states_for_next_part_ = 0;
};

}  // namespace assay::numeric
