#include "kernel/simulation/jit/mode_analysis.h"

#include <algorithm>
#include <map>
#include <set>

#include "kernel/ir/abstract_state.h"

namespace assay::jit {
namespace {

constexpr double max_modes = 256;
constexpr double min_work = 200;  // In operators. Below this, moving runs costs more than it saves.

double size_of(const ir::Model& model, const ir::Statement& statement) {
  double size = 1;
  for (const ir::ExprId id : expressions_of(statement)) size += model.expressions[id].size;
  return size;
}

/// Measures, for each variable, how much code is control-dependent on tests of that variable.
class ModeCandidateRanking {
 public:
  explicit ModeCandidateRanking(const ir::Program& program) : program_(program), model_(program.model) {
    size_of_call(model_.script().step);
  }

  std::optional<ir::VarId> best_candidate() const {
    const auto found =
        std::ranges::max_element(by_variable_, {}, [](const auto& entry) { return entry.second; });
    return found != by_variable_.end() ? std::optional(found->first) : std::nullopt;
  }

 private:
  double size_of_call(ir::ProcedureId procedure) {
    const auto known = sizes_.find(procedure);
    return known != sizes_.end() ? known->second : sizes_[procedure] = size_of_block(model_[procedure].body);
  }

  double size_of_block(const ir::Block& block) {
    double size = 0;
    for (const ir::Statement& statement : block) {
      size += size_of(model_, statement);
      if (const auto* call = std::get_if<ir::Call>(&statement.node)) size += size_of_call(call->procedure);
      const auto* branch = std::get_if<ir::If>(&statement.node);
      if (branch == nullptr) continue;
      const double inside = size_of_block(branch->then) + size_of_block(branch->otherwise);
      const std::vector<ir::VarId> read = model_.expressions.variables_read({branch->condition});
      if (read.size() == 1 && could_be_a_mode(read.front())) by_variable_[read.front()] += inside;
      size += inside;
    }
    return size;
  }

  bool could_be_a_mode(ir::VarId id) const {
    const ir::Variable& variable = model_[id];
    return index(id) < program_.state_size && variable.type == ir::Type::Int &&
           variable.role != ir::Role::Scratch && variable.range.high - variable.range.low < max_modes;
  }

  const ir::Program& program_;
  const ir::Model& model_;
  std::map<ir::ProcedureId, double> sizes_;
  std::map<ir::VarId, double> by_variable_;
};

/// Estimates the work of a vector whose lanes take all branches that `known` allows. Each procedure counts
/// once, because lanes share calls.
double work_of(const ir::Model& model, const ir::Block& block, const ir::AbstractState& known,
               std::set<ir::ProcedureId>& called) {
  double work = 0;
  for (const ir::Statement& statement : block) {
    work += size_of(model, statement);
    if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
      const ir::Range answers = known.range_of(branch->condition);
      if (answers.high == 1) work += work_of(model, branch->then, known, called);
      if (answers.low == 0) work += work_of(model, branch->otherwise, known, called);
    }
    const auto* call = std::get_if<ir::Call>(&statement.node);
    if (call != nullptr && called.insert(call->procedure).second)
      work += work_of(model, model[call->procedure].body, known, called);
  }
  return work;
}

}  // namespace

std::optional<ir::VarId> find_mode_variable(const ir::Program& program) {
  const ir::Model& model = program.model;
  const std::optional<ir::VarId> mode = ModeCandidateRanking(program).best_candidate();
  if (!mode) return std::nullopt;
  const auto work_within = [&](const ir::Range& modes) {
    ir::AbstractState known(model);
    known.constrain(*mode, modes);
    std::set<ir::ProcedureId> called;
    return work_of(model, model[model.script().step].body, known, called);
  };
  const ir::Range& all = model[*mode].range;
  const int count = static_cast<int>(all.high - all.low) + 1;
  double mean = 0;
  for (int i = 0; i < count; ++i) mean += work_within(ir::Range::exactly(all.low + i)) / count;
  return work_within(all) >= std::max(2 * mean, min_work) ? mode : std::nullopt;
}

}  // namespace assay::jit
