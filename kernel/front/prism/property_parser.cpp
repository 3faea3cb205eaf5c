#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/base/diagnostic.h"
#include "kernel/front/prism/declaration_parser.h"
#include "kernel/front/prism/grammar.h"
#include "kernel/front/prism/parse.h"

// Parsing has two passes. The first only splits a file into properties and skips the text of their queries,
// so an unsupported query does not prevent checking the others. The second parses the chosen properties.

namespace assay::prism {
namespace {

using syntax::Expression;
using syntax::Token;
using Kind = Expression::Kind;
using Words = std::initializer_list<std::string_view>;

class PropertyParser : public DeclarationParser {
 public:
  using DeclarationParser::DeclarationParser;

  ast::Properties file() {
    ast::Properties result;
    while (!at_end()) {
      if (accept(";") || accept_declaration(result.declarations)) continue;
      ast::Property property;
      if (sees(Token::Kind::Quoted) && sees(":", 1)) {
        property.name = expect_quoted("a name");
        take();
      }
      property.body = expression();
      result.properties.push_back(std::move(property));
    }
    return result;
  }

  ast::Query query(bool is_exhaustive) {
    ast::Query result{.kind = ast::Query::Kind::Probability, .head = here()};

    if (sees("A") || sees("E")) {
      if (!is_exhaustive)
        reject(here(), "the path quantifiers A and E are not supported in a simulation", "use assay verify");
      result.quantifier = take().text() == "A" ? logic::Quantifier::Every : logic::Quantifier::Some;
      return with_brackets(std::move(result), false);
    }
    if (sees("filter")) reject(here(), "only check takes a filter");
    if (sees("multi")) reject(here(), "multi-objective queries are not supported");
    const bool is_reward = take().text().starts_with('R');
    if (result.head.text().starts_with('S')) result.kind = ast::Query::Kind::LongRunShare;
    if (is_reward && sees("{")) {
      const Span opener = take();
      result.structure = expression();
      close("}", opener);
    }
    const std::string_view ending = sees("min") || sees("max") ? take().text() : result.head.text().substr(1);
    if (!ending.empty()) result.optimum = ending == "min" ? Optimum::Minimum : Optimum::Maximum;
    if (sees_one_of({"<", "<=", ">=", ">"})) {
      result.relation = take();
      result.bound = operation(additive_power);
    } else {
      expect("=");
      expect("?");
    }
    return with_brackets(std::move(result), is_reward);
  }

  ast::Query with_brackets(ast::Query result, bool is_reward) {
    const Span opener = expect("[");
    if (is_reward) {
      reward_extent(result);
    } else {
      result.operand = expression();
    }
    if (accept("{")) {
      expect_initial_states();
      result.filter = expect("}");
      if (accept("{")) {
        if (!sees_one_of({"min", "max"})) expected("min or max");
        result.filter = take();
        expect("}");
      }
    }
    close("]", opener);
    result.span = since(result.head);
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
    close(")", opener);
    return result;
  }

  Expression expression() override {
    Expression left = DeclarationParser::expression();
    // After a query, `R` begins the next property and is not the release operator.
    if (!sees_one_of({"U", "W", "R"}) || (left.kind == Kind::Query && sees("R"))) return left;
    const Span first = left.span;
    Expression result = temporal();
    result.operands.insert(result.operands.begin(), std::move(left));
    result.span = since(first);
    return result;
  }

 protected:
  Expression primary() override {
    if (sees_one_of({"X", "F", "G"})) return temporal();
    if (sees_one_of({"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S", "A", "E", "filter"}) ||
        (sees("multi") && sees("(", 1)) || (sees_one_of({"Smin", "Smax"}) && sees("=", 1) && sees("?", 2))) {
      return unread_query();
    }
    // In `F<=T (x=1)`, T is not a function.
    if (in_bound_ && sees_name() && !sees_any(grammar().functions)) return {Kind::Name, take()};
    return DeclarationParser::primary();
  }

 private:
  bool sees_one_of(Words words) const { return sees_any({words.begin(), words.end()}); }

  void expect_initial_states() {
    const Span first = here();
    if (!sees(")") && expression().span.text() == R"("init")") return;
    reject(first, "only a filter over the initial states is supported, since runs begin there",
           R"(filter over "init", and let an init block say which states those are)");
  }

  /// Parses a temporal operator, its bound and its right operand.
  Expression temporal() {
    Expression result{.kind = Kind::Temporal, .marks = {take()}};
    if (sees("{") || sees("^")) reject(here(), "reward-bounded path formulas are not supported");
    if (sees("[")) {
      result.marks.push_back(take());
      result.bounds.push_back(expression());
      expect(",");
      result.bounds.push_back(expression());
      close("]", result.marks.back());
    } else if (sees_one_of({"<", "<=", ">=", ">", "="})) {
      result.marks.push_back(take());
      in_bound_ = true;
      result.bounds.push_back(operation(additive_power));
      in_bound_ = false;
    }
    result.operands.push_back(DeclarationParser::expression());
    result.span = since(result.marks.front());
    return result;
  }

  void reward_extent(ast::Query& query) {
    if (accept("S")) {
      query.kind = ast::Query::Kind::LongRunReward;
      query.operand = {Kind::Boolean, query.head};
      return;
    }
    if (sees("C") && sees("]", 1)) {
      reject(here(), "total rewards (C without a bound) are not supported", "give a time, as in C<=100");
    }
    if (accept("C")) {
      query.kind = ast::Query::Kind::Cumulative;
      expect("<=");
    } else if (accept("I")) {
      query.kind = ast::Query::Kind::Instant;
      expect("=");
    } else if (accept("F")) {
      query.kind = ast::Query::Kind::Reach;
      if (sees_one_of({"<", "<=", ">=", ">", "=", "["}))
        reject(here(), "a bound on the F of a reward is not supported");
    } else {
      reject(here(), "rewards over this kind of path are not supported", "use F goal, C<=t or I=t");
    }
    query.operand = expression();
  }

  Expression unread_query() {
    const Span head = take();
    const bool is_call = head.text() == "filter" || head.text() == "multi";
    const std::string_view open = is_call ? "(" : "[";
    const std::string_view closer = is_call ? ")" : "]";
    while (!at_end() && !sees(open) && !sees(";")) take();
    const Span opener = expect(open);
    for (int depth = 0; !at_end() && !sees(";") && (depth > 0 || !sees(closer)); take()) {
      depth += static_cast<int>(sees(open)) - static_cast<int>(sees(closer));
    }
    close(closer, opener);
    return {Kind::Query, since(head), {head}};
  }

  bool in_bound_ = false;
};

}  // namespace

ast::Properties parse_properties(const Span& text) { return PropertyParser(text).file(); }

std::vector<front::Setting> parse_settings(const std::vector<std::string>& texts) {
  std::vector<front::Setting> settings;
  for (const std::string& text : texts) {
    DeclarationParser parser(whole({"--const", text}));
    std::ranges::move(front::parse_settings(parser), std::back_inserter(settings));
  }
  return settings;
}

ast::Expression parse_importance(const std::string& text) {
  DeclarationParser parser(whole({"--importance", text}));
  Expression importance = parser.expression();
  if (!parser.at_end()) parser.expected("an operator");
  return importance;
}

ast::Query parse_query(const Span& text, bool is_exhaustive) {
  return PropertyParser(text).query(is_exhaustive);
}

ast::Filter parse_filter(const Span& text) { return PropertyParser(text).filter(); }

}  // namespace assay::prism
