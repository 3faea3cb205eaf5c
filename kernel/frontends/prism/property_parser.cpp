#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/frontends/prism/declaration_parser.h"
#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/option.h"

// Parsing has two passes. The first only splits a file into properties and skips the text of their queries,
// so an unsupported query does not prevent checking the others. The second parses the chosen properties.

namespace assay::prism {
namespace {

using syntax::Expression;
using syntax::Token;
using ExpressionKind = Expression::Kind;
using WordList = std::initializer_list<std::string_view>;

class PrismPropertyParser : public DeclarationParser {
 public:
  using DeclarationParser::DeclarationParser;

  ast::Properties file() {
    ast::Properties result;
    while (!at_end()) {
      if (accept(";") || accept_declaration(result.declarations)) continue;
      ast::Property property;
      if (next_is(Token::Kind::Quoted) && next_is(":", 1)) {
        property.name = expect_quoted("a name");
        take();
      }
      property.body = expression();
      result.properties.push_back(std::move(property));
    }
    return result;
  }

  ast::Query query(bool is_exhaustive) {
    ast::Query result{.kind = ast::Query::Kind::Probability, .operator_token = next_span()};

    if (next_is("A") || next_is("E")) {
      if (!is_exhaustive)
        reject(next_span(), "the path quantifiers A and E are not supported in a simulation",
               "use assay verify");
      result.quantifier = take().text() == "A" ? logic::Quantifier::ForAll : logic::Quantifier::Exists;
      return with_brackets(std::move(result), false);
    }
    if (next_is("filter")) reject(next_span(), "only check takes a filter");
    if (next_is("multi")) reject(next_span(), "multi-objective queries are not supported");
    const bool is_reward = take().text().starts_with('R');
    if (result.operator_token.text().starts_with('S')) result.kind = ast::Query::Kind::LongRunProbability;
    if (is_reward && next_is("{")) {
      const Span opener = take();
      result.reward_structure = expression();
      expect_closing("}", opener);
    }
    const std::string_view ending =
        next_is("min") || next_is("max") ? take().text() : result.operator_token.text().substr(1);
    if (!ending.empty()) result.optimum = ending == "min" ? Optimum::Minimum : Optimum::Maximum;
    if (next_is_one_of({"<", "<=", ">=", ">"})) {
      result.relation = take();
      result.bound = operator_expression(additive_precedence);
    } else {
      expect("=");
      expect("?");
    }
    return with_brackets(std::move(result), is_reward);
  }

  ast::Query with_brackets(ast::Query result, bool is_reward) {
    const Span opener = expect("[");
    if (is_reward) {
      reward_path(result);
    } else {
      result.operand = expression();
    }
    if (accept("{")) {
      expect_initial_states();
      result.filter = expect("}");
      if (accept("{")) {
        if (!next_is_one_of({"min", "max"})) reject_expected("min or max");
        result.filter = take();
        expect("}");
      }
    }
    expect_closing("]", opener);
    result.span = span_from(result.operator_token);
    return result;
  }

  ast::Filter filter() {
    take();
    const Span opener = expect("(");
    ast::Filter result{take()};
    expect(",");
    result.operand = expression();
    accept(",");
    expect_initial_states();
    expect_closing(")", opener);
    return result;
  }

  Expression expression() override {
    Expression left = DeclarationParser::expression();
    // After a query, `R` begins the next property and is not the release operator.
    if (!next_is_one_of({"U", "W", "R"}) || (left.kind == ExpressionKind::Query && next_is("R"))) return left;
    const Span first = left.span;
    Expression result = temporal();
    result.operands.insert(result.operands.begin(), std::move(left));
    result.span = span_from(first);
    return result;
  }

 protected:
  Expression primary() override {
    if (next_is_one_of({"X", "F", "G"})) return temporal();
    if (next_is_one_of({"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S", "A", "E", "filter"}) ||
        (next_is("multi") && next_is("(", 1)) ||
        (next_is_one_of({"Smin", "Smax"}) && next_is("=", 1) && next_is("?", 2))) {
      return unparsed_query();
    }
    // In `F<=T (x=1)`, T is not a function.
    if (in_bound_ && next_is_name() && !next_is_any(grammar().functions))
      return {ExpressionKind::Name, take()};
    return DeclarationParser::primary();
  }

