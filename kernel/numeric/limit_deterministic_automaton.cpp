#include "kernel/numeric/limit_deterministic_automaton.h"

namespace assay::numeric {
namespace {

logic::AcceptanceSet acceptance_conditions(const logic::Tableau& tableau, std::uint32_t id) {
  const logic::Tableau::Node& node = tableau[id];
  if (node.kind == logic::Tableau::Kind::Constant || node.kind == logic::Tableau::Kind::Literal) return 0;
  return node.acceptance_bit | acceptance_conditions(tableau, node.left) |
         (node.right != node.left ? acceptance_conditions(tableau, node.right) : 0);
}

void make_set(std::vector<statespace::NodeId>& members) {
  std::ranges::sort(members);
  members.erase(std::ranges::unique(members).begin(), members.end());
}

}  // namespace

LimitDeterministicAutomaton::LimitDeterministicAutomaton(const logic::Tableau& tableau,
                                                         const statespace::StateStorage& letters,
                                                         std::size_t letter_size, Budget& budget)
    : letters_(letters),
      budget_(budget),
      buchi_(tableau, letter_size, budget.memory()),
      condition_count_(
          static_cast<unsigned>(std::bit_width(acceptance_conditions(tableau, tableau.goal()) | 1U))),
      transitions_(&budget.memory()) {
  intern({.reached = {0}});
}

LimitDeterministicAutomaton::State LimitDeterministicAutomaton::intern(Description description) {
  const auto [entry, is_new] = numbers_.try_emplace(description, states_.size());
  if (is_new) states_.push_back(std::move(description));
  return entry->second;
}

LimitDeterministicAutomaton::Description LimitDeterministicAutomaton::step(const Description& from,
                                                                           statespace::NodeId letter) {
  constexpr Work work_per_buchi_state = 1000;
  budget_.spend(work_per_buchi_state * static_cast<Work>(from.reached.size()));
  Description to{.has_jumped = from.has_jumped, .condition = from.condition};
  std::vector key(letters_.key(letter).begin(), letters_.key(letter).end());
  key.push_back(0);
  for (const statespace::NodeId buchi_state : from.reached) {
    key.back() = buchi_state;
    const statespace::AutomatonTransition& transition = buchi_.transition_for(key);
    if (transition.accepts) return {Kind::Satisfied};
    const bool has_passed = std::ranges::binary_search(from.passed, buchi_state);
    for (const auto& [target, postponed] : transition.edges) {
      to.reached.push_back(target);
      if (from.has_jumped && (has_passed || (postponed >> from.condition & 1U) == 0))
        to.passed.push_back(target);
    }
  }
  if (to.reached.empty()) return {Kind::Violated};
  make_set(to.reached);
  make_set(to.passed);
  if (to.passed != to.reached) return to;
  return {Kind::Breakpoint, true, (from.condition + 1) % condition_count_, std::move(to.reached)};
}

LimitDeterministicAutomaton::State LimitDeterministicAutomaton::successor(State state,
                                                                          statespace::NodeId letter) {
  const auto [entry, is_new] = transitions_.try_emplace(std::uint64_t{state} << 32U | letter);
  if (is_new) entry->second = intern(step(states_[state], letter));
  return entry->second;
}

std::vector<LimitDeterministicAutomaton::State> LimitDeterministicAutomaton::jump_targets(State state) {
  std::vector<State> targets = states_[state].has_jumped ? BuchiStates() : states_[state].reached;
  for (State& target : targets) target = intern({.has_jumped = true, .reached = {target}});
  return targets;
}

}  // namespace assay::numeric
