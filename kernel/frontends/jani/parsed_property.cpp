#include "kernel/frontends/jani/parsed_property.h"

#include <algorithm>
#include <functional>

#include "kernel/frontends/jani/expressions.h"

namespace assay::jani {
namespace {

using logic::FilterOperator;

bool has_query(const JsonNode& root) {
  bool found = false;
  walk(root, [&](const JsonNode& node) {
    found = found || is_query(node);
    return !found;
  });
  return found;
}

std::optional<JaniQuery> as_query(const JsonNode& node) {
  static const std::map<std::string_view, std::pair<const char*, const char*>> relations{
      {"<", {"<", ">"}}, {"≤", {"<=", ">="}}, {">", {">", "<"}}, {"≥", {">=", "<="}}};
  if (is_query(node)) return JaniQuery{&node, &node};
  if (!relations.contains(node.op())) return std::nullopt;
  const auto [forwards, backwards] = relations.at(node.op());
  if (is_query(node["left"]) && !has_query(node["right"]))
    return JaniQuery{&node, &node["left"], &node["right"], forwards};
  if (is_query(node["right"]) && !has_query(node["left"]))
    return JaniQuery{&node, &node["right"], &node["left"], backwards};
  return std::nullopt;
}

FilterOperator filter_of(const JsonNode& filter) {
  static const std::map<std::string_view, FilterOperator> filters{
      {"values", FilterOperator::None}, {"min", FilterOperator::Minimum}, {"max", FilterOperator::Maximum},
      {"avg", FilterOperator::Mean},    {"sum", FilterOperator::Sum},     {"∀", FilterOperator::All},
      {"∃", FilterOperator::Any},       {"count", FilterOperator::Count}};
  if (filter["states"].op() != "initial")
    reject(filter["states"].span,
           "only a filter over the initial states is supported, since runs begin there");
  const JsonNode& name = filter["fun"];
  if (!filters.contains(name.text()))
    reject(name.span, "this filter is not supported", "\"values\" gives the value in each initial state");
  return filters.at(name.text());
}

}  // namespace

ParsedJaniProperty split_filter(const JsonNode& property) {
  const JsonNode& whole = property["expression"];
  return whole.op() == "filter" ? ParsedJaniProperty{&whole["values"], {}, filter_of(whole)}
                                : ParsedJaniProperty{&whole};
}

ParsedJaniProperty parse_property(const JsonNode& property) {
  ParsedJaniProperty parsed_property = split_filter(property);
  walk(*parsed_property.body, [&](const JsonNode& node) {
    const std::optional<JaniQuery> query = as_query(node);
    if (query) parsed_property.queries.push_back(*query);
    return !query;
  });
  if (parsed_property.queries.empty())
    reject(parsed_property.body->span,
           "this property asks for no probability, expectation or long-run value");
  return parsed_property;
}

}  // namespace assay::jani
