#include "kernel/frontends/req/draws.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/frontends/req/instrumentation.h"
#include "kernel/ir/uniform_draws.h"

namespace assay::req {
namespace {

using ir::BinaryOp;
using ir::DrawDistribution;
using ir::ExprId;

/// Builds the code for one draw: run-time checks of its parameters, a draw from a standard distribution, and
/// the expression that scales the result. `finish` hands the statements over to the context.
class DrawBuilder {
 public:
  DrawBuilder(const LoweringContext& context, Span span, bool is_nondeterministic = false)
      : context_(context),
        pool_(context.pool()),
        span_(std::move(span)),
        is_nondeterministic_(is_nondeterministic) {}

  ExprId uniform(ExprId low, ExprId high) {
    require(at_most(low, high), "the upper end of this draw is below its lower one:", high);
    return scale_variate(pool_, low, high, emit_draw(DrawDistribution::Uniform, ir::Type::Real, {0, 1}));
  }

  ExprId uniform_int(ExprId low, ExprId high) {
    require(at_most(low, high), "the upper end of this draw is below its lower one:", high);
    const double width = pool_[high].range.low - pool_[low].range.high + 1;
    if (width > ir::max_int) return wide_uniform_int(low, high, width);
    const ExprId count = pool_.binary(BinaryOp::Add, pool_.binary(BinaryOp::Subtract, high, low),
                                      pool_.constant(ir::Type::Int, 1));
    require(at_most(pool_.constant(ir::Type::Int, 1), count), "the number of values to draw from is", count);
    const ir::Range drawn{0, std::max(pool_[count].range.high - 1, 0.0)};
    return pool_.binary(BinaryOp::Add, low,
                        emit_draw(DrawDistribution::UniformInt, ir::Type::Int, drawn, count));
  }

  ExprId bernoulli(ExprId probability) {
    require(pool_.both(at_most(pool_.real(0), probability), at_most(probability, pool_.real(1))),
            "a probability must be from 0 to 1, but this is", probability);
    return unchecked_bernoulli(probability);
  }

  ExprId unchecked_bernoulli(ExprId probability) {
    return emit_draw(DrawDistribution::Bernoulli, ir::Type::Bool, {0, 1}, probability);
  }

  ExprId normal(ExprId mean, ExprId deviation) {
    require(at_most(pool_.real(0), deviation), "a standard deviation cannot be negative, but this is",
            deviation);
    const double bound = tail_bound(9);
    return pool_.binary(BinaryOp::Add, mean,
                        pool_.binary(BinaryOp::Multiply, deviation,
                                     emit_draw(DrawDistribution::Normal, ir::Type::Real, {-bound, bound})));
  }

  ExprId exponential(ExprId rate) {
    require(pool_.binary(BinaryOp::Less, pool_.real(0), rate), "a rate must be positive, but this is", rate);
    return pool_.binary(BinaryOp::Divide,
                        emit_draw(DrawDistribution::Exponential, ir::Type::Real, {0, tail_bound(37)}), rate);
  }

  void finish() {
    if (context_.path_condition) block_ = {{ir::If{*context_.path_condition, block_, {}, span_}}};
    context_.draws->insert(context_.draws->end(), block_.begin(), block_.end());
  }

 private:
  /// Returns the bound on a standard variate with unbounded support. A simulation cannot exceed `simulated`,
  /// since its uniforms have 52 bits. Verification uses a far larger bound, but not so large that every use
  /// of the value would overflow.
  double tail_bound(double simulated) const { return context_.workspace().is_exhaustive ? 1e15 : simulated; }

  /// Combines two draws, since one draw can choose among at most 2^31 - 1 values.
  ExprId wide_uniform_int(ExprId low, ExprId high, double width) {
    constexpr double block = 0x1p16;
    if (!pool_.constant_value(low) || !pool_.constant_value(high) || std::fmod(width, block) != 0)
      reject(span_, "an int is drawn from fewer than 2^31 values, or from a constant multiple of 65536");
    const auto below = [&](double count) {
      return pool_.as_real(emit_draw(DrawDistribution::UniformInt, ir::Type::Int, {0, count - 1},
                                     pool_.constant(ir::Type::Int, count)));
    };
    const ExprId blocks = pool_.binary(BinaryOp::Multiply, below(width / block), pool_.real(block));
    const ExprId offset = pool_.binary(BinaryOp::Add, blocks, below(block));
    return pool_.unary(ir::UnaryOp::Floor, pool_.binary(BinaryOp::Add, pool_.as_real(low), offset));
  }

