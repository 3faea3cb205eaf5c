#include "kernel/statespace/successors/choice_vector.h"

#include "kernel/ir/rewriting.h"

namespace assay::statespace {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;

ir::Block read_choice(const ir::Draw& draw, const ChoiceVector& choice_vector, const ForcedDraws& forced,
                      ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  const auto integer = [&](double value) { return pool.constant(Type::Int, value); };
  const ExprId position = model.read(choice_vector.length);
  ExprId arity = *draw.parameter;
  ExprId value = model.read({choice_vector.choices, position});
  if (draw.distribution == ir::DrawDistribution::Bernoulli) {
    const ExprId is_certain = pool.binary(BinaryOp::LessEqual, pool.real(1), *draw.parameter);
    const ExprId is_possible = pool.binary(BinaryOp::Less, pool.real(0), *draw.parameter);
    arity = pool.select(pool.both(is_possible, pool.negation(is_certain)), integer(2), integer(1));
    value = pool.either(is_certain, pool.binary(BinaryOp::Equal, value, integer(1)));
  }
  ir::Block block;
  if (const auto only = forced.find(draw.variable); only != forced.end()) {
    // The outcome is still recorded as the choice, because a witness is a list of choices.
    block.push_back({ir::ElementAssignment{{choice_vector.choices, position}, only->second}});
    arity = integer(1);
    value = only->second;
  }
  const ExprId next = pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Add, position, integer(1)),
                                  integer(choice_vector.choices.size - 1));
  return block + ir::Block{{ir::ElementAssignment{{choice_vector.arities, position}, arity}},
                           {ir::Assignment{draw.variable, value}},
                           {ir::Assignment{choice_vector.length, next}}};
}

}  // namespace

ChoiceVector replace_draws_with_choices(ir::Model& model, std::uint32_t max_draws,
                                        const ForcedDraws& forced) {
  const ir::Variable cell{"", Type::Int, ir::Range::of(Type::Int), 0, ir::Role::Scratch};
  const ChoiceVector choice_vector{
      model.add({"", Type::Int, {0, static_cast<double>(max_draws)}, 0, ir::Role::Scratch}),
      model.add_array(cell, max_draws + 1), model.add_array(cell, max_draws + 1)};
  replace_draws(model, [&](const ir::Draw& draw) {
    return draw.parameter ? read_choice(draw, choice_vector, forced, model) : ir::Block{{draw}};
  });
  return choice_vector;
}

}  // namespace assay::statespace
