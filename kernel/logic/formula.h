#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernel/ir/expression.h"
#include "kernel/support/source.h"

/// Linear temporal logic (LTL) with time bounds. The only temporal operators are X and U. The builders at the
/// end of this file derive F, G, R and W from them.
namespace assay::logic {

/// The step at which operators without an upper bound are cut off, if any. See horizon.h.
using Horizon = std::optional<std::uint32_t>;

/// The time interval of a temporal operator, relative to now. In discrete time, it counts steps.
struct Window {
  double earliest = 0;
  double latest = ir::infinity;
  /// For an unbounded window whose written bound is enforced elsewhere in the formula. A horizon leaves the
  /// window at least this many steps.
  double implied_bound = 0;
};

/// A formula is immutable, and its copies share their nodes.
class Formula {
 public:
  enum class Kind : std::uint8_t {
    Atom,
    Not,
    And,
    Or,
    Next,
    Until,  ///< The second operand holds at some time in the window, and the first at all times before.
  };

  struct Node {
    Kind kind;
    std::vector<Formula> operands;
    ir::ExprId condition{};  ///< Used by Atom only.
    Span span;               ///< Used by Atom only, if the user wrote it.
    Window window;           ///< Used by Until only. It is never empty.
    double size = 1;         ///< The number of nodes as a tree, without sharing.
    int depth = 1;
    bool is_temporal = false;  ///< Whether it contains a Next or an Until.
    /// The atom says that the horizon has not come. It is the second operand of an And.
    bool is_before_horizon = false;
  };

  explicit Formula(Node node);

  const Node* operator->() const { return node_.get(); }

 private:
  std::shared_ptr<const Node> node_;
};

/// Front ends reject larger formulas, so it is safe to walk a formula recursively as a tree.
inline constexpr double max_formula_size = 1e5;
inline constexpr int max_formula_depth = 2000;

/// Throws InputError if the formula exceeds either limit.
void check_size(const Formula& formula, const Span& span);

/// Converts a formula without temporal operators to one Boolean expression.
ir::ExprId condition_of(ir::ExprPool& pool, const Formula& formula);

/// `stay U goal` or its negation, with non-temporal operands. F, G, W and R of conditions have this form.
struct SimplePath {
  Formula stay, goal;
  Window window;
  bool is_negated;
};
std::optional<SimplePath> as_simple_path(const Formula& formula);

inline Formula atom(ir::ExprId condition, Span span = {}) {
  return Formula({Formula::Kind::Atom, {}, condition, std::move(span)});
}
inline Formula operator!(const Formula& a) { return Formula({Formula::Kind::Not, {a}}); }
inline Formula operator&&(const Formula& a, const Formula& b) {
  return Formula({Formula::Kind::And, {a, b}});
}
inline Formula operator||(const Formula& a, const Formula& b) { return Formula({Formula::Kind::Or, {a, b}}); }
inline Formula next(const Formula& a) { return Formula({Formula::Kind::Next, {a}}); }
inline Formula until(const Formula& stay, const Formula& goal, const Window& window = {}) {
  return Formula({.kind = Formula::Kind::Until, .operands = {stay, goal}, .window = window});
}

inline Formula eventually(ir::ExprPool& pool, const Formula& a, const Window& window = {}) {
  return until(atom(pool.boolean(true)), a, window);
}
inline Formula always(ir::ExprPool& pool, const Formula& a, const Window& window = {}) {
  return !eventually(pool, !a, window);
}
inline Formula release(const Formula& a, const Formula& b, const Window& window = {}) {
  return !until(!a, !b, window);
}
inline Formula weak_until(const Formula& a, const Formula& b, const Window& window = {}) {
  // Where possible, avoid using `a` with both polarities, which would make the monitor larger.
  return !until(window.earliest == 0 ? !b : a && !b, !a && !b, window);
}

}  // namespace assay::logic
