#include "kernel/ir/moves_to_script.h"

#include <algorithm>

#include "kernel/ir/enabling_rule.h"
#include "kernel/ir/maximal_progress.h"
#include "kernel/ir/prune.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/match.h"

// The script's step has three phases. It stores in Boolean variables which moves are enabled. It then draws
// one enabled move, and writes its updates to temporaries. Last, it copies the temporaries to the variables.
// The start procedure draws one of the initial states.

namespace assay::ir {
namespace {

/// Consecutive values of one variable, with each of which the later variables can take the same values.
struct ValueRange {
  Range values;
  std::span<const State> states;  // The states in which the variable has the lowest of the values.
};

/// The states must be sorted, and agree on the variables before `position`.
std::vector<ValueRange> split_by_value(std::span<const State> states, std::size_t position) {
  const auto have_same_rest = [&](const State& a, const State& b) {
    return std::ranges::equal(std::span(a).subspan(position + 1), std::span(b).subspan(position + 1));
  };
  std::vector<ValueRange> ranges;
  while (!states.empty()) {
    const Value value = states.front()[position];
    const std::span<const State> group(
        states.begin(),
        std::ranges::partition_point(states, [&](const State& state) { return state[position] == value; }));
    states = states.subspan(group.size());
    if (!ranges.empty() && ranges.back().values.high + 1 == value &&
        std::ranges::equal(ranges.back().states, group, have_same_rest)) {
      ranges.back().values.high = value;
    } else {
      ranges.push_back({Range::exactly(value), group});
    }
  }
  return ranges;
}

class MoveScriptBuilder {
 public:
  MoveScriptBuilder(Model& model, const GuardedCommands& commands)
      : model_(model), pool_(model.expressions), commands_(commands), enabled_(commands.moves.size()) {}

  Script build() && {
    // Actions and urgency do not affect which states follow, and every choice becomes a draw.
    const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
                 urgent, initial_states] = commands_;
    require_maximal_progress_applied(time, nondeterministic_choices);
    for (const Assignment& derived : derived_values) preamble_.push_back({derived});
    const Block commit = add_next_values();
    for (std::size_t i = 0; i < moves.size(); ++i) enabled_[i] = store_enabled(moves[i]);
    const Block jump = lower(choices);
    return {.start = model_.add(Procedure{"start", choose_state(initial_states, 0)}),
            .step = model_.add(Procedure{"step", preamble_ + jump + commit}),
            .fault = model_.add({"", Type::Bool, {0, 1}, 0, Role::Hidden})};
  }

 private:
  struct Alternative {
    ExprId is_enabled;
    Block block;
  };

  /// Returns the code that makes the next values current.
  Block add_next_values() {
    Block commit;
    for (std::size_t i = 0, count = model_.variables.size(); i < count; ++i) {
      const auto id = static_cast<VarId>(i);
      const Variable variable = model_[id];
      next_values_.push_back(scratch(variable.type, variable.range));
      const ExprId by_default = variable.role == Role::Transient
                                    ? pool_.constant(variable.type, variable.initial)
                                    : model_.read(id);
      preamble_.push_back({Assignment{next_values_.back(), by_default}});
      commit.push_back({Assignment{id, model_.read(next_values_.back())}});
    }
    return commit;
  }

  /// Returns code that sets the variables from `position` on as in any one of the states, which are sorted
  /// and agree on all earlier variables. The code is a decision tree. Consecutive values with equal subtrees
  /// share one branch, so a Cartesian product of ranges needs only one draw for each variable.
  Block choose_state(std::span<const State> states, std::size_t position) {
    Block block;
    for (; !states.empty() && position < states.front().size(); ++position) {
      const auto id = static_cast<VarId>(position);
      const std::vector<ValueRange> ranges = split_by_value(states, position);
      if (ranges.size() == 1) {
        block = std::move(block) + assign_any(id, ranges.front().values);
        states = ranges.front().states;
        continue;
      }
      std::vector<Alternative> alternatives;
      alternatives.reserve(ranges.size());
      for (const auto& [values, subtree] : ranges) {
        Block assignment = assign_any(id, values);
        alternatives.push_back(
            {pool_.boolean(true), std::move(assignment) + choose_state(subtree, position + 1)});
      }
      return std::move(block) + choose(alternatives);
    }
    return block;
  }

  Block assign_any(VarId id, const Range& values) {
    const Type type = model_[id].type;
    if (values.is_point() && values.low == model_[id].initial) return {};
    if (values.is_point()) return {{Assignment{id, pool_.constant(type, values.low)}}};
    const VarId offset = scratch(Type::Int, {0, values.high - values.low});
    const ExprId value = pool_.binary(type == Type::Bool ? BinaryOp::NotEqual : BinaryOp::Add,
                                      model_.read(offset), pool_.integer(values.low));
    return {{Draw{offset, DrawDistribution::UniformInt, pool_.integer(values.high - values.low + 1)}},
            {Assignment{id, value}}};
  }

