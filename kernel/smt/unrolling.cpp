#include "kernel/smt/unrolling.h"

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/ir/effects.h"

namespace assay::smt {
namespace {

/// The counterpart of sim::Executor. After a failure only the observed variables keep their values, which
/// spares the others a test at every assignment.
class SymbolicExecutor {
 public:
  SymbolicExecutor(Session& session, const ir::Model& model, const std::vector<bool>& is_observed,
                   Unrolling::State& state, z3::expr_vector& facts)
      : session_(session),
        model_(model),
        is_observed_(is_observed),
        state_(state),
        terms_(session, model, state.values, facts) {}

  void execute(const ir::Block& block, const z3::expr& where) {
    if (where.is_false()) return;
    session_.keep_to_budget();
    for (const ir::Statement& statement : block) {
      match(
          statement.node,
          [&](const ir::Assignment& a) { assign(a.variable, admit(a.variable, a.value, where), where); },
          [&](const ir::ElementAssignment& a) {
            const z3::expr place = evaluate(a.target.place, where);
            const z3::expr value = admit(a.target.array.first, a.value, where);
            for (int i = 0; i < static_cast<int>(a.target.array.size); ++i)
              assign(a.target.array[i], value, both(where, place == i));
          },
          [&](const ir::If& branch) {
            const z3::expr condition = evaluate(branch.condition, where);
            execute(branch.then, both(where, condition));
            execute(branch.otherwise, both(where, negation(condition)));
          },
          [&](const ir::Check& check) { fail(both(where, negation(evaluate(check.condition, where)))); },
          [&](const ir::Draw& made) { draw(made, where); },
          [&](const ir::Call& call) { execute(model_[call.procedure].body, where); },
          [](const ir::While&) { unreachable(); }, [](const ir::Decide&) { unreachable(); },
          [](const ir::Probe&) {});
    }
  }

 private:
  void fail(const z3::expr& where) { state_.is_fault = either(state_.is_fault, where); }

  z3::expr evaluate(ir::ExprId id, const z3::expr& where) {
    const Term& term = terms_(id);
    fail(both(where, term.fails));
    return term.value;
  }

  z3::expr admit(ir::VarId variable, ir::ExprId id, const z3::expr& where) {
    z3::expr value = evaluate(id, where);
    const ir::Variable& target = model_[variable];
    fail(both(where, terms_(id).is_wild));
    if (!target.range.contains(model_.expressions[id].range))
      fail(both(where, negation(is_within(value, target.type, target.range))));
    return value;
  }

  void assign(ir::VarId variable, const z3::expr& value, const z3::expr& where) {
    z3::expr& held = state_.values[index(variable)];
    held =
        choose(is_observed_[index(variable)] ? both(where, negation(state_.is_fault)) : where, value, held);
    terms_.forget();
  }

  void draw(const ir::Draw& made, const z3::expr& where) {
    const z3::expr value = session_.fresh(sort_of(session_.context(), model_[made.variable].type));
    state_.are_possible = both(state_.are_possible, can_yield(made, value));
    state_.draws.push_back({where, value});
    assign(made.variable, value, where);
  }

  /// Whatever the parameter is, there is such a value.
  z3::expr can_yield(const ir::Draw& made, const z3::expr& value) {
    switch (made.distribution) {
      case ir::Distribution::Uniform: return value >= 0 && value <= 1;
      case ir::Distribution::Normal: return session_.context().bool_val(true);
      case ir::Distribution::Exponential: return value >= 0;
      case ir::Distribution::Below:
        return value >= 0 && (value == 0 || value < terms_(*made.parameter).value);
      case ir::Distribution::Bernoulli:
        return ite(value, terms_(*made.parameter).value > 0, terms_(*made.parameter).value < 1);
    }
    unreachable();
  }

