#pragma once

#include <vector>

#include "kernel/sim/readers.h"
#include "kernel/sim/sum_tree.h"
#include "kernel/sim/tape_writer.h"

namespace assay::sim {

/// An incremental version of TransitionEvaluator, for states that change in few variables per step. It caches
/// the weight of every move in sum trees, and recomputes only the weights that depend on a changed variable.
/// Its errors carry no useful message: the caller repeats the run in the interpreter to get one.
class MoveTree {
 public:
  using Node = std::uint32_t;

  /// Keeps a reference to `bytecode`, whose variables are the current state.
  MoveTree(const ir::Model& model, Tape& tape, TapeWriter& writer);

  /// The caller must report each assigned variable here before it calls `enter_state`.
  void touch(ir::VarId variable, ir::Value value) {
    if (!readers_.are_indifferent(variable, value)) tell_readers(variable);
  }
  /// Recomputes the weights that depend on changed variables. Throws RunError whenever TransitionEvaluator
  /// would throw for this state.
  void enter();

  bool is_final() { return total_ == 0 || (!are_all_changes_ && !could_change_state(groups_.front())); }
  double total() const { return total_; }
  Node choose_option();
  ir::ActionId action_of(Node option) const { return takings_[option].action; }
  /// Makes the remaining random choices of the move, and appends its assignments to Bytecode::changes().
  void take(Node move);

 private:
  /// A Choice or a Synchronization. The weight of a part is 0 if it is disabled, and NaN if its rate is
  /// invalid.
  struct Group {
    SumTree weights;
    Node first;                 // The node of leaf 0. Leaf i is node `first + i`.
    Node node;                  // This group's own node. Unused for group 0, which holds the options.
    std::vector<Node> factors;  // The parts of a Synchronization.
    bool is_product;
  };
  // The data of a node is split by when it is read, so that a step touches fewer cache lines.
  struct Taking {
    std::uint32_t routine_or_group : 31 = 0;
    bool is_group : 1 = false;
    ir::ActionId action = ir::silent_action;
  };
  struct Weighing {
    Tape::Place guard = 0, rate = 0;
    std::uint32_t group = 0;  // The group that contains this node.
    bool is_stale = false, always_changes = false;
  };
  using NodesOfCommands = std::vector<std::pair<Node, const ir::Command*>>;

  void grow(Node node, std::span<const ir::MoveId> parts, bool is_product, NodesOfCommands& commands);
  void write_routines(const NodesOfCommands& commands, TapeWriter& writer);
  void tell_readers(ir::VarId variable);
  void mark_stale(Node command);
  double weigh(Node command);
  void set_weight(Node node, double weight);
  static double weight_of(Group& group);
  Node choose(Group& group);
  bool could_change_state(Group& group);

  const ir::Model& model_;
  Tape& tape_;
  Commands commands_;
  std::vector<Group> groups_;
  std::vector<Taking> takings_;  // Indexed by node, as are the next two vectors.
  std::vector<Weighing> weighings_;
  std::vector<const ir::Command*> commands_by_node_;
  Readers readers_;

  std::vector<Node> stale_;
  double total_ = 0;
  bool are_all_changes_ = true;
};

}  // namespace assay::sim
