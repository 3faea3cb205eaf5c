#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernel/base/source.h"
#include "kernel/ir/expression.h"

namespace assay::logic {

/// The step at which the operators without a bound end. See horizon.h.
using Horizon = std::optional<std::uint32_t>;

/// The times, counted from now, that a temporal operator speaks of: steps, in discrete time.
struct Window {
  double earliest = 0;
  double latest = ir::infinity;
  /// For a window without a latest time, whose written bound is enforced elsewhere in the formula: a horizon
  /// leaves it at least so many steps.
  double implied_bound = 0;
};

/// A formula of linear temporal logic. It is immutable, and its copies share their nodes.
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
    ir::ExprId condition{};  ///< Of an atom.
    Span span;               ///< Of an atom, if the user wrote it.
    Window window;           ///< Of an Until. It is never empty.
    double size = 1;         ///< Written out as a tree.
    int depth = 1;
    bool is_temporal = false;  ///< It has a Next or an Until in it.
    /// The atom says that the horizon has not come. It is the second operand of an And.
    bool is_before_horizon = false;
  };

  explicit Formula(Node node);

  const Node* operator->() const { return node_.get(); }

 private:
  std::shared_ptr<const Node> node_;
};

/// Readers refuse a formula that is larger, so that it is safe to walk as a tree.
inline constexpr double max_formula_size = 1e5;
inline constexpr int max_formula_depth = 2000;

/// Throws InputError past either limit.
void check_size(const Formula& formula, const Span& span);

/// A formula that is not temporal, as one expression.
ir::ExprId condition_of(ir::ExprPool& pool, const Formula& formula);

/// One Until of two conditions, which may be negated. F, G, W and R of conditions are such.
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
  // Where it can, this keeps `a` from appearing both plain and negated, which would be costly to monitor.
  return !until(window.earliest == 0 ? !b : a && !b, !a && !b, window);
}

}  // namespace assay::logic
