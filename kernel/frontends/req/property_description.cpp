#include "kernel/frontends/req/property_description.h"

#include <algorithm>
#include <set>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/req/sentences.h"
#include "kernel/support/syntax/lexer.h"

namespace assay::req {
namespace {

/// Returns the trigger as text. The *scope* of a sentence, such as "after c", is the part of a run it is
/// about.
std::string describe_trigger(const SentenceSemantics& semantics) {
  if (semantics.trigger)
    return semantics.trigger->to_string() +
           (semantics.scope_start || semantics.scope_end ? ", within its scope" : "");
  if (semantics.scope_start) return semantics.scope_start->to_string();
  return semantics.scope_end ? "a state before " + semantics.scope_end->to_string() : "";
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

frontends::Property describe_property(const ast::Property& property, const ast::Component& top) {
  const auto declares_fault = [](const auto& items) {
    return std::ranges::any_of(items, [](const auto& item) { return item.name.text() == "fault"; });
  };
  const bool is_number = std::holds_alternative<ast::Measure>(property.body) || property.is_long_run;
  frontends::Property description{
      .name = property.name ? std::string(property.name->text()) : "",
      .text = to_single_line(property.span, grammar()),
      .span = property.span,
      .is_reward = is_number,
      .quantifier = property.quantifier,
      .should_hold = !is_number && !property.bound,
      .mentions_fault = mentions(property, "fault", top) && !declares_fault(top.variables) &&
                        !declares_fault(top.labels) && !declares_fault(top.constants),
      .optimum = property.optimum,
      .is_long_run = property.is_long_run};
  if (const auto* sentence = std::get_if<ast::Sentence>(&property.body)) {
    const SentenceSemantics semantics = translate_sentence(*sentence);
    description.formula = semantics.formula.to_string();
    description.trigger = describe_trigger(semantics);
  } else if (const auto* formula = std::get_if<ast::Expression>(&property.body)) {
    description.trigger = trigger_of_formula(*formula, connectives).to_string(connectives, grammar());
  } else if (const auto* scenario = std::get_if<ast::Scenario>(&property.body)) {
    description.should_hold = scenario->premise_count > 0;
    if (description.should_hold) description.trigger = "the chart up to `then`";
  }
  return description;
}

}  // namespace assay::req
