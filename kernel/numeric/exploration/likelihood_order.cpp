#include "kernel/numeric/exploration/likelihood_order.h"

namespace assay::numeric {
namespace {

/// All states below this share the last bucket, in which the search is breadth first.
constexpr float min_likelihood = 0x1p-120F;
constexpr std::size_t bucket_count = 61;

std::size_t bucket_of(float likelihood) { return static_cast<std::size_t>(-std::ilogb(likelihood) / 2); }

}  // namespace

LikelihoodOrder::LikelihoodOrder(StateSpace& space, double time_bound, Budget& budget)
    : space_(space),
      time_bound_(time_bound),
      budget_(budget),
      likelihoods_(budget.vector<float>(space.size())),
      buckets_(bucket_count, &budget.memory()),
      taken_(bucket_count) {
  for (StateId state = 0; state < space.size(); ++state) offer(state, 1);
}

void LikelihoodOrder::offer(StateId state, float likelihood) {
  likelihood = std::max(likelihood, min_likelihood);
  const float before = likelihoods_[state];
  if (likelihood <= before || space_.status(state) != StateStatus::Unexpanded) return;
  likelihoods_[state] = likelihood;
  if (before == 0 || bucket_of(likelihood) != bucket_of(before))
    buckets_[bucket_of(likelihood)].push_back(state);
}

void LikelihoodOrder::expand_next() {
  std::vector<StateId> states;
  for (std::size_t bucket = 0; bucket < bucket_count && states.empty(); ++bucket) {
    Vector<StateId>& entries = buckets_[bucket];
    std::size_t& taken = taken_[bucket];
    for (; taken < entries.size() && states.size() < space_.states_per_round(); ++taken) {
      if (space_.status(entries[taken]) == StateStatus::Unexpanded) states.push_back(entries[taken]);
    }
    if (taken == entries.size()) entries.resize(taken = 0);
  }
  space_.expand(states);
  likelihoods_.resize(space_.size());
  const SparseMatrix& matrix = space_.matrix();
  for (const StateId state : states) {
    const double exit_rate = space_.exit_rates()[state];
    const double leaves =
        likelihoods_[state] * (exit_rate == infinity ? 1 : std::min(1.0, exit_rate * time_bound_));
    for (const RowId row : matrix.rows(state)) {
      for (const std::size_t entry : matrix.entries(row))
        offer(matrix.target(entry), static_cast<float>(leaves * matrix.probability(entry)));
    }
    budget_.spend(work_per_edge * static_cast<Work>(matrix.successors(state).size()));
  }
}

}  // namespace assay::numeric
