#pragma once

#include "kernel/numeric/exploration/state_space.h"
#include "kernel/numeric/solver.h"

namespace assay::numeric {

inline bool is_state_reward(const logic::RewardItem& item) { return !item.action && !item.is_on_arrival; }

/// How a state space serves a bound on the reward of a path.
enum class RewardBounds : std::uint8_t {
  AsCounters,  ///< The reward so far is a part of the state, and the bound becomes a condition on it.
  AsCosts,     ///< The rows have the rewards, and the query keeps its bound.
};

/// A model with the state space that some questions need, which at first holds only its initial states.
///
/// It owns a copy of the model, and works out from the questions which rewards to record and in which states
/// the exploration may stop. The caller then expands `space()` as far as it wants.
class ExploredModel {
 public:
  /// The questions must have no horizons, and pass `require_support`. Throws Unsupported.
  ExploredModel(const Problem& problem, std::vector<Question> questions, Budget& budget,
                const KnownStates* known = nullptr, RewardBounds reward_bounds = RewardBounds::AsCounters);
  ExploredModel(const ExploredModel&) = delete;
  ExploredModel& operator=(const ExploredModel&) = delete;

  ir::Model& model() { return model_; }
  /// In these, reward bounds may have become conditions on counters.
  const std::vector<Question>& questions() const { return questions_; }
  StateSpace& space() { return *space_; }
  /// The expected rewards of the rows, for items of one of the questions.
  std::span<const double> rewards_of(const std::vector<logic::RewardItem>& items) const;

  /// A script draws its first state at random. So state 0 of its space is an artificial one that comes before
  /// the run, and whose successors are the possible first states.
  bool has_random_start() const { return model_.tick().has_value(); }
  /// The states in which a run may begin. With a random start, state 0 must have been expanded.
  std::span<const StateId> first_states() const;
  /// The expectation of the values over the first states.
  Bounds value_at_start(std::span<const Bounds> values) const;

 private:
  void count_bounded_rewards(logic::Query& query);
  void add_needs_of(const logic::Query& query);
  void observe(const logic::Formula& formula);
  ir::ExprId decides(const logic::Query& query);
  std::optional<std::size_t> find_structure(const std::vector<logic::RewardItem>& items) const;

  ir::Model model_;
  std::vector<Question> questions_;
  ExplorationPlan plan_;
  std::unique_ptr<Semantics> semantics_;
  std::optional<StateSpace> space_;
};

/// The time after which nothing matters to the query. It may be infinite.
double time_bound_of(const logic::Query& query);
/// Writes the horizon into the question's formula. Throws Unsupported if that is not possible.
Question without_horizon(Question question, const ir::Model& model);

/// Throws Unsupported if the query alone shows that the engine has no method for it.
void require_support(const logic::Query& query, Optimum optimum, const ir::Model& model);

}  // namespace assay::numeric
