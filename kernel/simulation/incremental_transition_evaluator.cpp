#include "kernel/simulation/incremental_transition_evaluator.h"

#include <algorithm>
#include <cmath>

#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::simulation {

IncrementalTransitionEvaluator::IncrementalTransitionEvaluator(const ir::Model& model,
                                                               const ir::GuardedCommands& commands,
                                                               Bytecode& bytecode, BytecodeCompiler& compiler)
    : model_(model), commands_(commands), time_(commands.time), bytecode_(bytecode), evaluator_(model) {
  CommandNodes nodes;
  build_group(0, commands.choices.parts, false, nodes);
  for (std::size_t i = 0; i < commands.choices.parts.size(); ++i)
    node_executions_[groups_.front().weights.leaf_of(i)].action = commands.choice_actions[i];
  compile_routines(nodes, compiler);
  dependency_graph_ = DependencyGraph(model, nodes);
}

void IncrementalTransitionEvaluator::build_group(Node node, std::span<const ir::MoveId> parts,
                                                 bool is_product, CommandNodes& commands) {
  const auto number = static_cast<std::uint32_t>(groups_.size());
  const auto first = static_cast<Node>(node_executions_.size());
  groups_.push_back({SumTree(parts.size()), first, node, {}, is_product});
  node_executions_.resize(first + groups_.back().weights.leaves());
  node_weights_.resize(node_executions_.size(), {.group = number});
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Node part = first + groups_[number].weights.leaf_of(i);
    if (is_product) groups_[number].factors.push_back(part);
    const auto build_subgroup = [&](const std::vector<ir::MoveId>& inner, bool is_inner_product) {
      node_executions_[part] = {static_cast<std::uint32_t>(groups_.size()), true};
      build_group(part, inner, is_inner_product, commands);
    };
    match(
        commands_[parts[i]], [&](const ir::Command& command) { commands.emplace_back(part, &command); },
        [&](const ir::Choice& choice) { build_subgroup(choice.parts, false); },
        [&](const ir::Synchronization& synchronization) { build_subgroup(synchronization.parts, true); });
  }
  if (number != 0) set_weight(node, weight_of(groups_[number]));
}

void IncrementalTransitionEvaluator::compile_routines(const CommandNodes& commands,
                                                      BytecodeCompiler& compiler) {
  commands_by_node_.resize(node_executions_.size());
  // Updates run far more often than guards, so their code is kept contiguous.
  for (const auto& [node, command] : commands)
    node_executions_[node].routine_or_group = compiler.compile_update(*command);
  for (const auto& entry : commands) {
    const ir::Command& command = *entry.second;
    NodeWeight& node_weight = node_weights_[entry.first];
    node_weight.guard = compiler.compile_condition(command.guard);
    if (time_ == ir::Time::Continuous) node_weight.rate = compiler.compile_rate(command);
    node_weight.always_changes = std::ranges::all_of(command.branches, [&](const ir::Branch& branch) {
      return always_changes_state(model_, command.guard, branch, ir::AbstractState(model_));
    });
    all_commands_change_state_ = all_commands_change_state_ && node_weight.always_changes;
    commands_by_node_[entry.first] = &command;
    mark_stale(entry.first);
  }
}

inline void IncrementalTransitionEvaluator::mark_stale(Node command) {
  if (!std::exchange(node_weights_[command].is_stale, true)) stale_.push_back(command);
}

void IncrementalTransitionEvaluator::invalidate_dependents(ir::VarId variable) {
  dependency_graph_.for_each_affected(variable, bytecode_.variables(),
                                      [&](Node command) { mark_stale(command); });
}

void IncrementalTransitionEvaluator::enter_state() {
  // If a guard throws, its command stays in the list.
  for (; !stale_.empty(); stale_.pop_back()) {
    const Node command = stale_.back();
    bytecode_.prefetch(node_executions_[command].routine_or_group);
    set_weight(command, compute_weight(command));
    node_weights_[command].is_stale = false;
  }
  total_ = groups_.front().weights.total();
  const bool is_certainly_valid = total_ >= ir::min_total_rate && total_ <= ir::max_int;
  if (total_ != 0 && !is_certainly_valid) check_total_weight(time_, total_);
}

/// An invalid rate is an error only if its action is enabled. That is exactly when the NaN reaches the root.
inline double IncrementalTransitionEvaluator::compute_weight(Node command) {
  const NodeWeight& node_weight = node_weights_[command];
  if (bytecode_.run(node_weight.guard) == 0) return 0;
  if (time_ == ir::Time::Discrete) return 1;
  try {
    const double rate = bytecode_.run(node_weight.rate);
    return rate > 0 ? rate : NAN;
  } catch (const RunError&) {
    return NAN;
  }
}

inline void IncrementalTransitionEvaluator::set_weight(Node node, double weight) {
  for (;;) {
    const std::uint32_t number = node_weights_[node].group;
    MoveGroup& group = groups_[number];
    if (!group.weights.set(node - group.first, weight) || number == 0) return;
    node = group.node;
    weight = weight_of(group);
  }
}

double IncrementalTransitionEvaluator::weight_of(MoveGroup& group) {
  if (!group.is_product) return group.weights.total();
  if (group.weights.enabled_count() < group.factors.size()) return 0;
  double product = 1;
  for (const Node factor : group.factors) product *= group.weights[factor - group.first];
  return product != 0 ? product : NAN;  // A product that underflows must not look like a disabled move.
}

inline IncrementalTransitionEvaluator::Node IncrementalTransitionEvaluator::choose(MoveGroup& group) {
  SumTree& weights = group.weights;
  if (weights.enabled_count() == 1) return group.first + weights.only_enabled_leaf();
  RandomStream& stream = bytecode_.stream();
  const double sum = weights.total();
  return group.first + weights.select_by_weight(time_ == ir::Time::Continuous
                                                    ? stream.uniform() * sum
                                                    : stream.uniform_below(static_cast<std::uint32_t>(sum)));
}

IncrementalTransitionEvaluator::Node IncrementalTransitionEvaluator::choose_option() {
  ensure(total_ != 0, "a monitor let a run go on in a deadlock");
  MoveGroup& options = groups_.front();
  if (time_ == ir::Time::Discrete) return choose(options);
  const Node option = options.weights.select_by_weight(bytecode_.stream().uniform() * total_);
  bytecode_.prefetch(node_executions_[option].routine_or_group);
  return option;
}

void IncrementalTransitionEvaluator::take(Node move) {
  const NodeExecution execution = node_executions_[move];
  if (!execution.is_group) {
    bytecode_.run(execution.routine_or_group);
    return;
  }
  MoveGroup& group = groups_[execution.routine_or_group];
  if (!group.is_product) take(choose(group));
  for (const Node factor : group.factors) take(factor);
}

bool IncrementalTransitionEvaluator::could_change_state(MoveGroup& group) {
  return group.weights.any_enabled([&](SumTree::Leaf leaf) {
    const Node node = group.first + leaf;
    if (node_executions_[node].is_group)
      return could_change_state(groups_[node_executions_[node].routine_or_group]);
    return node_weights_[node].always_changes ||
           evaluator_.could_change_state(*commands_by_node_[node], bytecode_.variables());
  });
}

}  // namespace assay::simulation
