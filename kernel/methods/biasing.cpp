#include "kernel/methods/biasing.h"

#include <algorithm>
#include <map>

#include "kernel/base/match.h"
#include "kernel/ir/arithmetic.h"
#include "kernel/methods/importance.h"
#include "kernel/methods/rewriting.h"
#include "kernel/sim/stream.h"

namespace assay::methods {
namespace {

using ir::ExprId;
using ir::MoveId;
using ir::Real;
using ir::VarId;

/// The biases of the mixture, as fractions of the maximum bias.
constexpr std::array<double, share_count> shares{0, 1, 0.6, 0.3, 0.15, 0x1p-4, 0x1p-6, 0x1p-8};
/// An outcome is unlikely if its weight is below this fraction of the largest weight.
constexpr double unlikely_part = 0.1;
constexpr std::size_t most_branches = 16;

/// The boost of an outcome is the factor by which a bias of 1 multiplies its probability. With bias b the
/// factor is 1 + b * (boost - 1). The product of these factors along a run is its likelihood ratio, biased
/// over original.
Real factor(auto share, Real boost) { return 1.0 + share * (boost - 1.0); }

/// The variables and expressions from which a biased model computes the weight of a run.
struct Books {
  struct Hurry {
    ExprId haste;  // All rates are multiplied by this factor.
    ExprId extra_rate;
  };

  double greatest_share;
  std::vector<VarId>
      ratios;  // One per nonzero bias. A script updates them itself; otherwise the monitor does.
  std::vector<VarId> boosts;  // The boosts of the last jump. Synchronised moves use different variables.
  std::optional<Hurry> hurry;

  void add_ratios(ir::Model& model) {
    while (ratios.size() + 1 < share_count)
      ratios.push_back(model.add({"", ir::Type::Real, {}, 1, ir::Role::Hidden}));
  }

  ir::Block count(ir::Model& model, Real boost) const {
    ir::Block block;
    for (std::size_t i = 0; i < ratios.size(); ++i) {
      const Real so_far{model.expressions, model.read(ratios[i])};
      block.push_back(
          {ir::Assignment{ratios[i], (so_far * factor(greatest_share * shares.at(i + 1), boost)).id}});
    }
    return block;
  }
};

void weigh_runs(ir::Program& program, Books books) {
  ir::Model& model = program.model;
  const auto real = [&](ExprId id) { return Real{model.expressions, id}; };
  books.add_ratios(model);
  ir::Monitor& monitor = program.monitors.front();
  monitor.value = model.add({"weight", ir::Type::Real, {}, 1});
  Real sum = real(model.expressions.real(1));
  for (const VarId ratio : books.ratios) sum = sum + real(model.read(ratio));
  const ir::Block weigh{{ir::Assignment{*monitor.value, (double{share_count} / sum).id}}};
  ir::Block on_state;
  for (const VarId boost : books.boosts) on_state = on_state + books.count(model, real(model.read(boost)));
  monitor.on_state = on_state + weigh + monitor.on_state;
  if (!books.hurry) return;

  const Real extra = real(books.hurry->extra_rate) * real(model.read(program.clock.delay));
  const Real of_delay = real(books.hurry->haste) * apply(ir::UnaryOp::Exp, 0.0 - extra);
  ir::Block on_jump;
  for (const VarId ratio : books.ratios)
    on_jump.push_back({ir::Assignment{ratio, (min(real(model.read(ratio)), ir::max_real) * of_delay).id}});
  monitor.on_jump = on_jump + weigh + monitor.on_jump;
}

class Biasing {
 public:
  Biasing(ir::Model& model, VarId knob, Books& books)
      : model_(model), pool_(model.expressions), share_(pool_, model.read(knob)), books_(books) {}

  void bias_draws() {
    replace_draws(model_, [&](const ir::Draw& draw) {
      if (draw.distribution != ir::Distribution::Bernoulli) return ir::Block{{draw}};
      const Real chance{pool_, *draw.parameter};
      const std::vector<Real> boosts = boosts_of({chance.id, (1.0 - chance).id}, std::identity{});
      if (boosts.empty()) return ir::Block{{draw}};
      books_.add_ratios(model_);
      const ir::Draw biased{draw.variable, draw.distribution,
                            min(chance * factor(share_, boosts[0]), 1.0).id};
      return ir::Block{{biased}} +
             books_.count(model_, select({pool_, model_.read(draw.variable)}, boosts[0], boosts[1]));
    });
  }

