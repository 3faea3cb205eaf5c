#include "kernel/reach/boundary_draw.h"

#include <array>

namespace assay::reach {

ir::Value boundary_draw(const ir::Model& model, const ir::Draw& draw, sim::Stream& chance) {
  const std::uint32_t kind = chance.below(4);
  const double values = model[draw.variable].range.high + 1;
  switch (draw.distribution) {
    case ir::Distribution::Uniform: return kind < 2 ? kind : chance.uniform();
    case ir::Distribution::Normal: return std::array{-3.0, 3.0, 0.0, 2 * chance.normal()}.at(kind);
    case ir::Distribution::Exponential: return kind * chance.exponential();
    case ir::Distribution::Below:
      return kind == 0 ? chance.below(2) * (values - 1) : std::floor(chance.uniform() * values);
    case ir::Distribution::Bernoulli: break;
  }
  return kind % 2;
}

}  // namespace assay::reach
