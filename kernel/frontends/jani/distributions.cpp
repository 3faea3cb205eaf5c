#include "kernel/frontends/jani/distributions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "kernel/ir/definedness.h"
#include "kernel/ir/elementary.h"
#include "kernel/ir/expr_handle.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"

namespace assay::jani {
namespace {

using ir::ExprHandle;
using ir::Type;
using ir::UnaryOp;

constexpr double max_count = 200;

struct SampleExpression {
  ExprHandle value, has_valid_parameters;
};

struct ValueProbability {
  ExprHandle is_possible, probability;
};

/// The integers that a distribution may give, whatever values its parameters have.
struct FiniteSupport {
  double low, high;
  ExprHandle has_valid_parameters;
  std::function<ValueProbability(double value)> probability_of;  // It assumes valid parameters.

  double size() const { return std::max(high - low + 1, 1.0); }
};

ir::ExprId power_of(ExprHandle base, int exponent) {
  if (exponent == 0) return base.pool->real(1);
  return exponent == 1 ? base.id : apply(ir::BinaryOp::Power, base, exponent).id;
}

ValueProbability binomial_probability(ExprHandle p, int trials, int successes) {
  ir::ExprPool& pool = *p.pool;
  double ways = 1;
  for (int i = 1; i <= successes; ++i) ways = ways * (trials - successes + i) / i;
  const ExprHandle always(pool, pool.boolean(true));
  const ir::ExprId of_one_way = times(pool, power_of(p, successes), power_of(1 - p, trials - successes));
  return {(successes > 0 ? 0 < p : always) && (successes < trials ? p < 1 : always),
          {pool, times(pool, pool.real(ways), of_one_way)}};
}

/// With invalid parameters, the first value is certain. Evaluating the sample then reports the error, but
/// only if the assignment does evaluate it.
SampleExpression enumerated_sample(const FiniteSupport& support, SampleOutcomes& outcomes) {
  const ExprHandle valid = support.has_valid_parameters;
  ir::ExprPool& pool = *valid.pool;
  const std::size_t position = outcomes.choose(static_cast<std::size_t>(support.size()));
  const double value = support.low + static_cast<double>(position);
  const auto [is_possible, probability] = support.probability_of(value);
  const ExprHandle is_usable = ExprHandle(pool, ir::Definedness(pool).condition_for(valid.id)) && valid;
  outcomes.add_factor(select(is_usable, is_possible, ExprHandle(pool, pool.boolean(position == 0))),
                      select(is_usable, probability, 1));
  return {{pool, pool.real(value)}, valid};
}

/// Builds each sample by inverse transform sampling, by the Box-Muller transform, or from samples of simpler
/// distributions.
class SampleBuilder {
 public:
  SampleBuilder(const JsonNode& sample, const JaniContext& context, ExpressionLowering& expressions)
      : arguments_(sample.list("args")),
        context_(context),
        expressions_(expressions),
        pool_(expressions.model().expressions) {}

  SampleExpression discrete_uniform() {
    const ExprHandle a = argument(0, Type::Int);
    const ExprHandle b = argument(1, Type::Int);
    const ExprHandle offset = uniform() * (b - a + 1);
    return {min(a + offset, b), a <= b};
  }
  SampleExpression bernoulli() { return successes(1); }
  SampleExpression binomial() { return successes(count_argument(1)); }
  SampleExpression geometric() {
    const ExprHandle p = argument(0);
    const ExprHandle log_of_rest = select(p < 1e-6, 0 - p - p * p / 2, apply(UnaryOp::Log, 1 - p));
    return {select(p < 1, 1 - exponential() / log_of_rest, number(1)), 0 < p && p <= 1};
  }
  SampleExpression poisson() {
    const double rate = constant_argument(0, Type::Real);
    const ExprHandle u = uniform();
    std::vector<ir::ExprId> passed;
    double mass = elementary::exponential(-rate);
    double sum = mass;
    for (int k = 1; k < rate + 1 || mass > 0x1p-60; ++k) {
      passed.push_back(select(sum <= u, number(1), number(0)).id);
      sum += mass *= rate / k;
    }
    return {{pool_, pool_.sum_of(passed)}, 0 < number(rate)};
  }