  /// `time_bound` is the time within which a run must reach the goal.
  void bias_moves(double duration) {
    const std::size_t first_slot = model_.time == ir::Time::Continuous ? 1 : 0;
    if (model_.time == ir::Time::Continuous) splice_options();
    const std::vector<MoveId> original = model_.options.parts;
    for (MoveId& option : model_.options.parts) option = biased(option, first_slot).move;
    if (model_.time == ir::Time::Continuous && !original.empty()) bias_race(original, duration);
  }

 private:
  struct Copy {
    MoveId move;
    std::size_t next_slot;
  };

  VarId slot(std::size_t number) {
    while (books_.boosts.size() <= number)
      books_.boosts.push_back(model_.add({"", ir::Type::Real, {}, 1, ir::Role::Transient}));
    return books_.boosts[number];
  }

  /// Returns the boost of each outcome, or nothing if none can be unlikely. `keep` may cache a value that is
  /// used many times.
  std::vector<Real> boosts_of(const std::vector<ExprId>& weights, const std::function<ExprId(ExprId)>& keep) {
    const Real limit = Real{pool_, keep(greatest_of(pool_, weights))} * unlikely_part;
    const auto is_unlikely = [&](ExprId weight) {
      return 0.0 < Real{pool_, weight} && Real{pool_, weight} < limit;
    };
    std::vector<ExprId> ones(weights.size());
    std::ranges::transform(weights, ones.begin(),
                           [&](ExprId weight) { return select(is_unlikely(weight), 1, 0).id; });
    const Real unlikely{pool_, keep(pool_.sum_of(ones))};
    if (pool_.constant_value(unlikely.id) == 0) return {};
    const Real each{pool_, keep((Real{pool_, pool_.sum_of(weights)} / max(unlikely, 1.0)).id)};
    std::vector<Real> boosts;
    boosts.reserve(weights.size());
    for (const ExprId weight : weights)
      boosts.push_back(select(is_unlikely(weight), each / Real{pool_, weight}, select(0.0 < unlikely, 0, 1)));
    return boosts;
  }

  Copy biased(MoveId move, std::size_t first_slot) {
    if (const auto known = copies_.find({move, first_slot}); known != copies_.end()) return known->second;
    std::size_t next_slot = first_slot;
    const MoveId copy = match(
        ir::Move(model_[move]),
        [&](ir::Command command) {
          return bias_branches(command, next_slot) ? model_.add(std::move(command)) : move;
        },
        [&](ir::OneOf one) {
          for (MoveId& part : one.parts) {
            const Copy made = biased(part, first_slot);
            part = made.move;
            next_slot = std::max(next_slot, made.next_slot);
          }
          return model_.add(std::move(one));
        },
        [&](ir::AllOf all) {
          for (MoveId& part : all.parts) {
            const Copy made = biased(part, next_slot);
            part = made.move;
            next_slot = made.next_slot;
          }
          return model_.add(std::move(all));
        });
    return copies_[{move, first_slot}] = {copy, next_slot};
  }

  bool bias_branches(ir::Command& command, std::size_t& next_slot) {
    std::vector<ExprId> weights(command.branches.size());
    std::ranges::transform(command.branches, weights.begin(), &ir::Branch::weight);
    const bool is_constant =
        std::ranges::all_of(weights, [&](ExprId weight) { return pool_.constant_value(weight).has_value(); });
    if (weights.size() < 2 || (weights.size() > most_branches && !is_constant)) return false;
    const std::vector<Real> boosts = boosts_of(weights, std::identity{});
    for (std::size_t i = 0; i < boosts.size(); ++i) {
      command.branches[i].weight = (Real{pool_, weights[i]} * factor(share_, boosts[i])).id;
      command.branches[i].update.push_back({slot(next_slot), boosts[i].id});
    }
    next_slot += boosts.empty() ? 0 : 1;
    return !boosts.empty();
  }

  /// Makes each part of a top-level Choice an option of its own, so that its rate is compared with all other
  /// rates.
  void splice_options() {
    ir::OneOf options;
    std::vector<ir::ActionId> actions;
    for (std::size_t i = 0; i < model_.options.parts.size(); ++i) {
      const auto* one = std::get_if<ir::OneOf>(&model_[model_.options.parts[i]]);
      for (const MoveId part : one != nullptr ? one->parts : std::vector{model_.options.parts[i]})
        options.parts.push_back(part);
      actions.resize(options.parts.size(), model_.option_actions[i]);
    }
    model_.options = std::move(options);
    model_.option_actions = std::move(actions);
  }

