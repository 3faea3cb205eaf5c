#include "kernel/front/requirements/description.h"

#include <algorithm>
#include <set>

#include "kernel/front/requirements/grammar.h"
#include "kernel/front/requirements/sentences.h"
#include "kernel/syntax/lexer.h"

namespace assay::requirements {
namespace {

std::string trigger_in_words(const Meaning& meaning) {
  if (meaning.trigger)
    return meaning.trigger->spell() + (meaning.opens || meaning.closes ? ", within its scope" : "");
  if (meaning.opens) return meaning.opens->spell();
  return meaning.closes ? "a state before " + meaning.closes->spell() : "";
}

}  // namespace

bool mentions(const ast::Property& property, std::string_view word, const ast::Component& top) {
  std::set<std::string_view> seen;
  std::vector<Span> pending{property.span};
  while (!pending.empty()) {
    const Span text = pending.back();
    pending.pop_back();
    for (const syntax::Token& token : tokenize(text, grammar())) {
      if (token.kind != syntax::Token::Kind::Word || !seen.insert(token.text).second) continue;
      const auto follow = [&](const auto& definition) {
        if (definition.name.text() == token.text) pending.push_back(definition.body.span);
      };
      std::ranges::for_each(top.labels, follow);
      std::ranges::for_each(top.functions, follow);
    }
  }
  return seen.contains(word);
}

front::Property describe(const ast::Property& property, const ast::Component& top) {
  const auto declares_fault = [](const auto& items) {
    return std::ranges::any_of(items, [](const auto& item) { return item.name.text() == "fault"; });
  };
  const bool is_number = std::holds_alternative<ast::Measure>(property.body) || property.is_long_run;
  front::Property description{
      .name = property.name ? std::string(property.name->text()) : "",
      .text = on_one_line(property.span, grammar()),
      .span = property.span,
      .is_reward = is_number,
      .quantifier = property.quantifier,
      .should_hold = !is_number && !property.bound,
      .speaks_of_fault = mentions(property, "fault", top) && !declares_fault(top.variables) &&
                         !declares_fault(top.labels) && !declares_fault(top.constants),
      .optimum = property.optimum,
      .is_long_run = property.is_long_run};
  if (const auto* sentence = std::get_if<ast::Sentence>(&property.body)) {
    const Meaning meaning = meaning_of(*sentence);
    description.formula = meaning.formula.spell();
    description.trigger = trigger_in_words(meaning);
  } else if (const auto* formula = std::get_if<ast::Expression>(&property.body)) {
    description.trigger = trigger_of_formula(*formula, connectives).spell(connectives, grammar());
  } else if (const auto* scenario = std::get_if<ast::Scenario>(&property.body)) {
    description.should_hold = scenario->premises > 0;
    if (description.should_hold) description.trigger = "the chart up to `then`";
  }
  return description;
}

}  // namespace assay::requirements
