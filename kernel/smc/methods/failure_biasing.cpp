#include "kernel/smc/methods/failure_biasing.h"

#include <algorithm>
#include <map>

#include "kernel/ir/expr_handle.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/ir/rewriting.h"
#include "kernel/simulation/random_stream.h"
#include "kernel/smc/methods/importance_function.h"
#include "kernel/smc/methods/model_rewriting.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::ExprHandle;
using ir::ExprId;
using ir::MoveId;
using ir::VarId;

/// The biases of the mixture, as fractions of the maximum bias.
constexpr std::array<double, mixture_size> relative_biases{0, 1, 0.6, 0.3, 0.15, 0x1p-4, 0x1p-6, 0x1p-8};
/// An outcome is unlikely if its weight is below this fraction of the largest weight.
constexpr double unlikely_fraction = 0.1;
constexpr std::size_t max_branches = 16;

/// The boost of an outcome is the factor by which a bias of 1 multiplies its probability. With bias b the
/// factor is 1 + b * (boost - 1). The product of these factors along a run is its likelihood ratio, biased
/// over original.
ExprHandle likelihood_factor(auto bias, ExprHandle boost) { return 1.0 + bias * (boost - 1.0); }

/// The variables and expressions from which a biased model computes the weight of a run.
struct LikelihoodRatios {
  struct RateScaling {
    ExprId factor;  // All rates are multiplied by this factor.
    ExprId extra_rate;
  };

  double max_bias;
  std::vector<VarId>
      ratios;  // One per nonzero bias. A script updates them itself; otherwise the monitor does.
  std::vector<VarId> boosts;  // The boosts of the last jump. Synchronised moves use different variables.
  std::optional<RateScaling> rate_scaling;

  void add_ratios(ir::Model& model) {
    while (ratios.size() + 1 < mixture_size)
      ratios.push_back(model.add({"", ir::Type::Real, {}, 1, ir::Role::Hidden}));
  }

  ir::Block update_ratios(ir::Model& model, ExprHandle boost) const {
    ir::Block block;
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      const ExprHandle so_far{model.expressions, model.read(ratios[i])};
      block.push_back({ir::Assignment{
          ratios[i], (so_far * likelihood_factor(max_bias * relative_biases.at(i + 1), boost)).id}});
    }
    return block;
  }
};

void add_run_weight(ir::Program& program, LikelihoodRatios likelihood) {
  ir::Model& model = program.model;
  const auto real = [&](ExprId id) { return ExprHandle{model.expressions, id}; };
  likelihood.add_ratios(model);
  ir::Monitor& monitor = program.monitors.front();
  monitor.value = model.add({"weight", ir::Type::Real, {}, 1});
  ExprHandle sum = real(model.expressions.real(1));
  for (const VarId ratio : likelihood.ratios) sum = sum + real(model.read(ratio));
  const ir::Block assign_weight{{ir::Assignment{*monitor.value, (double{mixture_size} / sum).id}}};
  ir::Block on_state;
  for (const VarId boost : likelihood.boosts)
    on_state = on_state + likelihood.update_ratios(model, real(model.read(boost)));
  monitor.on_state = on_state + assign_weight + monitor.on_state;
  if (!likelihood.rate_scaling) return;

  const ExprHandle extra =
      real(likelihood.rate_scaling->extra_rate) * real(model.read(program.counters.delay));
  const ExprHandle delay_factor =
      real(likelihood.rate_scaling->factor) * apply(ir::UnaryOp::Exp, 0.0 - extra);
  ir::Block on_jump;
  for (const VarId ratio : likelihood.ratios)
    on_jump.push_back(
        {ir::Assignment{ratio, (min(real(model.read(ratio)), ir::max_real) * delay_factor).id}});
  monitor.on_jump = on_jump + assign_weight + monitor.on_jump;
}

