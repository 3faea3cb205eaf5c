#pragma once

#include <compare>
#include <map>
#include <tuple>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"

/// The LTL tableau that the explicit-state and SMT engines share. It is a generalised Büchi automaton, built
/// on the fly: a state is a set of obligations, and each unbounded Until has an acceptance condition.
namespace assay::logic {

/// A subformula that the rest of the run must satisfy, and the number of steps since it was first required.
struct Obligation {
  std::uint32_t node;
  std::uint32_t age = 0;

  auto operator<=>(const Obligation&) const = default;
};

/// A bit set with one bit for each unbounded Until. A run that postpones one for ever does not satisfy it.
using AcceptanceSet = std::uint32_t;

/// Holds a hypothesis and a goal in negation normal form. Its expansion rules split each operator into what
/// must hold now and what must hold in the next step. The engines search for a run that satisfies both.
///
/// Where a condition is undefined, both it and its negation count as true. So no witness is missed, and a
/// witness that relies on such a condition is detected when it is replayed.
class Tableau {
 public:
  enum class Kind : std::uint8_t { Constant, Literal, And, Or, Next, Until, Release };

  struct Node {
    Kind kind;
    std::uint32_t left = 0, right = 0;  ///< The operands. For a literal, `left` indexes `conditions()`.
    bool sign = true;                   ///< The value of a constant, or the polarity of a literal.
    Window window;
    AcceptanceSet acceptance_bit = 0;
    double lookahead = 0;  ///< The number of future steps on which its truth depends.
    bool is_hypothesis = false;
    bool mentions_fault = false;
  };

  /// Throws InputError if there are more than 32 unbounded Untils.
  Tableau(ir::Model& model, const Formula& hypothesis, const Formula& goal, Span span);

  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::uint32_t hypothesis() const { return hypothesis_; }
  std::uint32_t goal() const { return goal_; }
  const std::vector<ir::ExprId>& conditions() const { return conditions_; }
  /// If this is false, a run that satisfies both formulas has no obligations left after finitely many steps.
  bool may_need_loop() const { return may_need_loop_; }

  /// Whether the goal has an unbounded `F x` as a disjunct. No prefix can then rule out the goal, so a search
  /// that finds no witness has explored all runs.
  bool goal_never_expires() const;
  /// Whether the goal accounts for a fault that leaves this obligation open. It does if the obligation is an
  /// Until of the goal that mentions `fault`, because what it waits for can no longer happen.
  bool covers_fault(Obligation obligation) const {
    return nodes_[obligation.node].kind == Kind::Until && nodes_[obligation.node].mentions_fault &&
           !nodes_[obligation.node].is_hypothesis;
  }
  /// Whether `covers_fault` holds for every obligation that the goal can leave open.
  bool covers_every_fault() const;
  /// Whether the node is an unbounded `F x` or `G x`, respectively.
  bool is_eventually(std::uint32_t node) const { return is_unbounded_unary(node, Kind::Until, true); }
  bool is_always(std::uint32_t node) const { return is_unbounded_unary(node, Kind::Release, false); }
  /// Returns the operands of a nested conjunction or disjunction as one list.
  std::vector<std::uint32_t> flatten(std::uint32_t node, Kind connective) const;
  /// Returns true only if `strong` implies `weak`. It does not detect every implication.
  bool implies(Obligation strong, Obligation weak) const;

  /// Expands the obligation into conditions on this state and obligations for the next. The algebra builds
  /// the result with `constant(truth)`, `literal(condition, sign)`, `both`, `either` and
  /// `next(obligation, postponed)`, where `postponed` is an AcceptanceSet.
  template <class Algebra>
  Algebra::Value unfold(Obligation obligation, Algebra& algebra) const {
    const Node& node = nodes_[obligation.node];
    const auto left = [&] { return unfold({node.left}, algebra); };
    const auto right = [&] { return unfold({node.right}, algebra); };
    switch (node.kind) {
      case Kind::Constant: return algebra.constant(node.sign);
      case Kind::Literal: return algebra.literal(node.left, node.sign);
      case Kind::And: return algebra.both(left(), right());
      case Kind::Or: return algebra.either(left(), right());
      case Kind::Next: return algebra.next({node.left}, 0);
      case Kind::Until:
      case Kind::Release: break;
    }
    if (obligation.age >= node.window.latest) return right();
    const bool is_open = obligation.age >= node.window.earliest;
    const bool ages = !is_open || node.window.latest != ir::infinity;
    const auto later =
        algebra.next({obligation.node, obligation.age + (ages ? 1 : 0)}, is_open ? node.acceptance_bit : 0);
    if (node.kind == Kind::Until) {
      const auto waiting = algebra.both(left(), later);
      return is_open ? algebra.either(right(), waiting) : waiting;
    }
    const auto released = algebra.either(left(), later);
    return is_open ? algebra.both(right(), released) : released;
  }

 private:
  using Key = std::tuple<Kind, std::uint32_t, std::uint32_t, bool, double, double, bool>;

  std::uint32_t add(ir::Model& model, const Formula& formula, bool sign, bool is_hypothesis);
  Node literal(ir::Model& model, const Formula& formula, bool sign);
  bool is_unbounded_unary(std::uint32_t node, Kind kind, bool left) const;

  Span span_;
  std::vector<Node> nodes_;
  std::map<Key, std::uint32_t> ids_;
  std::vector<ir::ExprId> conditions_;
  AcceptanceSet acceptance_set_ = 0;
  bool may_need_loop_ = false;
  std::uint32_t hypothesis_, goal_;
};

}  // namespace assay::logic
