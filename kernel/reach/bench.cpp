#include "kernel/reach/bench.h"

#include "kernel/ir/work.h"

namespace assay::reach {

Bench::Bench(const ir::Model& model)
    : model_(model),
      state_(model.initial_state()),
      stand_ins_(state_.size()),
      is_drawn_(state_.size()),
      executor_(model, state_, &stream_) {
  executor_.stand_in(stand_ins_);
  executor_.report_draws_to([this](ir::VarId id) {
    if (is_drawn_[index(id)]) return;
    is_drawn_[index(id)] = true;
    stand_ins_[index(id)] = drawn_.emplace_back(id, state_[index(id)]).second;
  });
}

void Bench::reset(std::uint64_t seed, std::uint64_t run) {
  restore(model_.initial_state());
  stream_ = {seed, run};
}

std::optional<sim::RunError> Bench::run(const ir::Block& code, const Settings& given) {
  drawn_.clear();
  for (const auto& [id, value] : given) stand_ins_[index(id)] = value;
  std::optional<sim::RunError> fault;
  try {
    executor_.execute(code, {});
  } catch (const sim::RunError& error) {
    fault = error;
  }
  for (const Settings* used : {&given, static_cast<const Settings*>(&drawn_)}) {
    for (const auto& [id, value] : *used) {
      stand_ins_[index(id)].reset();
      is_drawn_[index(id)] = false;
    }
  }
  return fault;
}

bool Bench::holds(ir::ExprId condition) const try {
  return ir::evaluate(model_.expressions, condition, state_) != 0;
} catch (const ir::EvaluationError&) {
  return false;
}

double cost_of(const ir::Model& model, const ir::Block& code) {
  return 1 + ir::WorkMeter(model, std::numeric_limits<int>::max()).of(code, 0).operations;
}

}  // namespace assay::reach
