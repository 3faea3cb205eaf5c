#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "kernel/ir/model.h"

namespace assay::sim {

/// Which commands have to be looked at again when a variable changes. One whose guard asks for a certain
/// value of a program counter is passed over while the counter has another.
class Readers {
 public:
  using Reader = std::uint32_t;

  Readers() = default;
  Readers(const ir::Model& model, const std::vector<std::pair<Reader, const ir::Command*>>& commands);

  /// Calls `visit` with those that may be affected, some perhaps twice. `state` is after all changes.
  template <class Visit>
  void for_each(ir::VarId changed, ir::Value before, ir::StateView state, Visit visit) const {
    const auto visit_at = [&](const Dispatch& dispatch, ir::Value value) {
      const auto found = dispatch.by_value.find(static_cast<std::int32_t>(value));
      if (found == dispatch.by_value.end()) return;
      for (const Reader reader : found->second) visit(reader);
    };
    const OfVariable& readers = by_variable_[index(changed)];
    for (const Reader reader : readers.always) visit(reader);
    for (const Dispatch& dispatch : readers.dispatches) {
      visit_at(dispatch, state[index(dispatch.counter)]);
      if (dispatch.counter == changed) visit_at(dispatch, before);
    }
  }

 private:
  struct Dispatch {
    ir::VarId counter;
    std::unordered_map<std::int32_t, std::vector<Reader>> by_value;
  };
  struct OfVariable {
    std::vector<Reader> always;
    std::vector<Dispatch> dispatches;
  };

  std::vector<OfVariable> by_variable_;
};

}  // namespace assay::sim
