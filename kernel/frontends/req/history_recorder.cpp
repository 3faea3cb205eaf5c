#include "kernel/frontends/req/history_recorder.h"

#include <algorithm>
#include <ranges>

namespace assay::req {

using ir::Assignment;
using ir::BinaryOp;
using ir::ExprId;
using ir::Type;
using ir::VarId;

ir::Variable make_unnamed_variable(ir::Role role, Type type, const ir::Range& range) {
  return {"", type, {range.low, range.high}, range.contains(0) ? 0 : range.low, role};
}

VarId add_counter(ir::Model& model, Ticks limit) {
  ir::Variable counter =
      make_unnamed_variable(ir::Role::Hidden, limit <= ir::max_int ? Type::Int : Type::Real, {0, limit});
  counter.is_integral = counter.type == Type::Real;
  return model.add(counter);
}

ExprId increment_saturating(ir::Model& model, VarId counter, Ticks limit) {
  ir::ExprPool& pool = model.expressions;
  const Type type = model[counter].type;
  const ExprId one = pool.constant(type, 1);
  if (type == Type::Real)
    return pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Add, model.read(counter), one), pool.real(limit));
  // Take the minimum before adding, so that the int cannot overflow.
  return pool.binary(BinaryOp::Add, pool.binary(BinaryOp::Min, model.read(counter), pool.integer(limit - 1)),
                     one);
}

ExprId increment_modulo(ir::Model& model, VarId counter, Ticks period) {
  ir::ExprPool& pool = model.expressions;
  return pool.select(has_value(model, counter, period - 1), pool.constant(model[counter].type, 0),
                     increment_saturating(model, counter, period - 1));
}

ExprId has_value(ir::Model& model, VarId variable, ir::Value value) {
  return model.expressions.binary(BinaryOp::Equal, model.read(variable),
                                  model.expressions.constant(model[variable].type, value));
}

std::vector<ExprId> counter_invariants(ir::Model& model, const std::vector<VarId>& counters) {
  ir::ExprPool& pool = model.expressions;
  std::vector<ExprId> invariants;
  for (std::size_t i = 1; i < counters.size(); ++i) {
    const Type type = model[counters[i]].type;
    const ExprId shorter = model.read(counters[i - 1]);
    const ExprId limit = pool.constant(type, model[counters[i - 1]].range.high);
    const ExprId stopped = pool.binary(BinaryOp::Min, model.read(counters[i]), limit);
    invariants.push_back(
        pool.binary(BinaryOp::Equal, type == Type::Real ? pool.as_real(shorter) : shorter, stopped));
  }
  return invariants;
}

VarId HistoryRecorder::add(Type type, const ir::Range& range) {
  return model_.add(make_unnamed_variable(ir::Role::Hidden, type, range));
}

ExprId HistoryRecorder::past(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  if (ticks == 0 || pool.constant_value(value)) return value;
  if (pool[value].type == Type::Real) value = pool.unary(ir::UnaryOp::CheckFinite, value);
  if (!pool[value].range.may_fail) return record(value, ticks, span);
  const ir::Variable blank = make_unnamed_variable(ir::Role::Hidden, pool[value].type, pool[value].range);
  const ExprId placeholder = pool.constant(blank.type, blank.initial);
  const ExprId is_defined = definedness_.condition_for(value);
  const ExprId recorded = record(pool.select(is_defined, value, placeholder), ticks, span);
  return pool.select(pool.unary(ir::UnaryOp::CheckPastDefined, record(is_defined, ticks, span)), recorded,
                     placeholder);
}

ExprId HistoryRecorder::record(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const auto [entry, is_new] = past_values_.try_emplace({value, ticks});
  if (!is_new) return entry->second;
  if (ticks > 1) return entry->second = delay_line(value, ticks, span);
  const VarId previous = add(pool[value].type, pool[value].range);
  start_.push_back({Assignment{previous, value, span}});
  advances_.push_back({start_.back()});
  return entry->second = model_.read(previous);
}

