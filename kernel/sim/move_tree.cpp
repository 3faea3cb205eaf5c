#include "kernel/sim/move_tree.h"

#include <algorithm>
#include <cmath>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::sim {

MoveTree::MoveTree(const ir::Model& model, Tape& tape, TapeWriter& writer)
    : model_(model), tape_(tape), commands_(model) {
  NodesOfCommands commands;
  grow(0, model.options.parts, false, commands);
  for (std::size_t i = 0; i < model.options.parts.size(); ++i)
    takings_[groups_.front().weights.leaf_of(i)].action = model.option_actions[i];
  write_routines(commands, writer);
  readers_ = Readers(model, commands);
}

void MoveTree::grow(Node node, std::span<const ir::MoveId> parts, bool is_product,
                    NodesOfCommands& commands) {
  const auto number = static_cast<std::uint32_t>(groups_.size());
  const auto first = static_cast<Node>(takings_.size());
  groups_.push_back({SumTree(parts.size()), first, node, {}, is_product});
  takings_.resize(first + groups_.back().weights.leaves());
  weighings_.resize(takings_.size(), {.group = number});
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Node part = first + groups_[number].weights.leaf_of(i);
    if (is_product) groups_[number].factors.push_back(part);
    const auto grow_group = [&](const std::vector<ir::MoveId>& inner, bool is_inner_product) {
      takings_[part] = {static_cast<std::uint32_t>(groups_.size()), true};
      grow(part, inner, is_inner_product, commands);
    };
    match(
        model_[parts[i]], [&](const ir::Command& command) { commands.emplace_back(part, &command); },
        [&](const ir::OneOf& one) { grow_group(one.parts, false); },
        [&](const ir::AllOf& all) { grow_group(all.parts, true); });
  }
  if (number != 0) set_weight(node, weight_of(groups_[number]));
}

void MoveTree::write_routines(const NodesOfCommands& commands, TapeWriter& writer) {
  commands_by_node_.resize(takings_.size());
  // Updates run far more often than guards, so their code is kept contiguous.
  for (const auto& [node, command] : commands)
    takings_[node].routine_or_group = writer.write_update(*command);
  for (const auto& entry : commands) {
    const ir::Command& command = *entry.second;
    Weighing& weighing = weighings_[entry.first];
    weighing.guard = writer.write_test(command.guard);
    if (model_.time == ir::Time::Continuous) weighing.rate = writer.write_rate(command);
    weighing.always_changes = std::ranges::all_of(command.branches, [&](const ir::Branch& branch) {
      return always_changes_state(model_, command.guard, branch, ir::Confinement(model_));
    });
    are_all_changes_ = are_all_changes_ && weighing.always_changes;
    commands_by_node_[entry.first] = &command;
    mark_stale(entry.first);
  }
}

inline void MoveTree::mark_stale(Node command) {
  if (!std::exchange(weighings_[command].is_stale, true)) stale_.push_back(command);
}

void MoveTree::tell_readers(ir::VarId variable) {
  readers_.catch_up(variable, tape_.variables(), [&](Node command) { mark_stale(command); });
}

void MoveTree::enter() {
  // If a guard throws, its command stays in the list.
  for (; !stale_.empty(); stale_.pop_back()) {
    const Node command = stale_.back();
    tape_.prefetch(takings_[command].routine_or_group);
    set_weight(command, weigh(command));
    weighings_[command].is_stale = false;
  }
  total_ = groups_.front().weights.total();
  const bool is_surely_fine = total_ >= ir::min_total_rate && total_ <= ir::max_int;
  if (total_ != 0 && !is_surely_fine) check_total(model_.time, total_);
}

/// An invalid rate is an error only if its action is enabled. That is exactly when the NaN reaches the root.
inline double MoveTree::weigh(Node command) {
  const Weighing& weighing = weighings_[command];
  if (tape_.run(weighing.guard) == 0) return 0;
  if (model_.time == ir::Time::Discrete) return 1;
  try {
    const double rate = tape_.run(weighing.rate);
    return rate > 0 ? rate : NAN;
  } catch (const RunError&) {
    return NAN;
  }
}

inline void MoveTree::set_weight(Node node, double weight) {
  for (;;) {
    const std::uint32_t number = weighings_[node].group;
    Group& group = groups_[number];
    if (!group.weights.set(node - group.first, weight) || number == 0) return;
    node = group.node;
    weight = weight_of(group);
  }
}

double MoveTree::weight_of(Group& group) {
  if (!group.is_product) return group.weights.total();
  if (group.weights.open() < group.factors.size()) return 0;
  double product = 1;
  for (const Node factor : group.factors) product *= group.weights[factor - group.first];
  return product != 0 ? product : NAN;  // A product that underflows must not look like a disabled move.
}

inline MoveTree::Node MoveTree::choose(Group& group) {
  SumTree& weights = group.weights;
  if (weights.open() == 1) return group.first + weights.the_open_leaf();
  Stream& stream = tape_.stream();
  const double sum = weights.total();
  return group.first + weights.race(model_.time == ir::Time::Continuous
                                        ? stream.uniform() * sum
                                        : stream.below(static_cast<std::uint32_t>(sum)));
}

MoveTree::Node MoveTree::choose_option() {
  ensure(total_ != 0, "a monitor let a run go on in a deadlock");
  Group& options = groups_.front();
  if (model_.time == ir::Time::Discrete) return choose(options);
  const Node option = options.weights.race(tape_.stream().uniform() * total_);
  tape_.prefetch(takings_[option].routine_or_group);
  return option;
}

void MoveTree::take(Node move) {
  const Taking taking = takings_[move];
  if (!taking.is_group) {
    tape_.run(taking.routine_or_group);
    return;
  }
  Group& group = groups_[taking.routine_or_group];
  if (!group.is_product) take(choose(group));
  for (const Node factor : group.factors) take(factor);
}

bool MoveTree::could_change_state(Group& group) {
  return group.weights.any_open([&](SumTree::Leaf leaf) {
    const Node node = group.first + leaf;
    if (takings_[node].is_group) return could_change_state(groups_[takings_[node].routine_or_group]);
    return weighings_[node].always_changes ||
           commands_.could_change_state(*commands_by_node_[node], tape_.variables());
  });
}

}  // namespace assay::sim
