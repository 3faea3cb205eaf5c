#include "kernel/numeric/ltl_product.h"

#include "kernel/numeric/algorithms/graph_analysis.h"
#include "kernel/numeric/limit_deterministic_automaton.h"

namespace assay::numeric {
namespace {

using logic::Formula;
using statespace::PackedWord;
using Automaton = LimitDeterministicAutomaton;

bool is_co_safe(const Formula& formula, bool is_positive) {
  if (formula->kind == Formula::Kind::Until && !is_positive && formula->window.latest == infinity)
    return false;
  return std::ranges::all_of(formula->operands, [&](const Formula& operand) {
    return is_co_safe(operand, is_positive != (formula->kind == Formula::Kind::Not));
  });
}

/// The formula over one Boolean variable for each of its conditions, and the letter of each state.
class Alphabet {
 public:
  Alphabet(const Formula& formula, QueryChecker& checker, const Span& span)
      : checker_(checker),
        tableau_(variables_, logic::atom(variables_.expressions.boolean(true)), abstract(formula), span),
        letters_(letter_size(), checker.budget().memory()),
        letter_of_(checker.budget().vector<StateId>()) {
    std::vector<PackedWord> letter(letter_size());
    for (const StateId state : checker.matrix().states()) {
      std::ranges::fill(letter, 0);
      bool is_known = true;
      for (std::size_t bit = 0; bit < tableau_.conditions().size(); ++bit) {
        const auto variable =
            std::get<ir::Read>(variables_.expressions[tableau_.conditions()[bit]].node).variable;
        const Bounds& truth = truths_[index(variable)][state];
        is_known = is_known && truth.is_point();
        letter[bit / word_bits] |= static_cast<PackedWord>(truth.lower) << (bit % word_bits);
      }
      letter_of_.push_back(is_known ? letters_.insert(letter, statespace::hash_of(letter), no_state)
                                    : no_state);
    }
    truths_.clear();
  }

  const logic::Tableau& tableau() const { return tableau_; }
  std::size_t letter_size() const { return tableau_.conditions().size() / word_bits + 1; }
  const statespace::StateStorage& letters() const { return letters_; }
  /// It is `no_state` if some condition is not known there.
  StateId letter_of(StateId state) const { return letter_of_[state]; }

 private:
  static constexpr std::size_t word_bits = 32;

  /// Conditions with the same truth in every state share a variable, which keeps the automaton small.
  Formula abstract(const Formula& formula) {
    if (formula->is_temporal || formula->kind == Formula::Kind::Not) {
      Formula::Node node{.kind = formula->kind, .window = formula->window};
      for (const Formula& operand : formula->operands) node.operands.push_back(abstract(operand));
      return Formula(std::move(node));
    }
    ir::ExprPool& pool = checker_.explored().model().expressions;
    if (const std::optional<ir::Value> constant = pool.constant_value(condition_of(pool, formula)))
      return logic::atom(variables_.expressions.boolean(*constant != 0));
    Vector<Bounds> truth = checker_.evaluate(formula);
    const auto variable = static_cast<std::uint32_t>(std::ranges::find(truths_, truth) - truths_.begin());
    if (variable == truths_.size()) {
      truths_.push_back(std::move(truth));
      variables_.add({"", ir::Type::Bool, {0, 1}});
    }
    return logic::atom(variables_.read(ir::VarId{variable}));
  }

  QueryChecker& checker_;
  ir::Model variables_;
  std::vector<Vector<Bounds>> truths_;  // Indexed by variable.
  logic::Tableau tableau_;
  statespace::StateStorage letters_;
  Vector<StateId> letter_of_;
};

class ProductBuilder {
 public:
  ProductBuilder(const SparseMatrix& matrix, const Alphabet& alphabet, Budget& budget)
      : matrix_(matrix),
        alphabet_(alphabet),
        budget_(budget),
        automaton_(alphabet.tableau(), alphabet.letters(), alphabet.letter_size(), budget),
        nodes_(2, budget.memory()),
        product_{SparseMatrix(budget, matrix.rounding_error()), budget.vector<LtlProduct::Outcome>(),
                 budget.vector<RowId>(), budget.vector<StateId>()} {}

