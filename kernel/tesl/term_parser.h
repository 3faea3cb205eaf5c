#pragma once

#include "kernel/tesl/script.h"
#include "kernel/tesl/tokens.h"

/// A recursive-descent parser for the parts of TESL statements. parser.cpp builds the statements from them.
namespace assay::tesl {

/// Parses clocks, tags, tag expressions and CTL formulas. Its functions throw InputError.
class TermParser : public Tokens {
 public:
  struct Tag {
    TagType type;
    Rational value;
    Span span;
  };

  TermParser(Script& script, const Span& text) : Tokens(text), script_(script) {}

  /// Says whether the clocks that follow are named by a directive or by a constraint.
  void begin_statement(bool is_directive) { is_in_directive_ = is_directive; }
  Clock clock();
  /// Parses one or more clocks, up to the end of the statement or a reserved word.
  Clocks clocks();
  bool sees_tag() const;
  Tag tag();
  std::uint64_t count(std::uint64_t least = 0);
  Expression expression();
  CtlFormula formula();

  std::size_t clock_count() const { return script_.clocks.size(); }
  ClockInfo& info(Clock clock) { return script_.clocks[clock]; }
  void give_type(Clock clock, TagType type, const Span& where);
  /// Records that the clock has numeric tags, and returns it. Rejects a unit clock.
  Clock tagged(Clock clock, const Span& where);

 private:
  Expression sum();
  Expression product();
  Expression factor();
  Expression call();
  Expression make(Expression::Kind kind, std::vector<Expression> operands);
  CtlFormula implication();
  CtlFormula junction(bool is_conjunction);
  CtlFormula modality();
  CtlFormula make(CtlFormula::Kind kind, std::vector<CtlFormula> operands);
  CtlFormula negation(CtlFormula formula) { return make(CtlFormula::Kind::Not, {std::move(formula)}); }

  Script& script_;
  int depth_ = 0;
  bool is_in_directive_ = false;
};

}  // namespace assay::tesl
