#include "kernel/logic/automaton.h"

#include <algorithm>

#include "kernel/base/errors.h"

// This is formula progression (Bacchus and Kabanza, 2000). A state is a monotone Boolean function of
// obligations. A step replaces each obligation by what it requires now and what it leaves for the next step.
//
// A bounded operator progresses to itself with a shorter window. The state records only the order of these
// windows, and timers hold their lengths. Of two windows of one operator, one implies the other, so few
// timers are needed. For example, `G (a -> F<=t b)` only has to remember the oldest unanswered request.

namespace assay::logic {
namespace {

using Kind = Term::Kind;
using Ages = std::vector<std::uint8_t>;

constexpr std::size_t operations_per_size = 100;

class AutomatonBuilder {
 public:
  AutomatonBuilder(const Terms& terms, std::size_t max_size)
      : terms_(terms), max_size_(max_size), automaton_{Diagrams(operations_per_size * max_size)} {}

  Automaton build(TermId formula) && {
    number_of(Diagram::False);
    number_of(Diagram::True);
    automaton_.initial = number_of(obligation(formula, Question::untimed));
    for (std::size_t i = 0; i < automaton_.states.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
      const Diagram obligations = automaton_.states[i].obligations;
      const Automaton::State state{obligations, step_from(obligations),
                                   diagrams_.substitute(obligations, [&](const Question& question) {
                                     return lasting(question.term);
                                   })};
      automaton_.states[i] = state;
      explore(state.step);
      explore(state.lasting);
    }
    return std::move(automaton_);
  }

 private:
  static Diagram constant(TermId id) { return id == TermId::True ? Diagram::True : Diagram::False; }

  Diagram obligation(TermId id, std::uint8_t age) {
    return is_constant(id) ? constant(id) : diagrams_.ask({Question::Kind::Obligation, id, age});
  }

  /// A lookahead and its negation are separate inputs, because after a fault neither may be known to hold.
  Diagram input(TermId id) {
    if (is_negative(id) && terms_[id].kind == Kind::Literal) return diagrams_.negation(input(!id));
    return diagrams_.ask({Question::Kind::Input, id});
  }

  /// Expands a term that starts in this step into current inputs and obligations for the next step.
  Diagram unfold(TermId id) {
    if (const auto known = unfolded_.find(id); known != unfolded_.end()) return known->second;
    if (unfolded_.size() > max_size_) throw TooLarge();  // BDD operations recurse once for each variable.
    return unfolded_[id] = unfold(id, terms_[id]);
  }

  Diagram unfold(TermId id, const Term& term) {
    switch (term.kind) {
      case Kind::Constant: return constant(id);
      case Kind::Literal:
      case Kind::Preview: return input(id);
      case Kind::And: return diagrams_.both(unfold(term.first), unfold(term.second));
      case Kind::Or: return diagrams_.either(unfold(term.first), unfold(term.second));
      case Kind::Next:
        return term.steps == 1 ? obligation(term.first, Question::untimed)
                               : obligation(id, Question::just_started);
      case Kind::Until:
      case Kind::Release:
        return carry_on(id, term.steps == ir::infinity ? Question::untimed : Question::just_started,
                        Diagram::False);
    }
    unreachable();
  }

  /// Expands a temporal operator that has already started. `expires` says whether its window ends now.
  Diagram carry_on(TermId id, std::uint8_t age, Diagram expires) {
    const Term term = terms_[id];
    const Diagram later = obligation(id, age);
    const Diagram first = unfold(term.first);
    if (term.kind == Kind::Next) return diagrams_.choose(expires, first, later);
    const Diagram second = unfold(term.second);
    return diagrams_.choose(expires, second,
                            term.kind == Kind::Until
                                ? diagrams_.either(second, diagrams_.both(first, later))
                                : diagrams_.both(second, diagrams_.either(first, later)));
  }

  Diagram step_from(Diagram obligations) {
    const std::map<TermId, Ages> timers = timers_of(obligations);
    return diagrams_.substitute(obligations, [&](const Question& question) {
      const auto [kind, id, age] = question;
      if (age == Question::untimed) return unfold(id);
      if (age > 0) return carry_on(id, age, Diagram::False);
      // At most one timer of a term starts in each step. So if there are as many timers as the window has
      // steps, the oldest must expire now.
      const bool fills_window = static_cast<double>(timers.at(id).size()) == terms_[id].steps;
      return carry_on(id, age, fills_window ? Diagram::True : diagrams_.ask({Question::Kind::Expiry, id}));
    });
  }

