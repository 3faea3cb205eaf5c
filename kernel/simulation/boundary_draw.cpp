#include "kernel/simulation/boundary_draw.h"

#include <array>

namespace assay::simulation {

ir::Value boundary_draw(const ir::Model& model, const ir::Draw& draw, RandomStream& random) {
  const std::uint32_t kind = random.uniform_below(4);
  const double values = model[draw.variable].range.high + 1;
  switch (draw.distribution) {
    case ir::DrawDistribution::Uniform: return kind < 2 ? kind : random.uniform();
    case ir::DrawDistribution::Normal: return std::array{-3.0, 3.0, 0.0, 2 * random.normal()}.at(kind);
    case ir::DrawDistribution::Exponential: return kind * random.exponential();
    case ir::DrawDistribution::UniformInt:
      return kind == 0 ? random.uniform_below(2) * (values - 1) : std::floor(random.uniform() * values);
    case ir::DrawDistribution::Bernoulli: break;
  }
  return kind % 2;
}

}  // namespace assay::simulation
