#include "kernel/logic/monitor_automaton.h"

#include <algorithm>

#include "kernel/support/errors.h"

// This is formula progression (Bacchus and Kabanza, 2000). A state is a monotone Boolean function of
// obligations. A step replaces each obligation by what it requires now and what it leaves for the next step.
//
// A bounded operator progresses to itself with a shorter window. The state records only the order of these
// windows, and timers hold their lengths. Of two windows of one operator, one implies the other, so few
// timers are needed. For example, `G (a -> F<=t b)` only has to remember the oldest unanswered request.

namespace assay::logic {
namespace {

using NnfTermKind = NnfTerm::Kind;
using Ages = std::vector<std::uint8_t>;

constexpr std::size_t operations_per_size = 100;

class AutomatonBuilder {
 public:
  AutomatonBuilder(const NnfTermPool& terms, std::size_t max_size)
      : terms_(terms), max_size_(max_size), automaton_{BddManager(operations_per_size * max_size)} {}

  MonitorAutomaton build(NnfTermId formula) && {
    state_index(Bdd::False);
    state_index(Bdd::True);
    automaton_.initial = state_index(obligation(formula, BddVariable::untimed));
    for (std::size_t i = 0; i < automaton_.states.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const Bdd obligations = automaton_.states[i].obligations;
      const MonitorAutomaton::State state{obligations, step_from(obligations),
                                          bdds_.substitute(obligations, [&](const BddVariable& variable) {
                                            return stutter_value(variable.term);
                                          })};
      automaton_.states[i] = state;
      explore(state.step);
      explore(state.stutter_verdict);
    }
    return std::move(automaton_);
  }

 private:
  static Bdd constant(NnfTermId id) { return id == NnfTermId::True ? Bdd::True : Bdd::False; }

  Bdd obligation(NnfTermId id, std::uint8_t age) {
    return is_constant(id) ? constant(id) : bdds_.make_variable({BddVariable::Kind::Obligation, id, age});
  }

  /// A lookahead and its negation are separate inputs, because after a fault neither may be known to hold.
  Bdd input(NnfTermId id) {
    if (is_negative(id) && terms_[id].kind == NnfTermKind::Literal) return bdds_.negation(input(!id));
    return bdds_.make_variable({BddVariable::Kind::Input, id});
  }

  /// Expands a term that starts in this step into current inputs and obligations for the next step.
  Bdd unfold(NnfTermId id) {
    if (const auto known = unfolded_.find(id); known != unfolded_.end()) return known->second;
    if (unfolded_.size() > max_size_)
      throw MonitorTooLarge();  // BDD operations recurse once for each variable.
    return unfolded_[id] = unfold(id, terms_[id]);
  }

  Bdd unfold(NnfTermId id, const NnfTerm& term) {
    switch (term.kind) {
      case NnfTermKind::Constant: return constant(id);
      case NnfTermKind::Literal:
      case NnfTermKind::Lookahead: return input(id);
      case NnfTermKind::And: return bdds_.both(unfold(term.first), unfold(term.second));
      case NnfTermKind::Or: return bdds_.either(unfold(term.first), unfold(term.second));
      case NnfTermKind::Next:
        return term.steps == 1 ? obligation(term.first, BddVariable::untimed)
                               : obligation(id, BddVariable::just_started);
      case NnfTermKind::Until:
      case NnfTermKind::Release:
        return progress(id, term.steps == ir::infinity ? BddVariable::untimed : BddVariable::just_started,
                        Bdd::False);
    }
    unreachable();
  }

  /// Expands a temporal operator that has already started. `expires` says whether its window ends now.
  Bdd progress(NnfTermId id, std::uint8_t age, Bdd expires) {
    const NnfTerm term = terms_[id];
    const Bdd later = obligation(id, age);
    const Bdd first = unfold(term.first);
    if (term.kind == NnfTermKind::Next) return bdds_.ite(expires, first, later);
    const Bdd second = unfold(term.second);
    return bdds_.ite(expires, second,
                     term.kind == NnfTermKind::Until ? bdds_.either(second, bdds_.both(first, later))
                                                     : bdds_.both(second, bdds_.either(first, later)));
  }

  Bdd step_from(Bdd obligations) {
    const std::map<NnfTermId, Ages> timers = timers_of(obligations);
    return bdds_.substitute(obligations, [&](const BddVariable& variable) {
      const auto [kind, id, age] = variable;
      if (age == BddVariable::untimed) return unfold(id);
      if (age > 0) return progress(id, age, Bdd::False);
      // At most one timer of a term starts in each step. So if there are as many timers as the window has
      // steps, the oldest must expire now.
      const bool fills_window = static_cast<double>(timers.at(id).size()) == terms_[id].steps;
      return progress(id, age,
                      fills_window ? Bdd::True : bdds_.make_variable({BddVariable::Kind::Expiry, id}));
    });
  }

