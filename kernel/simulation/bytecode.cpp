#include "kernel/simulation/bytecode.h"

#include "kernel/support/errors.h"

namespace assay::simulation {

Bytecode::Bytecode(const ir::Model& model)
    : model_(model), commands_(model), slots_(model.initial_state()), stream_(0, 0) {}

void Bytecode::fail() { throw RunError({}, "a routine fails"); }

std::uint32_t Bytecode::execute_slow_path(const Instruction& instruction) {
  const auto required = [](std::optional<ir::Value> result) {
    if (!result) fail();
    return *result;
  };
  const auto& [op, detail, type, is_last, to, a, b] = instruction;
  const auto alternatives = [&] {
    return commands_.branch_weights(*interpreted_commands_[instruction.a], variables());
  };
  switch (op) {
    case Op::Unary: slots_[to] = required(apply(ir::UnaryOp{detail}, type, slots_[a])); break;
    case Op::Binary: slots_[to] = required(apply(ir::BinaryOp{detail}, type, slots_[a], slots_[b])); break;
    case Op::Evaluate: slots_[to] = evaluate_at(model_, ir::ExprId{a}, variables(), {}); break;
    case Op::Load: slots_[to] = slots_[a + static_cast<Slot>(slots_[b])]; break;
    case Op::Store: slots_[to + static_cast<Slot>(slots_[b])] = slots_[a]; break;
    case Op::TotalRate: slots_[to] = total_weight(alternatives()); break;
    case Op::ChooseBranch:
      return 2 * static_cast<std::uint32_t>(commands_.choose_branch(alternatives(), stream_));
    case Op::ExecuteCommand:
      commands_.execute(*interpreted_commands_[a], variables(), stream_, changes_);
      break;
    default: unreachable();
  }
  return 0;
}

}  // namespace assay::simulation
