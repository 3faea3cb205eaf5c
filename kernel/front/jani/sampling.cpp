#include "kernel/front/jani/sampling.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numbers>

#include "kernel/base/diagnostic.h"
#include "kernel/base/spelling.h"
#include "kernel/ir/arithmetic.h"
#include "kernel/ir/elementary.h"

namespace assay::jani {
namespace {

using ir::Real;
using ir::Type;
using ir::UnaryOp;

constexpr double max_repeats = 200;

struct Law {
  Real value, is_proper;
};

/// Builds each sample by inverse transform sampling, by the Box-Muller transform, or from samples of simpler
/// distributions.
class Sampler {
 public:
  Sampler(const Node& sample, const Place& place, Expressions& expressions)
      : written_(sample.list("args")),
        place_(place),
        expressions_(expressions),
        pool_(expressions.model().expressions) {}

  Law discrete_uniform() {
    const Real a = argument(0, Type::Int);
    const Real b = argument(1, Type::Int);
    const Real offset = uniform() * (b - a + 1);
    return {min(a + offset, b), a <= b};
  }
  Law bernoulli() { return successes(1); }
  Law binomial() { return successes(repeats(1)); }
  Law geometric() {
    const Real p = argument(0);
    const Real log_of_rest = select(p < 1e-6, 0 - p - p * p / 2, apply(UnaryOp::Log, 1 - p));
    return {select(p < 1, 1 - exponential() / log_of_rest, number(1)), 0 < p && p <= 1};
  }
  Law poisson() {
    const double rate = constant(0, Type::Real);
    const Real u = uniform();
    std::vector<ir::ExprId> passed;
    double mass = elementary::exponential(-rate);
    double sum = mass;
    for (int k = 1; k < rate + 1 || mass > 0x1p-60; ++k) {
      passed.push_back(select(sum <= u, number(1), number(0)).id);
      sum += mass *= rate / k;
    }
    return {{pool_, pool_.sum_of(passed)}, 0 < number(rate)};
  }

  Law continuous_uniform() {
    const Real a = argument(0);
    const Real b = argument(1);
    return {min(a + (b - a) * uniform(), b), a <= b};
  }
  Law normal() { return scaled(standard_normal()); }
  Law folded_normal() { return through(UnaryOp::Abs, normal()); }
  Law log_normal() { return through(UnaryOp::Exp, normal()); }
  Law cauchy() { return scaled(apply(UnaryOp::Tan, std::numbers::pi * (uniform() - 0.5))); }
  Law laplace() {
    const Real first = exponential();
    return scaled(first - exponential());
  }
  Law chi_squared() {
    const int freedom = repeats(0);
    return {sum_of(freedom,
                   [&] {
                     const Real z = standard_normal();
                     return z * z;
                   }),
            0 < number(freedom)};
  }
  Law chi() { return through(UnaryOp::Sqrt, chi_squared()); }
  Law by_rate() { return {exponential() / argument(0), 0 < argument(0)}; }
  Law erlang() {
    return {sum_of(repeats(0), [&] { return exponential(); }) / argument(1), 0 < argument(1)};
  }
  Law pareto() {
    const Real growth = apply(UnaryOp::Exp, exponential() / argument(1));
    return {argument(0) * growth, 0 < argument(0) && 0 < argument(1)};
  }
  Law rayleigh() { return {apply(UnaryOp::Sqrt, 2 * exponential()) * argument(0), 0 < argument(0)}; }
  Law weibull() {
    const Real shaped = apply(UnaryOp::Exp, apply(UnaryOp::Log, exponential()) / argument(0));
    return {argument(1) * shaped, 0 < argument(0) && 0 < argument(1)};
  }
  Law triangular() {
    const Real a = argument(0);
    const Real b = argument(1);
    const Real mode = argument(2);
    const Real below = uniform() * (b - a);
    return {select(below < mode - a, a + apply(UnaryOp::Sqrt, below * (mode - a)),
                   b - apply(UnaryOp::Sqrt, (b - a - below) * (b - mode))),
            a <= mode && mode <= b};
  }