/// Rewrites a model so that it samples with biased probabilities, and records the boosts that it has used. An
/// *option* is one of the top-level moves among which a step chooses. A *slot* is an index into
/// LikelihoodRatios::boosts: each command of a synchronisation writes its boost to a slot of its own. In a
/// CTMC, slot 0 is for the race between the options.
class FailureBiasingPass {
 public:
  FailureBiasingPass(ir::Model& model, VarId bias_parameter, LikelihoodRatios& likelihood)
      : model_(model),
        pool_(model.expressions),
        bias_(pool_, model.read(bias_parameter)),
        likelihood_(likelihood) {}

  void bias_draws() {
    replace_draws(model_, [&](const ir::Draw& draw) {
      if (draw.distribution != ir::DrawDistribution::Bernoulli) return ir::Block{{draw}};
      const ExprHandle chance{pool_, *draw.parameter};
      const std::vector<ExprHandle> boosts = boosts_of({chance.id, (1.0 - chance).id}, std::identity{});
      if (boosts.empty()) return ir::Block{{draw}};
      likelihood_.add_ratios(model_);
      const ir::Draw biased{draw.variable, draw.distribution,
                            min(chance * likelihood_factor(bias_, boosts[0]), 1.0).id};
      return ir::Block{{biased}} +
             likelihood_.update_ratios(model_,
                                       select({pool_, model_.read(draw.variable)}, boosts[0], boosts[1]));
    });
  }

