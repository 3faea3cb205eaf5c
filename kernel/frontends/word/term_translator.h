#pragma once

#include <map>

#include "kernel/frontends/word/section_index.h"
#include "kernel/frontends/word/term.h"

/// Translates the C expressions of a Word document to .req.
namespace assay::word {

/// Translates expressions, and collects the declarations that they need. Its functions throw InputError.
class TermTranslator {
 public:
  /// What the user must be told about the expressions that were translated since the last `take_caveats`.
  struct Caveats {
    std::vector<ReviewMark> guesses;  ///< Where the translation has guessed what the author meant.
    /// Each gets a stub declaration, so code that calls it must not run.
    std::vector<Span> unknown_functions;
  };

  struct FunctionDeclaration {
    std::string declaration;
    Span origin;  ///< A place that calls the function.
  };

  explicit TermTranslator(const WordSpecification& specification);

  ReqTerm translate(const Expression& expression);
  ReqTerm convert(ReqTerm term, ScalarType wanted);
  /// Returns a duration such as "5 ms".
  std::string duration(const Expression& amount, std::string_view unit);

  /// Sets whether a name that is missing from the dictionary is implicitly declared as a double, or rejected.
  void allow_undeclared_names(bool allows) { allows_undeclared_ = allows; }
  ScalarType type_of(const Span& name);

  Caveats take_caveats();
  /// Like `take_caveats`, but rejects unknown functions. In a statement, the caller can put `assert false`
  /// before the call of such a function. This is for all other places, such as a guard.
  std::vector<ReviewMark> take_guesses();

  const std::vector<Span>& undeclared() const { return undeclared_; }
  const std::map<std::string, FunctionDeclaration>& functions() const { return functions_; }

 private:
  ReqTerm chain(const Expression& chain);
  ReqTerm conditional(const std::vector<Expression>& operands);
  std::vector<ReqTerm> translate_all(std::span<const Expression> expressions);

  ReqTerm call(const Expression& call);
  ReqTerm cast(ScalarType type, ReqTerm term);
  ReqTerm duration_call(const Expression& call);
  ReqTerm call_helper(const std::string& name, const ReqTerm& argument);
  ReqTerm call_stub(const Expression& call, const std::vector<ReqTerm>& arguments);

  const std::vector<WordMode>& modes_;
  SectionIndex mode_index_;
  std::map<std::string_view, ScalarType> types_;
  bool allows_undeclared_ = false;
  std::vector<Span> undeclared_;
  std::map<std::string, FunctionDeclaration> functions_;
  Span current_span_;  ///< The span of the expression that was visited last.
  Caveats caveats_;
};

}  // namespace assay::word
