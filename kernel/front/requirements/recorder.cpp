#include "kernel/front/requirements/recorder.h"

#include <algorithm>
#include <ranges>

namespace assay::requirements {

using ir::Assignment;
using ir::BinaryOp;
using ir::ExprId;
using ir::Type;
using ir::VarId;

ir::Variable helper_variable(ir::Role role, Type type, const ir::Range& range) {
  return {"", type, {range.low, range.high}, range.contains(0) ? 0 : range.low, role};
}

VarId add_counter(ir::Model& model, Ticks most) {
  ir::Variable counter =
      helper_variable(ir::Role::Hidden, most <= ir::max_int ? Type::Int : Type::Real, {0, most});
  counter.is_whole = counter.type == Type::Real;
  return model.add(counter);
}

ExprId count_up_to(ir::Model& model, VarId counter, Ticks most) {
  ir::ExprPool& pool = model.expressions;
  const Type type = model[counter].type;
  const ExprId one = pool.constant(type, 1);
  if (type == Type::Real)
    return pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Add, model.read(counter), one), pool.real(most));
  // Take the minimum before adding, so that the int cannot overflow.
  return pool.binary(BinaryOp::Add, pool.binary(BinaryOp::Min, model.read(counter), pool.integer(most - 1)),
                     one);
}

ExprId count_round(ir::Model& model, VarId counter, Ticks period) {
  ir::ExprPool& pool = model.expressions;
  return pool.select(has_value(model, counter, period - 1), pool.constant(model[counter].type, 0),
                     count_up_to(model, counter, period - 1));
}

ExprId has_value(ir::Model& model, VarId variable, ir::Value value) {
  return model.expressions.binary(BinaryOp::Equal, model.read(variable),
                                  model.expressions.constant(model[variable].type, value));
}

std::vector<ExprId> counters_agree(ir::Model& model, const std::vector<VarId>& counters) {
  ir::ExprPool& pool = model.expressions;
  std::vector<ExprId> facts;
  for (std::size_t i = 1; i < counters.size(); ++i) {
    const Type type = model[counters[i]].type;
    const ExprId shorter = model.read(counters[i - 1]);
    const ExprId most = pool.constant(type, model[counters[i - 1]].range.high);
    const ExprId stopped = pool.binary(BinaryOp::Min, model.read(counters[i]), most);
    facts.push_back(
        pool.binary(BinaryOp::Equal, type == Type::Real ? pool.as_real(shorter) : shorter, stopped));
  }
  return facts;
}

VarId Recorder::add(Type type, const ir::Range& range) {
  return model_.add(helper_variable(ir::Role::Hidden, type, range));
}

ExprId Recorder::past(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  if (ticks == 0 || pool.constant_value(value)) return value;
  if (pool[value].type == Type::Real) value = pool.unary(ir::UnaryOp::Finite, value);
  if (!pool[value].range.may_fail) return record(value, ticks, span);
  const ir::Variable blank = helper_variable(ir::Role::Hidden, pool[value].type, pool[value].range);
  const ExprId stand_in = pool.constant(blank.type, blank.initial);
  const ExprId is_defined = definedness_.of(value);
  const ExprId recorded = record(pool.select(is_defined, value, stand_in), ticks, span);
  return pool.select(pool.unary(ir::UnaryOp::Recall, record(is_defined, ticks, span)), recorded, stand_in);
}

ExprId Recorder::record(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const auto [entry, is_new] = pasts_.try_emplace({value, ticks});
  if (!is_new) return entry->second;
  if (ticks > 1) return entry->second = delay_line(value, ticks, span);
  const VarId previous = add(pool[value].type, pool[value].range);
  start_.push_back({Assignment{previous, value, span}});
  advances_.push_back({start_.back()});
  return entry->second = model_.read(previous);
}

/// Uses a ring buffer, whose oldest value is in the slot that is written next. Until the ring is full, the
/// oldest value is that of state 0, in slot 0.
ExprId Recorder::delay_line(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const ir::Array ring =
      model_.add_array(helper_variable(ir::Role::Hidden, pool[value].type, pool[value].range), ticks);
  const VarId next = add(Type::Int, {0, ticks - 1.0});
  const VarId is_full = add(Type::Bool, {0, 1});
  start_.push_back({Assignment{ring.first, value, span}});
  advances_.push_back(
      {{ir::ElementAssignment{{ring, model_.read(next)}, value, span}},
       {Assignment{is_full, pool.either(model_.read(is_full), has_value(model_, next, ticks - 1))}},
       {Assignment{next, count_round(model_, next, ticks)}}});
  return model_.read(
      {ring, pool.select(model_.read(is_full), model_.read(next), pool.constant(Type::Int, 0))});
}

ExprId Recorder::has_held(ExprId condition, Ticks ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  if (ticks == 0) return pool.boolean(true);
  const auto [entry, is_new] = streaks_[condition].try_emplace(ticks);
  if (!is_new) return has_value(model_, entry->second, ticks);
  const ExprId held = pool.both(definedness_.of(condition), condition);
  const VarId streak = entry->second = add_counter(model_, ticks);
  advances_.push_back({{Assignment{
      streak, pool.select(held, count_up_to(model_, streak, ticks), pool.constant(model_[streak].type, 0)),
      span}}});
  return has_value(model_, streak, ticks);
}

ExprId Recorder::latch(ExprId set, ExprId reset) {
  ir::ExprPool& pool = model_.expressions;
  const VarId was_set = add(Type::Bool, {0, 1});
  const ExprId is_set = pool.both(pool.negation(reset), pool.either(model_.read(was_set), set));
  advances_.push_back({{Assignment{was_set, is_set}}});
  return is_set;
}

ExprId Recorder::once(ExprId condition, const logic::Window& ago, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const auto earliest = static_cast<std::uint32_t>(ago.earliest);
  const ExprId is_old_enough = has_held(pool.boolean(true), earliest, span);
  const ExprId due = pool.both(is_old_enough, past(condition, earliest, span));
  if (ago.latest == ir::infinity) return latch(due, pool.boolean(false));
  const double width = ago.latest - ago.earliest;
  const VarId left = add(Type::Int, {0, width});
  const ExprId one = pool.constant(Type::Int, 1);
  const ExprId fewer =
      pool.binary(BinaryOp::Subtract, pool.binary(BinaryOp::Max, model_.read(left), one), one);
  advances_.push_back({{Assignment{left, pool.select(due, pool.constant(Type::Int, width), fewer), span}}});
  return pool.either(due, pool.negation(has_value(model_, left, 0)));
}

std::vector<ExprId> Recorder::facts() const {
  std::vector<ExprId> all;
  for (const auto& [condition, by_length] : streaks_) {
    std::vector<VarId> streaks;
    streaks.reserve(by_length.size());
    for (const auto& [length, streak] : by_length) streaks.push_back(streak);
    std::ranges::copy(counters_agree(model_, streaks), std::back_inserter(all));
  }
  return all;
}

ExprId Recorder::ticks() {
  if (!ticks_) {
    ticks_ = add_counter(model_, ir::max_clock_ticks);
    advances_.push_back({{Assignment{*ticks_, count_up_to(model_, *ticks_, ir::max_clock_ticks)}}});
  }
  return model_.read(*ticks_);
}

/// The updates run in reverse order of creation. A recorded expression may read history variables that were
/// added before its own, and it must see their values from the state that is being left.
logic::History Recorder::history() const {
  logic::History history{start_};
  for (const ir::Block& advance : std::views::reverse(advances_))
    history.advance.insert(history.advance.end(), advance.begin(), advance.end());
  return history;
}

}  // namespace assay::requirements