  /// `time_bound` is the time within which a run must reach the goal.
  void bias_moves(ir::GuardedCommands& commands, double time_bound) {
    // The pass keeps each option's action, and only adds moves and derived values. `bias_race` handles
    // urgency.
    auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values, urgent,
           initial_states] = commands;
    require_maximal_progress_applied(time, nondeterministic_choices);
    ir::require_one_initial_state(initial_states);
    const std::size_t first_slot = time == ir::Time::Continuous ? 1 : 0;
    if (time == ir::Time::Continuous) flatten_options(commands);
    const std::vector<MoveId> original = choices.parts;
    for (MoveId& option : choices.parts) option = biased(commands, option, first_slot).move;
    if (time == ir::Time::Continuous && !original.empty()) bias_race(commands, original, time_bound);
  }

 private:
  struct BiasedMove {
    MoveId move;
    std::size_t next_slot;
  };

  VarId boost_variable(std::size_t number) {
    while (likelihood_.boosts.size() <= number)
      likelihood_.boosts.push_back(model_.add({"", ir::Type::Real, {}, 1, ir::Role::Transient}));
    return likelihood_.boosts[number];
  }

  /// Returns the boost of each outcome, or nothing if none can be unlikely. `store_value` may cache a value
  /// that is used many times.
  std::vector<ExprHandle> boosts_of(const std::vector<ExprId>& weights,
                                    const std::function<ExprId(ExprId)>& store_value) {
    const ExprHandle limit = ExprHandle{pool_, store_value(max_of(pool_, weights))} * unlikely_fraction;
    const auto is_unlikely = [&](ExprId weight) {
      return 0.0 < ExprHandle{pool_, weight} && ExprHandle{pool_, weight} < limit;
    };
    std::vector<ExprId> ones(weights.size());
    std::ranges::transform(weights, ones.begin(),
                           [&](ExprId weight) { return select(is_unlikely(weight), 1, 0).id; });
    const ExprHandle unlikely{pool_, store_value(pool_.sum_of(ones))};
    if (pool_.constant_value(unlikely.id) == 0) return {};
    const ExprHandle each{pool_,
                          store_value((ExprHandle{pool_, pool_.sum_of(weights)} / max(unlikely, 1.0)).id)};
    std::vector<ExprHandle> boosts;
    boosts.reserve(weights.size());
    for (const ExprId weight : weights)
      boosts.push_back(
          select(is_unlikely(weight), each / ExprHandle{pool_, weight}, select(0.0 < unlikely, 0, 1)));
    return boosts;
  }

  BiasedMove biased(ir::GuardedCommands& commands, MoveId move, std::size_t first_slot) {
    if (const auto known = copies_.find({move, first_slot}); known != copies_.end()) return known->second;
    std::size_t next_slot = first_slot;
    const MoveId copy = match(
        ir::Move(commands[move]),
        [&](ir::Command command) {
          return bias_branches(command, next_slot) ? commands.add(std::move(command)) : move;
        },
        [&](ir::Choice choice) {
          for (MoveId& part : choice.parts) {
            const BiasedMove made = biased(commands, part, first_slot);
            part = made.move;
            next_slot = std::max(next_slot, made.next_slot);
          }
          return commands.add(std::move(choice));
        },
        [&](ir::Synchronization synchronization) {
          for (MoveId& part : synchronization.parts) {
            const BiasedMove made = biased(commands, part, next_slot);
            part = made.move;
            next_slot = made.next_slot;
          }
          return commands.add(std::move(synchronization));
        });
    return copies_[{move, first_slot}] = {copy, next_slot};
  }

  bool bias_branches(ir::Command& command, std::size_t& next_slot) {
    std::vector<ExprId> weights(command.branches.size());
    std::ranges::transform(command.branches, weights.begin(), &ir::Branch::weight);
    const bool is_constant =
        std::ranges::all_of(weights, [&](ExprId weight) { return pool_.constant_value(weight).has_value(); });
    if (weights.size() < 2 || (weights.size() > max_branches && !is_constant)) return false;
    const std::vector<ExprHandle> boosts = boosts_of(weights, std::identity{});
    for (std::size_t i = 0; i < boosts.size(); ++i) {
      command.branches[i].weight = (ExprHandle{pool_, weights[i]} * likelihood_factor(bias_, boosts[i])).id;
      command.branches[i].update.push_back({boost_variable(next_slot), boosts[i].id});
    }
    next_slot += boosts.empty() ? 0 : 1;
    return !boosts.empty();
  }

  /// Makes each part of a top-level Choice an option of its own, so that its rate is compared with all other
  /// rates.
  static void flatten_options(ir::GuardedCommands& commands) {
    ir::Choice options;
    std::vector<ir::ActionId> actions;
    for (std::size_t i = 0; i < commands.choices.parts.size(); ++i) {
      const auto* choice = std::get_if<ir::Choice>(&commands[commands.choices.parts[i]]);
      for (const MoveId part : choice != nullptr ? choice->parts : std::vector{commands.choices.parts[i]})
        options.parts.push_back(part);
      actions.resize(options.parts.size(), commands.choice_actions[i]);
    }
    commands.choices = std::move(options);
    commands.choice_actions = std::move(actions);
  }

  /// The expression is valid only in states where the move is enabled.
  ExprId rate_of(const ir::GuardedCommands& commands, MoveId move) {
    std::vector<ExprId> terms;
    return match(
        commands[move],
        [&](const ir::Command& command) {
          for (const ir::Branch& branch : command.branches) terms.push_back(branch.weight);
          return pool_.sum_of(terms);
        },
        [&](const ir::Choice& choice) {
          for (const MoveId part : choice.parts) terms.push_back(rate_or_0(commands, part));
          return pool_.sum_of(terms);
        },
        [&](const ir::Synchronization& synchronization) {
          ExprHandle product{pool_, pool_.real(1)};
          for (const MoveId part : synchronization.parts)
            product = product * ExprHandle{pool_, rate_of(commands, part)};
          return product.id;
        });
  }
  ExprId rate_or_0(const ir::GuardedCommands& commands, MoveId move) {
    const ExprId is_enabled = ir::enabling_condition(pool_, commands, move);
    return pool_.select(is_enabled, rate_of(commands, move), pool_.real(0));
  }

  /// Biases the race among the options and preserves the total rate. The exception is a state that would
  /// probably outlast the time bound: there, biased runs scale the total rate up to 2 / time_bound.
  void bias_race(ir::GuardedCommands& commands, const std::vector<MoveId>& original, double time_bound) {
    std::vector<ExprId> rates;
    for (const MoveId option : original) {
      const std::vector<MoveId> option_commands = commands_under(commands, {option});
      rates.push_back(add_derived_value(
          model_, commands, rate_or_0(commands, option),
          option_commands.empty() ? Span{} : std::get<ir::Command>(commands[option_commands.front()]).span));
    }
    std::vector<ExprHandle> boosts =
        boosts_of(rates, [&](ExprId value) { return add_derived_value(model_, commands, value); });
    ExprHandle applied_rate_factor{pool_, pool_.real(1)};
    if (time_bound > 0 && std::isfinite(time_bound) && !commands.urgent) {
      const ExprHandle total{pool_, add_derived_value(model_, commands, pool_.sum_of(rates))};
      const ExprHandle rate_factor{
          pool_,
          add_derived_value(model_, commands, select(0.0 < total, max(2 / time_bound / total, 1.0), 1).id)};
      likelihood_.rate_scaling = {rate_factor.id, (total * (rate_factor - 1.0)).id};
      applied_rate_factor = select(0.0 < bias_, rate_factor, 1);
    }
    if (boosts.empty() && !likelihood_.rate_scaling) return;
    boosts.resize(rates.size(), {pool_, pool_.real(1)});
    for (std::size_t i = 0; i < rates.size(); ++i) {
      MoveId& option = commands.choices.parts[i];
      option = synchronize_with_gate(commands, option, pool_.boolean(true),
                                     {(applied_rate_factor * likelihood_factor(bias_, boosts[i])).id,
                                      {{boost_variable(0), boosts[i].id}}});
    }
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  ExprHandle bias_;
  LikelihoodRatios& likelihood_;
  std::map<std::pair<MoveId, std::size_t>, BiasedMove> copies_;
};

}  // namespace

