// The method is the fourth-order exponential Runge-Kutta method of Krogstad (2005). Let f be the slope at the
// start of a step of size h, and let D1, D2 and D3 be the changes of the remainder from there to the three
// stages:
//
//   stage 1 = x + h/2 phi_1(h A / 2) f                   at the time h / 2
//   stage 2 = stage 1 + h phi_2(h A / 2) D1              at the time h / 2
//   stage 3 = x + h phi_1(h A) f + 2 h phi_2(h A) D2     at the time h
//   result  = x + h phi_1(h A) f + h (2 phi_2 - 4 phi_3)(h A) (D1 + D2) + h (4 phi_3 - phi_2)(h A) D3
//
// With A = 0, that is the classical Runge-Kutta method. Without a remainder, it is the exact solution. All
// the matrices are computed when the model is read. Since they multiply the slope and not x, a quantity at
// rest stays exactly where it is, and one that is far from zero loses no digits.

#include "kernel/frontends/req/exponential_integrator.h"

#include <algorithm>
#include <set>

#include "kernel/frontends/req/refinement_criteria.h"

namespace assay::req {
namespace {

using ir::Block;
using ir::ExprHandle;
using ir::VarId;

/// A sparse vector of the generated code. It has a variable for each quantity whose entry may be nonzero.
using Vector = std::map<std::size_t, VarId>;

class ExponentialStep {
 public:
  explicit ExponentialStep(const SemilinearFlow& flow)
      : flow_(flow), system_(flow.system), step_size_(system_.tick() / flow.steps) {
    std::vector<ir::ExprId> remainders;
    for (std::size_t e = 0; e < flow.remainders.size(); ++e) {
      const std::size_t i = system_.equations[e].quantity;
      moving_.insert(i);
      if (const std::optional<ir::ExprId>& remainder = flow.remainders[e]) {
        with_remainder_.insert(i);
        remainders.push_back(*remainder);
      }
    }
    const std::vector<VarId> read = system_.pool().variables_read(remainders);
    std::ranges::copy_if(
        moving_, std::inserter(read_by_remainder_, read_by_remainder_.end()),
        [&](std::size_t i) { return std::ranges::binary_search(read, system_.quantities[i].stage_value); });
  }

  Block exact() {
    const Vector slopes = evaluate_first_slopes();
    const SystemMatrix whole = integral_of_exponential(flow_.matrix, step_size_, flow_.radius);
    for (const std::size_t i : moving_) {
      const FlowSystem::Quantity& q = system_.quantities[i];
      block_.push_back(assignment(q.value, system_[q.value] + *dot(whole[i], slopes), q.span));
    }
    return system_.repeat(flow_.steps, std::move(block_));
  }

  Block with_remainder(VarId needs_refinement) {
    const double h = step_size_;
    const Vector slopes = evaluate_first_slopes();
    const Vector first_remainder = evaluate_remainder();
    const auto change_of_remainder_at = [&](const Vector& offsets) {
      for (const auto& [i, offset] : offsets)
        block_.push_back(assignment(system_.quantities[i].stage_value, value(i) + system_[offset]));
      const Vector remainder = evaluate_remainder();
      return define(with_remainder_,
                    [&](std::size_t i) { return at(remainder, i) - at(first_remainder, i); });
    };
    const Vector half = affine(read_by_remainder_, {}, phi(h / 2, {h / 2, 0, 0}), slopes);
    const SystemMatrix whole_weights = phi(h, {h, 0, 0});
    const Vector whole = affine(moving_, {}, whole_weights, slopes);
    block_ = std::move(block_) + system_.advance_time(0.5, flow_.steps);
    const Vector d1 = change_of_remainder_at(half);
    const Vector d2 = change_of_remainder_at(affine(read_by_remainder_, half, phi(h / 2, {0, h, 0}), d1));
    block_ = std::move(block_) + system_.advance_time(0.5, flow_.steps);
    const Vector d3 = change_of_remainder_at(affine(read_by_remainder_, whole, phi(h, {0, 2 * h, 0}), d2));
    const Vector middle = define(with_remainder_, [&](std::size_t i) { return at(d1, i) + at(d2, i); });
    const SystemMatrix middle_weights = phi(h, {0, 2 * h, -4 * h});
    const SystemMatrix end_weights = phi(h, {0, -h, 4 * h});
    const Vector change = affine(moving_, affine(moving_, whole, middle_weights, middle), end_weights, d3);

    const Vector second_difference = define(with_remainder_, [&](std::size_t i) {
      return abs(at(d3, i) - at(middle, i)) + abs(at(d2, i) - at(d1, i));
    });
    // The result takes the remainder for the parabola through the stages. One more stage, at a quarter of the
    // step, shows how far it is from that.
    block_ = std::move(block_) + system_.advance_time(-0.75, flow_.steps);
    Vector quarter = affine(read_by_remainder_, {}, phi(h / 4, {h / 4, 0, 0}), slopes);
    quarter = affine(read_by_remainder_, quarter, phi(h / 4, {0, h / 8, -h / 16}), middle);
    const Vector d4 =
        change_of_remainder_at(affine(read_by_remainder_, quarter, phi(h / 4, {0, -h / 16, h / 16}), d3));
    const Vector defect = define(with_remainder_, [&](std::size_t i) {
      return abs(at(d4, i) - 0.375 * at(middle, i) + 0.125 * at(d3, i));
    });
    block_ = std::move(block_) + system_.advance_time(0.75, flow_.steps);

    std::vector<ir::ExprId> is_accurate;
    for (const std::size_t i : moving_) {
      const Motion motion{h * at(slopes, i), at(change, i)};
      if (const auto error = dot(error_weights(middle_weights[i], end_weights[i]), second_difference))
        is_accurate.push_back(is_smooth(i, *error, motion).id);
      if (const auto error = dot(weights_of_defect(i, whole_weights[i]), defect))
        is_accurate.push_back((*error <= 1e-6 * motion.distance() + negligible_fraction * abs(value(i))).id);
      // With one dependency, the linear part gives a quantity at most one turning point in a step.
      if (half.contains(i) && middle_weights[i].size() > 2)
        is_accurate.push_back(turns_at_most_once(i, at(half, i), {motion.along_tangent, at(whole, i)}).id);
    }
    block_ = std::move(block_) + refine_unless(system_, needs_refinement, is_accurate) +
             refine_high_degrees(system_, needs_refinement);
    finish(slopes, change, needs_refinement);
    return system_.repeat(flow_.steps, std::move(block_));
  }

