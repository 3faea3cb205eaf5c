#include "kernel/simulation/jit/block_emitter.h"

#include "kernel/support/match.h"

namespace assay::jit {
namespace {

// These costs are counted in IR operators.
constexpr double min_cost_for_branch = 50;
constexpr double max_chunk_cost = 600;
constexpr double cost_of_a_draw = min_cost_for_branch;

}  // namespace

void BlockEmitter::emit(std::span<const ir::Statement> block, SimdVector where) {
  while (!block.empty() && !where.is_never()) {
    std::size_t length = 0;
    double cost = 0;
    while (length < block.size() && cost < max_chunk_cost) cost += cost_of(block[length++]);
    const auto emit_chunk = [&] {
      for (std::size_t i = 0; i < length; ++i) emit_first(block.subspan(i, length - i), where);
    };
    if (cost < min_cost_for_branch) {
      emit_chunk();
    } else {
      lanes_.when_any(where, emit_chunk);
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

SimdVector BlockEmitter::evaluate(ir::ExprId id, SimdVector where) {
  const auto [value, fails] = lanes_.try_evaluate(id);
  fail(where && fails);
  return value;
}

void BlockEmitter::emit_first(std::span<const ir::Statement> statements, SimdVector where) {
  const auto special = [&] { emit_draw_call_or_decide(statements, where); };
  match(
      statements.front().node,
      [&](const ir::Assignment& a) {
        const SimdVector value = evaluate(a.value, where);
        lanes_.set_where(a.variable, assignable_lanes(a.variable, a.value, value, where), value);
      },
      [&](const ir::ElementAssignment& a) {
        const SimdVector place = evaluate(a.target.subscript, where);
        const SimdVector value = evaluate(a.value, where);
        lanes_.set(a.target.array, place, value,
                   active_lanes(assignable_lanes(a.target.array.first, a.value, value, where)));
      },
      [&](const ir::If& branch) {
        const SimdVector condition = evaluate(branch.condition, where);
        emit(branch.then, where && condition);
        emit(branch.otherwise, where && !condition);
      },
      [&](const ir::While& loop) {
        lanes_.while_any(
            where,
            [&](SimdVector looping) {
              return active_lanes(looping) && evaluate(loop.condition, active_lanes(looping));
            },
            [&](SimdVector looping) { emit(loop.body, looping); });
      },
      [&](const ir::Check& check) { fail(where && !evaluate(check.condition, where)); },
      [&](const ir::Draw&) { special(); }, [&](const ir::Call&) { special(); },
      [&](const ir::Decide&) { special(); }, [](const ir::Probe&) {});
}

}  // namespace assay::jit
