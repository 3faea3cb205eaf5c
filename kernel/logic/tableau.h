#pragma once

#include <compare>
#include <map>
#include <tuple>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"

namespace assay::logic {

/// What a run still owes: that a subformula holds, which was first asked of it so many steps ago.
struct Obligation {
  std::uint32_t node;
  std::uint32_t age = 0;

  auto operator<=>(const Obligation&) const = default;
};

/// A bit for each until with no deadline. A run that puts one of them off for ever does not satisfy it.
using Promises = std::uint32_t;

/// A hypothesis and a goal in negation normal form, with the rules that take each operator apart into what
/// must hold now and what must hold next. Exhaustive engines search for a run that meets both.
///
/// Where a condition has no value, it and its negation both count as true. So no witness is missed, and one
/// that leans on such a condition is found out when it is replayed.
class Tableau {
 public:
  enum class Kind : std::uint8_t { Constant, Literal, And, Or, Next, Until, Release };

  struct Node {
    Kind kind;
    std::uint32_t left = 0, right = 0;  ///< Its operands. Of a literal, `left` is its condition.
    bool sign = true;                   ///< Of a constant or a literal.
    Window window;
    Promises promise = 0;
    double lookahead = 0;  ///< How many steps ahead its truth is settled.
    bool is_hypothesis = false;
    bool speaks_of_fault = false;
  };

  /// Throws InputError past a limit.
  Tableau(ir::Model& model, const Formula& hypothesis, const Formula& goal, Span span);

  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::uint32_t hypothesis() const { return hypothesis_; }
  std::uint32_t goal() const { return goal_; }
  const std::vector<ir::ExprId>& conditions() const { return conditions_; }
  Promises promises() const { return promises_; }
  /// If not, a run that meets both has nothing left to owe after finitely many steps.
  bool may_need_loop() const { return may_need_loop_; }

  /// Whether no run is too far gone to meet the goal, so that a search which fails has followed them all.
  bool has_patient_goal() const;
  /// Whether a run that owes this at its fault has been foreseen by the goal: it waits for something about
  /// faults, and that cannot come any more.
  bool excuses_fault(Obligation owed) const {
    return nodes_[owed.node].kind == Kind::Until && nodes_[owed.node].speaks_of_fault &&
           !nodes_[owed.node].is_hypothesis;
  }
  /// Whether the goal never owes anything else.
  bool excuses_every_fault() const;
  /// Whether the node is `F x` or `G x`, with no bounds.
  bool is_eventually(std::uint32_t node) const { return is_plain(node, Kind::Until, true); }
  bool is_always(std::uint32_t node) const { return is_plain(node, Kind::Release, false); }
  /// The operands of the connectives of that kind at its top.
  std::vector<std::uint32_t> flatten(std::uint32_t node, Kind connective) const;
  /// Whether `weak` adds nothing to `strong`. It may miss that.
  bool implies(Obligation strong, Obligation weak) const;

  /// Builds what the obligation asks of this state and the next, from the algebra's `constant(truth)`,
  /// `literal(condition, sign)`, `both`, `either` and `next(obligation, promises put off)`.
  template <class Algebra>
  Algebra::Value unfold(Obligation owed, Algebra& algebra) const {
    const Node& node = nodes_[owed.node];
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
    if (owed.age >= node.window.latest) return right();
    const bool is_open = owed.age >= node.window.earliest;
    const bool ages = !is_open || node.window.latest != ir::infinity;
    const auto later = algebra.next({owed.node, owed.age + (ages ? 1 : 0)}, is_open ? node.promise : 0);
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
  bool is_plain(std::uint32_t node, Kind kind, bool left) const;

  Span span_;
  std::vector<Node> nodes_;
  std::map<Key, std::uint32_t> ids_;
  std::vector<ir::ExprId> conditions_;
  Promises promises_ = 0;
  bool may_need_loop_ = false;
  std::uint32_t hypothesis_, goal_;
};

}  // namespace assay::logic
