#include "kernel/methods/scheduler.h"

#include <algorithm>
#include <bit>
#include <map>

#include "kernel/base/match.h"
#include "kernel/ir/arithmetic.h"
#include "kernel/methods/rewriting.h"

namespace assay::methods {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::MoveId;
using ir::Real;

class Scheduling {
 public:
  Scheduling(ir::Model& model, const Dials& dials)
      : model_(model),
        pool_(model.expressions),
        dials_(dials),
        seen_(changing_variables(model)),
        age_(model.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Hidden})) {}

  void resolve_draws() {
    const ir::VarId key = model_.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Scratch});
    replace_draws(model_, [&](const ir::Draw& draw) {
      if (!draw.is_free) return ir::Block{{draw}};
      return ir::Block{
          {ir::Assignment{draw.variable, in_place_of(draw, mix(model_.read(key), next_site()))}}};
    });
    ir::Block look{{ir::Assignment{key, model_.read(dials_.salt)}}};
    ir::Block& start = model_[model_.script->start].body;
    start = look + start;
    look.push_back({ir::Assignment{key, mix(model_.read(key), epoch())}});
    for (std::size_t i = 0; i < seen_.size(); ++i)
      look.push_back({ir::Assignment{key, mix(model_.read(key), glimpse(i))}});
    look.push_back({grow_older()});
    ir::Block& step = model_[model_.script->step].body;
    step = look + step;
  }

  void resolve_moves() {
    std::vector<MoveId>& options = model_.options.parts;
    const std::vector<MoveId> free(options.begin(),
                                   options.begin() + static_cast<std::ptrdiff_t>(model_.free_options));
    blame_failing_guards(free);
    key_ = mix(model_.read(dials_.salt), epoch());
    for (std::size_t i = 0; i < seen_.size(); ++i) {
      key_ = mix(key_, glimpse(i));
      if (i % 64 == 63) key_ = derive(model_, key_);  // Limits the depth, because simulators recurse.
    }
    key_ = derive(model_, key_);

    const Ballot ballot = hold_ballot(free);
    std::ranges::copy(gated_winner(free, ballot, {grow_older()}), options.begin());
    if (model_.time == ir::Time::Continuous) {
      model_.urgent = pool_.binary(BinaryOp::LessEqual, pool_.integer(0), ballot.best);
      for (MoveId& rated : std::span(options).subspan(free.size()))
        rated = behind_gate(model_, rated, pool_.negation(*model_.urgent), {pool_.real(1)});
    }
    model_.free_options = 0;
  }

 private:
  /// Each enabled move gets a rank from the hash, with its index in the lowest bits. The highest rank wins.
  struct Ballot {
    ExprId best;  // The highest rank, or -1 if no move is enabled.
    double place_mask;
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
  ExprId epoch() { return pool_.binary(BinaryOp::BitAnd, model_.read(age_), model_.read(dials_.period)); }
  ir::Assignment grow_older() {
    const ExprId young = pool_.binary(BinaryOp::Min, model_.read(age_), pool_.integer(ir::max_int - 1));
    const ExprId pace = pool_.binary(BinaryOp::Min, model_.read(dials_.period), pool_.integer(1));
    return {age_, pool_.binary(BinaryOp::Add, young, pace)};
  }

  ExprId glimpse(std::size_t place) {
    const ExprId is_hidden =
        equals(masked(model_.read(dials_.view), 1U << place % SchedulerTraits::view_bits), 0);
    return pool_.select(is_hidden, pool_.integer(0), as_int(seen_[place]));
  }

  /// Two runs almost never agree on a real. So a real is discretised into 16 parts of its range, or into
  /// whole numbers if the range is unbounded.
  ExprId as_int(ir::VarId id) {
    const ir::Type type = model_[id].type;
    const ir::Range range = model_[id].range;
    if (type == ir::Type::Int) return model_.read(id);
    if (type == ir::Type::Bool) return pool_.select(model_.read(id), pool_.integer(1), pool_.integer(0));
    const double width = range.high - range.low;
    Real value{pool_, model_.read(id)};
    if (width > 0 && width < 1e30) value = (value - range.low) * (16 / width);
    return pool_.unary(ir::UnaryOp::Floor, select(-1e9 < value && value < 1e9, value, 0).id);
  }

  /// Replaces a nondeterministic draw. Half of the hash values give an end of the range, where optima often
  /// lie.
  ExprId in_place_of(const ir::Draw& draw, ExprId hash) {
    const ExprId kind = masked(hash, 3);
    const auto or_an_end = [&](ExprId least, ExprId greatest, ExprId any) {
      return pool_.select(equals(kind, 0), least, pool_.select(equals(kind, 1), greatest, any));
    };
    if (draw.distribution == ir::Distribution::Uniform)
      return or_an_end(pool_.real(0), pool_.real(1), (Real{pool_, pool_.as_real(hash)} * 0x1p-31).id);
    if (draw.distribution == ir::Distribution::Below) {
      return or_an_end(pool_.integer(0), pool_.binary(BinaryOp::Subtract, *draw.parameter, pool_.integer(1)),
                       pool_.binary(BinaryOp::Modulo, mix(hash, kind), *draw.parameter));
    }
    const Real chance{pool_, *draw.parameter};
    return (1.0 <= chance || (0.0 < chance && Real{pool_, equals(masked(hash, 1), 1)})).id;
  }

  /// A ranking evaluates many guards in one expression, and could not report which of them failed. So each
  /// guard that may fail is first evaluated alone.
  void blame_failing_guards(const std::vector<MoveId>& moves) {
    for (const MoveId move : commands_under(model_, moves)) {
      const auto& command = std::get<ir::Command>(model_[move]);
      if (pool_[command.guard].range.may_fail) derive(model_, command.guard, command.span);
    }
  }

  Ballot hold_ballot(const std::vector<MoveId>& moves) {
    const auto place_mask = static_cast<double>(std::bit_ceil(moves.size()) - 1);
    std::vector<ExprId> ranks;
    for (const MoveId move : moves) {
      const ExprId rank =
          pool_.binary(BinaryOp::BitOr, masked(mix(key_, next_site()), ir::max_int - place_mask),
                       pool_.integer(static_cast<double>(ranks.size())));
      ranks.push_back(pool_.select(ir::enabling_condition(model_, move), rank, pool_.integer(-1)));
    }
    return {derive(model_, greatest_of(pool_, ranks)), place_mask};
  }

  std::vector<MoveId> gated_winner(const std::vector<MoveId>& moves, const Ballot& ballot,
                                   const std::vector<ir::Assignment>& update = {}) {
    std::vector<MoveId> gated;
    for (const MoveId move : moves) {
      const ExprId wins = equals(masked(ballot.best, ballot.place_mask), static_cast<double>(gated.size()));
      gated.push_back(behind_gate(model_, resolved(move), wins, {pool_.real(1), update}));
    }
    return gated;
  }

  /// Returns a copy, because a move with a rate may share the original.
  MoveId resolved(MoveId move) {
    if (const auto known = resolved_.find(move); known != resolved_.end()) return known->second;
    return resolved_[move] = match(
               ir::Move(model_[move]), [&](const ir::Command&) { return move; },
               [&](const ir::OneOf& one) {
                 if (one.parts.size() < 2) return one.parts.empty() ? move : resolved(one.parts.front());
                 return model_.add(ir::OneOf{gated_winner(one.parts, hold_ballot(one.parts))});
               },
               [&](ir::AllOf all) {
                 for (MoveId& part : all.parts) part = resolved(part);
                 return model_.add(std::move(all));
               });
  }

  ir::Model& model_;
  ir::ExprPool& pool_;
  Dials dials_;
  std::vector<ir::VarId> seen_;
  ir::VarId age_;
  ExprId key_{};
  int sites_ = 0;
  std::map<MoveId, MoveId> resolved_;
};

}  // namespace

