#include "kernel/frontends/prism/parsed_property.h"

#include <fmt/format.h>

#include <utility>

#include "kernel/frontends/prism/grammar.h"
#include "kernel/frontends/prism/parse.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::prism {
namespace {

using ast::Expression;
using logic::FilterOperator;

constexpr int max_expansions = 1000;

/// Returns `P=? [ (a) & (b) ] / P=? [ b ]` for `P=? [ a || b ]`. It has a text of its own, which names its
/// terms.
Expression quotient_for(const ast::Query& conditional) {
  const std::string event = syntax::to_single_line(conditional.operand.span, property_grammar());
  const std::string condition = syntax::to_single_line(conditional.condition->span, property_grammar());
  const std::string text = fmt::format("P=? [ ({0}) & ({1}) ] / P=? [ {1} ]", event, condition);
  return parse_properties(whole_span({"conditional query", text})).properties.front().body;
}

class PropertyResolver {
 public:
  explicit PropertyResolver(const PropertyContext& context) : context_(context) {}

  ParsedPrismProperty read(const Expression& body) && {
    result_.body = body;
    resolve(result_.body, false);
    if (ast::is_temporal(result_.body))
      reject(body.span, "expected a query", "write P=? [ ... ] or R=? [ ... ]");
    return std::move(result_);
  }

 private:
  void resolve(Expression& part, bool prefers_labels) {
    const syntax::NestingGuard nesting(depth_, part.span);
    const std::string_view word = part.tokens.empty() ? "" : part.tokens.front().text();
    if (part.kind == Expression::Kind::Quoted && context_.named.contains(word) &&
        !(prefers_labels && context_.labels.contains(word))) {
      count_expansion(part.span);
      const ast::Property& referred = *context_.named.at(word);
      if (referred.error) throw InputError(*referred.error);
      part = referred.body;
      resolve(part, false);
    } else if (part.kind == Expression::Kind::Query && word == "filter") {
      ast::Filter filter = parse_filter(part.span);
      resolve(filter.operand, prefers_labels);
      add_filter(part.span, std::move(filter));
    } else if (part.kind == Expression::Kind::Query) {
      resolve_query(part);
    } else {
      for (Expression& operand : part.operands) resolve(operand, prefers_labels);
    }
  }

  void resolve_query(Expression& part) {
    ast::Query query = parse_query(part.span, false);
    std::optional<ast::Filter> filter = std::exchange(query.filter, std::nullopt);
    if (query.condition) {
      part = expand_conditional(query);
    } else {
      add_query(part.span, std::move(query));
    }
    if (!filter) return;
    const Span braces = filter->span;
    filter->operand = std::exchange(part, {Expression::Kind::Query, braces});
    add_filter(braces, std::move(*filter));
  }

  Expression expand_conditional(const ast::Query& query) {
    if (context_.has_nondeterminism)
      reject(query.span, "conditional probabilities are not supported in a model with nondeterminism");
    count_expansion(query.span);
    Expression quotient = quotient_for(query);
    ast::Query joint = parse_query(quotient.operands.front().span, false);
    ast::Query given = parse_query(quotient.operands.back().span, false);
    // With the operands as they were written, errors point into the user's text.
    joint.operand.operands = {query.operand, *query.condition};
    given.operand = *query.condition;
    add_query(quotient.operands.front().span, std::move(joint));
    add_query(quotient.operands.back().span, std::move(given));
    quotient.span = query.span;
    if (!query.bound) return quotient;
    return {Expression::Kind::Chain, query.span, {query.relation}, {std::move(quotient), *query.bound}};
  }

  void add_query(const Span& span, ast::Query query) {
    resolve(query.operand, true);
    result_.operators.emplace(span.text().data(), std::move(query));
  }

  void add_filter(const Span& span, ast::Filter filter) {
    operator_of(filter);
    if (filter.states) resolve(*filter.states, true);
    result_.operators.emplace(span.text().data(), std::move(filter));
  }

  void count_expansion(const Span& span) {
    if (++expansions_ > max_expansions) reject(span, "this property rests on itself, or on too many others");
  }

  const PropertyContext& context_;
  ParsedPrismProperty result_{};
  int depth_ = 0, expansions_ = 0;
};

/// The property must be one query, or a formula without any.
ast::Query query_to_verify(const Expression& body) {
  if (body.kind != Expression::Kind::Query) {
    for_each_subexpression(body, [&](const Expression& part) {
      if (part.kind == Expression::Kind::Query)
        reject(body.span, "only check takes an expression over queries", "ask each query by itself");
    });
    return {.kind = ast::Query::Kind::Probability,
            .operator_token = body.span,
            .operand = body,
            .quantifier = logic::Quantifier::ForAll,
            .span = body.span};
  }
  ast::Query query = parse_query(body.span, true);
  if (query.filter && !is_over_initial_states(*query.filter))
    reject(query.filter->span, "only check takes a filter");
  if (query.condition) reject(query.span, "only check takes a conditional probability");
  return query;
}

}  // namespace

const ParsedPrismProperty::Operator* ParsedPrismProperty::find(const Expression& expression) const {
  const auto found = operators.find(expression.span.text().data());
  return expression.kind == Expression::Kind::Query && found != operators.end() ? &found->second : nullptr;
}

ParsedPrismProperty resolve_property(const ast::Property& property, const PropertyContext& context) {
  if (property.error) throw InputError(*property.error);
  if (!context.is_exhaustive) return PropertyResolver(context).read(property.body);
  const Span& span = property.body.span;
  return {{Expression::Kind::Query, span}, {{span.text().data(), query_to_verify(property.body)}}};
}

bool is_over_initial_states(const ast::Filter& filter) {
  return filter.states && filter.states->span.text() == R"("init")";
}

FilterOperator operator_of(const ast::Filter& filter) {
  using enum FilterOperator;
  // The name of `{states}` without min or max is its closing brace.
  static const std::map<std::string_view, FilterOperator> filters{
      {"min", Minimum}, {"max", Maximum}, {"avg", Mean}, {"sum", Sum},     {"+", Sum},
      {"first", First}, {"forall", All},  {"&", All},    {"exists", Any},  {"|", Any},
      {"count", Count}, {"state", State}, {"}", State},  {"print", Print}, {"printall", PrintAll}};
  if (filters.contains(filter.name.text())) return filters.at(filter.name.text());
  reject(filter.name, fmt::format("the filter '{}' is not supported", filter.name.text()),
         "use min, max, avg, sum, first, forall, exists, count, state, print or printall");
}

}  // namespace assay::prism
