// Shrinks a model before a question about time is solved on it. A model has Zeno behaviour if a scheduler can
// make infinitely many immediate moves, so that time stops. Such a model is refused.

#include "kernel/numeric/algorithms/timed_model.h"

#include <map>

#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/statespace/strongly_connected_components.h"

namespace assay::numeric {
namespace {

void refuse_zeno_behaviour(const TimedModel& model, Budget& budget) {
  const Predecessors predecessors(model.matrix, budget);
  const auto is_immediate = [&](RowId row) { return model.is_immediate(predecessors.owner(row)); };
  if (maximal_end_components(model.matrix, predecessors, is_immediate, budget).count > 0)
    throw Unsupported("a scheduler can stop time, by taking immediate moves for ever");
}

/// Returns for each state the one that represents it.
Vector<StateId> merge_absorbing_states(const TimedModel& model, std::span<const Bounds> payoffs,
                                       Budget& budget) {
  Vector<StateId> representative_of = budget.vector<StateId>();
  std::pmr::map<std::pair<double, double>, StateId> first_with_payoff(&budget.memory());
  for (const StateId state : model.matrix.states()) {
    const Bounds payoff = payoffs.empty() ? Bounds{} : payoffs[state];
    representative_of.push_back(
        model.is_absorbing[state] == 0
            ? state
            : first_with_payoff.try_emplace({payoff.lower, payoff.upper}, state).first->second);
  }
  return representative_of;
}

/// Represents each state by the first one from it on that takes time, earns a reward or has a real choice.
void skip_spurious_choices(const TimedModel& model, Vector<StateId>& representative_of, Budget& budget) {
  const SparseMatrix& matrix = model.matrix;
  bool has_cycle = false;
  const auto visit = [&](std::span<const StateId> members) {
    const StateId state = members.front();
    if (!model.is_immediate(state)) return;
    const std::span<const StateId> successors = matrix.successors(state);
    if (members.size() > 1 || std::ranges::count(successors, state) > 0) {
      has_cycle = true;
      return;
    }
    const StateId first = representative_of[successors.front()];
    if (std::ranges::all_of(successors, [&](StateId target) { return representative_of[target] == first; }) &&
        std::ranges::all_of(matrix.rows(state), [&](RowId row) { return model.reward(row) == 0; }))
      representative_of[state] = first;
  };
  statespace::for_each_scc(TransitionGraph{matrix, model.timed_states(budget)}, visit, {}, budget.memory());
  budget.spend(work_per_edge * matrix.size());
  if (has_cycle) refuse_zeno_behaviour(model, budget);
}

}  // namespace

bool TimedModel::has_immediate_states() const {
  return std::ranges::any_of(matrix.states(), [&](StateId state) { return is_immediate(state); });
}

Membership TimedModel::timed_states(Budget& budget) const {
  Membership is_timed = budget.vector<std::uint8_t>(matrix.state_count());
  for (const StateId state : matrix.states()) is_timed[state] = is_immediate(state) ? 0 : 1;
  return is_timed;
}

TimedSubmodel::TimedSubmodel(const TimedModel& whole, std::span<const StateId> states,
                             std::span<const StateId> image_of, const std::function<bool(RowId)>& has_row,
                             Budget& budget)
    : matrix_(budget, whole.matrix.rounding_error()),
      exit_rates_(budget.vector<double>()),
      rewards_(budget.vector<double>()),
      is_absorbing_(budget.vector<std::uint8_t>()),
      is_maximum_(whole.is_maximum),
      is_probability_(whole.is_probability) {
  std::vector<std::pair<StateId, double>> entries;
  for (const StateId state : states) {
    for (const RowId row : whole.matrix.rows(state)) {
      if (whole.is_absorbing[state] != 0 || !has_row(row)) continue;
      entries.clear();
      for (const std::size_t entry : whole.matrix.entries(row))
        entries.emplace_back(image_of[whole.matrix.target(entry)], whole.matrix.probability(entry));
      std::ranges::sort(entries);
      for (auto entry = entries.begin(); entry != entries.end();) {
        auto [target, probability] = *entry++;
        while (entry != entries.end() && entry->first == target) probability += entry++->second;
        matrix_.add_entry(target, probability);
      }
      matrix_.end_row();
      if (!whole.rewards.empty()) rewards_.push_back(whole.rewards[row]);
    }
    matrix_.end_group(image_of[state]);
    is_absorbing_.push_back(whole.is_absorbing[state]);
    if (whole.is_continuous()) exit_rates_.push_back(whole.exit_rates[state]);
  }
  budget.spend(work_per_edge * matrix_.size());
}

Vector<Bounds> solve_reduced(const TimedModel& model, std::span<const Bounds> payoffs, StateId focus,
                             const ReducedSolver& solve, Budget& budget) {
  const bool has_immediate_states = model.has_immediate_states();
  if (!has_immediate_states &&
      std::ranges::count(model.is_absorbing, 1) < model.matrix.state_count() / 16 + 2)
    return solve(model, payoffs, focus);
  Vector<StateId> representative_of = merge_absorbing_states(model, payoffs, budget);
  if (has_immediate_states) skip_spurious_choices(model, representative_of, budget);
  Vector<StateId> originals = budget.vector<StateId>();
  Vector<StateId> image_of = budget.vector<StateId>(model.matrix.state_count());
  Vector<Bounds> kept_payoffs = budget.vector<Bounds>();
  for (const StateId state : model.matrix.states()) {
    if (representative_of[state] != state) continue;
    image_of[state] = static_cast<StateId>(originals.size());
    originals.push_back(state);
    if (!payoffs.empty()) kept_payoffs.push_back(payoffs[state]);
  }
  for (const StateId state : model.matrix.states()) image_of[state] = image_of[representative_of[state]];
  const TimedSubmodel reduced(model, originals, image_of, [](RowId) { return true; }, budget);
  const Vector<Bounds> solution =
      solve(reduced.model(), kept_payoffs, focus != no_state ? image_of[focus] : no_state);
  Vector<Bounds> values = budget.vector<Bounds>();
  for (const StateId image : image_of) values.push_back(solution[image]);
  return values;
}

}  // namespace assay::numeric
