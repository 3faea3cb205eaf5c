#pragma once

#include <vector>

#include "kernel/sim/packed_commands.h"
#include "kernel/sim/readers.h"

namespace assay::sim {

/// The counterpart of Transitions for a state that changes a little at a time. It keeps the weight of every
/// move and every partial sum, and mends only those that a change touches. Its errors do not say what is
/// wrong.
class MoveTree {
 public:
  using Node = std::uint32_t;

  /// It keeps looking at `values`.
  MoveTree(const ir::Model& model, ir::StateView values);

  /// To be called for each variable that is assigned.
  void touch(ir::VarId variable) { touched_.push_back(variable); }
  /// Catches up with the variables that were touched.
  void refresh();
  /// Throws RunError if the state is one that Transitions would not enter.
  void check() const;

  bool is_final() const { return !(are_all_changes_ ? nodes_[root].open > 0 : could_change_state(root)); }
  double total() const { return nodes_[root].weight; }
  Node choose_option(Stream& stream) const;
  ir::ActionId action_of(Node option) const { return actions_[option]; }
  /// Makes the remaining choices, and adds what they assign to `changes`.
  void take(Node move, Stream& stream, std::vector<Setting>& changes) const;

 private:
  enum class Kind : std::uint8_t {
    Nothing,  ///< A OneOf without parts.
    Command,
    Halves,  ///< A stretch of the parts of a OneOf.
    OneOf,   ///< Its one child is all its parts.
    AllOf,
  };
  /// What a step reads. The children of a node follow each other.
  struct Sum {
    double weight = 0;       // 0 if it is closed, and NaN if it has an improper rate.
    std::uint32_t open = 0;  // Only Halves count beyond 1.
    Node parent = 0;
    Node first_child = 0;  // Of a command, its number.
    std::uint32_t children : 24 = 0;
    Kind kind : 3 = Kind::Nothing;
    bool is_stale : 1 = false, fails : 1 = false, always_changes : 1 = false;
  };
  static constexpr Node root = 0;

  Node add_children(Node parent, Kind kind, std::size_t count);
  void grow(Node node, ir::MoveId move);
  void grow(Node node, std::span<const ir::MoveId> parts, std::span<const ir::ActionId> actions);
  void weigh_command(Node node);
  void sum_up(Sum& sum) const;
  Node race(Node node, double point) const;
  Node choose(Node node, Stream& stream) const;
  bool could_change_state(Node node) const;

  const ir::Model& model_;
  ir::StateView values_;
  PackedCommands commands_;
  std::vector<Sum> nodes_;
  std::vector<ir::ActionId> actions_;  // By node.
  Readers readers_;
  ir::State seen_;  // The values that the weights are of.
  std::vector<ir::VarId> touched_;
  std::vector<Node> stale_;
  std::size_t failing_guards_ = 0;
  bool are_all_changes_ = true;
};

}  // namespace assay::sim