  /// The expression is valid only in states where the move is enabled.
  ExprId rate_of(MoveId move) {
    std::vector<ExprId> terms;
    return match(
        model_[move],
        [&](const ir::Command& command) {
          for (const ir::Branch& branch : command.branches) terms.push_back(branch.weight);
          return pool_.sum_of(terms);
        },
        [&](const ir::OneOf& one) {
          for (const MoveId part : one.parts) terms.push_back(rate_or_0(part));
          return pool_.sum_of(terms);
        },
        [&](const ir::AllOf& all) {
          Real product{pool_, pool_.real(1)};
          for (const MoveId part : all.parts) product = product * Real{pool_, rate_of(part)};
          return product.id;
        });
  }
  ExprId rate_or_0(MoveId move) {
    const ExprId is_enabled = ir::enabling_condition(model_, move);
    return pool_.select(is_enabled, rate_of(move), pool_.real(0));
  }

  /// Biases the race among the options and preserves the total rate. The exception is a state that would
  /// probably outlast the time bound: there, biased runs scale the total rate up to 2 / time_bound.
  void bias_race(const std::vector<MoveId>& original, double duration) {
    std::vector<ExprId> rates;
    for (const MoveId option : original) {
      const std::vector<MoveId> commands = commands_under(model_, {option});
      rates.push_back(
          derive(model_, rate_or_0(option),
                 commands.empty() ? Span{} : std::get<ir::Command>(model_[commands.front()]).span));
    }
    std::vector<Real> boosts = boosts_of(rates, [&](ExprId value) { return derive(model_, value); });
    Real pace{pool_, pool_.real(1)};
    if (duration > 0 && std::isfinite(duration) && !model_.urgent) {
      const Real total{pool_, derive(model_, pool_.sum_of(rates))};
      const Real haste{pool_, derive(model_, select(0.0 < total, max(2 / duration / total, 1.0), 1).id)};
      books_.hurry = {haste.id, (total * (haste - 1.0)).id};
      pace = select(0.0 < share_, haste, 1);
    }
    if (boosts.empty() && !books_.hurry) return;
    boosts.resize(rates.size(), {pool_, pool_.real(1)});
    for (std::size_t i = 0; i < rates.size(); ++i) {
      MoveId& option = model_.options.parts[i];
      option = behind_gate(model_, option, pool_.boolean(true),
                           {(pace * factor(share_, boosts[i])).id, {{slot(0), boosts[i].id}}});
    }
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  Real share_;
  Books& books_;
  std::map<std::pair<MoveId, std::size_t>, Copy> copies_;
};

}  // namespace

std::optional<RareProgram> make_biased_program(const Brief& brief, const Tuning& tuning) {
  ir::Model model = brief.model;
  apply_scheduler(model, tuning);
  const Aim aim = aim_of(brief, tuning.is_complement, model);
  const VarId knob = model.add({"", ir::Type::Real, {0, 1}, 0, ir::Role::Parameter});
  Books books{tuning.greatest_share};
  Biasing biasing(model, knob, books);
  if (model.script) {
    biasing.bias_draws();
  } else {
    biasing.bias_moves(model.expressions.constant_value(aim.goal) ? ir::infinity : aim.duration);
  }
  if (books.ratios.empty() && books.boosts.empty()) return std::nullopt;
  RareProgram biased{ir::Program(std::move(model)), knob};
  add_monitor(biased.program, brief.query, brief.horizon, brief.span);
  weigh_runs(biased.program, std::move(books));
  return biased;
}

sim::Start biased_start(VarId knob, const Tuning& tuning, std::uint64_t seed, std::uint64_t run, Phase phase,
                        sim::Setting& setting) {
  const std::uint32_t drawn =
      sim::Stream(seed, run, phase_of(Phase::Shares, static_cast<std::uint64_t>(phase))).below(share_count);
  setting = {knob, tuning.greatest_share * shares.at(drawn)};
  return {run, phase_of(phase), {}, {&setting, 1}};
}

Weighted weigh(const sim::Outcome& outcome, bool is_complement) {
  return {outcome.verdict == hit_verdict(is_complement) ? outcome.value : 0,
          outcome.verdict == sim::Verdict::Undecided ? outcome.value : 0, 1, outcome.steps, outcome.faulted};
}

}  // namespace assay::methods
