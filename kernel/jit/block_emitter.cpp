#include "kernel/jit/block_emitter.h"

#include "kernel/base/match.h"

namespace assay::jit {
namespace {

// These costs are counted in IR operators.
constexpr double worth_a_branch = 50;
constexpr double longest_stretch = 600;
constexpr double cost_of_a_draw = worth_a_branch;

}  // namespace

void BlockEmitter::emit(std::span<const ir::Statement> block, Vector where) {
  while (!block.empty() && !where.is_never()) {
    std::size_t length = 0;
    double cost = 0;
    while (length < block.size() && cost < longest_stretch) cost += cost_of(block[length++]);
    const auto emit_stretch = [&] {
      for (std::size_t i = 0; i < length; ++i) emit_first(block.subspan(i, length - i), where);
    };
    if (cost < worth_a_branch) {
      emit_stretch();
    } else {
      lanes_.when_any(where, emit_stretch);
    }
    block = block.subspan(length);
  }
}

double BlockEmitter::cost_of(const ir::Statement& statement) const {
  double cost = 0;
  const auto add = [&](const ir::Statement& part) {
    cost += std::holds_alternative<ir::Draw>(part.node) || std::holds_alternative<ir::While>(part.node)
                ? cost_of_a_draw
                : 1;
    for (const ir::ExprId id : expressions_of(part)) cost += lanes_.model().expressions[id].size;
  };
  add(statement);
  if (const auto* branch = std::get_if<ir::If>(&statement.node)) {
    for_each_statement(branch->then, add);
    for_each_statement(branch->otherwise, add);
  }
  return cost;
}

Vector BlockEmitter::evaluate(ir::ExprId id, Vector where) {
  const auto [value, fails] = lanes_.try_evaluate(id);
  fail(where && fails);
  return value;
}

void BlockEmitter::emit_first(std::span<const ir::Statement> statements, Vector where) {
  const auto special = [&] { emit_special(statements, where); };
  match(
      statements.front().node,
      [&](const ir::Assignment& a) {
        const Vector value = evaluate(a.value, where);
        lanes_.set(a.variable,
                   select(admit(a.variable, a.value, value, where), value, lanes_.get(a.variable)));
      },
      [&](const ir::ElementAssignment& a) {
        const Vector place = evaluate(a.target.place, where);
        const Vector value = evaluate(a.value, where);
        lanes_.set(a.target.array, place, value,
                   going_on(admit(a.target.array.first, a.value, value, where)));
      },
      [&](const ir::If& branch) {
        const Vector condition = evaluate(branch.condition, where);
        emit(branch.then, where && condition);
        emit(branch.otherwise, where && !condition);
      },
      [&](const ir::While& loop) {
        lanes_.while_any(
            where,
            [&](Vector looping) { return going_on(looping) && evaluate(loop.condition, going_on(looping)); },
            [&](Vector looping) { emit(loop.body, looping); });
      },
      [&](const ir::Check& check) { fail(where && !evaluate(check.condition, where)); },
      [&](const ir::Draw&) { special(); }, [&](const ir::Call&) { special(); },
      [&](const ir::Decide&) { special(); }, [](const ir::Probe&) {});
}

}  // namespace assay::jit
