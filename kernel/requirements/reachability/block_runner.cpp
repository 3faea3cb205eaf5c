#include "kernel/requirements/reachability/block_runner.h"

namespace assay::reachability {

BlockRunner::BlockRunner(const ir::Model& model)
    : model_(model),
      initial_state_(model.initial_state()),
      state_(initial_state_),
      overrides_(state_.size()),
      is_drawn_(state_.size()),
      executor_(model, state_, &stream_) {
  executor_.set_input_overrides(overrides_);
  executor_.set_draw_callback([this](ir::VarId id) {
    if (is_drawn_[index(id)]) return;
    is_drawn_[index(id)] = true;
    overrides_[index(id)] = drawn_.emplace_back(id, state_[index(id)]).second;
  });
}

void BlockRunner::reset(std::uint64_t seed, std::uint64_t run) {
  restore(initial_state_);
  stream_ = {seed, run};
}

std::optional<simulation::RunError> BlockRunner::run(const ir::Block& code, const PartialAssignment& given) {
  drawn_.clear();
  for (const auto& [id, value] : given) overrides_[index(id)] = value;
  std::optional<simulation::RunError> fault;
  try {
    executor_.execute(code, {});
  } catch (const simulation::RunError& error) {
    fault = error;
  }
  for (const PartialAssignment* used : {&given, static_cast<const PartialAssignment*>(&drawn_)}) {
    for (const auto& [id, value] : *used) {
      overrides_[index(id)].reset();
      is_drawn_[index(id)] = false;
    }
  }
  return fault;
}

bool BlockRunner::holds(ir::ExprId condition) const try {
  return ir::evaluate(model_.expressions, condition, state_) != 0;
} catch (const ir::EvaluationError&) {
  return false;
}

}  // namespace assay::reachability
