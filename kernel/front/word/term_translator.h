#pragma once

#include <map>

#include "kernel/front/word/directory.h"
#include "kernel/front/word/term.h"

/// Translates the C expressions of a Word document to .req.
namespace assay::word {

/// Translates expressions, and collects the declarations that they need. Its functions throw InputError.
class TermTranslator {
 public:
  /// What the user must be told about the expressions that were translated since the last `take_caveats`.
  struct Doubts {
    std::vector<Mark> guesses;
    /// Each gets a stub declaration, so code that calls it must not run.
    std::vector<Span> unknown_functions;
  };

  struct Function {
    std::string declaration;
    Span origin;  ///< A place that calls the function.
  };

  explicit TermTranslator(const Specification& specification);

  Term translate(const Expression& expression);
  Term convert(Term term, Type wanted);
  /// Returns a duration such as "5 ms".
  std::string duration(const Expression& amount, std::string_view unit);

  /// Sets whether a name that is missing from the dictionary is implicitly declared as a double, or rejected.
  void tolerate_unknown_names(bool tolerates) { tolerates_ = tolerates; }
  Type type_of(const Span& name);

  Doubts take_doubts();
  /// Like `take_caveats`, for a place where no `assert false` can be inserted. It rejects unknown functions.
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
  Span latest_;  ///< The span of the expression that was visited last.
  Doubts doubts_;
};

}  // namespace assay::word
