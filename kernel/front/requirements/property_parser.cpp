#include "kernel/front/requirements/property_parser.h"

#include <map>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"

namespace assay::requirements {

using ast::Sentence;
using syntax::Token;
using Pattern = Sentence::Pattern;

constexpr std::size_t longest_sequence = 100;
constexpr std::size_t longest_scenario = 100;

ast::Property PropertyParser::query() {
  const Span first = here();
  ast::Property property;
  const bool has_operator = sees_one_of({"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S", "Smin", "Smax"});
  if (has_operator && ((sees("=", 1) && sees("?", 2)) || sees_threshold())) {
    const std::string_view head = take().text();
    property.quantifier = logic::Quantifier::Chance;
    if (head.size() > 1) property.optimum = head.ends_with("min") ? Optimum::Minimum : Optimum::Maximum;
    property.is_long_run = head.starts_with('S');
    property.relation = take();
    if (!accept("?")) property.bound = TermParser(take()).expression();
    if (head.starts_with('R')) {
      property.body = measure();
    } else {
      property.body = bracketed_formula();
    }
  } else if (sees_one_of({"A", "E"}) && sees_bracketed_rest(1) &&
             !(sees(Token::Kind::Integer, 2) && sees("]", 3))) {
    if (take().text() == "A") {
      property.body = bracketed_formula();
    } else {
      property.quantifier = logic::Quantifier::Some;
      property.body = ast::Judgement{first, bracketed_formula()};
    }
  } else {
    property.body = formula();
  }
  property.span = since(first);
  return property;
}

bool PropertyParser::sees_bracketed_rest(std::size_t ahead) const {
  if (!sees("[", ahead)) return false;
  for (int depth = 1; depth > 0 && !sees(Token::Kind::End, ++ahead);)
    depth += static_cast<int>(sees("[", ahead)) - static_cast<int>(sees("]", ahead));
  return sees(";", ahead + 1) || sees(Token::Kind::End, ahead + 1);
}

bool PropertyParser::sees_threshold() const {
  const bool compares = sees("<", 1) || sees("<=", 1) || sees(">=", 1) || sees(">", 1);
  const bool is_element = sees(Token::Kind::Word, 2) && sees("]", 5);  // As in `P > limit[0]`.
  return compares && !is_element && sees_bracketed_rest(3);
}

ast::Expression PropertyParser::bracketed_formula() {
  const Span opener = expect("[");
  ast::Expression inner = formula();
  close("]", opener);
  return inner;
}

ast::Measure PropertyParser::measure() {
  using Kind = logic::Measure::Kind;
  static const std::map<std::string_view, Kind> kinds{
      {"mean", Kind::Mean},        {"max", Kind::Maximum},       {"min", Kind::Minimum},
      {"final", Kind::Final},      {"integral", Kind::Integral}, {"arrival", Kind::Arrival},
      {"settling", Kind::Settling}};
  const Span opener = expect("[");
  if (!kinds.contains(peek().text))
    expected("mean, max, min, final, integral, arrival or settling",
             did_you_mean(peek().text, keys_of(kinds)));
  ast::Measure result{kinds.at(take().text())};
  if (accept("<=")) result.bound = amount();
  result.operand = expression();
  close("]", opener);
  return result;
}

ast::Property PropertyParser::sentence() {
  const Span first = here();
  Sentence result;
  scope(result);
  pattern(result);
  return {.span = since(first), .body = std::move(result)};
}

void PropertyParser::scope(Sentence& sentence) {
  if (accept("in")) {
    if (sees(Token::Kind::Word, 1)) accept("mode");
    sentence.scope = Sentence::Scope::InMode;
    sentence.limits.push_back(mode_name());
  } else if (sees("after") || sees("before")) {
    sentence.scope = take().text() == "after" ? Sentence::Scope::After : Sentence::Scope::Before;
    sentence.limits.push_back(expression());
  } else if (accept("between")) {
    sentence.scope = Sentence::Scope::Between;
    sentence.limits.push_back(expression());
    expect("and");
    sentence.limits.push_back(expression());
  } else {
    return;
  }
  expect(",");
}

void PropertyParser::pattern(Sentence& sentence) {
  const auto times = [&] {
    if (accept("for")) sentence.lasting = duration();
    if (accept("within")) sentence.within = duration();
    if (!sentence.lasting && accept("for")) sentence.lasting = duration();
  };
  if (sees("always") || sees("never")) {
    sentence.pattern = take().text() == "always" ? Pattern::Always : Pattern::Never;
    sentence.subjects.push_back(expression());
  } else if (accept("eventually")) {
    sentence.pattern = Pattern::Eventually;
    sentence.subjects.push_back(expression());
    times();
  } else if (accept("whenever")) {
    sentence.pattern = Pattern::Response;
    sentence.subjects.push_back(expression());
    expect("then");
    const bool is_open_ended = accept("eventually");
    sentence.subjects.push_back(expression());
    times();
    if (is_open_ended && sentence.lasting && !sentence.within)
      reject(sentence.lasting->span, "this response needs a deadline", "add `within` and a time");
    if (!is_open_ended && !sentence.lasting && !sentence.within)
      expected("'within' or 'for' and a time", "with no deadline, write `then eventually`");
  } else if (accept("sequence")) {
    sentence.pattern = Pattern::Sequence;
    do {
      if (sentence.subjects.size() == longest_sequence)
        reject(here(), "a sequence is past the limit of 100 modes");
      sentence.subjects.push_back(mode_name());
    } while (accept(",") || accept("->"));
    if (sentence.subjects.size() < 2) expected("',' and the mode that follows");
    if (accept("within")) sentence.within = duration();
  } else {
    pattern_after_subject(sentence);
  }
}

void PropertyParser::pattern_after_subject(Sentence& sentence) {
  const Span first = here();
  sentence.subjects.push_back(expression());
  if (accept("settles")) {
    sentence.pattern = Pattern::Settles;
    if (accept("within")) sentence.within = duration();
  } else if (accept("only")) {
    expect("after");
    sentence.pattern = Pattern::Precedence;
    sentence.subjects.push_back(expression());
  } else if (accept("holds")) {
    expect("for");
    sentence.pattern = Pattern::Holds;
    sentence.lasting = duration();
  } else {
    const std::string near = did_you_mean(first.text(), {"always", "never", "eventually", "whenever",
                                                         "sequence", "after", "before", "between"});
    if (!near.empty()) reject(first, "no sentence begins so", near);
    expected("'settles', 'only after' or 'holds for'",
             "other sentences begin with always, never, eventually, whenever or sequence");
  }
}

ast::Property PropertyParser::scenario() {
  const Span opener = expect("{");
  ast::Scenario result;
  while (!sees("}") && !at_end()) {
    if (sees("then") && !sees("->", 1)) {
      if (result.events.empty() || result.premises > 0)
        reject(here(), "`then` stands once, between two events");
      take();
      result.premises = result.events.size();
    }
    if (result.events.size() == longest_scenario)
      reject(here(), "a scenario is past the limit of 100 events");
    result.events.push_back(event());
  }
  if (result.events.empty()) expected("a message or a condition");
  close("}", opener);
  return {.span = since(opener), .body = std::move(result)};
}

ast::Event PropertyParser::event() {
  const Span first = here();
  ast::Event result;
  if (!sees("->", 1) && accept("condition")) {
    result.value = expression();
  } else {
    if (!sees("->", 1))
      expected("a message or a condition",
               "as in `lifter -> window : motor(Up);` or `condition height > 0;`");
    result.from = expect_name("an instance");
    take();
    result.to = expect_name("an instance");
    expect(":");
    result.port = expect_name("a port");
    if (sees("(")) {
      const Span opener = take();
      result.value = expression();
      close(")", opener);
    }
  }
  result.span = since(first);
  const Span timing = here();
  if (!result.is_message() && accept("for")) result.lasting = duration();
  if (accept("after")) result.after = duration();
  if (accept("within")) result.within = duration();
  if (result.lasting || result.after || result.within) result.timing = since(timing);
  expect(";");
  return result;
}

ast::Expression PropertyParser::mode_name() { return {ast::Expression::Kind::Name, expect_name("a mode")}; }

}  // namespace assay::requirements
