#include "kernel/front/jani/dead_parts.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "kernel/base/spelling.h"

namespace assay::jani {
namespace {

using Actions = std::set<std::string_view>;

class DeadPartFinder {
 public:
  explicit DeadPartFinder(const Node& root) : root_(root) {
    for (const Node* automaton : root.list("automata")) {
      Actions& offered = offered_[(*automaton)["name"].text()];
      for (const Node* edge : automaton->list("edges")) {
        if (const Node* action = edge->find("action")) offered.insert(action->text());
      }
    }
    for (const Node* element : root["system"].list("elements"))
      elements_.push_back((*element)["automaton"].text());
    for (const Node* vector : root["system"].list("syncs")) note_vector(vector->list("synchronise"));
  }

  std::vector<Diagnostic> find() && {
    for (const Node* automaton : root_.list("automata")) {
      const Node& name = (*automaton)["name"];
      if (std::ranges::count(elements_, name.text()) == 0) {
        warn(name.span, fmt::format("'{}' is not an element of the system, so it never moves", name.text()));
        continue;
      }
      check_edges(*automaton);
    }
    return std::move(warnings_);
  }

 private:
  void warn(const Span& span, std::string message, std::string hint = {}) {
    warnings_.push_back(
        {.span = span, .message = std::move(message), .hint = std::move(hint), .severity = "warning"});
  }

  void note_vector(std::span<const Node* const> actions) {
    std::vector<std::pair<std::string_view, std::string_view>> parts;
    for (std::size_t i = 0; i < std::min(actions.size(), elements_.size()); ++i) {
      if (actions[i]->kind != Node::Kind::Null) parts.emplace_back(elements_[i], actions[i]->text());
    }
    const bool can_fire = std::ranges::all_of(
        parts, [&](const auto& part) { return offered_[part.first].contains(part.second); });
    for (const auto& [automaton, action] : parts) (can_fire ? live_ : blocked_)[automaton].insert(action);
  }

  /// Warns once for each action that can never fire, at its first edge.
  void check_edges(const Node& automaton) {
    const std::string& name = automaton["name"].text();
    const Actions& blocked = blocked_[name];
    Actions settled = live_[name];
    for (const Node* edge : automaton.list("edges")) {
      const Node* action = edge->find("action");
      if (action == nullptr || !settled.insert(action->text()).second) continue;
      const bool has_vector = blocked.contains(action->text());
      const std::string near =
          has_vector ? "" : did_you_mean(action->text(), {blocked.begin(), blocked.end()});
      warn(
          action->span,
          fmt::format("the edges of '{}' with the action '{}' can never fire, since {}", name, action->text(),
                      has_vector ? "each of their vectors needs an edge that another automaton lacks"
                                 : "no vector of 'syncs' has it in that place"),
          near.empty() && !has_vector ? "add a vector, or take the action away" : near);
    }
  }

  const Node& root_;
  std::vector<std::string_view> elements_;
  // For each automaton: the actions of its edges, the actions in a vector that can fire, and the actions in a
  // vector that cannot.
  std::map<std::string_view, Actions> offered_, live_, blocked_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> find_dead_parts(const Node& root) { return DeadPartFinder(root).find(); }

}  // namespace assay::jani