  SampleExpression continuous_uniform() {
    const ExprHandle a = argument(0);
    const ExprHandle b = argument(1);
    return {min(a + (b - a) * uniform(), b), a <= b};
  }
  SampleExpression normal() { return scaled(standard_normal()); }
  SampleExpression folded_normal() { return map_value(UnaryOp::Abs, normal()); }
  SampleExpression log_normal() { return map_value(UnaryOp::Exp, normal()); }
  SampleExpression cauchy() { return scaled(apply(UnaryOp::Tan, std::numbers::pi * (uniform() - 0.5))); }
  SampleExpression laplace() {
    const ExprHandle first = exponential();
    return scaled(first - exponential());
  }
  SampleExpression chi_squared() {
    const int degrees_of_freedom = count_argument(0);
    return {sum_of(degrees_of_freedom,
                   [&] {
                     const ExprHandle z = standard_normal();
                     return z * z;
                   }),
            0 < number(degrees_of_freedom)};
  }
  SampleExpression chi() { return map_value(UnaryOp::Sqrt, chi_squared()); }
  SampleExpression exponential_with_rate() { return {exponential() / argument(0), 0 < argument(0)}; }
  SampleExpression erlang() {
    return {sum_of(count_argument(0), [&] { return exponential(); }) / argument(1), 0 < argument(1)};
  }
  SampleExpression pareto() {
    const ExprHandle growth = apply(UnaryOp::Exp, exponential() / argument(1));
    return {argument(0) * growth, 0 < argument(0) && 0 < argument(1)};
  }
  SampleExpression rayleigh() {
    return {apply(UnaryOp::Sqrt, 2 * exponential()) * argument(0), 0 < argument(0)};
  }
  SampleExpression weibull() {
    const ExprHandle shaped = apply(UnaryOp::Exp, apply(UnaryOp::Log, exponential()) / argument(0));
    return {argument(1) * shaped, 0 < argument(0) && 0 < argument(1)};
  }
  SampleExpression triangular() {
    const ExprHandle a = argument(0);
    const ExprHandle b = argument(1);
    const ExprHandle mode = argument(2);
    const ExprHandle below = uniform() * (b - a);
    return {select(below < mode - a, a + apply(UnaryOp::Sqrt, below * (mode - a)),
                   b - apply(UnaryOp::Sqrt, (b - a - below) * (b - mode))),
            a <= mode && mode <= b};
  }

  FiniteSupport discrete_uniform_support() {
    const ExprHandle a = argument(0, Type::Int);
    const ExprHandle b = argument(1, Type::Int);
    return {pool_[a.id].range.low, pool_[b.id].range.high, a <= b,
            [=](double value) { return ValueProbability{a <= value && value <= b, 1 / (b - a + 1)}; }};
  }
  FiniteSupport bernoulli_support() { return support_of_successes(1); }
  FiniteSupport binomial_support() { return support_of_successes(count_argument(1)); }

 private:
  FiniteSupport support_of_successes(int trials) {
    const ExprHandle p = argument(0);
    return {0, static_cast<double>(trials), 0 <= p && p <= 1,
            [=](double value) { return binomial_probability(p, trials, static_cast<int>(value)); }};
  }

  ExprHandle number(double value) { return {pool_, pool_.real(value)}; }
  ExprHandle argument(std::size_t i, Type type = Type::Real) {
    return {pool_,
            pool_.as_real(expressions_.lower(*arguments_[i], type, {context_.names, context_.assignments}))};
  }
  double constant_argument(std::size_t i, Type type) {
    const double value = expressions_.evaluate(*arguments_[i], type, *context_.names);
    if (!ir::Range{0, max_count}.contains(value))
      reject(arguments_[i]->span, fmt::format("this is supported only from 0 to {}", max_count));
    return value;
  }
  int count_argument(std::size_t i) { return static_cast<int>(constant_argument(i, Type::Int)); }

  ExprHandle uniform() { return {pool_, expressions_.draw_uniform(context_)}; }
  ExprHandle exponential() { return 0 - apply(UnaryOp::Log, uniform()); }
  ExprHandle standard_normal() {
    const ExprHandle radius = apply(UnaryOp::Sqrt, 2 * exponential());
    return radius * apply(UnaryOp::Cos, 2 * std::numbers::pi * uniform());
  }

  ExprHandle sum_of(int count, const std::function<ExprHandle()>& term) {
    std::vector<ir::ExprId> terms(static_cast<std::size_t>(count));
    for (ir::ExprId& id : terms) id = term().id;
    return {pool_, pool_.sum_of(terms)};
  }
  SampleExpression successes(int trials) {
    const ExprHandle p = argument(0);
    return {sum_of(trials, [&] { return select(uniform() < p, number(1), number(0)); }), 0 <= p && p <= 1};
  }
  SampleExpression scaled(ExprHandle standard) {
    return {argument(0) + argument(1) * standard, 0 < argument(1)};
  }
  static SampleExpression map_value(UnaryOp op, const SampleExpression& sample) {
    return {apply(op, sample.value), sample.has_valid_parameters};
  }