  Session& session_;
  const ir::Model& model_;
  const std::vector<bool>& is_observed_;
  Unrolling::State& state_;
  Terms terms_;
};

}  // namespace

Unrolling::Unrolling(Session& session, z3::solver& solver, const logic::Problem& problem,
                     logic::Origin origin, bool binds_draws)
    : session_(session),
      solver_(solver),
      problem_(problem),
      origin_(origin),
      binds_draws_(binds_draws),
      is_observed_(problem.model.variables.size()) {
  std::vector<ir::ExprId> remembered;
  for_each_statement(problem.history.start, [&](const ir::Statement& statement) {
    std::ranges::copy(expressions_of(statement), std::back_inserter(remembered));
  });
  for (const auto& variables : {problem.observed, problem.model.expressions.variables_read(remembered)}) {
    for (const ir::VarId id : variables) is_observed_[index(id)] = true;
  }
  if (origin == logic::Origin::Anywhere) {
    finish(anywhere());
    return;
  }
  Values initial;
  for (const ir::Variable& variable : problem.model.variables)
    initial.push_back(number(session.context(), variable.type, variable.initial));
  State first = after(problem.start(), initial);
  first.values = after(problem.history.start, first.values).values;
  first.values[index(problem.model.script->fault)] = first.is_fault;
  finish(std::move(first));
}

Unrolling::State Unrolling::anywhere() {
  z3::context& context = session_.context();
  const ir::Model& model = problem_.model;
  State state{{}, context.bool_val(false), {}, context.bool_val(true)};
  for (const ir::Variable& variable : model.variables)
    state.values.push_back(number(context, variable.type, variable.initial));
  for (const ir::VarId id :
       written_variables(model, problem_.start() + problem_.history.start + problem_.step())) {
    if (id == model.script->fault) continue;
    state.values[index(id)] = session_.fresh(sort_of(context, model[id].type));
    solver_.add(is_within(state.values[index(id)], model[id].type, model[id].range));
  }
  return state;
}

Unrolling::State Unrolling::after(const ir::Block& block, const Values& before) {
  z3::context& context = session_.context();
  State state{before, context.bool_val(false), {}, context.bool_val(true)};
  z3::expr_vector facts(context);
  SymbolicExecutor(session_, problem_.model, is_observed_, state, facts)
      .execute(block, context.bool_val(true));
  state.values[index(problem_.model.script->fault)] = state.is_fault;
  // Facts about what depends on a bound draw would be about a free one. Without them, more is possible.
  if (!binds_draws_) solver_.add(facts);
  return state;
}

void Unrolling::finish(State state) {
  for (const ir::ExprId condition : problem_.tableau.conditions())
    state.conditions.push_back(evaluate(condition, state.values));
  if (!binds_draws_) solver_.add(state.are_possible);
  states_.push_back(std::move(state));
}

const Unrolling::State& Unrolling::operator[](std::size_t step) {
  const ir::Model& model = problem_.model;
  while (states_.size() <= step) {
    // Names for the carried values keep the terms of each step small, and tell Z3 their ranges.
    Values before = states_.back().values;
    for (const ir::VarId id : problem_.carried) {
      z3::expr& value = before[index(id)];
      if (value.is_const()) continue;
      const z3::expr name = session_.fresh(value.get_sort());
      solver_.add(is_within(name, model[id].type, model[id].range) &&
                  either(states_.back().is_fault, name == value));
      value = name;
    }
    before[index(model.script->fault)] = session_.context().bool_val(false);
    finish(after(problem_.step(), before));
  }
  return states_[step];
}

z3::expr Unrolling::evaluate(ir::ExprId id, const Values& values) {
  z3::expr_vector facts(session_.context());
  z3::expr value = Terms(session_, problem_.model, values, facts)(id).value;
  if (!binds_draws_) solver_.add(facts);
  return value;
}

z3::expr Unrolling::are_alike(const State& a, const State& b) const {
  z3::expr_vector equalities(session_.context());
  for (const ir::VarId id : problem_.carried)
    equalities.push_back(a.values[index(id)] == b.values[index(id)]);
  return mk_and(equalities);
}

logic::Witness Unrolling::read_witness(const z3::model& model, std::size_t last_step) const {
  logic::Witness witness{std::vector<ir::Choices>(last_step + 1)};
  for (std::size_t step = 0; step <= last_step; ++step) {
    for (const auto& [is_made, value] : states_[step].draws) {
      if (value_in(model, is_made) != 0) witness.steps[step].push_back(value_in(model, value));
    }
  }
  if (origin_ == logic::Origin::Anywhere) {
    for (const z3::expr& value : states_.front().values)
      witness.steps.front().push_back(value_in(model, value));
  }
  return witness;
}

z3::expr Unrolling::differs_from(const z3::model& model, std::size_t last_step) const {
  z3::expr_vector differences(session_.context());
  for (std::size_t step = 0; step <= last_step; ++step) {
    for (const auto& [is_made, value] : states_[step].draws) {
      if (value.is_real()) differences.push_back(value != model.eval(value, true));
    }
  }
  return differences.empty() ? session_.context().bool_val(false) : mk_and(differences);
}

}  // namespace assay::smt
