// The qualitative precomputation of MDP model checking, for one strongly connected component. To settle a
// state is to make it terminal, with a value that the graph alone proves. graph_analysis.h defines closed
// sets and end components.

#include "kernel/numeric/algorithms/qualitative_reduction.h"

#include "kernel/numeric/algorithms/graph_analysis.h"

namespace assay::numeric {
namespace {

class QualitativeReduction {
 public:
  QualitativeReduction(Subproblem component, Budget& budget)
      : component_(std::move(component)),
        matrix_(component_.matrix),
        budget_(budget),
        predecessors_(matrix_, budget),
        is_dropped_(budget.vector<std::uint8_t>(matrix_.row_count())),
        collapsed_{budget.vector<StateId>(matrix_.state_count(), no_state),
                   budget.vector<std::uint8_t>(matrix_.row_count())} {}

  ReducedProblem run() && {
    const Objective& objective = component_.objective;
    if (objective.is_maximum) {
      reduce_for_maximum();
    } else {
      reduce_for_minimum();
    }
    if (objective.is_probability) settle_probability_one();
    return quotient();
  }

 private:
  bool is_terminal(StateId state) const { return component_.is_terminal[state] != 0; }
  bool has_reward(RowId row) const { return component_.problem().reward(row) > 0; }
  auto all_rows() const { return std::views::iota(RowId{0}, matrix_.row_count()); }

  /// Makes the undecided states for which the predicate holds terminal.
  void settle(double value, const auto& predicate) {
    for (const StateId state : matrix_.states()) {
      if (is_terminal(state) || !predicate(state)) continue;
      component_.is_terminal[state] = 1;
      component_.values[state] = Bounds::exactly(value);
    }
  }

  /// Returns the greatest closed set that has only terminal states whose values are acceptable.
  SubMdp closed_set(SubMdp::Needs needs, const auto& is_acceptable) {
    SubMdp set(matrix_, predecessors_, needs, budget_);
    for (const StateId state : matrix_.states()) {
      if (is_terminal(state) && !is_acceptable(component_.values[state])) set.remove_state(state);
    }
    return set;
  }

  void find_end_components(const auto& is_allowed) {
    collapsed_ = maximal_end_components(
        matrix_, predecessors_,
        [&](RowId row) { return !is_terminal(predecessors_.owner(row)) && is_allowed(row); }, budget_);
  }

  /// Every state can reach every other, so all are infinite if one is, and likewise for 0.
  void reduce_for_maximum() {
    const auto everywhere = [](StateId) { return true; };
    const auto has_exit_above = [&](double limit) {
      return std::ranges::any_of(matrix_.states(), [&](StateId state) {
        return is_terminal(state) && component_.values[state].upper > limit;
      });
    };
    find_end_components([](RowId) { return true; });
    const bool may_stay = collapsed_.count > 0;
    const bool may_earn_for_ever = std::ranges::any_of(
        all_rows(), [&](RowId row) { return collapsed_.has_row[row] != 0 && has_reward(row); });
    if (has_exit_above(std::numeric_limits<double>::max()) || may_earn_for_ever ||
        (may_stay && component_.objective.divergence == Divergence::IsInfinite)) {
      settle(infinity, everywhere);
    } else if (!has_exit_above(0) &&
               std::ranges::none_of(all_rows(), [&](RowId row) { return has_reward(row); })) {
      settle(0, everywhere);
    }
  }

  void reduce_for_minimum() {
    const Objective& objective = component_.objective;
    if (objective.divergence == Divergence::KeepsRewards) {
      SubMdp earns_nothing =
          closed_set(SubMdp::Needs::SomeRow, [](const Bounds& value) { return value.upper == 0; });
      for (const RowId row : all_rows()) {
        if (has_reward(row)) earns_nothing.remove_row(row);
      }
      settle(0, [&](StateId state) { return earns_nothing.has_state(state); });
      if (objective.is_probability) return;
    }
    // Any run that still fails to reach a terminal state has an infinite value.
    SubMdp finite =
        closed_set(SubMdp::Needs::SomeRow, [](const Bounds& value) { return value.lower < infinity; });
    finite.keep_almost_sure_reach(component_.is_terminal);
    settle(infinity, [&](StateId state) { return !finite.has_state(state); });
    for (const RowId row : all_rows()) is_dropped_[row] = finite.has_row(row) ? 0 : 1;
    if (objective.divergence == Divergence::IsInfinite)
      find_end_components([&](RowId row) { return finite.has_row(row) && !has_reward(row); });
  }

  void settle_probability_one() {
    const bool is_maximum = component_.objective.is_maximum;
    SubMdp certain = closed_set(is_maximum ? SubMdp::Needs::SomeRow : SubMdp::Needs::AllRows,
                                [](const Bounds& value) { return value.lower == 1; });
    if (is_maximum && collapsed_.count > 0) certain.keep_almost_sure_reach(component_.is_terminal);
    settle(1, [&](StateId state) { return certain.has_state(state); });
  }

  /// An end component becomes one state, with the rows that leave it. The order of the states is kept.
  ReducedProblem quotient() {
    ReducedProblem result{Subproblem(component_.problem(), budget_), budget_.vector<StateId>()};
    Subproblem& reduced = result.reduced;
    // The members of each image form a linked list.
    Vector<StateId> first_member = budget_.vector<StateId>();
    Vector<StateId> next_member = budget_.vector<StateId>(matrix_.state_count(), no_state);
    Vector<StateId> image_of_component = budget_.vector<StateId>(collapsed_.count, no_state);
    for (const StateId state : matrix_.states()) {
      StateId own = no_state;
      const StateId component = is_terminal(state) ? no_state : collapsed_.component_of[state];
      StateId& image = component == no_state ? own : image_of_component[component];
      if (image == no_state) {
        image = static_cast<StateId>(first_member.size());
        first_member.push_back(no_state);
        reduced.is_terminal.push_back(component_.is_terminal[state]);
        reduced.values.push_back(component_.values[state]);
      }
      result.image_of.push_back(image);
      if (!is_terminal(state)) next_member[state] = std::exchange(first_member[image], state);
    }
    for (StateId image = 0; image < first_member.size(); ++image) {
      for (StateId state = first_member[image]; state != no_state; state = next_member[state]) {
        for (const RowId row : matrix_.rows(state)) {
          if (is_dropped_[row] != 0 || collapsed_.has_row[row] != 0) continue;
          for (const std::size_t entry : matrix_.entries(row))
            reduced.matrix.add_entry(result.image_of[matrix_.target(entry)], matrix_.probability(entry));
          reduced.matrix.end_row();
          if (!component_.rewards.empty()) reduced.rewards.push_back(component_.rewards[row]);
        }
      }
      reduced.matrix.end_group(image);
    }
    budget_.spend(work_per_edge * reduced.matrix.size());
    return result;
  }

  Subproblem component_;
  const SparseMatrix& matrix_;
  Budget& budget_;
  Predecessors predecessors_;
  Membership is_dropped_;  // The rows that a minimum never takes, because their value is infinite.
  EndComponents collapsed_;
};

}  // namespace

ReducedProblem reduce_qualitatively(Subproblem component, Budget& budget) {
  return QualitativeReduction(std::move(component), budget).run();
}

}  // namespace assay::numeric
