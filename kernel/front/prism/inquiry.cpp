#include "kernel/front/prism/inquiry.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/prism/parse.h"
#include "kernel/syntax/nesting.h"

namespace assay::prism {
namespace {

using ast::Expression;
using front::Filter;

constexpr int max_expansions = 1000;

/// Returns `None` for a filter that expects exactly one state. "}" is `{"init"}` without min or max.
Filter filter_named(const Span& name) {
  static const std::map<std::string_view, Filter> filters{
      {"min", Filter::Minimum}, {"max", Filter::Maximum}, {"avg", Filter::Mean},    {"sum", Filter::Sum},
      {"+", Filter::Sum},       {"first", Filter::First}, {"forall", Filter::All},  {"&", Filter::All},
      {"exists", Filter::Any},  {"|", Filter::Any},       {"count", Filter::Count}, {"state", Filter::None},
      {"}", Filter::None}};
  if (filters.contains(name.text())) return filters.at(name.text());
  reject(
      name, fmt::format("the filter '{}' is not supported", name.text()),
      "use min, max, avg, sum, first, forall, exists, count or state, or no filter for each initial state");
}

class InquiryReader {
 public:
  explicit InquiryReader(const NamedProperties& named) : named_(named) {}

  Inquiry read(const Expression& body) && {
    inquiry_.body = body;
    resolve(inquiry_.body, true);
    if (inquiry_.queries.empty()) reject(body.span, "expected a query", "write P=? [ ... ] or R=? [ ... ]");
    return std::move(inquiry_);
  }

 private:
  void resolve(Expression& part, bool is_whole) {
    const syntax::Nesting nesting(depth_, part.span);
    const std::string_view word = part.marks.empty() ? "" : part.marks.front().text();
    if (part.kind == Expression::Kind::Quoted && named_.contains(word)) {
      if (++expansions_ > max_expansions)
        reject(part.span, "this property rests on itself, or on too many others");
      part = named_.at(word)->body;
      resolve(part, is_whole);
    } else if (part.kind == Expression::Kind::Query && word == "filter") {
      ast::Filter filter = parse_filter(part.span);
      note(filter.name, is_whole);
      part = std::move(filter.operand);
      resolve(part, false);
    } else if (part.kind == Expression::Kind::Query) {
      add(parse_query(part.span, false), is_whole);
    } else {
      for (Expression& operand : part.operands) resolve(operand, false);
    }
  }

  void add(ast::Query query, bool is_whole) {
    if (query.filter) note(*query.filter, is_whole);
    const auto is_it = [&](const ast::Query& other) {
      return other.span.text().data() == query.span.text().data();
    };
    if (std::ranges::none_of(inquiry_.queries, is_it)) inquiry_.queries.push_back(std::move(query));
  }

  void note(const Span& filter, bool is_whole) {
    if (!is_whole && filter.text() == "count")
      reject(filter, "count is supported only around a whole property");
    filter_named(filter);
    (is_whole ? inquiry_.filter : inquiry_.inner_filter) = filter;
  }

  const NamedProperties& named_;
  Inquiry inquiry_{};
  int depth_ = 0, expansions_ = 0;
};

}  // namespace

Filter Inquiry::filter_for(bool has_several_starts) const {
  if (inner_filter && has_several_starts)
    reject(*inner_filter, "with several initial states, a filter is supported only around a whole property");
  const Filter written = filter ? filter_named(*filter) : Filter::None;
  if (filter && written == Filter::None && has_several_starts)
    reject(*filter, "this filter needs one state, but there are several initial ones",
           "use min, max or avg, or no filter for each of them");
  return has_several_starts || written == Filter::Count ? written : Filter::None;
}

Inquiry read_inquiry(const ast::Property& property, const NamedProperties& named, bool is_exhaustive) {
  const Expression& body = property.body;
  if (!is_exhaustive) return InquiryReader(named).read(body);
  if (body.kind == Expression::Kind::Query) return {body, {parse_query(body.span, true)}};
  for_each_part(body, [&](const Expression& part) {
    if (part.kind == Expression::Kind::Query)
      reject(body.span, "only check takes an expression over queries", "ask each query by itself");
  });
  return {body, {{ast::Query::Kind::Probability, body.span, std::nullopt, body, logic::Quantifier::Every}}};
}

}  // namespace assay::prism
