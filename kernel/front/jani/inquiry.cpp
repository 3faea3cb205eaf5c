#include "kernel/front/jani/inquiry.h"

#include <algorithm>
#include <functional>

#include "kernel/front/jani/expressions.h"

namespace assay::jani {
namespace {

using front::Filter;

/// Visits the nodes in preorder. It skips the children of a node for which `visit` returns false.
void walk(const Node& root, const std::function<bool(const Node&)>& visit) {
  for (std::vector pending{&root}; !pending.empty();) {
    const Node& node = *pending.back();
    pending.pop_back();
    if (visit(node)) pending.insert(pending.end(), node.children.rbegin(), node.children.rend());
  }
}

bool has_query(const Node& root) {
  bool found = false;
  walk(root, [&](const Node& node) {
    found = found || is_query(node);
    return !found;
  });
  return found;
}

std::optional<Query> as_query(const Node& node) {
  static const std::map<std::string_view, std::pair<const char*, const char*>> relations{
      {"<", {"<", ">"}}, {"≤", {"<=", ">="}}, {">", {">", "<"}}, {"≥", {">=", "<="}}};
  if (is_query(node)) return Query{&node, &node};
  if (!relations.contains(node.op())) return std::nullopt;
  const auto [forwards, backwards] = relations.at(node.op());
  if (is_query(node["left"]) && !has_query(node["right"]))
    return Query{&node, &node["left"], &node["right"], forwards};
  if (is_query(node["right"]) && !has_query(node["left"]))
    return Query{&node, &node["right"], &node["left"], backwards};
  return std::nullopt;
}

Filter filter_of(const Node& filter) {
  static const std::map<std::string_view, Filter> filters{
      {"values", Filter::None}, {"min", Filter::Minimum}, {"max", Filter::Maximum}, {"avg", Filter::Mean},
      {"sum", Filter::Sum},     {"∀", Filter::All},       {"∃", Filter::Any},       {"count", Filter::Count}};
  if (filter["states"].op() != "initial")
    reject(filter["states"].span,
           "only a filter over the initial states is supported, since runs begin there");
  const Node& name = filter["fun"];
  if (!filters.contains(name.text()))
    reject(name.span, "this filter is not supported", "\"values\" gives the value in each initial state");
  return filters.at(name.text());
}

}  // namespace

Inquiry read_inquiry(const Node& property) {
  const Node& whole = property["expression"];
  Inquiry inquiry =
      whole.op() == "filter" ? Inquiry{&whole["values"], {}, filter_of(whole)} : Inquiry{&whole};
  walk(*inquiry.body, [&](const Node& node) {
    const std::optional<Query> query = as_query(node);
    if (query) inquiry.queries.push_back(*query);
    return !query;
  });
  if (inquiry.queries.empty())
    reject(inquiry.body->span, "this property asks for no probability, expectation or long-run value");
  return inquiry;
}

}  // namespace assay::jani
