#pragma once

#include <vector>

#include "kernel/simulation/bytecode_compiler.h"
#include "kernel/simulation/dependency_graph.h"
#include "kernel/simulation/sum_tree.h"

/// A *move* is a command, or a choice or synchronisation of other moves, which are its *parts* (see
/// ir::Move). Each move is a *node* here. The *options* are the top-level moves, among which a step chooses.
namespace assay::simulation {

/// An incremental version of TransitionEvaluator, for states that change in few variables per step. It caches
/// the weight of every move in sum trees, and recomputes only the weights that depend on a changed variable.
/// Its errors carry no useful message: the caller repeats the run in the interpreter to get one.
class IncrementalTransitionEvaluator {
 public:
  using Node = std::uint32_t;

  /// Keeps a reference to `bytecode`, whose variables are the current state.
  IncrementalTransitionEvaluator(const ir::Model& model, const ir::GuardedCommands& commands,
                                 Bytecode& bytecode, BytecodeCompiler& compiler);

  /// The caller must report each assigned variable here before it calls `enter_state`.
  void mark_changed(ir::VarId variable, ir::Value value) {
    if (!dependency_graph_.is_irrelevant_change(variable, value)) invalidate_dependents(variable);
  }
  /// Recomputes the weights that depend on changed variables. Throws RunError whenever TransitionEvaluator
  /// would throw for this state.
  void enter_state();

  bool is_absorbing() {
    return total_ == 0 || (!all_commands_change_state_ && !could_change_state(groups_.front()));
  }
  double total() const { return total_; }
  Node choose_option();
  ir::ActionId action_of(Node option) const { return node_executions_[option].action; }
  /// Makes the remaining random choices of the move, and appends its assignments to Bytecode::changes().
  void take(Node move);

 private:
  /// A Choice or a Synchronization. The weight of a part is 0 if it is disabled, and NaN if its rate is
  /// invalid.
  struct MoveGroup {
    SumTree weights;
    Node first;                 // The node of leaf 0. Leaf i is node `first + i`.
    Node node;                  // This group's own node. Unused for group 0, which holds the options.
    std::vector<Node> factors;  // The parts of a Synchronization.
    bool is_product;
  };
  // The data of a node is split by when it is read, so that a step touches fewer cache lines.
  struct NodeExecution {
    std::uint32_t routine_or_group : 31 = 0;
    bool is_group : 1 = false;
    ir::ActionId action = ir::silent_action;
  };
  struct NodeWeight {
    Bytecode::Address guard = 0, rate = 0;
    std::uint32_t group = 0;  // The group that contains this node.
    bool is_stale = false, always_changes = false;
  };
  using CommandNodes = std::vector<std::pair<Node, const ir::Command*>>;

  void build_group(Node node, std::span<const ir::MoveId> parts, bool is_product, CommandNodes& commands);
  void compile_routines(const CommandNodes& commands, BytecodeCompiler& compiler);
  void invalidate_dependents(ir::VarId variable);
  void mark_stale(Node command);
  double compute_weight(Node command);
  void set_weight(Node node, double weight);
  static double weight_of(MoveGroup& group);
  Node choose(MoveGroup& group);
  bool could_change_state(MoveGroup& group);

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  ir::Time time_;
  Bytecode& bytecode_;
  CommandEvaluator evaluator_;
  std::vector<MoveGroup> groups_;
  std::vector<NodeExecution> node_executions_;  // Indexed by node, as are the next two vectors.
  std::vector<NodeWeight> node_weights_;
  std::vector<const ir::Command*> commands_by_node_;
  DependencyGraph dependency_graph_;

  std::vector<Node> stale_;
  double total_ = 0;
  bool all_commands_change_state_ = true;
};

}  // namespace assay::simulation
