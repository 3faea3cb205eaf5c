#include "kernel/frontends/prism/parsed_property.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/prism/parse.h"
#include "kernel/support/syntax/nesting_guard.h"

namespace assay::prism {
namespace {

using ast::Expression;
using logic::FilterOperator;

constexpr int max_expansions = 1000;

/// Returns `None` for a filter that expects exactly one state. "}" is `{"init"}` without min or max.
FilterOperator filter_named(const Span& name) {
  static const std::map<std::string_view, FilterOperator> filters{
      {"min", FilterOperator::Minimum}, {"max", FilterOperator::Maximum}, {"avg", FilterOperator::Mean},
      {"sum", FilterOperator::Sum},     {"+", FilterOperator::Sum},       {"first", FilterOperator::First},
      {"forall", FilterOperator::All},  {"&", FilterOperator::All},       {"exists", FilterOperator::Any},
      {"|", FilterOperator::Any},       {"count", FilterOperator::Count}, {"state", FilterOperator::None},
      {"}", FilterOperator::None}};
  if (filters.contains(name.text())) return filters.at(name.text());
  reject(
      name, fmt::format("the filter '{}' is not supported", name.text()),
      "use min, max, avg, sum, first, forall, exists, count or state, or no filter for each initial state");
}

class PropertyResolver {
 public:
  explicit PropertyResolver(const NamedProperties& named) : named_(named) {}

  ParsedPrismProperty read(const Expression& body) && {
    result_.body = body;
    resolve(result_.body, true);
    if (result_.queries.empty()) reject(body.span, "expected a query", "write P=? [ ... ] or R=? [ ... ]");
    return std::move(result_);
  }

 private:
  void resolve(Expression& part, bool is_whole) {
    const syntax::NestingGuard nesting(depth_, part.span);
    const std::string_view word = part.tokens.empty() ? "" : part.tokens.front().text();
    if (part.kind == Expression::Kind::Quoted && named_.contains(word)) {
      if (++expansions_ > max_expansions)
        reject(part.span, "this property rests on itself, or on too many others");
      part = named_.at(word)->body;
      resolve(part, is_whole);
    } else if (part.kind == Expression::Kind::Query && word == "filter") {
      ast::Filter filter = parse_filter(part.span);
      record_filter(filter.name, is_whole);
      part = std::move(filter.operand);
      resolve(part, false);
    } else if (part.kind == Expression::Kind::Query) {
      add(parse_query(part.span, false), is_whole);
    } else {
      for (Expression& operand : part.operands) resolve(operand, false);
    }
  }

  void add(ast::Query query, bool is_whole) {
    if (query.filter) record_filter(*query.filter, is_whole);
    const auto is_same_query = [&](const ast::Query& other) {
      return other.span.text().data() == query.span.text().data();
    };
    if (std::ranges::none_of(result_.queries, is_same_query)) result_.queries.push_back(std::move(query));
  }

  void record_filter(const Span& filter, bool is_whole) {
    if (!is_whole && filter.text() == "count")
      reject(filter, "count is supported only around a whole property");
    filter_named(filter);
    (is_whole ? result_.filter : result_.inner_filter) = filter;
  }

  const NamedProperties& named_;
  ParsedPrismProperty result_{};
  int depth_ = 0, expansions_ = 0;
};

}  // namespace

FilterOperator ParsedPrismProperty::filter_for(bool has_several_initial_states) const {
  if (inner_filter && has_several_initial_states)
    reject(*inner_filter, "with several initial states, a filter is supported only around a whole property");
  const FilterOperator written = filter ? filter_named(*filter) : FilterOperator::None;
  if (filter && written == FilterOperator::None && has_several_initial_states)
    reject(*filter, "this filter needs one state, but there are several initial ones",
           "use min, max or avg, or no filter for each of them");
  return has_several_initial_states || written == FilterOperator::Count ? written : FilterOperator::None;
}

ParsedPrismProperty resolve_property(const ast::Property& property, const NamedProperties& named,
                                     bool is_exhaustive) {
  const Expression& body = property.body;
  if (!is_exhaustive) return PropertyResolver(named).read(body);
  if (body.kind == Expression::Kind::Query) return {body, {parse_query(body.span, true)}};
  for_each_subexpression(body, [&](const Expression& part) {
    if (part.kind == Expression::Kind::Query)
      reject(body.span, "only check takes an expression over queries", "ask each query by itself");
  });
  return {body, {{ast::Query::Kind::Probability, body.span, std::nullopt, body, logic::Quantifier::ForAll}}};
}

}  // namespace assay::prism