std::optional<RareEventProgram> make_biased_program(const QueryContext& context, const Tuning& tuning) {
  ir::Model model = context.model;
  apply_scheduler(model, tuning);
  const RareTarget target = rare_target(context, tuning.is_complement, model);
  const VarId bias_parameter = model.add({"", ir::Type::Real, {0, 1}, 0, ir::Role::Parameter});
  LikelihoodRatios likelihood{tuning.max_bias};
  FailureBiasingPass biasing(model, bias_parameter, likelihood);
  match(
      model.behaviour,
      [&](ir::GuardedCommands& commands) {
        biasing.bias_moves(commands,
                           model.expressions.constant_value(target.goal) ? ir::infinity : target.time_bound);
      },
      [&](const ir::Script&) { biasing.bias_draws(); });
  if (likelihood.ratios.empty() && likelihood.boosts.empty()) return std::nullopt;
  RareEventProgram biased{ir::Program(std::move(model)), bias_parameter};
  add_monitor(biased.program, context.query, context.horizon, context.span);
  add_run_weight(biased.program, std::move(likelihood));
  return biased;
}

simulation::RunStart biased_start(VarId bias_parameter, const Tuning& tuning, std::uint64_t seed,
                                  std::uint64_t run, StreamPhase phase, simulation::VariableValue& setting) {
  const std::uint32_t drawn =
      simulation::RandomStream(seed, run,
                               encode_phase(StreamPhase::BiasChoice, static_cast<std::uint64_t>(phase)))
          .uniform_below(mixture_size);
  setting = {bias_parameter, tuning.max_bias * relative_biases.at(drawn)};
  return {run, encode_phase(phase), {}, {&setting, 1}};
}

WeightedSample weighted_sample(const simulation::RunOutcome& outcome, bool is_complement) {
  return {outcome.verdict == hit_verdict(is_complement) ? outcome.value : 0,
          outcome.verdict == simulation::RunVerdict::Undecided ? outcome.value : 0, 1, outcome.steps,
          outcome.faulted};
}

}  // namespace assay::methods
