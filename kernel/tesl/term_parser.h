#pragma once

#include "kernel/tesl/script.h"
#include "kernel/tesl/token_cursor.h"

/// A recursive-descent parser for the parts of TESL statements. parser.cpp builds the statements from them,
/// and the *script* is the syntax tree of the whole file.
///
/// A TESL run is a sequence of *instants*. At each one, a *clock* (an event or a time scale) may *tick*, and
/// may have a numeric value, its *tag*. A *unit* clock has no numeric tags. A statement is a declaration, a
/// constraint on runs, or a *directive*: a command to the solver, which begins with `@`.
namespace assay::tesl {

/// Parses clocks, tags, tag expressions and CTL formulas. Its functions throw InputError.
class TeslTermParser : public TeslTokenCursor {
 public:
  struct TagLiteral {
    TagType type;
    Rational value;
    Span span;
  };

  TeslTermParser(TeslScript& script, const Span& text) : TeslTokenCursor(text), script_(script) {}

  /// Says whether the clocks that follow are named by a directive or by a constraint.
  void begin_statement(bool is_directive) { is_in_directive_ = is_directive; }
  ClockId clock();
  /// Parses one or more clocks, up to the end of the statement or a reserved word.
  ClockIds clocks();
  bool next_is_tag() const;
  TagLiteral tag();
  std::uint64_t count(std::uint64_t least = 0);
  TagExpression expression();
  CtlFormula formula();

  std::size_t clock_count() const { return script_.clocks.size(); }
  ClockInfo& info(ClockId clock) { return script_.clocks[clock]; }
  void set_type(ClockId clock, TagType type, const Span& where);
  /// Records that the clock has numeric tags, and returns it. Rejects a unit clock.
  ClockId mark_tagged(ClockId clock, const Span& where);

 private:
  TagExpression sum();
  TagExpression product();
  TagExpression factor();
  TagExpression call();
  TagExpression make(TagExpression::Kind kind, std::vector<TagExpression> operands);
  CtlFormula implication();
  CtlFormula and_or_chain(bool is_conjunction);
  CtlFormula unary_formula();
  CtlFormula make(CtlFormula::Kind kind, std::vector<CtlFormula> operands);
  CtlFormula negation(CtlFormula formula) { return make(CtlFormula::Kind::Not, {std::move(formula)}); }

  TeslScript& script_;
  int depth_ = 0;
  bool is_in_directive_ = false;
};

}  // namespace assay::tesl
