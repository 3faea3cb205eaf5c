#include "kernel/frontends/jani/dead_code.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "kernel/support/spelling.h"

namespace assay::jani {
namespace {

using ActionNames = std::set<std::string_view>;

class DeadCodeFinder {
 public:
  explicit DeadCodeFinder(const JsonNode& root) : root_(root) {
    for (const JsonNode* automaton : root.list("automata")) {
      ActionNames& edge_actions = edge_actions_[(*automaton)["name"].text()];
      for (const JsonNode* edge : automaton->list("edges")) {
        if (const JsonNode* action = edge->find("action")) edge_actions.insert(action->text());
      }
    }
    for (const JsonNode* element : root["system"].list("elements"))
      elements_.push_back((*element)["automaton"].text());
    for (const JsonNode* vector : root["system"].list("syncs")) add_sync_vector(vector->list("synchronise"));
  }

  std::vector<Diagnostic> find() && {
    const std::set<std::string_view> in_system(elements_.begin(), elements_.end());
    for (const JsonNode* automaton : root_.list("automata")) {
      const JsonNode& name = (*automaton)["name"];
      if (!in_system.contains(name.text())) {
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

  void add_sync_vector(std::span<const JsonNode* const> actions) {
    std::vector<std::pair<std::string_view, std::string_view>> parts;
    for (std::size_t i = 0; i < std::min(actions.size(), elements_.size()); ++i) {
      if (actions[i]->kind != JsonNode::Kind::Null) parts.emplace_back(elements_[i], actions[i]->text());
    }
    const bool can_fire = std::ranges::all_of(
        parts, [&](const auto& part) { return edge_actions_[part.first].contains(part.second); });
    for (const auto& [automaton, action] : parts) (can_fire ? live_ : blocked_)[automaton].insert(action);
  }

  /// Warns once for each action that can never fire, at its first edge.
  void check_edges(const JsonNode& automaton) {
    const std::string& name = automaton["name"].text();
    const ActionNames& blocked = blocked_[name];
    ActionNames handled = live_[name];
    for (const JsonNode* edge : automaton.list("edges")) {
      const JsonNode* action = edge->find("action");
      if (action == nullptr || !handled.insert(action->text()).second) continue;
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

  const JsonNode& root_;
  std::vector<std::string_view> elements_;
  // For each automaton: the actions of its edges, the actions in a vector that can fire, and the actions in a
  // vector that cannot.
  std::map<std::string_view, ActionNames> edge_actions_, live_, blocked_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> find_dead_code(const JsonNode& root) { return DeadCodeFinder(root).find(); }

}  // namespace assay::jani