 private:
  Real number(double value) { return {pool_, pool_.real(value)}; }
  Real argument(std::size_t i, Type type = Type::Real) {
    return {pool_, pool_.as_real(expressions_.lower(*written_[i], type, {place_.names, place_.jump}))};
  }
  double constant(std::size_t i, Type type) {
    const double value = expressions_.evaluate(*written_[i], type, *place_.names);
    if (!ir::Range{0, max_repeats}.contains(value))
      reject(written_[i]->span, fmt::format("this is supported only from 0 to {}", max_repeats));
    return value;
  }
  int repeats(std::size_t i) { return static_cast<int>(constant(i, Type::Int)); }

  Real uniform() { return {pool_, expressions_.roll(place_)}; }
  Real exponential() { return 0 - apply(UnaryOp::Log, uniform()); }
  Real standard_normal() {
    const Real radius = apply(UnaryOp::Sqrt, 2 * exponential());
    return radius * apply(UnaryOp::Cos, 2 * std::numbers::pi * uniform());
  }

  Real sum_of(int count, const std::function<Real()>& term) {
    std::vector<ir::ExprId> terms(static_cast<std::size_t>(count));
    for (ir::ExprId& id : terms) id = term().id;
    return {pool_, pool_.sum_of(terms)};
  }
  Law successes(int trials) {
    const Real p = argument(0);
    return {sum_of(trials, [&] { return select(uniform() < p, number(1), number(0)); }), 0 <= p && p <= 1};
  }
  Law scaled(Real standard) { return {argument(0) + argument(1) * standard, 0 < argument(1)}; }
  static Law through(UnaryOp op, const Law& law) { return {apply(op, law.value), law.is_proper}; }

  std::span<const Node* const> written_;
  const Place& place_;
  Expressions& expressions_;
  ir::ExprPool& pool_;
};

struct Distribution {
  std::size_t arguments;
  Law (Sampler::*law)();
  bool is_discrete = false;
};

const std::map<std::string_view, Distribution> distributions{
    {"DiscreteUniform", {2, &Sampler::discrete_uniform, true}},
    {"Bernoulli", {1, &Sampler::bernoulli, true}},
    {"Binomial", {2, &Sampler::binomial, true}},
    {"Geometric", {1, &Sampler::geometric, true}},
    {"Poisson", {1, &Sampler::poisson, true}},
    {"Uniform", {2, &Sampler::continuous_uniform}},
    {"Normal", {2, &Sampler::normal}},
    {"FoldedNormal", {2, &Sampler::folded_normal}},
    {"LogNormal", {2, &Sampler::log_normal}},
    {"Cauchy", {2, &Sampler::cauchy}},
    {"Laplace", {2, &Sampler::laplace}},
    {"Chi", {1, &Sampler::chi}},
    {"ChiSquared", {1, &Sampler::chi_squared}},
    {"Exponential", {1, &Sampler::by_rate}},
    {"Erlang", {2, &Sampler::erlang}},
    {"Pareto", {2, &Sampler::pareto}},
    {"Rayleigh", {1, &Sampler::rayleigh}},
    {"Weibull", {2, &Sampler::weibull}},
    {"Triangular", {3, &Sampler::triangular}}};

}  // namespace

ir::ExprId lower_sample(const Node& sample, const Place& place, Expressions& expressions) {
  if (place.dice == nullptr)
    reject(sample.span, "a distribution can be sampled only in the value of a destination's assignment");
  const Node& name = sample["distribution"];
  if (!distributions.contains(name.text()))
    reject(name.span, fmt::format("the distribution '{}' is not supported", name.text()),
           fmt::format("there are {}", fmt::join(keys_of(distributions), ", ")));
  const Distribution& distribution = distributions.at(name.text());
  if (sample.list("args").size() != distribution.arguments)
    reject(sample.span, fmt::format("{} takes {} arguments", name.text(), distribution.arguments));

  ir::ExprPool& pool = expressions.model().expressions;
  const auto [value, is_proper] = (Sampler(sample, place, expressions).*distribution.law)();
  if (pool.constant_value(is_proper.id) == 0)
    reject(sample["args"].span, fmt::format("{} has no such arguments", name.text()));
  const ir::ExprId checked = pool.unary(UnaryOp::Finite, pool.select(is_proper.id, value.id, pool.real(NAN)));
  return distribution.is_discrete ? pool.unary(UnaryOp::Floor, checked) : checked;
}

}  // namespace assay::jani