 private:
  bool next_is_one_of(WordList words) const { return next_is_any({words.begin(), words.end()}); }

  void expect_initial_states() {
    const Span first = next_span();
    if (!next_is(")") && expression().span.text() == R"("init")") return;
    reject(first, "only a filter over the initial states is supported, since runs begin there",
           R"(filter over "init", and let an init block say which states those are)");
  }

  /// Parses a temporal operator, its bound and its right operand.
  Expression temporal() {
    Expression result{.kind = ExpressionKind::Temporal, .tokens = {take()}};
    if (next_is("{") || next_is("^")) reject(next_span(), "reward-bounded path formulas are not supported");
    if (next_is("[")) {
      result.tokens.push_back(take());
      result.bounds.push_back(expression());
      expect(",");
      result.bounds.push_back(expression());
      expect_closing("]", result.tokens.back());
    } else if (next_is_one_of({"<", "<=", ">=", ">", "="})) {
      result.tokens.push_back(take());
      in_bound_ = true;
      result.bounds.push_back(operator_expression(additive_precedence));
      in_bound_ = false;
    }
    result.operands.push_back(DeclarationParser::expression());
    result.span = span_from(result.tokens.front());
    return result;
  }

  void reward_path(ast::Query& query) {
    if (accept("S")) {
      query.kind = ast::Query::Kind::LongRunReward;
      query.operand = {ExpressionKind::Boolean, query.operator_token};
      return;
    }
    if (next_is("C") && next_is("]", 1)) {
      reject(next_span(), "total rewards (C without a bound) are not supported", "give a time, as in C<=100");
    }
    if (accept("C")) {
      query.kind = ast::Query::Kind::Cumulative;
      expect("<=");
    } else if (accept("I")) {
      query.kind = ast::Query::Kind::Instantaneous;
      expect("=");
    } else if (accept("F")) {
      query.kind = ast::Query::Kind::Reachability;
      if (next_is_one_of({"<", "<=", ">=", ">", "=", "["}))
        reject(next_span(), "a bound on the F of a reward is not supported");
    } else {
      reject(next_span(), "rewards over this kind of path are not supported", "use F goal, C<=t or I=t");
    }
    query.operand = expression();
  }

  Expression unparsed_query() {
    const Span head = take();
    const bool is_call = head.text() == "filter" || head.text() == "multi";
    const std::string_view open = is_call ? "(" : "[";
    const std::string_view closer = is_call ? ")" : "]";
    while (!at_end() && !next_is(open) && !next_is(";")) take();
    const Span opener = expect(open);
    for (int depth = 0; !at_end() && !next_is(";") && (depth > 0 || !next_is(closer)); take()) {
      depth += static_cast<int>(next_is(open)) - static_cast<int>(next_is(closer));
    }
    expect_closing(closer, opener);
    return {ExpressionKind::Query, span_from(head), {head}};
  }

  bool in_bound_ = false;
};

}  // namespace

ast::Properties parse_properties(const Span& text) { return PrismPropertyParser(text).file(); }

std::vector<frontends::ConstantSetting> parse_settings(const std::vector<std::string>& texts) {
  std::vector<frontends::ConstantSetting> settings;
  for (const std::string& text : texts) {
    DeclarationParser parser(whole_span({name_of(Option::Const), text}));
    std::ranges::move(frontends::parse_settings(parser), std::back_inserter(settings));
  }
  return settings;
}

ast::Expression parse_importance(const std::string& text) {
  DeclarationParser parser(whole_span({name_of(Option::Importance), text}));
  Expression importance = parser.expression();
  if (!parser.at_end()) parser.reject_expected("an operator");
  return importance;
}

ast::Query parse_query(const Span& text, bool is_exhaustive) {
  return PrismPropertyParser(text).query(is_exhaustive);
}

ast::Filter parse_filter(const Span& text) { return PrismPropertyParser(text).filter(); }

}  // namespace assay::prism