  /// Returns the truth of the term in a state that repeats for ever. It does not depend on the window.
  Diagram lasting(TermId id) {
    if (const auto known = lasting_.find(id); known != lasting_.end()) return known->second;
    return lasting_[id] = lasting(id, terms_[id]);
  }

  Diagram lasting(TermId id, const Term& term) {
    switch (term.kind) {
      case Kind::Constant:
      case Kind::Literal:
      case Kind::Preview: return unfold(id);
      case Kind::And: return diagrams_.both(lasting(term.first), lasting(term.second));
      case Kind::Or: return diagrams_.either(lasting(term.first), lasting(term.second));
      case Kind::Next: return lasting(term.first);
      case Kind::Until:
      case Kind::Release: return lasting(term.second);
    }
    unreachable();
  }

  /// Collects the inputs and the targets that occur in a BDD.
  void explore(Diagram diagram) {
    if (!explored_.insert(diagram).second) return;
    if (explored_.size() + automaton_.states.size() > max_size_) throw TooLarge();
    const auto [question, yes, no] = diagrams_[diagram];
    if (question.kind >= Question::Kind::Obligation) {
      automaton_.arrivals[diagram] = arrive(without_idle_timers(diagram));
      return;
    }
    if (question.kind == Question::Kind::Input) automaton_.inputs.insert(question.term);
    explore(yes);
    explore(no);
  }

  /// Renumbers the timers of each term as 0, 1, 2, ..., and finds or creates the resulting state.
  Automaton::Arrival arrive(Diagram obligations) {
    Automaton::Arrival arrival{};
    std::map<Automaton::Timer, std::uint8_t> new_ages;
    for (const auto& [id, ages] : timers_of(obligations)) {
      if (ages.size() > max_timers) throw TooLarge();
      std::uint8_t new_age = 0;
      for (const std::uint8_t age : ages) {
        if (age != new_age) arrival.former_ages[{id, new_age}] = age;
        new_ages[{id, age}] = new_age++;
      }
    }
    arrival.state = number_of(diagrams_.substitute(obligations, [&](const Question& question) {
      const auto [kind, id, age] = question;
      return obligation(id, age == Question::untimed ? age : new_ages.at({id, age}));
    }));
    return arrival;
  }

  Diagram without_idle_timers(Diagram obligations) {
    for (std::optional<Diagram> before; before != obligations;) {
      before = obligations;
      for (auto [id, ages] : timers_of(obligations)) {
        if (terms_[id].kind == Kind::Until) std::ranges::reverse(ages);
        if (terms_[id].kind != Kind::Next && ages.size() > 1) obligations = simplify(obligations, id, ages);
      }
    }
    return obligations;
  }

  /// Each obligation in `weakest_first` implies those before it. So only the number of them that hold
  /// matters, and an obligation that makes no difference can be dropped.
  Diagram simplify(Diagram obligations, TermId id, const Ages& weakest_first) {
    std::set<std::uint8_t> holding;
    const auto outcome = [&] {
      return diagrams_.substitute(obligations, [&](const Question& question) {
        if (question.term != id || question.age == Question::untimed) return diagrams_.ask(question);
        return holding.contains(question.age) ? Diagram::True : Diagram::False;
      });
    };
    Diagram result = outcome();
    Diagram with_fewer = result;
    for (const std::uint8_t age : weakest_first) {
      holding.insert(age);
      const Diagram with_it = outcome();
      if (with_it != with_fewer) result = diagrams_.choose(obligation(id, age), with_it, result);
      with_fewer = with_it;
    }
    return result;
  }

  std::map<TermId, Ages> timers_of(Diagram obligations) const {
    std::map<TermId, Ages> timers;
    for (const auto& [kind, id, age] : diagrams_.questions(obligations)) {
      if (age != Question::untimed) timers[id].push_back(age);
    }
    return timers;
  }

  std::size_t number_of(Diagram obligations) {
    const auto [entry, is_new] = numbers_.try_emplace(obligations, automaton_.states.size());
    if (is_new) automaton_.states.push_back({obligations});
    return entry->second;
  }

  const Terms& terms_;
  std::size_t max_size_;
  Automaton automaton_;
  Diagrams& diagrams_ = automaton_.diagrams;
  std::map<Diagram, std::size_t> numbers_;
  std::map<TermId, Diagram> unfolded_, lasting_;
  std::set<Diagram> explored_;
};

}  // namespace

Automaton make_automaton(const Terms& terms, TermId formula, std::size_t max_size) {
  return AutomatonBuilder(terms, max_size).build(formula);
}

}  // namespace assay::logic