/// Uses a ring buffer, whose oldest value is in the slot that is written next. Until the ring is full, the
/// oldest value is that of state 0, in slot 0.
ExprId HistoryRecorder::delay_line(ExprId value, std::uint32_t ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const ir::Array ring =
      model_.add_array(make_unnamed_variable(ir::Role::Hidden, pool[value].type, pool[value].range), ticks);
  const VarId next = add(Type::Int, {0, ticks - 1.0});
  const VarId is_full = add(Type::Bool, {0, 1});
  start_.push_back({Assignment{ring.first, value, span}});
  advances_.push_back(
      {{ir::ElementAssignment{{ring, model_.read(next)}, value, span}},
       {Assignment{is_full, pool.either(model_.read(is_full), has_value(model_, next, ticks - 1))}},
       {Assignment{next, increment_modulo(model_, next, ticks)}}});
  return model_.read(
      {ring, pool.select(model_.read(is_full), model_.read(next), pool.constant(Type::Int, 0))});
}

ExprId HistoryRecorder::has_held(ExprId condition, Ticks ticks, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  if (ticks == 0) return pool.boolean(true);
  const auto [entry, is_new] = duration_counters_[condition].try_emplace(ticks);
  if (!is_new) return has_value(model_, entry->second, ticks);
  const ExprId held = pool.both(definedness_.condition_for(condition), condition);
  const VarId counter = entry->second = add_counter(model_, ticks);
  advances_.push_back({{Assignment{
      counter,
      pool.select(held, increment_saturating(model_, counter, ticks), pool.constant(model_[counter].type, 0)),
      span}}});
  return has_value(model_, counter, ticks);
}

ExprId HistoryRecorder::latch(ExprId set, ExprId reset) {
  ir::ExprPool& pool = model_.expressions;
  const VarId was_set = add(Type::Bool, {0, 1});
  const ExprId is_set = pool.both(pool.negation(reset), pool.either(model_.read(was_set), set));
  advances_.push_back({{Assignment{was_set, is_set}}});
  return is_set;
}

ExprId HistoryRecorder::once(ExprId condition, const logic::Window& ago, const Span& span) {
  ir::ExprPool& pool = model_.expressions;
  const auto earliest = static_cast<std::uint32_t>(ago.earliest);
  const ExprId is_old_enough = has_held(pool.boolean(true), earliest, span);
  const ExprId enters_window = pool.both(is_old_enough, past(condition, earliest, span));
  if (ago.latest == ir::infinity) return latch(enters_window, pool.boolean(false));
  const double width = ago.latest - ago.earliest;
  // A countdown, which restarts at the window's width whenever the condition has just entered the window.
  const VarId ticks_left = add(Type::Int, {0, width});
  const ExprId one = pool.constant(Type::Int, 1);
  const ExprId counted_down =
      pool.binary(BinaryOp::Subtract, pool.binary(BinaryOp::Max, model_.read(ticks_left), one), one);
  advances_.push_back({{Assignment{
      ticks_left, pool.select(enters_window, pool.constant(Type::Int, width), counted_down), span}}});
  return pool.either(enters_window, pool.negation(has_value(model_, ticks_left, 0)));
}

std::vector<ExprId> HistoryRecorder::invariants() const {
  std::vector<ExprId> all;
  for (const auto& [condition, by_length] : duration_counters_) {
    std::vector<VarId> counters;
    counters.reserve(by_length.size());
    for (const auto& [length, counter] : by_length) counters.push_back(counter);
    std::ranges::copy(counter_invariants(model_, counters), std::back_inserter(all));
  }
  return all;
}

ExprId HistoryRecorder::ticks() {
  if (!ticks_) {
    ticks_ = add_counter(model_, ir::max_clock_ticks);
    advances_.push_back({{Assignment{*ticks_, increment_saturating(model_, *ticks_, ir::max_clock_ticks)}}});
  }
  return model_.read(*ticks_);
}

/// The updates run in reverse order of creation. A recorded expression may read history variables that were
/// added before its own, and it must see their values from the state that is being left.
logic::HistoryUpdates HistoryRecorder::history() const {
  logic::HistoryUpdates history{start_};
  for (const ir::Block& advance : std::views::reverse(advances_))
    history.advance.insert(history.advance.end(), advance.begin(), advance.end());
  return history;
}

}  // namespace assay::req