 private:
  /// How far a quantity moves in the step, and how far it would with its first slope.
  struct Motion {
    ExprHandle along_tangent, actual;

    /// Half of the step size times the first difference of the slopes.
    ExprHandle off_tangent() const { return abs(actual - along_tangent); }
    /// This is about the length of the path, even if the quantity turns round.
    ExprHandle distance() const { return abs(along_tangent) + off_tangent(); }
  };

  ExprHandle value(std::size_t i) const { return system_[system_.quantities[i].value]; }
  ExprHandle at(const Vector& vector, std::size_t i) const { return system_[vector.at(i)]; }
  SystemMatrix phi(double t, const std::array<double, 3>& weights) const {
    return combine_phi_functions(flow_.matrix, t, weights);
  }

  /// Returns nothing if the product is always zero.
  std::optional<ExprHandle> dot(const SparseRow& row, const Vector& vector) const {
    std::vector<ir::ExprId> terms;
    for (const auto& [column, entry] : row) {
      if (vector.contains(column)) terms.push_back((entry * at(vector, column)).id);
    }
    if (terms.empty()) return std::nullopt;
    return ExprHandle{system_.pool(), system_.pool().sum_of(terms)};
  }

  Vector define(const std::set<std::size_t>& rows, const std::function<ExprHandle(std::size_t)>& entry_of) {
    Vector vector;
    for (const std::size_t i : rows)
      block_.push_back(assignment(vector[i] = system_.add_real(), entry_of(i)));
    return vector;
  }

  /// Computes these rows of `offset + matrix * vector`.
  Vector affine(const std::set<std::size_t>& rows, const Vector& offset, const SystemMatrix& matrix,
                const Vector& vector) {
    Vector result;
    for (const std::size_t i : rows) {
      const std::optional<ExprHandle> product = dot(matrix[i], vector);
      result[i] = product ? system_.add_real() : offset.at(i);
      if (product)
        block_.push_back(assignment(result[i], offset.contains(i) ? at(offset, i) + *product : *product));
    }
    return result;
  }

  /// Computes a part of each active equation, which is given by its number, at the stage values.
  /// The rows of the other equations are zero.
  Vector evaluate(const std::set<std::size_t>& rows,
                  const std::function<std::optional<ir::ExprId>(std::size_t)>& part_of) {
    Vector result;
    for (const std::size_t i : rows) {
      result[i] = system_.add_real(system_.model()[system_.quantities[i].slope].name);
      block_.push_back(assignment(result[i], system_.number(0)));
    }
    std::map<const ModeNode*, Block> by_mode;
    for (std::size_t e = 0; e < system_.equations.size(); ++e) {
      const FlowSystem::Equation& equation = system_.equations[e];
      if (const std::optional<ir::ExprId> part = part_of(e))
        by_mode[equation.mode].push_back(
            {ir::Assignment{result.at(equation.quantity), *part, equation.span}});
    }
    block_ = std::move(block_) +
             system_.modes().in_active_modes([&](const ModeNode& mode) { return by_mode[&mode]; });
    return result;
  }

