#include "kernel/sim/tape_writer.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"

namespace assay::sim {
namespace {

using ir::BinaryOp;

/// The size limit in operators. Inlining a larger expression that many commands share would take too much
/// memory.
constexpr double longest_written_out = 256;
/// Adding -0.0 changes no value, not even the sign of a zero.
constexpr ir::Value nothing = -0.0;

bool is_sum_or_difference(const ir::Binary& binary) {
  return binary.op == BinaryOp::Add || binary.op == BinaryOp::Subtract;
}

}  // namespace

TapeWriter::TapeWriter(Tape& tape)
    : tape_(tape),
      model_(tape.model_),
      pool_(model_.expressions),
      return_false_(emit({.op = Op::Return, .a = constant(0)})) {}

Tape::Place TapeWriter::emit(const Tape::Instruction& instruction) {
  tape_.code_.push_back(instruction);
  return here() - 1;
}

void TapeWriter::land(const Jumps& jumps) {
  for (const Place from : jumps) tape_.code_[from].to = last_entry_ = here();
}

Tape::Place TapeWriter::begin_routine() { return last_entry_ = here(); }

void TapeWriter::stop() {
  if (last_entry_ == here()) emit({Op::Stop});
  tape_.code_.back().is_last = true;
}

Tape::Slot TapeWriter::constant(ir::Value value) {
  const auto [entry, is_new] =
      constants_.try_emplace(std::bit_cast<std::uint64_t>(value), static_cast<Slot>(tape_.slots_.size()));
  if (is_new) tape_.slots_.push_back(value);
  return entry->second;
}

Tape::Slot TapeWriter::temporary(std::size_t depth) {
  while (temporaries_.size() <= depth) {
    temporaries_.push_back(static_cast<Slot>(tape_.slots_.size()));
    tape_.slots_.push_back(0);
  }
  return temporaries_[depth];
}

std::uint32_t TapeWriter::leave_to_commands(const ir::Command& command) {
  tape_.intricate_.push_back(&command);
  return static_cast<std::uint32_t>(tape_.intricate_.size() - 1);
}

Tape::Place TapeWriter::jump() {
  return emit({.op = Op::JumpIfEqual, .detail = 1, .a = constant(0), .b = constant(0)});
}

void TapeWriter::copy(Slot to, Slot from) {
  if (to != from) emit({.op = Op::Add, .to = to, .a = from, .b = constant(nothing)});
}

void TapeWriter::require_within(const ir::Range& allowed, Slot value, const ir::Range& possible) {
  if (!possible.is_finite() || !allowed.contains(possible))
    emit({.op = Op::Require, .to = value, .a = constant(allowed.low), .b = constant(allowed.high)});
}

/// Picks a native arithmetic instruction if the operation needs no check and cannot give an int a negative
/// zero.
Tape::Op TapeWriter::op_for(const ir::Expr& expr, BinaryOp op) {
  const bool is_real = expr.type == ir::Type::Real;
  if (!is_real && expr.range.may_fail) return Op::Binary;
  if (op == BinaryOp::Add) return Op::Add;
  if (op == BinaryOp::Subtract) return Op::Subtract;
  if (op == BinaryOp::Divide) return Op::Divide;
  return op == BinaryOp::Multiply && is_real ? Op::Multiply : Op::Binary;
}

Tape::Slot TapeWriter::evaluate(ir::ExprId id, std::size_t depth) {
  const auto& node = pool_[id].node;
  if (const auto* known = std::get_if<ir::Constant>(&node)) return constant(known->value);
  if (const auto* read = std::get_if<ir::Read>(&node)) return static_cast<Slot>(read->variable);
  const auto* unary = std::get_if<ir::Unary>(&node);
  if (unary != nullptr && unary->op == ir::UnaryOp::ToReal) return evaluate(unary->operand, depth);
  evaluate_into(temporary(depth), id, depth);
  return temporary(depth);
}

void TapeWriter::evaluate_into(Slot result, ir::ExprId id, std::size_t depth) {
  const ir::Expr& expr = pool_[id];
  const auto choose = [&](ir::ExprId condition, const auto& yes, const auto& no) {
    Jumps otherwise;
    jump_if(condition, false, otherwise, depth);
    copy(result, yes());
    const Place done = jump();
    land(otherwise);
    copy(result, no());
    land({done});
  };
  const auto walk_its_tree = [&] { emit({.op = Op::Evaluate, .to = result, .a = static_cast<Slot>(id)}); };
  if (expr.size > longest_written_out) {
    walk_its_tree();
    return;
  }
  match(
      expr.node, [](const ir::Constant&) { unreachable(); }, [](const ir::Read&) { unreachable(); },
      [&](const ir::Lookup&) { walk_its_tree(); },
      [&](const ir::Element& element) {
        const auto first = static_cast<Slot>(element.array.first);
        emit({.op = Op::Load, .to = result, .a = first, .b = evaluate(element.place, depth)});
      },
      [&](const ir::Unary& unary) {
        emit({Op::Unary, static_cast<std::uint8_t>(unary.op), expr.type, false, result,
              evaluate(unary.operand, depth)});
      },
      [&](const ir::Binary& binary) {
        if (expr.type == ir::Type::Bool) {
          choose(id, [&] { return constant(1); }, [&] { return constant(0); });
        } else {
          emit({op_for(expr, binary.op), static_cast<std::uint8_t>(binary.op), expr.type, false, result,
                evaluate(binary.lhs, depth), evaluate(binary.rhs, depth + 1)});
        }
      },
      [&](const ir::Select& select) {
        choose(
            select.condition, [&] { return evaluate(select.yes, depth); },
            [&] { return evaluate(select.no, depth); });
      });
}

void TapeWriter::jump_if(ir::ExprId condition, bool expected, Jumps& jumps, std::size_t depth) {
  const auto compare = [&](Op op, bool outcome, Slot a, Slot b) {
    jumps.push_back(emit({.op = op, .detail = static_cast<std::uint8_t>(outcome), .a = a, .b = b}));
  };
  const ir::Expr& expr = pool_[condition];
  const auto* unary = std::get_if<ir::Unary>(&expr.node);
  const auto* binary = std::get_if<ir::Binary>(&expr.node);
  if (unary != nullptr && unary->op == ir::UnaryOp::Not) {
    jump_if(unary->operand, !expected, jumps, depth);
  } else if (binary == nullptr || expr.size > longest_written_out) {
    compare(Op::JumpIfEqual, !expected, evaluate(condition, depth), constant(0));
  } else if (binary->op == BinaryOp::And || binary->op == BinaryOp::Or) {
    const bool settling = binary->op == BinaryOp::Or;
    Jumps past;
    jump_if(binary->lhs, settling, settling == expected ? jumps : past, depth);
    jump_if(binary->rhs, expected, jumps, depth);
    land(past);
  } else {
    const Slot a = evaluate(binary->lhs, depth);
    const Slot b = evaluate(binary->rhs, depth + 1);
    switch (binary->op) {
      case BinaryOp::Less: compare(Op::JumpIfLess, expected, a, b); break;
      case BinaryOp::LessEqual: compare(Op::JumpIfAtMost, expected, a, b); break;
      case BinaryOp::Equal: compare(Op::JumpIfEqual, expected, a, b); break;
      case BinaryOp::NotEqual: compare(Op::JumpIfEqual, !expected, a, b); break;
      default: unreachable();
    }
  }
}

Tape::Place TapeWriter::write_test(ir::ExprId condition) {
  const Place routine = begin_routine();
  Jumps if_false;
  jump_if(condition, false, if_false);
  for (const Place from : if_false) tape_.code_[from].to = return_false_;
  stop();
  return routine;
}

Tape::Place TapeWriter::write_value(ir::ExprId expression) {
  const Place routine = begin_routine();
  emit({.op = Op::Return, .a = evaluate(expression)});
  return routine;
}

Tape::Place TapeWriter::write_rate(const ir::Command& command) {
  if (command.branches.size() == 1) return write_value(command.branches.front().weight);
  const Place routine = begin_routine();
  emit({.op = Op::Weigh, .to = temporary(0), .a = leave_to_commands(command)});
  emit({.op = Op::Return, .a = temporary(0)});
  return routine;
}

Tape::Place TapeWriter::write_update(const ir::Command& command) {
  const Place routine = begin_routine();
  ir::Confinement enabled(model_);
  enabled.assume(command.guard);
  if (!std::ranges::all_of(command.branches, std::ranges::empty, &ir::Branch::dice)) {
    emit({.op = Op::Take, .is_last = true, .a = leave_to_commands(command)});
  } else if (const std::optional<std::vector<Outlet>> outlets = fixed_outlets(command)) {
    branch_out(*outlets, Op::Draw, enabled);
  } else {
    emit({.op = Op::Choose, .a = leave_to_commands(command)});
    std::vector<Outlet> numbered(command.branches.size());
    for (std::uint32_t i = 0; i < numbered.size(); ++i) numbered[i] = {&command.branches[i], 2 * i - 1};
    branch_out(numbered, Op::JumpIfDrawnLow, enabled);
  }
  return routine;
}

/// Returns the thresholds if the choice of branch depends only on one random word, or if there is no choice.
std::optional<std::vector<TapeWriter::Outlet>> TapeWriter::fixed_outlets(const ir::Command& command) const
    try {
  const std::vector<ir::Branch>& branches = command.branches;
  if (model_.time == ir::Time::Continuous)
    return branches.size() == 1 ? std::optional(std::vector{Outlet{branches.data(), 0}}) : std::nullopt;
  if (!std::ranges::all_of(branches,
                           [&](const ir::Branch& b) { return pool_.constant_value(b.weight).has_value(); }))
    return std::nullopt;
  std::vector<Outlet> outlets;
  double threshold = 0;
  for (auto branch = branches.begin(); const Share& share : tape_.commands_.shares_of(command, {})) {
    if (share.open && threshold >= 1) return std::nullopt;
    if (share.open) outlets.push_back({&*branch, static_cast<std::uint32_t>(threshold * 0x1p32)});
    threshold += share.weight;
    ++branch;
  }
  return outlets;
} catch (const RunError&) {
  return std::nullopt;  // Invalid weights are an error only in a run that executes the command.
}

void TapeWriter::branch_out(std::span<const Outlet> outlets, Op first_test, const ir::Confinement& enabled) {
  if (outlets.size() == 1) {
    for (const ir::Assignment& assignment : outlets.front().branch->update) change(assignment, enabled);
    stop();
    return;
  }
  const std::size_t half = outlets.size() / 2;
  const Place if_low = emit({.op = first_test, .a = outlets[half].lowest_word});
  branch_out(outlets.subspan(half), Op::JumpIfDrawnLow, enabled);
  land({if_low});
  branch_out(outlets.first(half), Op::JumpIfDrawnLow, enabled);
}

void TapeWriter::change(const ir::Assignment& assignment, const ir::Confinement& enabled) {
  const auto variable = static_cast<Slot>(assignment.variable);
  const ir::Range& allowed = model_[assignment.variable].range;
  const ir::Range possible = enabled.range_of(assignment.value);
  const ir::Expr& expr = pool_[assignment.value];
  // Most updates add or subtract a constant, and the guard keeps the result in range.
  const auto* sum = std::get_if<ir::Binary>(&expr.node);
  if (sum != nullptr && is_sum_or_difference(*sum) && expr.type == ir::Type::Int && !expr.range.may_fail &&
      allowed.contains(possible)) {
    if (const std::optional<ir::Value> amount = pool_.constant_value(sum->rhs)) {
      const Slot addend = constant(sum->op == BinaryOp::Add ? *amount : -*amount);
      emit({.op = Op::Change, .to = variable, .a = evaluate(sum->lhs), .b = addend});
      return;
    }
  }
  const Slot value = evaluate(assignment.value);
  if (allowed.is_finite()) require_within(allowed, value, possible);
  emit({.op = Op::Change, .to = variable, .a = value, .b = constant(nothing)});
}

Tape::Place TapeWriter::write_block(const ir::Block& block) {
  const Place routine = begin_routine();
  perform(block);
  stop();
  return routine;
}

void TapeWriter::perform(const ir::Block& block) {
  for (const ir::Statement& statement : block) perform(statement);
}

void TapeWriter::perform(const ir::Statement& statement) {
  const auto checked = [&](ir::VarId variable, ir::ExprId expression, std::size_t depth) {
    const Slot value = evaluate(expression, depth);
    require_within(model_[variable].range, value, pool_[expression].range);
    return value;
  };
  match(
      statement.node, [](const ir::Draw&) { unreachable(); }, [](const ir::Call&) { unreachable(); },
      [](const ir::Probe&) {},
      [&](const ir::Assignment& a) { copy(static_cast<Slot>(a.variable), checked(a.variable, a.value, 0)); },
      [&](const ir::ElementAssignment& a) {
        const ir::VarId first = a.target.array.first;
        const Slot place = evaluate(a.target.place);
        emit({.op = Op::Store, .to = static_cast<Slot>(first), .a = checked(first, a.value, 1), .b = place});
      },
      [&](const ir::If& branch) {
        Jumps skipping;
        jump_if(branch.condition, false, skipping);
        perform(branch.then);
        if (!branch.otherwise.empty()) {
          land(std::exchange(skipping, {jump()}));
          perform(branch.otherwise);
        }
        land(skipping);
      },
      [&](const ir::While& loop) {
        const Place head = here();
        Jumps done;
        jump_if(loop.condition, false, done);
        perform(loop.body);
        const Place back = jump();
        tape_.code_[back].to = head;
        land(done);
      },
      [&](const ir::Check& check) { require_within({1, 1}, evaluate(check.condition), {0, 1}); },
      [&](const ir::Decide& decide) { emit({.op = Op::Return, .a = evaluate(decide.satisfied)}); });
}

}  // namespace assay::sim
