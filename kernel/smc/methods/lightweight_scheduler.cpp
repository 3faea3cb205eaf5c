#include "kernel/smc/methods/lightweight_scheduler.h"

#include <algorithm>
#include <bit>
#include <map>

#include "kernel/ir/expr_handle.h"
#include "kernel/ir/rewriting.h"
#include "kernel/smc/methods/model_rewriting.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprHandle;
using ir::ExprId;
using ir::MoveId;

/// Rewrites a model so that a hash makes its nondeterministic choices. In each state, the model computes a
/// *key*: a hash of the scheduler's salt, the observed variables and the observed step count. Each place
/// where the model chooses has a *site* number, and hashing the key with that number gives the decision
/// there.
class SchedulerPass {
 public:
  SchedulerPass(ir::Model& model, const SchedulerParameters& scheduler_parameters)
      : model_(model),
        pool_(model.expressions),
        parameters_(scheduler_parameters),
        observable_(changing_variables(model)),
        step_count_(model.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Hidden})) {}

  void resolve_draws(const ir::Script& script) {
    const ir::VarId key = model_.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Scratch});
    replace_draws(model_, [&](const ir::Draw& draw) {
      if (!draw.is_nondeterministic) return ir::Block{{draw}};
      return ir::Block{
          {ir::Assignment{draw.variable, value_from_hash(draw, mix(model_.read(key), next_site()))}}};
    });
    ir::Block compute_key{{ir::Assignment{key, model_.read(parameters_.salt)}}};
    ir::Block& start = model_[script.start].body;
    start = compute_key + start;
    compute_key.push_back({ir::Assignment{key, mix(model_.read(key), observed_step_count())}});
    for (std::size_t i = 0; i < observable_.size(); ++i)
      compute_key.push_back({ir::Assignment{key, mix(model_.read(key), observe(i))}});
    compute_key.push_back({increment_step_count()});
    ir::Block& step = model_[script.step].body;
    step = compute_key + step;
  }

  void resolve_moves(ir::GuardedCommands& commands) {
    // Each top-level move (option) keeps its index, and so its action. The pass only adds moves and derived
    // values.
    auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values, urgent,
           initial_states] = commands;
    ir::require_one_initial_state(initial_states);
    if (urgent) reject("a scheduler cannot be applied to a model that already has urgent states");
    std::vector<MoveId>& options = choices.parts;
    const std::vector<MoveId> nondeterministic(
        options.begin(), options.begin() + static_cast<std::ptrdiff_t>(nondeterministic_choices));
    evaluate_fallible_guards(commands, nondeterministic);
    key_ = mix(model_.read(parameters_.salt), observed_step_count());
    for (std::size_t i = 0; i < observable_.size(); ++i) {
      key_ = mix(key_, observe(i));
      if (i % 64 == 63)
        key_ = add_derived_value(model_, commands, key_);  // Limits the depth, because simulators recurse.
    }
    key_ = add_derived_value(model_, commands, key_);

    const ActionRanking ranking = rank_actions(commands, nondeterministic);
    std::ranges::copy(gate_by_ranking(commands, nondeterministic, ranking, {increment_step_count()}),
                      options.begin());
    if (time == ir::Time::Continuous) {
      urgent = pool_.binary(BinaryOp::LessEqual, pool_.integer(0), ranking.best);
      for (MoveId& rated : std::span(options).subspan(nondeterministic.size()))
        rated = synchronize_with_gate(commands, rated, pool_.negation(*urgent), {pool_.real(1)});
    }
    nondeterministic_choices = 0;
  }

 private:
  /// Each enabled move gets a rank from the hash, with its index in the lowest bits. The highest rank wins.
  struct ActionRanking {
    ExprId best;  // The highest rank, or -1 if no move is enabled.
    double index_mask;
  };

  ExprId mix(ExprId a, ExprId b) { return pool_.binary(BinaryOp::Mix, a, b); }
  ExprId masked(ExprId bits, double mask) {
    return pool_.binary(BinaryOp::BitAnd, bits, pool_.integer(mask));
  }
  ExprId equals(ExprId number, double value) {
    return pool_.binary(BinaryOp::Equal, number, pool_.integer(value));
  }
  ExprId next_site() { return pool_.integer(++sites_); }

  /// The step mask selects the observed bits of the step count. If it is 0, the count stays 0, so that a
  /// state can still be absorbing.
  ExprId observed_step_count() {
    return pool_.binary(BinaryOp::BitAnd, model_.read(step_count_), model_.read(parameters_.step_mask));
  }
  ir::Assignment increment_step_count() {
    const ExprId saturated =
        pool_.binary(BinaryOp::Min, model_.read(step_count_), pool_.integer(ir::max_int - 1));
    const ExprId step_setting =
        pool_.binary(BinaryOp::Min, model_.read(parameters_.step_mask), pool_.integer(1));
    return {step_count_, pool_.binary(BinaryOp::Add, saturated, step_setting)};
  }

  ExprId observe(std::size_t place) {
    const ExprId is_hidden = equals(masked(model_.read(parameters_.observation_mask),
                                           1U << place % SchedulerFields::observation_mask_bits),
                                    0);
    return pool_.select(is_hidden, pool_.integer(0), as_int(observable_[place]));
  }

  /// Two runs almost never agree on a real. So a real is discretised into 16 parts of its range, or into
  /// whole numbers if the range is unbounded.
  ExprId as_int(ir::VarId id) {
    const ir::Type type = model_[id].type;
    const ir::Range range = model_[id].range;
    if (type == ir::Type::Int) return model_.read(id);
    if (type == ir::Type::Bool) return pool_.select(model_.read(id), pool_.integer(1), pool_.integer(0));
    const double width = range.high - range.low;
    ExprHandle value{pool_, model_.read(id)};
    if (width > 0 && width < 1e30) value = (value - range.low) * (16 / width);
    return pool_.unary(ir::UnaryOp::Floor, select(-1e9 < value && value < 1e9, value, 0).id);
  }

  /// Replaces a nondeterministic draw. Half of the hash values give an end of the range, where optima often
  /// lie.
  ExprId value_from_hash(const ir::Draw& draw, ExprId hash) {
    const ExprId kind = masked(hash, 3);
    const auto with_endpoints = [&](ExprId least, ExprId greatest, ExprId any) {
      return pool_.select(equals(kind, 0), least, pool_.select(equals(kind, 1), greatest, any));
    };
    if (draw.distribution == ir::DrawDistribution::Uniform)
      return with_endpoints(pool_.real(0), pool_.real(1),
                            (ExprHandle{pool_, pool_.as_real(hash)} * 0x1p-31).id);
    if (draw.distribution == ir::DrawDistribution::UniformInt) {
      return with_endpoints(pool_.integer(0),
                            pool_.binary(BinaryOp::Subtract, *draw.parameter, pool_.integer(1)),
                            pool_.binary(BinaryOp::Modulo, mix(hash, kind), *draw.parameter));
    }
    const ExprHandle chance{pool_, *draw.parameter};
    return (1.0 <= chance || (0.0 < chance && ExprHandle{pool_, equals(masked(hash, 1), 1)})).id;
  }

  /// A ranking evaluates many guards in one expression, and could not report which of them failed. So each
  /// guard that may fail is first evaluated alone.
  void evaluate_fallible_guards(ir::GuardedCommands& commands, const std::vector<MoveId>& moves) {
    for (const MoveId move : commands_under(commands, moves)) {
      const auto& command = std::get<ir::Command>(commands[move]);
      if (pool_[command.guard].range.may_fail)
        add_derived_value(model_, commands, command.guard, command.span);
    }
  }

  ActionRanking rank_actions(ir::GuardedCommands& commands, const std::vector<MoveId>& moves) {
    const auto index_mask = static_cast<double>(std::bit_ceil(moves.size()) - 1);
    std::vector<ExprId> ranks;
    for (const MoveId move : moves) {
      const ExprId rank =
          pool_.binary(BinaryOp::BitOr, masked(mix(key_, next_site()), ir::max_int - index_mask),
                       pool_.integer(static_cast<double>(ranks.size())));
      ranks.push_back(pool_.select(ir::enabling_condition(pool_, commands, move), rank, pool_.integer(-1)));
    }
    return {add_derived_value(model_, commands, max_of(pool_, ranks)), index_mask};
  }

  std::vector<MoveId> gate_by_ranking(ir::GuardedCommands& commands, const std::vector<MoveId>& moves,
                                      const ActionRanking& ranking,
                                      const std::vector<ir::Assignment>& update = {}) {
    std::vector<MoveId> gated;
    for (const MoveId move : moves) {
      const ExprId wins = equals(masked(ranking.best, ranking.index_mask), static_cast<double>(gated.size()));
      gated.push_back(
          synchronize_with_gate(commands, resolved(commands, move), wins, {pool_.real(1), update}));
    }
    return gated;
  }

  /// Returns a copy, because a move with a rate may share the original.
  MoveId resolved(ir::GuardedCommands& commands, MoveId move) {
    if (const auto known = resolved_.find(move); known != resolved_.end()) return known->second;
    return resolved_[move] = match(
               ir::Move(commands[move]), [&](const ir::Command&) { return move; },
               [&](const ir::Choice& choice) {
                 if (choice.parts.size() < 2)
                   return choice.parts.empty() ? move : resolved(commands, choice.parts.front());
                 return commands.add(ir::Choice{
                     gate_by_ranking(commands, choice.parts, rank_actions(commands, choice.parts))});
               },
               [&](ir::Synchronization synchronization) {
                 for (MoveId& part : synchronization.parts) part = resolved(commands, part);
                 return commands.add(std::move(synchronization));
               });
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  SchedulerParameters parameters_;
  std::vector<ir::VarId> observable_;
  ir::VarId step_count_;
  ExprId key_{};
  int sites_ = 0;
  std::map<MoveId, MoveId> resolved_;
};

