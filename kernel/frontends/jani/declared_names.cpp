#include "kernel/frontends/jani/declared_names.h"

#include <set>

namespace assay::jani {

std::vector<frontends::InstrumentedModel::Datum> declared_names(const JsonNode& root,
                                                                const AutomataNetwork& network) {
  using Datum = frontends::InstrumentedModel::Datum;
  std::set<std::string_view> used;
  walk(root, [&](const JsonNode& node) {
    if (node.kind == JsonNode::Kind::Text && node.key != "name") used.insert(node.string);
    return true;
  });
  std::vector<Datum> data;
  const auto add = [&](Datum::Kind kind, std::span<const JsonNode* const> declarations,
                       const std::string& prefix) {
    for (const JsonNode* declaration : declarations) {
      const JsonNode& name = (*declaration)["name"];
      data.push_back({.kind = kind,
                      .name = prefix + name.text(),
                      .span = name.content_span(),
                      .is_referenced = used.contains(name.text())});
    }
  };
  add(Datum::Kind::Constant, root.list("constants"), "");
  add(Datum::Kind::Constant, root.list("functions"), "");
  add(Datum::Kind::Variable, root.list("variables"), "");
  for (const AutomatonInstance& instance : network.instances) {
    add(Datum::Kind::Constant, instance.automaton->list("functions"), instance.name + ".");
    add(Datum::Kind::Variable, instance.automaton->list("variables"), instance.name + ".");
  }
  return data;
}

}  // namespace assay::jani