  Vector evaluate_first_slopes() {
    for (const FlowSystem::Quantity& q : system_.quantities)
      block_.push_back(assignment(q.stage_value, system_[q.value]));
    return evaluate(moving_, [&](std::size_t e) { return system_.equations[e].slope; });
  }

  Vector evaluate_remainder() {
    return evaluate(with_remainder_, [&](std::size_t e) { return flow_.remainders[e]; });
  }

  /// Returns how strongly an error in each row of the remainder changes the result. For A = 0, that is by h.
  static SparseRow error_weights(SparseRow middle, const SparseRow& end) {
    for (auto& [column, weight] : middle) weight = 2 * (std::abs(weight) + std::abs(end.at(column)));
    return middle;
  }

  /// The defect is 3/64 of the remainder's cubic term. Simpson's rule integrates that exactly, so it causes
  /// an error only through the matrix: about h^2 A / 120 times the term, which is a sixtieth of h phi_1(h A)
  /// - h I.
  SparseRow weights_of_defect(std::size_t i, SparseRow whole) const {
    whole.at(i) -= step_size_;
    for (auto& [column, weight] : whole) weight = std::abs(weight) * (64.0 / 3 / 60);
    std::erase_if(whole, [](const auto& entry) { return entry.second == 0; });
    return whole;
  }

  /// This is the test of the classical method in runge_kutta.cpp, but only the remainder has to be smooth.
  /// That test holds up to z = 0.1, and the error for a given second difference grows with the square of z.
  ExprHandle is_smooth(std::size_t i, ExprHandle weighted_second_difference, const Motion& motion) const {
    const double z = std::max(flow_.radius * step_size_, 0.1);
    const double strictness = 0.01 / (z * z);
    return weighted_second_difference <=
           max_share_of_slope * strictness * abs(motion.along_tangent) +
               2 * max_share_of_first_difference * strictness * motion.off_tangent() +
               negligible_fraction * abs(value(i));
  }

  /// The tests for events look only at the ends of the step, so they could miss a quantity that turns twice.
  /// The left side is half of the cubic term of its path, and no cubic with two turning points passes.
  ExprHandle turns_at_most_once(std::size_t i, ExprHandle halfway, const Motion& motion) const {
    return abs(4.0 * halfway - motion.actual - motion.along_tangent) <=
           0.09 * motion.distance() + negligible_fraction * abs(value(i));
  }

  void finish(const Vector& first_slopes, const Vector& change, VarId needs_refinement) {
    StepEventAnalysis::IntegrationStep step{
        .time_in_half_steps = system_[system_.time_in_half_steps] - 2.0 * system_.substeps / flow_.steps,
        .seconds = system_.number(step_size_)};
    Block at_end = system_.clear_slopes();
    Block advance;
    for (std::size_t i = 0; i < system_.quantities.size(); ++i) {
      const FlowSystem::Quantity& q = system_.quantities[i];
      step.values.push_back(q.value);
      step.slopes.push_back(moving_.contains(i) ? first_slopes.at(i) : q.slope);
      if (!moving_.contains(i)) continue;
      at_end.push_back(assignment(q.stage_value, value(i) + at(change, i)));
      advance.push_back(assignment(q.value, value(i) + at(change, i)));
    }
    const Block tests = refine_at_events(system_, needs_refinement, step);
    if (!tests.empty())
      block_ = std::move(block_) + at_end + system_.call_or_inline(system_.evaluate_slopes) + tests;
    block_ = std::move(block_) + advance;
  }

  const SemilinearFlow& flow_;
  const FlowSystem& system_;
  double step_size_;
  std::set<std::size_t> moving_, with_remainder_, read_by_remainder_;  // Sets of quantities.
  Block block_;
};

Block for_active_flow(const std::vector<SemilinearFlow>& flows,
                      const std::function<Block(const SemilinearFlow&)>& steps_of) {
  if (flows.size() == 1) return steps_of(flows.front());
  Block block;
  for (const SemilinearFlow& flow : flows) block.push_back({ir::If{flow.is_active, steps_of(flow)}});
  return block;
}

}  // namespace

Block integrate_exactly(const std::vector<SemilinearFlow>& flows) {
  return for_active_flow(flows, [](const SemilinearFlow& flow) { return ExponentialStep(flow).exact(); });
}

Block integrate_exponentially(const std::vector<SemilinearFlow>& flows, VarId needs_refinement) {
  return for_active_flow(flows, [&](const SemilinearFlow& flow) {
    ExponentialStep step(flow);
    return flow.is_linear() ? step.exact() : step.with_remainder(needs_refinement);
  });
}

}  // namespace assay::req
