#include "kernel/explore/tape.h"

namespace assay::explore {
namespace {

using ir::BinaryOp;
using ir::ExprId;
using ir::Type;

ir::Block read_tape(const ir::Draw& draw, const Tape& tape, ir::Model& model) {
  ir::ExprPool& pool = model.expressions;
  const auto integer = [&](double value) { return pool.constant(Type::Int, value); };
  const ExprId place = model.read(tape.length);
  ExprId arity = *draw.parameter;
  ExprId value = model.read({tape.choices, place});
  if (draw.distribution == ir::Distribution::Bernoulli) {
    const ExprId is_certain = pool.binary(BinaryOp::LessEqual, pool.real(1), *draw.parameter);
    const ExprId is_possible = pool.binary(BinaryOp::Less, pool.real(0), *draw.parameter);
    arity = pool.select(pool.both(is_possible, pool.negation(is_certain)), integer(2), integer(1));
    value = pool.either(is_certain, pool.binary(BinaryOp::Equal, value, integer(1)));
  }
  const ExprId next = pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Add, place, integer(1)),
                                  integer(tape.choices.size - 1));
  return {{ir::ElementAssignment{{tape.arities, place}, arity}},
          {ir::Assignment{draw.variable, value}},
          {ir::Assignment{tape.length, next}}};
}

ir::Block rewritten(ir::Block block, const Tape& tape, ir::Model& model) {
  ir::Block result;
  for (ir::Statement& statement : block) {
    if (auto* branch = std::get_if<ir::If>(&statement.node)) {
      branch->then = rewritten(std::move(branch->then), tape, model);
      branch->otherwise = rewritten(std::move(branch->otherwise), tape, model);
    }
    const auto* draw = std::get_if<ir::Draw>(&statement.node);
    if (draw != nullptr && draw->parameter) {
      result = std::move(result) + read_tape(*draw, tape, model);
    } else {
      result.push_back(std::move(statement));
    }
  }
  return result;
}

}  // namespace

Tape put_draws_on_tape(ir::Model& model, std::uint32_t most_draws) {
  const ir::Variable cell{"", Type::Int, ir::Range::of(Type::Int), 0, ir::Role::Scratch};
  const Tape tape{model.add({"", Type::Int, {0, static_cast<double>(most_draws)}, 0, ir::Role::Scratch}),
                  model.add_array(cell, most_draws + 1), model.add_array(cell, most_draws + 1)};
  for (ir::Procedure& procedure : model.procedures)
    procedure.body = rewritten(std::move(procedure.body), tape, model);
  return tape;
}

}  // namespace assay::explore
