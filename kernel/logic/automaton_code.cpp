#include "kernel/logic/automaton_code.h"

#include "kernel/ir/binary_search.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;

}  // namespace

AutomatonCode::AutomatonCode(ir::Model& model, const NnfTermPool& terms, const MonitorAutomaton& automaton)
    : model_(model), pool_(model.expressions), terms_(terms), automaton_(automaton) {
  for (const std::size_t state : {MonitorAutomaton::violated, MonitorAutomaton::satisfied, automaton.initial})
    codes_.try_emplace({state});
  for (const auto& [bdd, target] : automaton.targets) codes_.try_emplace(target);
  std::size_t count = 0;
  for (auto& [target, code] : codes_) {
    code = count++;
    for (const auto& [timer, former_age] : target.former_ages) {
      if (!timer_starts_.contains(timer))
        timer_starts_[timer] = model.add({"timer", ir::Type::Int, {0, ir::max_int}});
    }
  }
  code_ = model.add({"automaton",
                     ir::Type::Int,
                     {0, static_cast<ir::Value>(count - 1)},
                     static_cast<ir::Value>(codes_.at({automaton.initial}))});
}

ir::Block AutomatonCode::step(const Inputs& inputs, ExprId now) {
  const auto answer = [&](const BddVariable& variable) {
    return variable.kind == BddVariable::Kind::Input ? inputs(variable.term)
                                                     : has_expired(variable.term, now);
  };
  const auto code_of = [&](Bdd bdd) {
    const auto found = automaton_.targets.find(bdd);
    return found != automaton_.targets.end() ? std::optional(integer(codes_.at(found->second)))
                                             : std::nullopt;
  };
  const auto next_code = [&](const MonitorAutomaton::State& state) {
    return automaton_.bdds.to_expression(pool_, state.step, answer, code_of);
  };
  ir::Block block{
      {ir::Assignment{code_, select_by_state(next_code, model_.read(code_), model_.read(code_))}}};

  // A timer is only ever copied from a younger one. In this order, that one has not been overwritten yet.
  for (const auto& entry : timer_starts_) {
    const auto start = [&](const Target& target) {
      const auto found = target.former_ages.find(entry.first);
      if (found == target.former_ages.end()) return model_.read(entry.second);
      return found->second == BddVariable::just_started
                 ? now
                 : model_.read(timer_starts_.at({entry.first.first, found->second}));
    };
    block.push_back({ir::Assignment{entry.second, select_by_target(start)}});
  }
  return block;
}

ir::Block AutomatonCode::finish(const Inputs& inputs) {
  const auto answer = [&](const BddVariable& variable) { return inputs(variable.term); };
  const auto verdict = [&](const MonitorAutomaton::State& state) {
    return automaton_.bdds.to_expression(pool_, state.stutter_verdict, answer, [&](Bdd bdd) {
      const std::size_t code = bdd == Bdd::True ? MonitorAutomaton::satisfied : MonitorAutomaton::violated;
      return bdd <= Bdd::True ? std::optional(integer(code)) : std::nullopt;
    });
  };
  return {{ir::Assignment{code_, select_by_state(verdict, model_.read(code_), model_.read(code_))}}};
}

ExprId AutomatonCode::is_undecided() {
  return pool_.binary(BinaryOp::Less, integer(MonitorAutomaton::satisfied), model_.read(code_));
}

ExprId AutomatonCode::evaluate_obligations(const std::function<ExprId(NnfTermId)>& obligation) {
  const auto answer = [&](const BddVariable& variable) { return obligation(variable.term); };
  const auto holds = [&](const MonitorAutomaton::State& state) {
    return automaton_.bdds.to_expression(pool_, state.obligations, answer, [&](Bdd bdd) {
      return bdd <= Bdd::True ? std::optional(pool_.boolean(bdd == Bdd::True)) : std::nullopt;
    });
  };
  return select_by_state(holds, pool_.boolean(false), pool_.boolean(true));
}

std::vector<ir::VarId> AutomatonCode::variables() const {
  std::vector<ir::VarId> variables{code_};
  for (const auto& [timer, start] : timer_starts_) variables.push_back(start);
  return variables;
}

ExprId AutomatonCode::integer(std::size_t value) {
  return pool_.constant(ir::Type::Int, static_cast<ir::Value>(value));
}

ExprId AutomatonCode::is_at(std::size_t code) {
  return pool_.binary(BinaryOp::Equal, model_.read(code_), integer(code));
}

ExprId AutomatonCode::select_by_target(const std::function<ExprId(const Target&)>& value) {
  std::vector<ExprId> values;
  std::vector<ir::Value> first_codes;
  for (const auto& [target, code] : codes_) {
    const ExprId result = value(target);
    if (!values.empty() && values.back() == result) continue;
    values.push_back(result);
    first_codes.push_back(static_cast<ir::Value>(code));
  }
  return select_by_binary_search(pool_, values, first_codes, model_.read(code_));
}

ExprId AutomatonCode::select_by_state(const std::function<ExprId(const MonitorAutomaton::State&)>& value,
                                      ExprId if_violated, ExprId if_satisfied) {
  return select_by_target([&](const Target& target) {
    if (target.state == MonitorAutomaton::violated) return if_violated;
    return target.state == MonitorAutomaton::satisfied ? if_satisfied
                                                       : value(automaton_.states[target.state]);
  });
}

ExprId AutomatonCode::has_expired(NnfTermId term, ExprId now) {
  const ExprId elapsed = pool_.binary(BinaryOp::Subtract, now, model_.read(timer_starts_.at({term, 0})));
  // A window that is longer than any run never expires. Only `finish` resolves it.
  if (terms_[term].steps > ir::max_int) return pool_.boolean(false);
  return pool_.binary(BinaryOp::Equal, elapsed, pool_.constant(ir::Type::Int, terms_[term].steps));
}

}  // namespace assay::logic
