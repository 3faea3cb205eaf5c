#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "kernel/logic/formula.h"

namespace assay::logic {

/// A term is stored next to its negation, which therefore costs nothing.
enum class TermId : std::uint32_t { True, False };  // NOLINT(performance-enum-size): it numbers them all.

constexpr TermId operator!(TermId id) { return static_cast<TermId>(static_cast<std::uint32_t>(id) ^ 1U); }
constexpr bool is_constant(TermId id) { return id <= TermId::False; }
/// Of a term and its negation, this is true for one: never for a True, an And or an Until.
constexpr bool is_negative(TermId id) { return (static_cast<std::uint32_t>(id) & 1U) != 0; }

/// A formula in negation normal form, whose windows all begin now.
struct Term {
  enum class Kind : std::uint8_t {
    Constant,
    Literal,
    And,
    Or,
    Next,     ///< `first` holds in `steps` steps.
    Until,    ///< `second` holds within `steps` steps, and `first` at all times before.
    Release,  ///< The dual of Until.
    Preview,  ///< Means what Next does, but is an input: something else works it out. See previews.h.
  };

  Kind kind;
  TermId first{}, second{};
  double steps = 0;
  ir::ExprId condition{};  ///< Of a literal.

  auto operator<=>(const Term&) const = default;
};

/// Owns terms. Equal ones are one, and constants are folded away.
class Terms {
 public:
  explicit Terms(ir::ExprPool& pool);

  Term operator[](TermId id) const { return entries_[static_cast<std::size_t>(id)].term; }
  /// How far ahead the term looks. Infinite if it has an unbounded operator in it.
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
