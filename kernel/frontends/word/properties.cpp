#include "kernel/frontends/word/properties.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/property_parser.h"
#include "kernel/support/match.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

namespace ast = req::ast;

bool is_temporal(const Expression& expression) {
  return expression.kind == Expression::Kind::Temporal ||
         std::ranges::any_of(expression.operands, is_temporal);
}

class PropertyTranslator : public req::ReqPropertyParser {
 public:
  PropertyTranslator(const Span& text, TermTranslator& terms) : ReqPropertyParser(text), terms_(terms) {}

  /// Parses the name of the property. Returns an empty string if it has none.
  std::string name() {
    if (!next_is(":", 1) && (!next_is("=", 1) || next_is("?", 2))) return "";
    const Span written = expect_name("a property");
    take();
    return std::string(written.text());
  }

  std::string body(bool is_sentence) {
    const ast::Property property = is_sentence ? sentence() : query();
    accept(";");
    if (!at_end()) reject_expected("the end of the property");
    copied_ = property.span.begin;
    match(
        property.body, [&](const Expression& formula) { rewrite(formula); },
        [&](const ast::ExistentialQuery& existential) { rewrite(existential.formula); },
        [](const ast::Measure&) {}, [](const ast::Scenario&) {},
        [&](const ast::Sentence& parsed_sentence) {
          if (parsed_sentence.scope != ast::Sentence::Scope::InMode) rewrite(parsed_sentence.scope_bounds);
          if (parsed_sentence.pattern != ast::Sentence::Pattern::Sequence) rewrite(parsed_sentence.operands);
        });
    return printable(text_ + property.span.source->text.substr(copied_, property.span.end - copied_));
  }

 private:
  void rewrite(const std::vector<Expression>& formulas) {
    for (const Expression& formula : formulas) rewrite(formula);
  }

  /// Replaces each condition in the formula with its translation, and copies the text between the conditions.
  void rewrite(const Expression& formula) {
    if (is_temporal(formula)) {
      rewrite(formula.operands);
    } else if (formula.kind != Expression::Kind::Duration) {
      text_ += formula.span.source->text.substr(copied_, formula.span.begin - copied_);

      text_ += as_bool(terms_.translate(formula)).text;
      copied_ = formula.span.end;
    }
  }

  TermTranslator& terms_;
  std::string text_;
  std::size_t copied_ = 0;  // The offset in the source up to which `text_` is written.
};

}  // namespace

ReqListing write_properties(const std::vector<WordProperty>& properties, TermTranslator& terms,
                            TranslationErrors& errors) {
  ReqListing out;
  std::size_t nameless_count = 0;
  for (const auto& [is_sentence, code] : properties) {
    for (const CodeComment& comment : code.comments) out.comment(comment.text);
    errors.attempt([&] {
      PropertyTranslator translator(code.text, terms);
      std::string name = translator.name();
      const std::string body = translator.body(is_sentence);
      for (const ReviewMark& guess : terms.take_guesses()) out.mark(guess);
      if (name.empty() && !is_sentence) name = fmt::format("property_{}", ++nameless_count);
      out.line(is_sentence ? fmt::format("requirement {}{};", name.empty() ? "" : name + ": ", body)
                           : fmt::format("property {} = {};", name, body),
               code.text);
    });
  }
  return out;
}

}  // namespace assay::word
