#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/frontends/prism/declaration_parser.h"
#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/option.h"

// Parsing has two passes. The first only splits a file into properties. It skips the text of their queries,
// and keeps a syntax error with its property, so that the others can still be checked. The second parses the
// queries of the chosen properties.

namespace assay::prism {
namespace {

using syntax::Expression;
using syntax::Token;
using ExpressionKind = Expression::Kind;
using WordList = std::initializer_list<std::string_view>;

constexpr auto relations = std::to_array<std::string_view>({"<", "<=", ">=", ">"});
/// These begin a query only if the rest of one follows, since they are not reserved.
constexpr auto unreserved_operators =
    std::to_array<std::string_view>({"Smin", "Smax", "LRA", "LRAmin", "LRAmax", "T", "Tmin", "Tmax"});

bool is_one_of(std::string_view text, std::span<const std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

/// Returns 1 for an opening bracket, -1 for a closing one, and otherwise 0.
int depth_change(const Token& token) {
  if (token.kind != Token::Kind::Symbol) return 0;
  return static_cast<int>(token.text.find_first_of("([{") == 0) -
         static_cast<int>(token.text.find_first_of(")]}") == 0);
}

class PrismPropertyParser : public DeclarationParser {
 public:
  using DeclarationParser::DeclarationParser;

  ast::Properties file() {
    ast::Properties result;
    while (!at_end()) {
      if (!accept(";") && !accept_strict_declaration(result.declarations))
        result.properties.push_back(property());
    }
    return result;
  }

  /// `is_exhaustive` says that the query is for `verify`, which examines all runs, and not for `check`.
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
    if (next_is("quantile")) reject(next_span(), "quantile queries are not supported");
    const std::string_view word = take().text();
    const bool is_reward = word.starts_with('R');
    result.is_time = word.starts_with('T');
    if (word.starts_with('S') || word.starts_with("LRA")) result.kind = ast::Query::Kind::LongRunProbability;
    if (is_reward && next_is("{")) result.reward_structure = in_braces();
    if (is_reward && next_is("/")) reject(next_span(), "ratios of rewards are not supported");
    const std::string_view ending = next_is("min") || next_is("max") ? take().text() : word;
    if (ending.ends_with("min")) result.optimum = Optimum::Minimum;
    if (ending.ends_with("max")) result.optimum = Optimum::Maximum;
    if (next_is_any(relations)) {
      result.relation = take();
      result.bound = operator_expression(additive_precedence);
    } else {
      expect("=");
      expect("?");
    }
    const bool has_reward_path = is_reward || result.is_time;
    return with_brackets(std::move(result), has_reward_path);
  }

  ast::Filter filter() {
    const Span first = take();
    const Span opener = expect("(");
    ast::Filter result{take()};
    expect(",");
    result.operand = expression();
    if (accept(",")) result.states = expression();
    expect_closing(")", opener);
    result.span = span_from(first);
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
    if (next_is("<<")) reject(next_span(), "queries about games, which name a coalition, are not supported");
    if (next_is_one_of({"P", "Pmin", "Pmax", "R", "Rmin", "Rmax", "S", "A", "E"}) ||
        next_is_call_of_query() || (next_is_any(unreserved_operators) && is_rest_of_query(1))) {
      return unparsed_query();
    }
    // In `F<=T (x=1)`, T is not a function.
    if (in_bound_ && next_is_name() && !next_is_any(grammar().functions))
      return {ExpressionKind::Name, take()};
    return DeclarationParser::primary();
  }

 private:
  bool next_is_one_of(WordList words) const { return next_is_any({words.begin(), words.end()}); }

  bool next_is_call_of_query() const {
    return next_is("filter") || (next_is_one_of({"multi", "quantile"}) && next_is("(", 1));
  }

  /// Whether the tokens from `ahead` on are `=?`, or a threshold and then an opening square bracket.
  bool is_rest_of_query(std::size_t ahead) const {
    if (next_is("min", ahead) || next_is("max", ahead)) ++ahead;
    if (next_is("=", ahead)) return next_is("?", ahead + 1);
    if (!is_one_of(peek(ahead).text, relations)) return false;
    const auto is_arithmetic = [&](const Token& token) {
      if (token.kind == Token::Kind::Symbol)
        return token.text.find_first_not_of("+-*/^()") == std::string_view::npos;
      return token.kind != Token::Kind::End && !is_one_of(token.text, grammar().keywords);
    };
    for (++ahead; is_arithmetic(peek(ahead));) ++ahead;
    return next_is("[", ahead);
  }

  bool next_is_property_name() const { return next_is(Token::Kind::Quoted) && next_is(":", 1); }

  bool next_begins_line() const {
    return end_of_previous().through(next_span()).text().find_first_of("\r\n") != std::string_view::npos;
  }

  /// The first pass tolerates bad tokens. In a text that has one, it is the best explanation of an error.
  static void reject_bad_tokens(const Span& text) { syntax::tokenize(text, prism::grammar()); }

  /// Reads a declaration of a constant, formula or label, if one follows. If that fails, a bad token is
  /// blamed first.
  bool accept_strict_declaration(ast::Declarations& into) {
    const Span first = next_span();
    try {
      return accept_declaration(into);
    } catch (const InputError&) {
      reject_bad_tokens({first.source, first.begin, first.source->text.size()});
      throw;
    }
  }

  ast::Property property() {
    ast::Property result;
    if (next_is_property_name()) {
      result.name = expect_quoted("a name");
      take();
      if (at_end() || next_is(";")) reject_expected("an expression");
    }
    const Span first = next_span();
    in_bound_ = false;
    try {
      result.body = expression();
      const bool may_begin_another = !next_is(Token::Kind::Symbol) || next_is_one_of({";", "(", "!", "<<"});
      if (!may_begin_another && !next_begins_line()) reject_expected("an operator or ';'");
    } catch (const InputError& error) {
      result.body = {ExpressionKind::Query, skip_rest_of_property(first)};
      Diagnostics bad_tokens;
      bad_tokens.attempt([&] { reject_bad_tokens(result.body.span); });
      result.error = bad_tokens.found().empty() ? error : InputError(bad_tokens.found());
    }
    return result;
  }

  /// The property ends at a semicolon, or with a line at whose end no bracket is open, or before a line that
  /// begins with a name. Returns the span of the whole property.
  Span skip_rest_of_property(const Span& first) {
    if (next_span().begin == first.begin) take();
    int depth = 0;
    for (const Token& token : syntax::tokenize(span_from(first), grammar())) depth += depth_change(token);
    while (!at_end() && !next_is(";")) {
      if (next_begins_line() && (depth <= 0 || next_is_property_name())) break;
      depth += depth_change(peek());
      take();
    }
    return span_from(first);
  }

  ast::Query with_brackets(ast::Query result, bool has_reward_path) {
    const Span opener = expect("[");
    if (const std::size_t length = tokens_before_condition(); length > 0) {
      conditional_path(result, length, has_reward_path);
    } else if (has_reward_path) {
      reward_path(result);
    } else {
      result.operand = expression();
    }
    if (next_is("{")) result.filter = filter_in_braces();
    expect_closing("]", opener);
    result.span = span_from(result.operator_token);
    return result;
  }

  /// Returns the number of tokens before the `||` of a conditional query, or 0 if there is none. Between
  /// conditions on the state, `||` is more likely a slip for `|`, so a temporal operator must follow it.
  std::size_t tokens_before_condition() const {
    constexpr auto temporal_operators = std::to_array<std::string_view>({"X", "F", "G", "U", "W", "R"});
    std::size_t bars = 0;
    int depth = 0;
    for (std::size_t ahead = 0; depth >= 0 && !next_is(Token::Kind::End, ahead); ++ahead) {
      if (bars == 0 && depth == 0 && next_is("|", ahead) && next_is("|", ahead + 1)) bars = ahead;
      if (bars > 0 && is_one_of(peek(ahead).text, temporal_operators)) return bars;
      depth += depth_change(peek(ahead));
    }
    return 0;
  }

  void conditional_path(ast::Query& query, std::size_t length, bool has_reward_path) {
    const Span first = next_span();
    for (std::size_t i = 0; i < length; ++i) take();
    PrismPropertyParser event(span_from(first));
    const Span bars = take();
    take();
    if (has_reward_path || query.kind != ast::Query::Kind::Probability)
      reject(span_from(bars), "conditional rewards and long-run values are not supported");
    query.operand = event.expression();
    if (!event.at_end()) event.reject_expected("'||'");
    query.condition = expression();
  }

  Expression in_braces() {
    const Span opener = expect("{");
    Expression content = expression();
    expect_closing("}", opener);
    return content;
  }

  ast::Filter filter_in_braces() {
    const Span opener = take();
    ast::Filter result{.states = expression()};
    result.name = expect("}");
    if (accept("{")) {
      if (!next_is_one_of({"min", "max"})) reject_expected("min or max");
      result.name = take();
      expect("}");
    }
    if (next_is("{"))
      reject(next_span(), "the filter 'range' is not supported", "ask for {min} and {max} separately");
    result.span = span_from(opener);
    return result;
  }

  /// Parses a temporal operator, its bounds and its right operand.
  Expression temporal() {
    Expression result{.kind = ExpressionKind::Temporal, .tokens = {take()}};
    if (next_is("^"))
      reject(next_span(), "this spelling of reward bounds is not supported", R"(write F{"name"}<=5)");
    std::vector<Expression> times;
    do {
      if (next_is("{")) {
        result.bounds.push_back(reward_bound());
      } else if (!times.empty() || !accept_bound(result.tokens, times)) {
        break;
      }
    } while (accept(","));
    std::ranges::move(times, std::back_inserter(result.bounds));
    result.operands.push_back(DeclarationParser::expression());
    result.span = span_from(result.tokens.front());
    return result;
  }

  Expression reward_bound() {
    const Span first = next_span();
    Expression result{.kind = ExpressionKind::List, .operands = {in_braces()}};
    if (!accept_bound(result.tokens, result.operands)) reject_expected("a bound on this reward, such as <=5");
    result.span = span_from(first);
    return result;
  }

  /// Parses a bound such as `<=5` or `[1,2]` if one comes next, and appends its first token and its ends.
  bool accept_bound(std::vector<Span>& tokens, std::vector<Expression>& ends) {
    if (next_is("[")) {
      tokens.push_back(take());
      ends.push_back(expression());
      expect(",");
      ends.push_back(expression());
      expect_closing("]", tokens.back());
      return true;
    }
    if (!next_is_any(relations) && !next_is("=")) return false;
    tokens.push_back(take());
    in_bound_ = true;
    ends.push_back(operator_expression(additive_precedence));
    in_bound_ = false;
    return true;
  }

  void reward_path(ast::Query& query) {
    using enum ast::Query::Kind;
    const Span first = next_span();
    if (next_is_one_of({"S", "LRA", "C"}) && (next_is("]", 1) || next_is("{", 1))) {
      query.kind = take().text() == "C" ? Total : LongRunReward;
      query.operand = {ExpressionKind::Boolean, query.operator_token};
    } else if (next_is_one_of({"C", "I"})) {
      query.kind = take().text() == "C" ? Cumulative : Instantaneous;
      expect(query.kind == Cumulative ? "<=" : "=");
      query.operand = expression();
    } else {
      Expression path = expression();
      if (!ast::is_temporal(path))
        reject(first, "rewards over this kind of path are not supported", "use F goal, C, C<=t, I=t or S");
      const bool has_goal = path.tokens.size() == 1 && path.tokens.front().text() == "F" &&
                            path.bounds.empty() && !ast::is_temporal(path.operands.front());
      query.kind = has_goal ? Reachability : CoSafe;
      query.operand = std::move(has_goal ? path.operands.front() : path);
    }
  }

  Expression unparsed_query() {
    const bool is_call = next_is_call_of_query();
    const Span head = take();
    const std::string_view open = is_call ? "(" : "[";
    const std::string_view closer = is_call ? ")" : "]";
    while (!at_end() && !next_is(open) && !next_is(";") && !next_is_property_name()) take();
    const Span opener = expect(open);
    bool may_be_in_conditional = false;  // In `c ? "a" : "b"`, a label looks like the name of a property.
    for (int depth = 0; !at_end() && !next_is(";") && (depth > 0 || !next_is(closer)); take()) {
      may_be_in_conditional = may_be_in_conditional || next_is("?");
      if (!may_be_in_conditional && next_is_property_name() && next_begins_line())
        reject(opener, fmt::format("this '{}' is never closed", open));
      depth += static_cast<int>(next_is(open)) - static_cast<int>(next_is(closer));
    }
    expect_closing(closer, opener);
    return {ExpressionKind::Query, span_from(head), {head}};
  }

  bool in_bound_ = false;
};

}  // namespace

ast::Properties parse_properties(const Span& text) {
  return PrismPropertyParser(text, property_grammar()).file();
}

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
