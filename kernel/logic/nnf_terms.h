#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kernel/logic/formula.h"

/// Hash-consed LTL formulas in negation normal form (NNF), from which monitor automata are built.
///
/// In NNF, negation applies only to conditions on a state. Such a condition or its negation is a literal, and
/// any subformula is a term. Hash-consed means that equal terms are stored once.
namespace assay::logic {

/// A term is stored next to its negation, so negating it only flips the lowest bit of its id.
enum class NnfTermId : std::uint32_t { True, False };  // NOLINT(performance-enum-size): an index.

constexpr NnfTermId operator!(NnfTermId id) {
  return static_cast<NnfTermId>(static_cast<std::uint32_t>(id) ^ 1U);
}
constexpr bool is_constant(NnfTermId id) { return id <= NnfTermId::False; }
/// This is true for exactly one of a term and its negation. It is never true for True, an And or an Until.
constexpr bool is_negative(NnfTermId id) { return (static_cast<std::uint32_t>(id) & 1U) != 0; }

/// One node of a formula. Unlike in a Formula, every window starts at the current step.
struct NnfTerm {
  enum class Kind : std::uint8_t {
    Constant,
    Literal,
    And,
    Or,
    Next,       ///< `first` holds exactly `steps` steps from now.
    Until,      ///< `second` holds within `steps` steps, and `first` at all times before.
    Release,    ///< The dual of Until.
    Lookahead,  ///< Means the same as Next, but is an input of the automaton. See lookahead.h.
  };

  Kind kind;
  NnfTermId first{}, second{};
  double steps = 0;
  ir::ExprId condition{};  ///< Used by Literal only.

  auto operator<=>(const NnfTerm&) const = default;
};

/// Owns the terms. Equal terms have the same id, and constants are folded.
class NnfTermPool {
 public:
  explicit NnfTermPool(ir::ExprPool& pool);

  NnfTerm operator[](NnfTermId id) const { return entries_[static_cast<std::size_t>(id)].term; }
  /// The number of future steps on which the term depends. It is infinite if any operator is unbounded.
  double temporal_depth(NnfTermId id) const { return entries_[static_cast<std::size_t>(id)].temporal_depth; }

  NnfTermId add(const Formula& formula);

  NnfTermId both(NnfTermId a, NnfTermId b);
  NnfTermId either(NnfTermId a, NnfTermId b) { return !both(!a, !b); }
  NnfTermId next(NnfTermId a, double steps);
  NnfTermId until(NnfTermId stay, NnfTermId goal, double steps);
  NnfTermId lookahead(NnfTermId a, double steps);

 private:
  struct Entry {
    NnfTerm term;
    double temporal_depth;
  };

  NnfTermId literal(ir::ExprId condition);
  NnfTermId until(NnfTermId stay, NnfTermId goal, const Window& window);
  NnfTermId intern(const NnfTerm& term, NnfTerm::Kind dual, double depth);

  ir::ExprPool& pool_;
  std::vector<Entry> entries_;
  std::map<NnfTerm, NnfTermId> ids_;
};

}  // namespace assay::logic
