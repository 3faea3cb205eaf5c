#include "kernel/frontends/req/property_parser.h"

#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::req {

using ast::Sentence;
using syntax::Token;
using Pattern = Sentence::Pattern;

constexpr std::size_t max_sequence_length = 100;
constexpr std::size_t max_scenario_length = 100;

/// P, R, S, A and E are not reserved words. So this looks ahead, to tell an operator from a variable or an
/// array of that name, as in `A[0]`.
ast::Property ReqPropertyParser::query() {
  const Span first = next_span();
  ast::Property property;
  const bool has_operator = next_is_one_of({"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S", "Smin", "Smax"});
  if (has_operator && ((next_is("=", 1) && next_is("?", 2)) || next_is_threshold())) {
    const std::string_view head = take().text();
    property.quantifier = logic::Quantifier::Quantitative;
    if (head.size() > 1) property.optimum = head.ends_with("min") ? Optimum::Minimum : Optimum::Maximum;
    property.is_long_run = head.starts_with('S');
    property.relation = take();
    if (!accept("?")) property.bound = ReqExpressionParser(take()).expression();
    if (head.starts_with('R')) {
      property.body = measure();
    } else {
      property.body = bracketed_formula();
    }
  } else if (next_is_one_of({"A", "E"}) && next_is_bracketed_rest(1) &&
             !(next_is(Token::Kind::Integer, 2) && next_is("]", 3))) {
    if (take().text() == "A") {
      property.body = bracketed_formula();
    } else {
      property.quantifier = logic::Quantifier::Exists;
      property.body = ast::ExistentialQuery{first, bracketed_formula()};
    }
  } else {
    property.body = formula();
  }
  property.span = span_from(first);
  return property;
}

bool ReqPropertyParser::next_is_bracketed_rest(std::size_t ahead) const {
  if (!next_is("[", ahead)) return false;
  for (int depth = 1; depth > 0 && !next_is(Token::Kind::End, ++ahead);)
    depth += static_cast<int>(next_is("[", ahead)) - static_cast<int>(next_is("]", ahead));
  return next_is(";", ahead + 1) || next_is(Token::Kind::End, ahead + 1);
}

bool ReqPropertyParser::next_is_threshold() const {
  const bool compares = next_is("<", 1) || next_is("<=", 1) || next_is(">=", 1) || next_is(">", 1);
  const bool is_element = next_is(Token::Kind::Word, 2) && next_is("]", 5);  // As in `P > limit[0]`.
  return compares && !is_element && next_is_bracketed_rest(3);
}

ast::Expression ReqPropertyParser::bracketed_formula() {
  const Span opener = expect("[");
  ast::Expression inner = formula();
  expect_closing("]", opener);
  return inner;
}

ast::Measure ReqPropertyParser::measure() {
  using Kind = logic::RunMeasure::Kind;
  static const std::map<std::string_view, Kind> kinds{{"mean", Kind::Mean},
                                                      {"max", Kind::Maximum},
                                                      {"min", Kind::Minimum},
                                                      {"final", Kind::Final},
                                                      {"integral", Kind::Integral},
                                                      {"arrival", Kind::HittingTime},
                                                      {"settling", Kind::SettlingTime}};
  const Span opener = expect("[");
  if (!kinds.contains(peek().text))
    reject_expected("mean, max, min, final, integral, arrival or settling",
                    did_you_mean(peek().text, keys_of(kinds)));
  ast::Measure result{kinds.at(take().text())};
  if (accept("<=")) result.bound = amount();
  result.operand = expression();
  expect_closing("]", opener);
  return result;
}

ast::Property ReqPropertyParser::sentence() {
  const Span first = next_span();
  Sentence result;
  scope(result);
  pattern(result);
  return {.span = span_from(first), .body = std::move(result)};
}

void ReqPropertyParser::scope(Sentence& sentence) {
  if (accept("in")) {
    if (next_is(Token::Kind::Word, 1)) accept("mode");
    sentence.scope = Sentence::Scope::InMode;
    sentence.scope_bounds.push_back(mode_name());
  } else if (next_is("after") || next_is("before")) {
    sentence.scope = take().text() == "after" ? Sentence::Scope::After : Sentence::Scope::Before;
    sentence.scope_bounds.push_back(expression());
  } else if (accept("between")) {
    sentence.scope = Sentence::Scope::Between;
    sentence.scope_bounds.push_back(expression());
    expect("and");
    sentence.scope_bounds.push_back(expression());
  } else {
    return;
  }
  expect(",");
}

