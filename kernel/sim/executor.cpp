#include "kernel/sim/executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "kernel/sim/run.h"

namespace assay::sim {
namespace {

std::string misfit(const ir::Variable& variable, ir::Value value) {
  if (!std::isfinite(value)) return fmt::format("'{}' would become {}", variable.name, variable.spell(value));
  return fmt::format("'{}' would become {}, outside its range [{}, {}]", variable.name, variable.spell(value),
                     variable.spell(variable.range.low), variable.spell(variable.range.high));
}

bool can_yield(ir::Distribution distribution, ir::Value parameter, ir::Value value) {
  switch (distribution) {
    case ir::Distribution::Uniform: return value >= 0 && value <= 1;
    case ir::Distribution::Normal: return std::isfinite(value);
    case ir::Distribution::Exponential: return std::isfinite(value) && value >= 0;
    case ir::Distribution::Below: return value >= 0 && value < parameter && value == std::floor(value);
    case ir::Distribution::Bernoulli: return (value == 0 && parameter < 1) || (value == 1 && parameter > 0);
  }
  unreachable();
}

ir::Value nearest_yield(ir::Distribution distribution, ir::Value parameter, ir::Value value) {
  switch (distribution) {
    case ir::Distribution::Uniform: return std::clamp(value, 0.0, 1.0);
    case ir::Distribution::Normal: return value;
    case ir::Distribution::Exponential: return std::max(value, 0.0);
    case ir::Distribution::Below: return std::clamp(value, 0.0, parameter - 1);
    case ir::Distribution::Bernoulli: return parameter >= 1 || (parameter > 0 && value != 0) ? 1 : 0;
  }
  unreachable();
}

}  // namespace

Chooser following(std::span<const ir::Value> choices) {
  return [choices](ir::Distribution distribution, ir::Value parameter) mutable -> std::optional<ir::Value> {
    if (choices.empty()) return std::nullopt;
    const ir::Value choice = choices.front();
    choices = choices.subspan(1);
    return can_yield(distribution, parameter, choice) ? std::optional(choice + 0.0) : std::nullopt;
  };
}

ir::Value evaluate_at(const ir::Model& model, ir::ExprId id, ir::StateView state, const Span& span) {
  try {
    return ir::evaluate(model.expressions, id, state);
  } catch (const ir::EvaluationError& error) {
    throw RunError(span, error.what());
  }
}

std::optional<bool> Executor::execute(const ir::Block& block, const Span& whole) {
  const auto blame = [&](const Span& span) -> const Span& { return span.source ? span : whole; };
  std::optional<bool> verdict;
  for (const ir::Statement& statement : block) {
    match(
        statement.node, [&](const ir::Assignment& a) { assign(a.variable, a.value, blame(a.span)); },
        [&](const ir::ElementAssignment& a) {
          assign(a.target.array[evaluate(a.target.place, blame(a.span))], a.value, blame(a.span));
        },
        [&](const ir::If& i) {
          verdict = execute(evaluate(i.condition, blame(i.span)) != 0 ? i.then : i.otherwise, whole);
        },
        [&](const ir::While& loop) {
          for (; !verdict && evaluate(loop.condition, whole) != 0; ++iterations_)
            verdict = execute(loop.body, whole);
        },
        [&](const ir::Check& c) { check(c); },
        [&](const ir::Draw& d) {
          values_[index(d.variable)] = draw(d);
          if (on_draw_) on_draw_(d.variable);
        },
        [&](const ir::Call& c) { c.on_failure ? attempt(c.procedure, *c.on_failure) : call(c.procedure); },
        [&](const ir::Decide& decide) { verdict = evaluate(decide.satisfied, whole) != 0; },
        [&](const ir::Probe& probe) {
          if (watcher_) watcher_(probe.site);
        });
    if (verdict) break;
  }
  return verdict;
}

void Executor::call(ir::ProcedureId procedure) { execute(model_[procedure].body, model_[procedure].span); }

void Executor::attempt(ir::ProcedureId procedure, ir::VarId on_failure) try {
  call(procedure);
} catch (const RunError&) {
  values_[index(on_failure)] = 1;
}

void Executor::assign(ir::VarId id, ir::ExprId expression, const Span& span) {
  const bool has_stand_in =
      !stand_ins_.empty() && stand_ins_[index(id)] && model_[id].role != ir::Role::Scratch;
  const ir::Value value = has_stand_in ? *stand_ins_[index(id)] : evaluate(expression, span);
  if (!model_[id].range.contains(value)) throw RunError(span, misfit(model_[id], value));
  values_[index(id)] = value;
}

void Executor::check(const ir::Check& check) const {
  if (evaluate(check.condition, check.span) != 0) return;
  if (!check.culprit) throw RunError(check.span, check.complaint);
  const ir::Type type = model_.expressions[*check.culprit].type;
  throw RunError(check.span, fmt::format("{} {}", check.complaint,
                                         to_string(type, evaluate(*check.culprit, check.span))));
}

ir::Value Executor::draw(const ir::Draw& draw) const {
  const ir::Value parameter = draw.parameter ? evaluate(*draw.parameter, {}) : 0;
  if (!stand_ins_.empty() && stand_ins_[index(draw.variable)])
    return nearest_yield(draw.distribution, parameter, *stand_ins_[index(draw.variable)]);
  if (const auto chosen = chooser_ ? chooser_(draw.distribution, parameter) : std::nullopt) return *chosen;
  ensure(stream_ != nullptr, "a monitor draws");
  switch (draw.distribution) {
    case ir::Distribution::Uniform: return stream_->uniform();
    case ir::Distribution::Normal: return stream_->normal();
    case ir::Distribution::Exponential: return stream_->exponential();
    case ir::Distribution::Below: return stream_->below(static_cast<std::uint32_t>(parameter));
    case ir::Distribution::Bernoulli: return stream_->count_passed(std::array{parameter}) == 0 ? 1 : 0;
  }
  unreachable();
}

}  // namespace assay::sim
