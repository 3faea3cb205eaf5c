#include "kernel/sim/move_tree.h"

#include <bit>
#include <cmath>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/ir/confinement.h"

namespace assay::sim {

MoveTree::MoveTree(const ir::Model& model, ir::StateView values)
    : model_(model),
      values_(values),
      commands_(model),
      nodes_(1),
      actions_(1, ir::silent_action),
      seen_(values.begin(), values.end()) {
  if (!model.options.parts.empty()) grow(root, model.options.parts, model.option_actions);
  std::vector<std::pair<Node, const ir::Command*>> commands;
  for (auto node = static_cast<Node>(nodes_.size()); node-- > 0;) {
    Sum& sum = nodes_[node];
    if (sum.children > 0 || sum.kind == Kind::AllOf) sum_up(sum);
    if (sum.kind != Kind::Command) continue;
    commands.emplace_back(node, &commands_[sum.first_child]);
    are_all_changes_ = are_all_changes_ && sum.always_changes;
    weigh_command(node);
  }
  readers_ = Readers(model, commands);
}

MoveTree::Node MoveTree::add_children(Node parent, Kind kind, std::size_t count) {
  const auto first = static_cast<Node>(nodes_.size());
  nodes_[parent].kind = kind;
  nodes_[parent].first_child = first;
  nodes_[parent].children = static_cast<Node>(count);
  nodes_.resize(first + count, Sum{.parent = parent});
  actions_.resize(nodes_.size(), ir::silent_action);
  return first;
}

void MoveTree::grow(Node node, ir::MoveId move) {
  match(
      model_[move],
      [&](const ir::Command& command) {
        nodes_[node].kind = Kind::Command;
        nodes_[node].first_child = commands_.add(command);
        nodes_[node].always_changes = std::ranges::all_of(command.branches, [&](const ir::Branch& branch) {
          return always_changes_state(model_, command.guard, branch, ir::Confinement(model_));
        });
      },
      [&](const ir::OneOf& one) {
        if (!one.parts.empty()) grow(add_children(node, Kind::OneOf, 1), one.parts, {});
      },
      [&](const ir::AllOf& all) {
        for (Node child = add_children(node, Kind::AllOf, all.parts.size());
             const ir::MoveId part : all.parts)
          grow(child++, part);
      });
}

void MoveTree::grow(Node node, std::span<const ir::MoveId> parts, std::span<const ir::ActionId> actions) {
  if (parts.size() == 1) {
    if (!actions.empty()) actions_[node] = actions.front();
    grow(node, parts.front());
    return;
  }
  const Node left = add_children(node, Kind::Halves, 2);
  const std::size_t half = parts.size() / 2;
  grow(left, parts.first(half), actions);
  grow(left + 1, parts.subspan(half), actions.subspan(actions.empty() ? 0 : half));
}

void MoveTree::refresh() {
  for (const ir::VarId variable : touched_) {
    const ir::Value now = values_[index(variable)];
    const ir::Value before = std::exchange(seen_[index(variable)], now);
    if (std::bit_cast<std::uint64_t>(before) == std::bit_cast<std::uint64_t>(now)) continue;
    readers_.for_each(variable, before, values_, [&](Node node) {
      if (!nodes_[node].is_stale) stale_.push_back(node);
      nodes_[node].is_stale = true;
    });
  }
  touched_.clear();
  for (const Node node : stale_) weigh_command(node);
  stale_.clear();
}

/// A bad rate is an error only if its action is enabled, which is just when the NaN gets to the root.
void MoveTree::weigh_command(Node node) {
  Sum& leaf = nodes_[node];
  std::optional<bool> is_open;
  double weight = NAN;
  try {
    is_open = commands_.is_enabled(leaf.first_child, values_);
    const bool has_rate = *is_open && model_.time == ir::Time::Continuous;
    weight = has_rate ? commands_.total_rate(leaf.first_child, values_) : static_cast<double>(*is_open);
  } catch (const RunError&) {
    weight = NAN;
  }
  failing_guards_ += static_cast<std::size_t>(!is_open) - static_cast<std::size_t>(leaf.fails);
  leaf.fails = !is_open;
  leaf.is_stale = false;
  if (leaf.weight == weight) return;
  leaf.weight = weight;
  leaf.open = is_open.value_or(true) ? 1 : 0;
  while (node != root) {
    node = nodes_[node].parent;
    sum_up(nodes_[node]);
  }
}

[[gnu::always_inline]] inline void MoveTree::sum_up(Sum& sum) const {
  const std::span children = std::span(nodes_).subspan(sum.first_child, sum.children);
  if (sum.kind == Kind::Halves) {
    sum.weight = children[0].weight + children[1].weight;
    sum.open = children[0].open + children[1].open;
    return;
  }
  sum.open = std::ranges::all_of(children, [](const Sum& child) { return child.open > 0; }) ? 1 : 0;
  sum.weight = sum.open;
  if (sum.open == 0) return;
  for (const Sum& child : children) sum.weight *= child.weight;
}

void MoveTree::check() const {
  if (failing_guards_ > 0) throw RunError({}, "a guard fails");
  if (nodes_[root].open > 0) check_total(model_.time, total());
}

MoveTree::Node MoveTree::race(Node node, double point) const {
  while (nodes_[node].kind == Kind::Halves) {
    const Node left = nodes_[node].first_child;
    // Without a branch, which would be mispredicted half the time.
    const Node goes_right =
        static_cast<Node>(point >= nodes_[left].weight) & static_cast<Node>(nodes_[left + 1].open > 0);
    point -= goes_right * nodes_[left].weight;
    node = left + goes_right;
  }
  return node;
}

MoveTree::Node MoveTree::choose(Node node, Stream& stream) const {
  const Sum& all = nodes_[node];
  if (all.open == 1) return race(node, ir::infinity);
  if (model_.time == ir::Time::Continuous) return race(node, stream.uniform() * all.weight);
  return race(node, stream.below(static_cast<std::uint32_t>(all.weight)));
}

MoveTree::Node MoveTree::choose_option(Stream& stream) const {
  ensure(nodes_[root].open > 0, "a monitor let a run go on in a deadlock");
  return model_.time == ir::Time::Continuous ? race(root, stream.uniform() * total()) : choose(root, stream);
}

void MoveTree::take(Node move, Stream& stream, std::vector<Setting>& changes) const {
  const Sum& sum = nodes_[move];
  if (sum.kind == Kind::Command) commands_.take(sum.first_child, values_, stream, changes);
  for (Node child = sum.first_child; child < sum.first_child + sum.children; ++child)
    take(sum.kind == Kind::OneOf ? choose(child, stream) : child, stream, changes);
}

bool MoveTree::could_change_state(Node node) const {
  const Sum& sum = nodes_[node];
  if (sum.open == 0) return false;
  if (sum.kind == Kind::Command)
    return sum.always_changes || commands_.unpacked().could_change_state(commands_[sum.first_child], values_);
  for (Node child = sum.first_child; child < sum.first_child + sum.children; ++child) {
    if (could_change_state(child)) return true;
  }
  return false;
}

}  // namespace assay::sim