  LtlProduct build(std::span<const StateId> sources) && {
    // The jump can always wait until the run is in the end component where it stays.
    if (alphabet_.tableau().may_need_loop()) recurrent_ = maximal_end_components(matrix_, budget_);
    for (const StateId source : sources) product_.first_nodes.push_back(enter(source, Automaton::initial));
    for (StateId node = 0; node < nodes_.size(); ++node) expand(node);
    if (recurrent_) mark_accepting_components();
    return std::move(product_);
  }

 private:
  StateId node_of(StateId state, Automaton::State automaton_state) {
    const std::array key{state, automaton_state};
    return nodes_.insert(key, statespace::hash_of(key), no_state);
  }

  /// All nodes whose outcome is the same whatever follows are merged, and have `no_state` as their state.
  StateId enter(StateId state, Automaton::State from) {
    const StateId letter = alphabet_.letter_of(state);
    if (letter == no_state) return node_of(no_state, Automaton::initial);
    const Automaton::State to = automaton_.successor(from, letter);
    if (automaton_.kind(to) >= Automaton::Kind::Satisfied) return node_of(no_state, to);
    return matrix_.rows(state).empty() ? node_of(no_state, Automaton::initial) : node_of(state, to);
  }

  void expand(StateId node) {
    using enum LtlProduct::Outcome;
    constexpr Work work_per_transition = 60;
    const StateId state = nodes_.key(node)[0];
    const Automaton::State automaton_state = nodes_.key(node)[1];
    SparseMatrix& product = product_.matrix;
    if (state == no_state) {
      const bool is_satisfied = automaton_.kind(automaton_state) == Automaton::Kind::Satisfied;
      const LtlProduct::Outcome decided = is_satisfied ? Satisfied : Violated;
      product_.outcomes.push_back(automaton_state == Automaton::initial ? Unknown : decided);
      product.end_group(node);
      return;
    }
    for (const RowId row : matrix_.rows(state)) {
      for (const std::size_t entry : matrix_.entries(row))
        product.add_entry(enter(matrix_.target(entry), automaton_state), matrix_.probability(entry));
      product.end_row();
      if (!recurrent_) product_.model_rows.push_back(row);
    }
    if (recurrent_ && recurrent_->component_of[state] != no_state) {
      for (const Automaton::State target : automaton_.jump_targets(automaton_state)) {
        product.add_entry(node_of(state, target), 1);
        product.end_row();
      }
    }
    product.end_group(node);
    product_.outcomes.push_back(Open);
    budget_.spend(work_per_transition * static_cast<Work>(product.successors(node).size()));
  }

  void mark_accepting_components() {
    const EndComponents components = maximal_end_components(product_.matrix, budget_);
    Membership is_accepting = budget_.vector<std::uint8_t>(components.count);
    for (const StateId node : product_.matrix.states()) {
      const StateId component = components.component_of[node];
      if (component != no_state && automaton_.kind(nodes_.key(node)[1]) == Automaton::Kind::Breakpoint)
        is_accepting[component] = 1;
    }
    for (const StateId node : product_.matrix.states()) {
      const StateId component = components.component_of[node];
      if (component != no_state && is_accepting[component] != 0)
        product_.outcomes[node] = LtlProduct::Outcome::Satisfied;
    }
  }

  const SparseMatrix& matrix_;
  const Alphabet& alphabet_;
  Budget& budget_;
  Automaton automaton_;
  statespace::StateStorage nodes_;  // A key is a state, and that of the automaton after its letter.
  std::optional<EndComponents> recurrent_;
  LtlProduct product_;
};

}  // namespace

bool is_co_safe(const Formula& formula) { return is_co_safe(formula, true); }

LtlProduct make_product(const Formula& formula, const CheckContext& context) {
  const Alphabet alphabet(formula, context.checker, context.span);
  return ProductBuilder(context.checker.matrix(), alphabet, context.checker.budget()).build(context.sources);
}

Vector<Bounds> LtlProduct::values_of_sources(std::span<const Bounds> node_values,
                                             const CheckContext& context) const {
  Vector<Bounds> values = context.checker.budget().vector<Bounds>(context.checker.matrix().state_count());
  for (std::size_t i = 0; i < first_nodes.size(); ++i)
    values[context.sources[i]] = node_values[first_nodes[i]];
  return values;
}

}  // namespace assay::numeric
