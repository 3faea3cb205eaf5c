#pragma once

#include <map>

#include "kernel/front/word/directory.h"
#include "kernel/front/word/term.h"

namespace assay::word {

/// Translates expressions, and gathers what they need declared. Its functions throw InputError.
class TermTranslator {
 public:
  /// What came up since it was last asked.
  struct Doubts {
    std::vector<Mark> guesses;
    std::vector<Span> unknown_functions;  ///< A stand-in is declared for each, so their code must not be run.
  };

  struct Function {
    std::string declaration;
    Span origin;  ///< A place that uses it.
  };

  explicit TermTranslator(const Specification& specification);

  Term translate(const Expression& expression);
  Term convert(Term term, Type wanted);
  /// "5 ms"
  std::string duration(const Expression& amount, std::string_view unit);

  /// Whether a name that is missing from the dictionary is from now on declared, as a double, or refused.
  void tolerate_unknown_names(bool tolerates) { tolerates_ = tolerates; }
  Type type_of(const Span& name);

  Doubts take_doubts();
  /// For a place where nothing can be made to fault first, so that an unknown function is refused.
  std::vector<Mark> take_guesses();

  const std::vector<Span>& undeclared() const { return undeclared_; }
  const std::map<std::string, Function>& functions() const { return functions_; }

 private:
  Term chain(const Expression& chain);
  Term conditional(const std::vector<Expression>& operands);
  std::vector<Term> translate_all(std::span<const Expression> expressions);

  Term call(const Expression& call);
  Term cast(Type type, Term term);
  Term held_for(const Expression& call);
  Term helper(const std::string& name, const Term& argument);
  Term stand_in(const Expression& call, const std::vector<Term>& arguments);

  const std::vector<Mode>& modes_;
  Directory mode_directory_;
  std::map<std::string_view, Type> types_;
  bool tolerates_ = false;
  std::vector<Span> undeclared_;
  std::map<std::string, Function> functions_;
  Span latest_;  ///< Of the expression that was last looked at.
  Doubts doubts_;
};

}  // namespace assay::word