  ExprId at_most(ExprId a, ExprId b) { return pool_.binary(BinaryOp::LessEqual, a, b); }

  void require(ExprId condition, const char* message, ExprId offending_value) {
    if (pool_.constant_value(condition) == 1) return;
    if (pool_.constant_value(condition) && pool_.constant_value(offending_value) &&
        !context_.path_condition && !context_.may_be_dead_code)
      reject(span_, fmt::format("{} {}", message, *pool_.constant_value(offending_value)));
    block_.push_back({ir::Check{condition, message, offending_value, span_}});
  }

  ExprId emit_draw(DrawDistribution distribution, ir::Type type, const ir::Range& range,
                   std::optional<ExprId> parameter = {}) {
    const ir::VarId drawn = context_.workspace().add_scratch(type, range);
    // Tests refer to a draw by name. A draw without a source span is the choice between transitions.
    if (Instrumentation* instrumentation = context_.workspace().instrumentation;
        instrumentation != nullptr && !context_.owner_name.empty())
      instrumentation->name_variable(drawn, context_.owner_name, span_.source ? "draw" : "choice");
    if (context_.dependence != nullptr && context_.workspace().instrumentation != nullptr)
      context_.dependence->on_call = true;
    block_.push_back({ir::Draw{drawn, distribution, parameter, is_nondeterministic_}});
    return context_.model().read(drawn);
  }

  const LoweringContext& context_;
  ir::ExprPool& pool_;
  Span span_;
  bool is_nondeterministic_;
  ir::Block block_;
};

}  // namespace

TypedTerm lower_draw(const ast::Expression& call, const LoweringContext& context) {
  if (context.draws == nullptr)
    reject(call.span,
           fmt::format("nothing can be drawn {}",
                       context.recorder == nullptr ? "where a constant is needed" : context.no_draws_reason),
           "declare an input with this distribution");
  const std::string_view name = call.tokens.front().text();
  const ReqType& parameter_type = name == "uniform_int" ? int_type : double_type;
  std::vector<ExprId> parameters;
  parameters.reserve(call.operands.size());
  for (const ast::Expression& operand : call.operands)
    parameters.push_back(convert_finite(context.pool(), lower(operand, context), parameter_type));

  DrawBuilder builder(context, call.span);
  TypedTerm term{name == "bernoulli" ? bool_type : parameter_type};
  if (name == "uniform") term.values = {builder.uniform(parameters[0], parameters[1])};
  if (name == "uniform_int") term.values = {builder.uniform_int(parameters[0], parameters[1])};
  if (name == "bernoulli") term.values = {builder.bernoulli(parameters[0])};
  if (name == "normal") term.values = {builder.normal(parameters[0], parameters[1])};
  if (name == "exponential") term.values = {builder.exponential(parameters[0])};
  builder.finish();
  return term;
}

ExprId draw_any(const ReqType& type, const ir::Range& range, const Span& span,
                const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  const auto end = [&](double value) { return pool.constant(type.ir_type(), value); };
  DrawBuilder builder(context, span, true);
  ExprId drawn{};
  if (type.base == ReqType::Base::Bool) {
    drawn = builder.unchecked_bernoulli(pool.real(0.5));
  } else if (type.is_real()) {
    drawn = convert(pool, {double_type, {builder.uniform(end(range.low), end(range.high))}}, type).id();
  } else {
    drawn = builder.uniform_int(end(range.low), end(range.high));
  }
  builder.finish();
  return drawn;
}

ExprId draw_unbounded(const ReqType& type, const Span& span, const LoweringContext& context) {
  ir::ExprPool& pool = context.pool();
  DrawBuilder builder(context, span);
  const ExprId drawn = builder.normal(pool.real(0), pool.real(10));
  builder.finish();
  const double largest =
      type.base == ReqType::Base::Float ? std::numeric_limits<float>::max() : type.range().high;
  const ExprId within = pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Max, drawn, pool.real(-largest - 1)),
                                    pool.real(largest));
  return type.is_real() ? convert(pool, {double_type, {within}}, type).id()
                        : pool.unary(ir::UnaryOp::Floor, within);
}

ExprId draw_bernoulli(ExprId probability, const LoweringContext& context, bool is_nondeterministic) {
  DrawBuilder builder(context, {}, is_nondeterministic);
  const ExprId drawn = builder.unchecked_bernoulli(probability);
  builder.finish();
  return drawn;
}

}  // namespace assay::req
