#include "kernel/frontends/jani/transient_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/support/diagnostic.h"

namespace assay::jani {
namespace {

bool are_same_literal(const JsonNode& a, const JsonNode& b) {
  return a.kind != JsonNode::Kind::Text && a.kind != JsonNode::Kind::Object && a.span.text() == b.span.text();
}

bool has_name(const JsonNode& named, const std::string& name) { return named["name"].text() == name; }

}  // namespace

void check_transient_values(const JsonNode& root) {
  std::map<std::string_view, std::vector<const JsonNode*>> by_earlier_elements;
  const std::span<const JsonNode* const> automata = root.list("automata");
  for (const JsonNode* element : root["system"].list("elements")) {
    const auto automaton = std::ranges::find_if(
        automata, [&](const JsonNode* one) { return has_name(*one, (*element)["automaton"].text()); });
    if (automaton == automata.end()) continue;
    std::vector<const JsonNode*> settings;
    for (const JsonNode* location : (*automaton)->list("locations"))
      std::ranges::copy(location->list("transient-values"), std::back_inserter(settings));
    std::erase_if(settings, [&](const JsonNode* setting) {
      return std::ranges::any_of((*automaton)->list("variables"), [&](const JsonNode* local) {
        return has_name(*local, (*setting)["ref"].text());
      });
    });
    for (const JsonNode* setting : settings) {
      const JsonNode& variable = (*setting)["ref"];
      for (const JsonNode* other : by_earlier_elements[variable.text()]) {
        if (!are_same_literal(*other, (*setting)["value"]))
          reject(variable.span,
                 fmt::format("locations of two automata may give '{}' different values at once",
                             variable.text()),
                 "give each automaton a variable of its own");
      }
    }
    for (const JsonNode* setting : settings)
      by_earlier_elements[(*setting)["ref"].text()].push_back(&(*setting)["value"]);
  }
}

}  // namespace assay::jani