bool has_nondeterministic_draws(const ir::Model& model) {
  bool is_found = false;
  for (const ir::Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const ir::Statement& statement) {
      const auto* draw = std::get_if<ir::Draw>(&statement.node);
      is_found = is_found || (draw != nullptr && draw->is_nondeterministic);
    });
  }
  return is_found;
}

}  // namespace

std::array<simulation::VariableValue, 3> SchedulerParameters::values_for(SchedulerId scheduler) const {
  const auto take = [&](unsigned bits) {
    return static_cast<double>(std::exchange(scheduler, scheduler >> bits) & ((SchedulerId{1} << bits) - 1));
  };
  const double salt_value = take(SchedulerFields::salt_bits);
  const double mask_value = take(SchedulerFields::observation_mask_bits);
  const auto step_setting = static_cast<int>(take(SchedulerFields::step_resolution_bits));
  return {{{salt, salt_value},
           {observation_mask, mask_value},
           {step_mask, step_setting == 0 ? 0 : 0x1p31 - std::ldexp(1, step_setting - 1)}}};
}

bool has_nondeterministic_choices(const ir::Model& model) {
  return match(
      model.behaviour,
      [](const ir::GuardedCommands& commands) { return commands.nondeterministic_choices > 0; },
      [&](const ir::Script&) { return has_nondeterministic_draws(model); });
}

SchedulerParameters resolve_nondeterminism(ir::Model& model, SchedulerId scheduler) {
  const auto add_parameter = [&] {
    return model.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Parameter});
  };
  const SchedulerParameters scheduler_parameters{add_parameter(), add_parameter(), add_parameter()};
  for (const auto& [parameter, value] : scheduler_parameters.values_for(scheduler))
    model.variables[index(parameter)].initial = value;
  SchedulerPass scheduling(model, scheduler_parameters);
  match(
      model.behaviour, [&](ir::GuardedCommands& commands) { scheduling.resolve_moves(commands); },
      [&](const ir::Script& script) { scheduling.resolve_draws(script); });
  return scheduler_parameters;
}

}  // namespace assay::methods
