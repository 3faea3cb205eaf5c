#include "kernel/statespace/ltl/tableau_automaton.h"

#include <algorithm>
#include <array>

namespace assay::statespace {
namespace {

using logic::Obligation;

constexpr std::size_t word_bits = 32;

bool bit_of(PackedWords letter, std::size_t position) {
  return position / word_bits < letter.size() &&
         ((letter[position / word_bits] >> (position % word_bits)) & 1U) != 0;
}

/// The operations (the *algebra*) with which Tableau::unfold builds its result when the letter is known. A
/// value lists the alternative ways to satisfy a formula, each with its obligations for the next state. No
/// branch in a list subsumes another.
class ExpansionAlgebra {
 public:
  struct TableauBranch {
    std::vector<Obligation> obligations;
    logic::AcceptanceSet postponed = 0;
  };
  using Value = std::vector<TableauBranch>;

  ExpansionAlgebra(const logic::Tableau& tableau, PackedWords letter) : tableau_(tableau), letter_(letter) {}

  static Value constant(bool truth) { return Value(truth ? 1 : 0); }
  Value literal(std::uint32_t condition, bool sign) const {
    return constant(bit_of(letter_, condition) == sign);
  }
  static Value next(Obligation required, logic::AcceptanceSet postponed) { return {{{required}, postponed}}; }

  Value either(Value branches, const Value& more) const {
    for (const TableauBranch& branch : more) add(branches, branch);
    return branches;
  }

  Value both(const Value& left, const Value& right) const {
    Value branches;
    for (const TableauBranch& a : left) {
      for (const TableauBranch& b : right) add(branches, conjoin(a, b));
    }
    return branches;
  }

 private:
  /// A formula with more branches would exceed any memory budget.
  static constexpr std::size_t max_branches = 1U << 14U;

  bool is_implied(Obligation weak, const TableauBranch& branch) const {
    return std::ranges::any_of(branch.obligations,
                               [&](Obligation strong) { return tableau_.implies(strong, weak); });
  }

  bool subsumes(const TableauBranch& a, const TableauBranch& b) const {
    return (a.postponed & ~b.postponed) == 0 &&
           std::ranges::all_of(a.obligations, [&](Obligation required) { return is_implied(required, b); });
  }

  TableauBranch conjoin(TableauBranch branch, const TableauBranch& more) const {
    branch.postponed |= more.postponed;
    for (const Obligation required : more.obligations) {
      if (is_implied(required, branch)) continue;
      std::erase_if(branch.obligations, [&](Obligation weak) { return tableau_.implies(required, weak); });
      branch.obligations.insert(std::ranges::upper_bound(branch.obligations, required), required);
    }
    return branch;
  }

  void add(Value& branches, const TableauBranch& branch) const {
    if (std::ranges::any_of(branches, [&](const TableauBranch& known) { return subsumes(known, branch); }))
      return;
    std::erase_if(branches, [&](const TableauBranch& known) { return subsumes(branch, known); });
    if (branches.size() == max_branches) throw std::bad_alloc();
    branches.push_back(branch);
  }

  const logic::Tableau& tableau_;
  PackedWords letter_;
};

}  // namespace

TableauAutomaton::TableauAutomaton(const logic::Tableau& tableau, std::size_t letter_size,
                                   BoundedMemoryResource& memory)
    : PropertyAutomaton(letter_size, memory), tableau_(tableau), states_(memory) {
  // The goal is listed twice. That makes the initial state unlike any other, so no run returns to it.
  states_.intern(std::array<Obligation, 3>{{{tableau.hypothesis()}, {tableau.goal()}, {tableau.goal()}}});
}

void TableauAutomaton::compute_transition(NodeId automaton_state, PackedWords letter,
                                          AutomatonTransition& transition) {
  has_seen_deadlock_ = has_seen_deadlock_ || bit_of(letter, tableau_.conditions().size());
  ExpansionAlgebra algebra(tableau_, letter);
  ExpansionAlgebra::Value branches = ExpansionAlgebra::constant(true);
  for (const Obligation required : states_[automaton_state])
    branches = algebra.both(branches, tableau_.unfold(required, algebra));
  const auto is_hypothesis = [&](Obligation required) { return tableau_[required.node].is_hypothesis; };
  const auto covers_fault = [&](Obligation required) { return tableau_.covers_fault(required); };
  for (const auto& [required, postponed] : branches) {
    transition.edges.push_back({states_.intern(required), postponed});
    transition.accepts = transition.accepts || required.empty();
    transition.accepts_at_fault = transition.accepts_at_fault || std::ranges::all_of(required, is_hypothesis);
    transition.reports_fault = transition.reports_fault || std::ranges::none_of(required, covers_fault);
  }
}

bool is_satisfiable(const logic::Tableau& tableau, const std::vector<std::vector<bool>>& first,
                    const std::vector<std::vector<bool>>& later, BoundedMemoryResource& memory) {
  const std::size_t letter_size = tableau.conditions().size() / word_bits + 1;
  TableauAutomaton automaton(tableau, letter_size, memory);
  for (NodeId automaton_state = 0; automaton_state < automaton.state_count(); ++automaton_state) {
    for (const std::vector<bool>& letter : automaton_state == 0 ? first : later) {
      std::vector<PackedWord> key(letter_size);
      for (std::size_t i = 0; i < letter.size(); ++i)
        key[i / word_bits] |= static_cast<PackedWord>(letter[i]) << (i % word_bits);
      key.push_back(automaton_state);
      automaton.transition_for(key);
    }
  }
  return std::ranges::any_of(accepting_components(automaton.graph(), memory),
                             [](NodeId component) { return component != no_node; });
}

}  // namespace assay::statespace
