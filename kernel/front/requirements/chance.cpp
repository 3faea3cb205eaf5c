#include "kernel/front/requirements/chance.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/front/requirements/survey.h"
#include "kernel/ir/uniform.h"

namespace assay::requirements {
namespace {

using ir::BinaryOp;
using ir::Distribution;
using ir::ExprId;

class Drawing {
 public:
  Drawing(const Place& place, Span span, bool is_free = false)
      : place_(place), pool_(place.pool()), span_(std::move(span)), is_free_(is_free) {}

  ExprId uniform(ExprId low, ExprId high) {
    require(at_most(low, high), "the upper end of this draw is below its lower one:", high);
    return scale_share(pool_, low, high, standard(Distribution::Uniform, ir::Type::Real, {0, 1}));
  }

  ExprId uniform_int(ExprId low, ExprId high) {
    require(at_most(low, high), "the upper end of this draw is below its lower one:", high);
    const double width = pool_[high].range.low - pool_[low].range.high + 1;
    if (width > ir::max_int) return wide_uniform_int(low, high, width);
    const ExprId count = pool_.binary(BinaryOp::Add, pool_.binary(BinaryOp::Subtract, high, low),
                                      pool_.constant(ir::Type::Int, 1));
    require(at_most(pool_.constant(ir::Type::Int, 1), count), "the number of values to draw from is", count);
    const ir::Range drawn{0, std::max(pool_[count].range.high - 1, 0.0)};
    return pool_.binary(BinaryOp::Add, low, standard(Distribution::Below, ir::Type::Int, drawn, count));
  }

  ExprId bernoulli(ExprId probability) {
    require(pool_.both(at_most(pool_.real(0), probability), at_most(probability, pool_.real(1))),
            "a probability must be from 0 to 1, but this is", probability);
    return event(probability);
  }

  ExprId event(ExprId probability) {
    return standard(Distribution::Bernoulli, ir::Type::Bool, {0, 1}, probability);
  }

  ExprId normal(ExprId mean, ExprId deviation) {
    require(at_most(pool_.real(0), deviation), "a standard deviation cannot be negative, but this is",
            deviation);
    const double reach = tail(9);
    return pool_.binary(BinaryOp::Add, mean,
                        pool_.binary(BinaryOp::Multiply, deviation,
                                     standard(Distribution::Normal, ir::Type::Real, {-reach, reach})));
  }

  ExprId exponential(ExprId rate) {
    require(pool_.binary(BinaryOp::Less, pool_.real(0), rate), "a rate must be positive, but this is", rate);
    return pool_.binary(BinaryOp::Divide, standard(Distribution::Exponential, ir::Type::Real, {0, tail(37)}),
                        rate);
  }

  void finish() {
    if (place_.is_evaluated) block_ = {{ir::If{*place_.is_evaluated, block_, {}, span_}}};
    place_.draws->insert(place_.draws->end(), block_.begin(), block_.end());
  }

 private:
  /// Returns the bound on a standard variate with unbounded support. A simulation cannot exceed `simulated`,
  /// since its uniforms have 52 bits. Verification uses a far larger bound, but not so large that every use
  /// of the value would overflow.
  double tail(double simulated) const { return place_.workspace().is_exhaustive ? 1e15 : simulated; }

  /// Combines two draws, since one draw can choose among at most 2^31 - 1 values.
  ExprId wide_uniform_int(ExprId low, ExprId high, double width) {
    constexpr double block = 0x1p16;
    if (!pool_.constant_value(low) || !pool_.constant_value(high) || std::fmod(width, block) != 0)
      reject(span_, "an int is drawn from fewer than 2^31 values, or from a constant multiple of 65536");
    const auto below = [&](double count) {
      return pool_.as_real(
          standard(Distribution::Below, ir::Type::Int, {0, count - 1}, pool_.constant(ir::Type::Int, count)));
    };
    const ExprId blocks = pool_.binary(BinaryOp::Multiply, below(width / block), pool_.real(block));
    const ExprId offset = pool_.binary(BinaryOp::Add, blocks, below(block));
    return pool_.unary(ir::UnaryOp::Floor, pool_.binary(BinaryOp::Add, pool_.as_real(low), offset));
  }

