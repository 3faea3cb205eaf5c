#include "kernel/ir/moves_to_script.h"

#include "kernel/ir/prune.h"
#include "kernel/support/match.h"

namespace assay::ir {
namespace {

class MoveScriptBuilder {
 public:
  explicit MoveScriptBuilder(Model& model)
      : model_(model), pool_(model.expressions), enabled_(model.moves.size()) {}

  Block step() {
    Block commit;
    for (std::size_t i = 0, count = model_.variables.size(); i < count; ++i) {
      const auto id = static_cast<VarId>(i);
      next_values_.push_back(scratch(model_[id].type, model_[id].range));
      preamble_.push_back({Assignment{next_values_.back(), model_.read(id)}});
      commit.push_back({Assignment{id, model_.read(next_values_.back())}});
    }
    for (std::size_t i = 0; i < enabled_.size(); ++i) enabled_[i] = store_enabled(model_.moves[i]);
    const Block moves = lower(model_.choices);
    return preamble_ + moves + commit;
  }

 private:
  struct Alternative {
    ExprId is_enabled;
    Block block;
  };

  VarId scratch(Type type, const Range& range) {
    return model_.add({"", type, range, range.contains(0) ? 0 : range.low, Role::Scratch});
  }
  ExprId integer(Value value) { return pool_.constant(Type::Int, value); }

  ExprId store_enabled(const Move& move) {
    const auto of = [&](const std::vector<MoveId>& parts) {
      std::vector<ExprId> conditions;
      conditions.reserve(parts.size());
      for (const MoveId part : parts) conditions.push_back(enabled_[index(part)]);
      return conditions;
    };
    const ExprId condition = match(
        move, [](const Command& command) { return command.guard; },
        [&](const Choice& choice) { return pool_.any_of(of(choice.parts)); },
        [&](const Synchronization& synchronization) { return pool_.all_of(of(synchronization.parts)); });
    if (pool_.constant_value(condition)) return condition;
    const VarId noted = scratch(Type::Bool, {0, 1});
    preamble_.push_back({Assignment{noted, condition}});
    return model_.read(noted);
  }

  Block lower(MoveId move) {
    return match(
        model_[move], [&](const Command& command) { return lower(command); },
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
    for (const Branch& branch : command.branches) {
      require(
          pool_.binary(BinaryOp::LessEqual, pool_.real(0), pool_.unary(UnaryOp::CheckFinite, branch.weight)));
      sum = pool_.binary(BinaryOp::Add, sum, branch.weight);
      Block update;
      for (const Assignment& a : branch.update)
        update.push_back({Assignment{next_values_[index(a.variable)], a.value}});
      alternatives.push_back({is_positive(branch.weight), std::move(update)});
    }
    const ExprId excess = pool_.unary(UnaryOp::Abs, pool_.binary(BinaryOp::Subtract, sum, pool_.real(1)));
    require(model_.time == Time::Continuous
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
    const ExprId is_chosen = pool_.binary(BinaryOp::Equal, model_.read(to_skip), integer(0));
    const Assignment skip{
        to_skip, pool_.binary(BinaryOp::Subtract,
                              pool_.binary(BinaryOp::Max, model_.read(to_skip), integer(0)), integer(1))};
    Block block{{Draw{to_skip, DrawDistribution::UniformInt,
                      pool_.binary(BinaryOp::Max, count_enabled(alternatives), integer(1))}}};
    for (const auto& [is_enabled, body] : alternatives)
      block.push_back({If{is_enabled, {{If{is_chosen, body}}, {skip}}}});
    return block;
  }

  ExprId count_enabled(std::span<const Alternative> alternatives) {
    if (alternatives.size() == 1)
      return pool_.select(alternatives.front().is_enabled, integer(1), integer(0));
    const ExprId first_half = count_enabled(alternatives.first(alternatives.size() / 2));
    return pool_.binary(BinaryOp::Add, first_half,
                        count_enabled(alternatives.subspan(alternatives.size() / 2)));
  }

  Model& model_;
  ExprPool& pool_;
  std::vector<ExprId> enabled_;     // The enabling condition of each move.
  std::vector<VarId> next_values_;  // A temporary for each variable, because updates are simultaneous.
  Block preamble_;
};

}  // namespace

void lower_moves_to_script(Model& model) {
  Block step = MoveScriptBuilder(model).step();
  model.script = {.start = model.add(Procedure{"start"}),
                  .step = model.add(Procedure{"step", std::move(step)}),
                  .fault = model.add({"", Type::Bool, {0, 1}, 0, Role::Hidden})};
  model.moves.clear();
  model.choices = {};
  model.choice_actions.clear();
  prune(model);
}

}  // namespace assay::ir