  /// Returns the truth of the term in a state that repeats for ever. It does not depend on the window.
  Bdd stutter_value(NnfTermId id) {
    if (const auto known = stutter_values_.find(id); known != stutter_values_.end()) return known->second;
    return stutter_values_[id] = stutter_value(id, terms_[id]);
  }

  Bdd stutter_value(NnfTermId id, const NnfTerm& term) {
    switch (term.kind) {
      case NnfTermKind::Constant:
      case NnfTermKind::Literal:
      case NnfTermKind::Lookahead: return unfold(id);
      case NnfTermKind::And: return bdds_.both(stutter_value(term.first), stutter_value(term.second));
      case NnfTermKind::Or: return bdds_.either(stutter_value(term.first), stutter_value(term.second));
      case NnfTermKind::Next: return stutter_value(term.first);
      case NnfTermKind::Until:
      case NnfTermKind::Release: return stutter_value(term.second);
    }
    unreachable();
  }

  /// Collects the inputs and the targets that occur in a BDD.
  void explore(Bdd bdd) {
    if (!explored_.insert(bdd).second) return;
    if (explored_.size() + automaton_.states.size() > max_size_) throw MonitorTooLarge();
    const auto [variable, yes, no] = bdds_[bdd];
    if (variable.kind >= BddVariable::Kind::Obligation) {
      automaton_.targets[bdd] = make_target(without_redundant_timers(bdd));
      return;
    }
    if (variable.kind == BddVariable::Kind::Input) automaton_.inputs.insert(variable.term);
    explore(yes);
    explore(no);
  }

  /// Renumbers the timers of each term as 0, 1, 2, ..., and finds or creates the resulting state.
  MonitorAutomaton::Target make_target(Bdd obligations) {
    MonitorAutomaton::Target target{};
    std::map<MonitorAutomaton::Timer, std::uint8_t> new_ages;
    for (const auto& [id, ages] : timers_of(obligations)) {
      if (ages.size() > max_timers) throw MonitorTooLarge();
      std::uint8_t new_age = 0;
      for (const std::uint8_t age : ages) {
        if (age != new_age) target.former_ages[{id, new_age}] = age;
        new_ages[{id, age}] = new_age++;
      }
    }
    target.state = state_index(bdds_.substitute(obligations, [&](const BddVariable& variable) {
      const auto [kind, id, age] = variable;
      return obligation(id, age == BddVariable::untimed ? age : new_ages.at({id, age}));
    }));
    return target;
  }

  Bdd without_redundant_timers(Bdd obligations) {
    for (std::optional<Bdd> before; before != obligations;) {
      before = obligations;
      for (auto [id, ages] : timers_of(obligations)) {
        if (terms_[id].kind == NnfTermKind::Until) std::ranges::reverse(ages);
        if (terms_[id].kind != NnfTermKind::Next && ages.size() > 1)
          obligations = simplify(obligations, id, ages);
      }
    }
    return obligations;
  }

  /// Each obligation in `weakest_first` implies those before it. So only the number of them that hold
  /// matters, and an obligation that makes no difference can be dropped.
  Bdd simplify(Bdd obligations, NnfTermId id, const Ages& weakest_first) {
    std::set<std::uint8_t> holding;
    const auto outcome = [&] {
      return bdds_.substitute(obligations, [&](const BddVariable& variable) {
        if (variable.term != id || variable.age == BddVariable::untimed) return bdds_.make_variable(variable);
        return holding.contains(variable.age) ? Bdd::True : Bdd::False;
      });
    };
    Bdd result = outcome();
    Bdd with_fewer = result;
    for (const std::uint8_t age : weakest_first) {
      holding.insert(age);
      const Bdd with_it = outcome();
      if (with_it != with_fewer) result = bdds_.ite(obligation(id, age), with_it, result);
      with_fewer = with_it;
    }
    return result;
  }

  std::map<NnfTermId, Ages> timers_of(Bdd obligations) const {
    std::map<NnfTermId, Ages> timers;
    for (const auto& [kind, id, age] : bdds_.support(obligations)) {
      if (age != BddVariable::untimed) timers[id].push_back(age);
    }
    return timers;
  }

  std::size_t state_index(Bdd obligations) {
    const auto [entry, is_new] = state_indices_.try_emplace(obligations, automaton_.states.size());
    if (is_new) automaton_.states.push_back({obligations});
    return entry->second;
  }

  const NnfTermPool& terms_;
  std::size_t max_size_;
  MonitorAutomaton automaton_;
  BddManager& bdds_ = automaton_.bdds;
  std::map<Bdd, std::size_t> state_indices_;
  std::map<NnfTermId, Bdd> unfolded_, stutter_values_;
  std::set<Bdd> explored_;
};

}  // namespace

MonitorAutomaton make_automaton(const NnfTermPool& terms, NnfTermId formula, std::size_t max_size) {
  return AutomatonBuilder(terms, max_size).build(formula);
}

}  // namespace assay::logic
