#include "kernel/front/jani/transient_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "kernel/base/diagnostic.h"

namespace assay::jani {
namespace {

bool are_one_literal(const Node& a, const Node& b) {
  return a.kind != Node::Kind::Text && a.kind != Node::Kind::Object && a.span.text() == b.span.text();
}

bool has_name(const Node& named, const std::string& name) { return named["name"].text() == name; }

}  // namespace

void check_transient_values(const Node& root) {
  std::map<std::string_view, std::vector<const Node*>> by_earlier_elements;
  const std::span<const Node* const> automata = root.list("automata");
  for (const Node* element : root["system"].list("elements")) {
    const auto automaton = std::ranges::find_if(
        automata, [&](const Node* one) { return has_name(*one, (*element)["automaton"].text()); });
    if (automaton == automata.end()) continue;
    std::vector<const Node*> settings;
    for (const Node* location : (*automaton)->list("locations"))
      std::ranges::copy(location->list("transient-values"), std::back_inserter(settings));
    std::erase_if(settings, [&](const Node* setting) {
      return std::ranges::any_of((*automaton)->list("variables"), [&](const Node* local) {
        return has_name(*local, (*setting)["ref"].text());
      });
    });
    for (const Node* setting : settings) {
      const Node& variable = (*setting)["ref"];
      for (const Node* other : by_earlier_elements[variable.text()]) {
        if (!are_one_literal(*other, (*setting)["value"]))
          reject(variable.span,
                 fmt::format("locations of two automata may give '{}' different values at once",
                             variable.text()),
                 "give each automaton a variable of its own");
      }
    }
    for (const Node* setting : settings)
      by_earlier_elements[(*setting)["ref"].text()].push_back(&(*setting)["value"]);
  }
}

}  // namespace assay::jani