  ExprId at_most(ExprId a, ExprId b) { return pool_.binary(BinaryOp::LessEqual, a, b); }

  void require(ExprId condition, const char* complaint, ExprId culprit) {
    if (pool_.constant_value(condition) == 1) return;
    if (pool_.constant_value(condition) && pool_.constant_value(culprit) && !place_.is_evaluated &&
        !place_.is_expanded)
      reject(span_, fmt::format("{} {}", complaint, *pool_.constant_value(culprit)));
    block_.push_back({ir::Check{condition, complaint, culprit, span_}});
  }

  ExprId standard(Distribution distribution, ir::Type type, const ir::Range& range,
                  std::optional<ExprId> parameter = {}) {
    const ir::VarId drawn = place_.workspace().add_scratch(type, range);
    if (Survey* survey = place_.workspace().survey; survey != nullptr && !place_.owner_name.empty())
      survey->christen(drawn, place_.owner_name, span_.source ? "draw" : "choice");
    if (place_.reliance != nullptr && place_.workspace().survey != nullptr) place_.reliance->on_call = true;
    block_.push_back({ir::Draw{drawn, distribution, parameter, is_free_}});
    return place_.model().read(drawn);
  }

  const Place& place_;
  ir::ExprPool& pool_;
  Span span_;
  bool is_free_;
  ir::Block block_;
};

}  // namespace

Term lower_draw(const ast::Expression& call, const Place& place) {
  if (place.draws == nullptr)
    reject(call.span,
           fmt::format("nothing can be drawn {}",
                       place.recorder == nullptr ? "where a constant is needed" : place.without_draws),
           "declare an input with this distribution");
  const std::string_view name = call.marks.front().text();
  const Type& parameter_type = name == "uniform_int" ? int_type : double_type;
  std::vector<ExprId> parameters;
  parameters.reserve(call.operands.size());
  for (const ast::Expression& operand : call.operands)
    parameters.push_back(checked(place.pool(), lower(operand, place), parameter_type));

  Drawing drawing(place, call.span);
  Term term{name == "bernoulli" ? bool_type : parameter_type};
  if (name == "uniform") term.values = {drawing.uniform(parameters[0], parameters[1])};
  if (name == "uniform_int") term.values = {drawing.uniform_int(parameters[0], parameters[1])};
  if (name == "bernoulli") term.values = {drawing.bernoulli(parameters[0])};
  if (name == "normal") term.values = {drawing.normal(parameters[0], parameters[1])};
  if (name == "exponential") term.values = {drawing.exponential(parameters[0])};
  drawing.finish();
  return term;
}

ExprId draw_any(const Type& type, const ir::Range& range, const Span& span, const Place& place) {
  ir::ExprPool& pool = place.pool();
  const auto end = [&](double value) { return pool.constant(type.in_ir(), value); };
  Drawing drawing(place, span, true);
  ExprId drawn{};
  if (type.base == Type::Base::Bool) {
    drawn = drawing.event(pool.real(0.5));
  } else if (type.is_real()) {
    drawn = convert(pool, {double_type, {drawing.uniform(end(range.low), end(range.high))}}, type).id();
  } else {
    drawn = drawing.uniform_int(end(range.low), end(range.high));
  }
  drawing.finish();
  return drawn;
}

ExprId draw_unbounded(const Type& type, const Span& span, const Place& place) {
  ir::ExprPool& pool = place.pool();
  Drawing drawing(place, span);
  const ExprId drawn = drawing.normal(pool.real(0), pool.real(10));
  drawing.finish();
  const double largest =
      type.base == Type::Base::Float ? std::numeric_limits<float>::max() : type.range().high;
  const ExprId within = pool.binary(BinaryOp::Min, pool.binary(BinaryOp::Max, drawn, pool.real(-largest - 1)),
                                    pool.real(largest));
  return type.is_real() ? convert(pool, {double_type, {within}}, type).id()
                        : pool.unary(ir::UnaryOp::Floor, within);
}

ExprId draw_event(ExprId probability, const Place& place, bool is_free) {
  Drawing drawing(place, {}, is_free);
  const ExprId drawn = drawing.event(probability);
  drawing.finish();
  return drawn;
}

}  // namespace assay::requirements