void ReqPropertyParser::pattern(Sentence& sentence) {
  const auto times = [&] {
    if (accept("for")) sentence.duration = duration();
    if (accept("within")) sentence.within = duration();
    if (!sentence.duration && accept("for")) sentence.duration = duration();
  };
  if (next_is("always") || next_is("never")) {
    sentence.pattern = take().text() == "always" ? Pattern::Always : Pattern::Never;
    sentence.operands.push_back(expression());
  } else if (accept("eventually")) {
    sentence.pattern = Pattern::Eventually;
    sentence.operands.push_back(expression());
    times();
  } else if (accept("whenever")) {
    sentence.pattern = Pattern::Response;
    sentence.operands.push_back(expression());
    expect("then");
    const bool is_open_ended = accept("eventually");
    sentence.operands.push_back(expression());
    times();
    if (is_open_ended && sentence.duration && !sentence.within)
      reject(sentence.duration->span, "this response needs a deadline", "add `within` and a time");
    if (!is_open_ended && !sentence.duration && !sentence.within)
      reject_expected("'within' or 'for' and a time", "with no deadline, write `then eventually`");
  } else if (accept("sequence")) {
    sentence.pattern = Pattern::Sequence;
    do {
      if (sentence.operands.size() == max_sequence_length)
        reject(next_span(), "a sequence is past the limit of 100 modes");
      sentence.operands.push_back(mode_name());
    } while (accept(",") || accept("->"));
    if (sentence.operands.size() < 2) reject_expected("',' and the mode that follows");
    if (accept("within")) sentence.within = duration();
  } else {
    pattern_after_condition(sentence);
  }
}

void ReqPropertyParser::pattern_after_condition(Sentence& sentence) {
  const Span first = next_span();
  sentence.operands.push_back(expression());
  if (accept("settles")) {
    sentence.pattern = Pattern::Settles;
    if (accept("within")) sentence.within = duration();
  } else if (accept("only")) {
    expect("after");
    sentence.pattern = Pattern::Precedence;
    sentence.operands.push_back(expression());
  } else if (accept("holds")) {
    expect("for");
    sentence.pattern = Pattern::Holds;
    sentence.duration = duration();
  } else {
    const std::string near = did_you_mean(first.text(), {"always", "never", "eventually", "whenever",
                                                         "sequence", "after", "before", "between"});
    if (!near.empty()) reject(first, "no sentence begins so", near);
    reject_expected("'settles', 'only after' or 'holds for'",
                    "other sentences begin with always, never, eventually, whenever or sequence");
  }
}

ast::Property ReqPropertyParser::scenario() {
  const Span opener = expect("{");
  ast::Scenario result;
  while (!next_is("}") && !at_end()) {
    if (next_is("then") && !next_is("->", 1)) {
      if (result.events.empty() || result.premise_count > 0)
        reject(next_span(), "`then` stands once, between two events");
      take();
      result.premise_count = result.events.size();
    }
    if (result.events.size() == max_scenario_length)
      reject(next_span(), "a scenario is past the limit of 100 events");
    result.events.push_back(event());
  }
  if (result.events.empty()) reject_expected("a message or a condition");
  expect_closing("}", opener);
  return {.span = span_from(opener), .body = std::move(result)};
}

ast::Event ReqPropertyParser::event() {
  const Span first = next_span();
  ast::Event result;
  if (!next_is("->", 1) && accept("condition")) {
    result.value = expression();
  } else {
    if (!next_is("->", 1))
      reject_expected("a message or a condition",
                      "as in `lifter -> window : motor(Up);` or `condition height > 0;`");
    result.from = expect_name("an instance");
    take();
    result.to = expect_name("an instance");
    expect(":");
    result.port = expect_name("a port");
    if (next_is("(")) {
      const Span opener = take();
      result.value = expression();
      expect_closing(")", opener);
    }
  }
  result.span = span_from(first);
  const Span timing = next_span();
  if (!result.is_message() && accept("for")) result.duration = duration();
  if (accept("after")) result.after = duration();
  if (accept("within")) result.within = duration();
  if (result.duration || result.after || result.within) result.timing = span_from(timing);
  expect(";");
  return result;
}

ast::Expression ReqPropertyParser::mode_name() {
  return {ast::Expression::Kind::Name, expect_name("a mode")};
}

}  // namespace assay::req