  std::span<const JsonNode* const> arguments_;
  const JaniContext& context_;
  ExpressionLowering& expressions_;
  ir::ExprPool& pool_;
};

struct DistributionInfo {
  std::size_t arguments;
  SampleExpression (SampleBuilder::*build_sample)();
  bool is_discrete = false;
  FiniteSupport (SampleBuilder::*build_support)() = nullptr;  // Null if there are infinitely many values.
};

const std::map<std::string_view, DistributionInfo> distributions{
    {"DiscreteUniform",
     {2, &SampleBuilder::discrete_uniform, true, &SampleBuilder::discrete_uniform_support}},
    {"Bernoulli", {1, &SampleBuilder::bernoulli, true, &SampleBuilder::bernoulli_support}},
    {"Binomial", {2, &SampleBuilder::binomial, true, &SampleBuilder::binomial_support}},
    {"Geometric", {1, &SampleBuilder::geometric, true}},
    {"Poisson", {1, &SampleBuilder::poisson, true}},
    {"Uniform", {2, &SampleBuilder::continuous_uniform}},
    {"Normal", {2, &SampleBuilder::normal}},
    {"FoldedNormal", {2, &SampleBuilder::folded_normal}},
    {"LogNormal", {2, &SampleBuilder::log_normal}},
    {"Cauchy", {2, &SampleBuilder::cauchy}},
    {"Laplace", {2, &SampleBuilder::laplace}},
    {"Chi", {1, &SampleBuilder::chi}},
    {"ChiSquared", {1, &SampleBuilder::chi_squared}},
    {"Exponential", {1, &SampleBuilder::exponential_with_rate}},
    {"Erlang", {2, &SampleBuilder::erlang}},
    {"Pareto", {2, &SampleBuilder::pareto}},
    {"Rayleigh", {1, &SampleBuilder::rayleigh}},
    {"Weibull", {2, &SampleBuilder::weibull}},
    {"Triangular", {3, &SampleBuilder::triangular}}};

SampleExpression build_sample(const JsonNode& name, SampleBuilder builder, SampleOutcomes& outcomes) {
  const DistributionInfo& distribution = distributions.at(name.text());
  const bool is_finite = distribution.build_support != nullptr;
  if (outcomes.policy() != SamplePolicy::Draw && is_finite) {
    const FiniteSupport support = (builder.*distribution.build_support)();
    if (support.size() <= SampleOutcomes::max_outcomes) return enumerated_sample(support, outcomes);
  }
  if (outcomes.policy() != SamplePolicy::Enumerate) return (builder.*distribution.build_sample)();
  const std::string count =
      is_finite ? fmt::format("more than {}", SampleOutcomes::max_outcomes) : "infinitely many";
  reject(name.span,
         fmt::format("the distribution '{}' may give {} values here, so its runs cannot be enumerated",
                     name.text(), count),
         "use assay check");
}

}  // namespace

ir::ExprId lower_sample(const JsonNode& sample, const JaniContext& context, ExpressionLowering& expressions) {
  if (context.random_variables == nullptr)
    reject(sample.span, "a distribution can be sampled only in the value of a destination's assignment");
  const JsonNode& name = sample["distribution"];
  if (!distributions.contains(name.text()))
    reject(name.span, fmt::format("the distribution '{}' is not supported", name.text()),
           fmt::format("there are {}", fmt::join(keys_of(distributions), ", ")));
  const DistributionInfo& distribution = distributions.at(name.text());
  if (sample.list("args").size() != distribution.arguments)
    reject(sample.span, fmt::format("{} takes {} arguments", name.text(), distribution.arguments));

  ir::ExprPool& pool = expressions.model().expressions;
  const auto [value, has_valid_parameters] =
      build_sample(name, SampleBuilder(sample, context, expressions), *context.outcomes);
  if (pool.constant_value(has_valid_parameters.id) == 0)
    reject(sample["args"].span, fmt::format("{} has no such arguments", name.text()));
  const ir::ExprId checked =
      pool.unary(UnaryOp::CheckFinite, pool.select(has_valid_parameters.id, value.id, pool.real(NAN)));
  return distribution.is_discrete ? pool.unary(UnaryOp::Floor, checked) : checked;
}

}  // namespace assay::jani
