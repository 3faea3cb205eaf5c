#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kernel/logic/formula.h"

/// Hash-consed LTL formulas in negation normal form (NNF), from which monitor automata are built.
namespace assay::logic {

/// A term is stored next to its negation, so negating it only flips the lowest bit of its id.
enum class TermId : std::uint32_t { True, False };  // NOLINT(performance-enum-size): an index.

constexpr TermId operator!(TermId id) { return static_cast<TermId>(static_cast<std::uint32_t>(id) ^ 1U); }
constexpr bool is_constant(TermId id) { return id <= TermId::False; }
/// This is true for exactly one of a term and its negation. It is never true for True, an And or an Until.
constexpr bool is_negative(TermId id) { return (static_cast<std::uint32_t>(id) & 1U) != 0; }

/// One node of a formula. Unlike in a Formula, every window starts at the current step.
struct Term {
  enum class Kind : std::uint8_t {
    Constant,
    Literal,
    And,
    Or,
    Next,     ///< `first` holds exactly `steps` steps from now.
    Until,    ///< `second` holds within `steps` steps, and `first` at all times before.
    Release,  ///< The dual of Until.
    Preview,  ///< Means the same as Next, but is an input of the automaton. See lookahead.h.
  };

  Kind kind;
  TermId first{}, second{};
  double steps = 0;
  ir::ExprId condition{};  ///< Used by Literal only.

  auto operator<=>(const Term&) const = default;
};

/// Owns the terms. Equal terms have the same id, and constants are folded.
class Terms {
 public:
  explicit Terms(ir::ExprPool& pool);

  Term operator[](TermId id) const { return entries_[static_cast<std::size_t>(id)].term; }
  /// The number of future steps on which the term depends. It is infinite if any operator is unbounded.
  double reach(TermId id) const { return entries_[static_cast<std::size_t>(id)].reach; }

  TermId add(const Formula& formula);

  TermId both(TermId a, TermId b);
  TermId either(TermId a, TermId b) { return !both(!a, !b); }
  TermId next(TermId a, double steps);
  TermId until(TermId stay, TermId goal, double steps);
  TermId preview(TermId a, double steps);

 private:
  struct Entry {
    Term term;
    double reach;
  };

  TermId literal(ir::ExprId condition);
  TermId until(TermId stay, TermId goal, const Window& window);
  TermId intern(const Term& term, Term::Kind dual, double reach);

  ir::ExprPool& pool_;
  std::vector<Entry> entries_;
  std::map<Term, TermId> ids_;
};

}  // namespace assay::logic
