#pragma once

#include "kernel/ir/model.h"
#include "kernel/statespace/state_storage.h"

/// The visited set of a search that runs in the interpreter, where a state is a vector of values.
namespace assay::statespace {

/// A StateStorage for the values of some of a model's variables. Two states are the same if those values have
/// the same bits. States are numbered in the order of insertion. Only one thread may use it, even to read.
class ValuationStorage {
 public:
  ValuationStorage(const ir::Model& model, const std::vector<ir::VarId>& variables);

  NodeId size() const { return storage_.size(); }
  std::optional<NodeId> find(ir::StateView state) const;
  /// Returns the state's node, whether it is new or not.
  NodeId insert(ir::StateView state);
  /// Writes the node's values into `state`. The variables that are not stored keep their values.
  void load(NodeId node, std::span<ir::Value> state) const;
  void clear() { storage_ = StateStorage(key_.size()); }

 private:
  PackedWords pack(ir::StateView state) const;

  // A key has one word for each int or Boolean, followed by two words for each real.
  std::vector<ir::VarId> integers_, reals_;
  mutable std::vector<PackedWord> key_;
  StateStorage storage_;
};

}  // namespace assay::statespace