std::array<sim::Setting, 3> Dials::set_to(SchedulerId scheduler) const {
  const auto take = [&](unsigned bits) {
    return static_cast<double>(std::exchange(scheduler, scheduler >> bits) & ((SchedulerId{1} << bits) - 1));
  };
  const double its_salt = take(SchedulerTraits::salt_bits);
  const double its_view = take(SchedulerTraits::view_bits);
  const auto pace = static_cast<int>(take(SchedulerTraits::pace_bits));
  return {{{salt, its_salt}, {view, its_view}, {period, pace == 0 ? 0 : 0x1p31 - std::ldexp(1, pace - 1)}}};
}

bool has_free_choices(const ir::Model& model) {
  bool is_found = model.free_options > 0;
  for (const ir::Procedure& procedure : model.procedures) {
    for_each_statement(procedure.body, [&](const ir::Statement& statement) {
      const auto* draw = std::get_if<ir::Draw>(&statement.node);
      is_found = is_found || (draw != nullptr && draw->is_free);
    });
  }
  return is_found;
}

Dials schedule(ir::Model& model, SchedulerId scheduler) {
  const auto add_dial = [&] {
    return model.add({"", ir::Type::Int, {0, ir::max_int}, 0, ir::Role::Parameter});
  };
  const Dials dials{add_dial(), add_dial(), add_dial()};
  for (const auto& [dial, value] : dials.set_to(scheduler)) model.variables[index(dial)].initial = value;
  Scheduling scheduling(model, dials);
  if (model.script) {
    scheduling.resolve_draws();
  } else {
    scheduling.resolve_moves();
  }
  return dials;
}

}  // namespace assay::methods
