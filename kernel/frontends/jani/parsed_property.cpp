#include "kernel/frontends/jani/parsed_property.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/jani/expressions.h"
#include "kernel/frontends/jani/qualitative_property.h"

namespace assay::jani {
namespace {

using logic::FilterOperator;

bool has_query(const JsonNode& root) {
  bool found = false;
  walk(root, [&](const JsonNode& node) {
    found = found || is_query(node) || is_filter(node);
    return !found;
  });
  return found;
}

/// An expectation can be sampled if it ends at an instant, or accumulates something up to a goal.
bool can_be_sampled(const JaniQuery& query) {
  const JsonNode& node = *query.operator_node;
  if (std::ranges::any_of(node.children, [](const JsonNode* part) { return has_query(*part); })) return false;
  if (!node.op().starts_with('E')) return true;
  if (node.find("reach") != nullptr) return !node.list("accumulate").empty();
  return node.find("time-instant") != nullptr || node.find("step-instant") != nullptr;
}

/// Collects the outermost queries of the body. Returns false if their results do not give its value.
bool collect_terms(ParsedJaniProperty& property) {
  bool is_sampled = true;
  walk(*property.body, [&](const JsonNode& node) {
    const std::optional<JaniQuery> query = as_query(node);
    if (query) property.queries.push_back(*query);
    if (query ? !can_be_sampled(*query)
              : is_filter(node) || node.op() == "deadlock" || node.op() == "initial")
      is_sampled = false;
    return is_sampled && !query;
  });
  return is_sampled && !property.queries.empty();
}

}  // namespace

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
  const JsonNode& name = filter["fun"];
  if (!filters.contains(name.text()))
    reject(name.span, fmt::format("the filter '{}' is not supported", name.text()),
           "use values, min, max, avg, sum, count, ∀ or ∃");
  return filters.at(name.text());
}

ParsedJaniProperty split_filter(const JsonNode& property) {
  const JsonNode& whole = property["expression"];
  return is_filter(whole) && whole["states"].op() == "initial"
             ? ParsedJaniProperty{&whole["values"], {}, filter_of(whole)}
             : ParsedJaniProperty{&whole};
}

ParsedJaniProperty parse_property(const JsonNode& property, frontends::InitialStateCount count) {
  using enum frontends::InitialStateCount;
  ParsedJaniProperty parsed = split_filter(property);
  if (is_path_quantifier(*parsed.body))
    reject(parsed.body->span, "this property asks for no probability, expectation or long-run value",
           "use assay verify");
  if (count == One && parsed.filter != FilterOperator::Count) parsed.filter = FilterOperator::None;
  const bool has_filter = parsed.filter != FilterOperator::None;
  if (collect_terms(parsed) && (!has_filter || count != Many)) return parsed;
  return {.body = has_filter ? &property["expression"] : parsed.body, .needs_solver = true};
}

}  // namespace assay::jani
