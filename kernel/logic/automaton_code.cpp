#include "kernel/logic/automaton_code.h"

namespace assay::logic {
namespace {

using ir::BinaryOp;
using ir::ExprId;

/// The value for all codes from `first` up to, but not including, the `first` of the next range.
struct Case {
  ExprId first, value;
};

ExprId bisect(ir::ExprPool& pool, ExprId code, std::span<const Case> cases) {
  if (cases.size() == 1) return cases.front().value;
  const std::size_t half = cases.size() / 2;
  const ExprId low = bisect(pool, code, cases.first(half));
  const ExprId high = bisect(pool, code, cases.subspan(half));
  return pool.select(pool.binary(BinaryOp::Less, code, cases[half].first), low, high);
}

}  // namespace

AutomatonCode::AutomatonCode(ir::Model& model, const Terms& terms, const Automaton& automaton)
    : model_(model), pool_(model.expressions), terms_(terms), automaton_(automaton) {
  for (const std::size_t state : {Automaton::violated, Automaton::satisfied, automaton.initial})
    codes_.try_emplace({state});
  for (const auto& [diagram, arrival] : automaton.arrivals) codes_.try_emplace(arrival);
  std::size_t count = 0;
  for (auto& [arrival, code] : codes_) {
    code = count++;
    for (const auto& [timer, former_age] : arrival.former_ages) {
      if (!starts_.contains(timer)) starts_[timer] = model.add({"timer", ir::Type::Int, {0, ir::max_int}});
    }
  }
  code_ = model.add({"automaton",
                     ir::Type::Int,
                     {0, static_cast<ir::Value>(count - 1)},
                     static_cast<ir::Value>(codes_.at({automaton.initial}))});
}

ir::Block AutomatonCode::step(const Inputs& inputs, ExprId now) {
  const auto answer = [&](const Question& question) {
    return question.kind == Question::Kind::Input ? inputs(question.term) : has_expired(question.term, now);
  };
  const auto code_of = [&](Diagram diagram) {
    const auto found = automaton_.arrivals.find(diagram);
    return found != automaton_.arrivals.end() ? std::optional(number(codes_.at(found->second)))
                                              : std::nullopt;
  };
  const auto next_code = [&](const Automaton::State& state) {
    return automaton_.diagrams.express(pool_, state.step, answer, code_of);
  };
  ir::Block block{{ir::Assignment{code_, by_state(next_code, model_.read(code_), model_.read(code_))}}};

  // A timer is only ever copied from a younger one. In this order, that one has not been overwritten yet.
  for (const auto& entry : starts_) {
    const auto start = [&](const Arrival& arrival) {
      const auto found = arrival.former_ages.find(entry.first);
      if (found == arrival.former_ages.end()) return model_.read(entry.second);
      return found->second == Question::just_started
                 ? now
                 : model_.read(starts_.at({entry.first.first, found->second}));
    };
    block.push_back({ir::Assignment{entry.second, by_arrival(start)}});
  }
  return block;
}

ir::Block AutomatonCode::finish(const Inputs& inputs) {
  const auto answer = [&](const Question& question) { return inputs(question.term); };
  const auto verdict = [&](const Automaton::State& state) {
    return automaton_.diagrams.express(pool_, state.lasting, answer, [&](Diagram diagram) {
      const std::size_t code = diagram == Diagram::True ? Automaton::satisfied : Automaton::violated;
      return diagram <= Diagram::True ? std::optional(number(code)) : std::nullopt;
    });
  };
  return {{ir::Assignment{code_, by_state(verdict, model_.read(code_), model_.read(code_))}}};
}

ExprId AutomatonCode::is_open() {
  return pool_.binary(BinaryOp::Less, number(Automaton::satisfied), model_.read(code_));
}

ExprId AutomatonCode::would_hold(const std::function<ExprId(TermId)>& obligation) {
  const auto answer = [&](const Question& question) { return obligation(question.term); };
  const auto holds = [&](const Automaton::State& state) {
    return automaton_.diagrams.express(pool_, state.obligations, answer, [&](Diagram diagram) {
      return diagram <= Diagram::True ? std::optional(pool_.boolean(diagram == Diagram::True)) : std::nullopt;
    });
  };
  return by_state(holds, pool_.boolean(false), pool_.boolean(true));
}

std::vector<ir::VarId> AutomatonCode::variables() const {
  std::vector<ir::VarId> variables{code_};
  for (const auto& [timer, start] : starts_) variables.push_back(start);
  return variables;
}

ExprId AutomatonCode::number(std::size_t value) {
  return pool_.constant(ir::Type::Int, static_cast<ir::Value>(value));
}

ExprId AutomatonCode::is_at(std::size_t code) {
  return pool_.binary(BinaryOp::Equal, model_.read(code_), number(code));
}

ExprId AutomatonCode::by_arrival(const std::function<ExprId(const Arrival&)>& value) {
  std::vector<Case> cases;
  for (const auto& [arrival, code] : codes_) {
    const ExprId result = value(arrival);
    if (cases.empty() || cases.back().value != result) cases.push_back({number(code), result});
  }
  return bisect(pool_, model_.read(code_), cases);
}

ExprId AutomatonCode::by_state(const std::function<ExprId(const Automaton::State&)>& value,
                               ExprId if_violated, ExprId if_satisfied) {
  return by_arrival([&](const Arrival& arrival) {
    if (arrival.state == Automaton::violated) return if_violated;
    return arrival.state == Automaton::satisfied ? if_satisfied : value(automaton_.states[arrival.state]);
  });
}

ExprId AutomatonCode::has_expired(TermId term, ExprId now) {
  const ExprId elapsed = pool_.binary(BinaryOp::Subtract, now, model_.read(starts_.at({term, 0})));
  // A window that is longer than any run never expires. Only `finish` resolves it.
  if (terms_[term].steps > ir::max_int) return pool_.boolean(false);
  return pool_.binary(BinaryOp::Equal, elapsed, pool_.constant(ir::Type::Int, terms_[term].steps));
}

}  // namespace assay::logic