  VarId scratch(Type type, const Range& range) {
    return model_.add({"", type, range, range.contains(0) ? 0 : range.low, Role::Scratch});
  }

  ExprId store_enabled(const Move& move) {
    const ExprId condition =
        enabled_by_parts(pool_, move, [&](MoveId part) { return enabled_[index(part)]; });
    if (pool_.constant_value(condition)) return condition;
    const VarId is_enabled = scratch(Type::Bool, {0, 1});
    preamble_.push_back({Assignment{is_enabled, condition}});
    return model_.read(is_enabled);
  }

  Block lower(MoveId move) {
    return match(
        commands_[move], [&](const Command& command) { return lower(command); },
        [&](const Choice& choice) { return lower(choice); },
        [&](const Synchronization& synchronization) {
          Block block;
          for (const MoveId part : synchronization.parts) block = std::move(block) + lower(part);
          return block;
        });
  }

  Block lower(const Choice& choice) {
    std::vector<Alternative> alternatives;
    alternatives.reserve(choice.parts.size());
    for (const MoveId part : choice.parts) alternatives.push_back({enabled_[index(part)], lower(part)});
    return choose(alternatives);
  }

  Block lower(const Command& command) {
    Block checks;
    const auto require = [&](ExprId condition) { checks.push_back({Check{condition}}); };
    std::vector<Alternative> alternatives;
    ExprId sum = pool_.real(0);
    for (const auto& [weight, assignments, random_variables] : command.branches) {
      if (!random_variables.empty())
        reject(
            command.span,
            "this samples from a distribution whose values cannot be enumerated, so it cannot be verified");
      require(pool_.binary(BinaryOp::LessEqual, pool_.real(0), pool_.unary(UnaryOp::CheckFinite, weight)));
      sum = pool_.binary(BinaryOp::Add, sum, weight);
      Block update;
      for (const Assignment& a : assignments)
        update.push_back({Assignment{next_values_[index(a.variable)], a.value}});
      alternatives.push_back({is_positive(weight), std::move(update)});
    }
    const ExprId excess = pool_.unary(UnaryOp::Abs, pool_.binary(BinaryOp::Subtract, sum, pool_.real(1)));
    require(commands_.time == Time::Continuous
                ? is_positive(sum)
                : pool_.binary(BinaryOp::LessEqual, excess, pool_.real(sum_tolerance)));
    return checks + choose(alternatives);
  }

  ExprId is_positive(ExprId real) { return pool_.binary(BinaryOp::Less, pool_.real(0), real); }

  /// Picks one enabled alternative, by drawing how many of the enabled ones to skip.
  Block choose(const std::vector<Alternative>& alternatives) {
    if (alternatives.empty()) return {};
    if (alternatives.size() == 1) return {{If{alternatives.front().is_enabled, alternatives.front().block}}};
    const VarId to_skip = scratch(Type::Int, {-1, static_cast<Value>(alternatives.size()) - 1});
    const ExprId is_chosen = pool_.binary(BinaryOp::Equal, model_.read(to_skip), pool_.integer(0));
    const Assignment skip{
        to_skip,
        pool_.binary(BinaryOp::Subtract, pool_.binary(BinaryOp::Max, model_.read(to_skip), pool_.integer(0)),
                     pool_.integer(1))};
    Block block{{Draw{to_skip, DrawDistribution::UniformInt,
                      pool_.binary(BinaryOp::Max, count_enabled(alternatives), pool_.integer(1))}}};
    for (const auto& [is_enabled, body] : alternatives)
      block.push_back({If{is_enabled, {{If{is_chosen, body}}, {skip}}}});
    return block;
  }

  ExprId count_enabled(std::span<const Alternative> alternatives) {
    if (alternatives.size() == 1)
      return pool_.select(alternatives.front().is_enabled, pool_.integer(1), pool_.integer(0));
    const ExprId first_half = count_enabled(alternatives.first(alternatives.size() / 2));
    return pool_.binary(BinaryOp::Add, first_half,
                        count_enabled(alternatives.subspan(alternatives.size() / 2)));
  }

  Model& model_;
  ExprPool& pool_;
  const GuardedCommands& commands_;
  std::vector<ExprId> enabled_;     // The enabling condition of each move.
  std::vector<VarId> next_values_;  // A temporary for each variable, because updates are simultaneous.
  Block preamble_;
};

}  // namespace

void lower_moves_to_script(Model& model) {
  const auto* commands = std::get_if<GuardedCommands>(&model.behaviour);
  if (commands == nullptr) return;
  const Script script = MoveScriptBuilder(model, *commands).build();
  model.behaviour = script;
  prune(model);
}

}  // namespace assay::ir
