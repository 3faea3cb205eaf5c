#include "kernel/simulation/statement_executor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernel/simulation/simulator.h"
#include "kernel/support/errors.h"
#include "kernel/support/match.h"

namespace assay::simulation {
namespace {

std::string out_of_range_message(const ir::Variable& variable, ir::Value value) {
  if (!std::isfinite(value))
    return fmt::format("'{}' would become {}", variable.name, variable.format_value(value));
  return fmt::format("'{}' would become {}, outside its range [{}, {}]", variable.name,
                     variable.format_value(value), variable.format_value(variable.range.low),
                     variable.format_value(variable.range.high));
}

bool is_in_support(ir::DrawDistribution distribution, ir::Value parameter, ir::Value value) {
  switch (distribution) {
    case ir::DrawDistribution::Uniform: return value >= 0 && value <= 1;
    case ir::DrawDistribution::Normal: return std::isfinite(value);
    case ir::DrawDistribution::Exponential: return std::isfinite(value) && value >= 0;
    case ir::DrawDistribution::UniformInt:
      return value >= 0 && value < parameter && value == std::floor(value);
    case ir::DrawDistribution::Bernoulli:
      return (value == 0 && parameter < 1) || (value == 1 && parameter > 0);
  }
  unreachable();
}

ir::Value nearest_in_support(ir::DrawDistribution distribution, ir::Value parameter, ir::Value value) {
  switch (distribution) {
    case ir::DrawDistribution::Uniform: return std::clamp(value, 0.0, 1.0);
    case ir::DrawDistribution::Normal: return value;
    case ir::DrawDistribution::Exponential: return std::max(value, 0.0);
    case ir::DrawDistribution::UniformInt: return std::clamp(value, 0.0, parameter - 1);
    case ir::DrawDistribution::Bernoulli: return parameter >= 1 || (parameter > 0 && value != 0) ? 1 : 0;
  }
  unreachable();
}

}  // namespace

DrawChooser replay_choices(std::span<const ir::Value> choices) {
  return
      [choices](ir::DrawDistribution distribution, ir::Value parameter) mutable -> std::optional<ir::Value> {
        if (choices.empty()) return std::nullopt;
        const ir::Value choice = choices.front();
        choices = choices.subspan(1);
        return is_in_support(distribution, parameter, choice) ? std::optional(choice + 0.0) : std::nullopt;
      };
}

ir::Value evaluate_at(const ir::Model& model, ir::ExprId id, ir::StateView state, const Span& span) {
  try {
    return ir::evaluate(model.expressions, id, state);
  } catch (const ir::EvaluationError& error) {
    throw RunError(span, error.what());
  }
}

std::optional<bool> StatementExecutor::execute(const ir::Block& block, const Span& block_span) {
  const auto error_span = [&](const Span& span) -> const Span& { return span.source ? span : block_span; };
  std::optional<bool> verdict;
  for (const ir::Statement& statement : block) {
    match(
        statement.node, [&](const ir::Assignment& a) { assign(a.variable, a.value, error_span(a.span)); },
        [&](const ir::ElementAssignment& a) {
          assign(a.target.array[evaluate(a.target.subscript, error_span(a.span))], a.value,
                 error_span(a.span));
        },
        [&](const ir::If& i) {
          verdict =
              execute(evaluate(i.condition, error_span(i.span)) != 0 ? i.then : i.otherwise, block_span);
        },
        [&](const ir::While& loop) {
          for (; !verdict && evaluate(loop.condition, block_span) != 0; ++iterations_)
            verdict = execute(loop.body, block_span);
        },
        [&](const ir::Check& c) { check(c); },
        [&](const ir::Draw& d) {
          values_[index(d.variable)] = draw(d);
          if (on_draw_) on_draw_(d.variable);
        },
        [&](const ir::Call& c) { c.on_failure ? try_call(c.procedure, *c.on_failure) : call(c.procedure); },
        [&](const ir::Decide& decide) { verdict = evaluate(decide.satisfied, block_span) != 0; },
        [&](const ir::Probe& probe) {
          if (on_probe_) on_probe_(probe.site);
        });
    if (verdict) break;
  }
  return verdict;
}

void StatementExecutor::call(ir::ProcedureId procedure) {
  execute(model_[procedure].body, model_[procedure].span);
}

void StatementExecutor::try_call(ir::ProcedureId procedure, ir::VarId on_failure) try {
  call(procedure);
} catch (const RunError&) {
  values_[index(on_failure)] = 1;
}

void StatementExecutor::assign(ir::VarId id, ir::ExprId expression, const Span& span) {
  const bool has_override =
      !input_overrides_.empty() && input_overrides_[index(id)] && model_[id].role != ir::Role::Scratch;
  const ir::Value value = has_override ? *input_overrides_[index(id)] : evaluate(expression, span);
  if (!model_[id].range.contains(value)) throw RunError(span, out_of_range_message(model_[id], value));
  values_[index(id)] = value;
}

void StatementExecutor::check(const ir::Check& check) const {
  if (evaluate(check.condition, check.span) != 0) return;
  if (!check.offending_value) throw RunError(check.span, check.message);
  const ir::Type type = model_.expressions[*check.offending_value].type;
  throw RunError(check.span, fmt::format("{} {}", check.message,
                                         to_string(type, evaluate(*check.offending_value, check.span))));
}

ir::Value StatementExecutor::draw(const ir::Draw& draw) const {
  const ir::Value parameter = draw.parameter ? evaluate(*draw.parameter, {}) : 0;
  if (!input_overrides_.empty() && input_overrides_[index(draw.variable)])
    return nearest_in_support(draw.distribution, parameter, *input_overrides_[index(draw.variable)]);
  if (const auto chosen = chooser_ ? chooser_(draw.distribution, parameter) : std::nullopt) return *chosen;
  ensure(stream_ != nullptr, "a monitor draws");
  switch (draw.distribution) {
    case ir::DrawDistribution::Uniform: return stream_->uniform();
    case ir::DrawDistribution::Normal: return stream_->normal();
    case ir::DrawDistribution::Exponential: return stream_->exponential();
    case ir::DrawDistribution::UniformInt:
      return stream_->uniform_below(static_cast<std::uint32_t>(parameter));
    case ir::DrawDistribution::Bernoulli:
      return stream_->count_passed_thresholds(std::array{parameter}) == 0 ? 1 : 0;
  }
  unreachable();
}

}  // namespace assay::simulation
