#include "kernel/verify/falsifier.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/ir/interpreter_cost.h"
#include "kernel/logic/slicing.h"
#include "kernel/simulation/boundary_draw.h"

namespace assay::verify {
namespace {

/// Estimated fixed costs: that of a step in interpreter operations, and that of starting a run in steps.
constexpr double step_overhead = 100, run_overhead_steps = 40;
constexpr double max_stored_values = 4e6;  // The limit for one run.
constexpr std::size_t constant_run_length = 100, max_constant_run_tries = 40;
constexpr std::size_t max_constants = 1000;

/// Returns the model's real constants, 0, and their floating-point neighbours. There, comparisons change
/// their outcome and quotients overflow.
std::set<ir::Value> boundary_values(const ir::ExprPool& pool) {
  std::set<ir::Value> constants{0};
  for (std::uint32_t i = 0; i < pool.size() && constants.size() < max_constants; ++i) {
    const std::optional<ir::Value> value = pool.constant_value(ir::ExprId{i});
    if (value && std::isfinite(*value) && pool[ir::ExprId{i}].type == ir::Type::Real)
      constants.insert({*value, -*value});
  }
  std::set<ir::Value> boundaries = constants;
  for (const ir::Value constant : constants) {
    for (const double towards : {-ir::infinity, ir::infinity}) {
      boundaries.insert(std::nextafter(constant, towards));
      if (std::abs(constant) < std::numeric_limits<float>::max())
        boundaries.insert(std::nextafter(static_cast<float>(constant), static_cast<float>(towards)));
    }
  }
  return boundaries;
}

/// `fraction` is 0 for the low end of the draw's range, 1 for the high end, or 0.5 for the middle.
ir::Value draw_at(const ir::Model& model, const ir::Draw& draw, double fraction) {
  constexpr double far = 6;
  if (draw.distribution == ir::DrawDistribution::Normal) return far * (2 * fraction - 1);
  if (draw.distribution == ir::DrawDistribution::Exponential) return far * fraction;
  const double value = fraction * model[draw.variable].range.high;
  return draw.distribution == ir::DrawDistribution::Uniform ? value : std::floor(value);
}

logic::Witness prefix_of(logic::Witness witness, std::size_t states) {
  witness.steps.resize(states);
  witness.inputs.resize(std::min(witness.inputs.size(), states));
  return witness;
}

}  // namespace

Falsifier::Falsifier(const ir::Model& model, const logic::SearchProblem& problem,
                     const logic::SearchBudget& budget)
    : model_(model), problem_(problem), budget_(budget) {
  for_each_reachable_statement(problem.model, problem.start() + problem.step(),
                               [&](const ir::Statement& statement) {
                                 if (const auto* draw = std::get_if<ir::Draw>(&statement.node))
                                   draws_.push_back(*draw);
                               });
  const std::set<ir::Value> all = boundary_values(problem.model.expressions);
  for (const auto& [variable, range] : problem.uniform_inputs) {
    std::vector<ir::Value>& input_boundaries =
        boundaries_.emplace_back(all.lower_bound(range.low), all.upper_bound(range.high));
    input_boundaries.insert(input_boundaries.end(), {range.low, range.high});
  }
}

/// The simplest runs come first, because they give the simplest counterexamples.
Falsifier::DrawStyle Falsifier::style_of(std::size_t run) {
  constexpr std::array first{DrawStyle::Lowest, DrawStyle::Highest, DrawStyle::Middle};
  if (run < first.size()) return first.at(run);
  return run > 16 && run % 2 == 0 ? DrawStyle::BoundaryInputs : DrawStyle::Boundary;
}

void Falsifier::redraw(DrawOverrides& draws, DrawStyle style, double fraction) {
  const ir::Model& model = problem_.model;
  for (const ir::Draw& draw : draws_) {
    if (random_.uniform() > fraction) continue;
    draws[index(draw.variable)] =
        style >= DrawStyle::Boundary
            ? simulation::boundary_draw(model, draw, random_)
            : draw_at(model, draw, std::array{0.0, 1.0, 0.5}.at(static_cast<std::size_t>(style)));
  }
  for (std::size_t i = 0; i < boundaries_.size() && style == DrawStyle::BoundaryInputs; ++i) {
    if (random_.uniform() > fraction) continue;
    const ir::UniformInput& input = problem_.uniform_inputs[i];
    const ir::Value boundary =
        boundaries_[i][random_.uniform_below(static_cast<std::uint32_t>(boundaries_[i].size()))];
    draws[index(input.variable)] =
        random_.uniform_below(4) > 0 ? std::optional(nearest_value(model, input, boundary)) : std::nullopt;
  }
}

std::optional<logic::Witness> Falsifier::find(
    const std::vector<std::pair<ir::VarId, ir::Value>>& fixed_values, double operations) {
  const auto state_size = static_cast<double>(problem_.model.variables.size());
  const double steps =
      operations / (interpreter_operations(problem_.model, problem_.step()) + state_size / 4 +
                    problem_.goal->size + problem_.hypothesis->size + step_overhead);
  const logic::Tableau& tableau = problem_.tableau;
  const auto longest = static_cast<std::uint32_t>(
      std::min({steps / 10 + 1, max_stored_values / state_size,
                static_cast<double>(budget_.depth.value_or(UINT32_MAX)),
                std::max(tableau[tableau.goal()].lookahead, tableau[tableau.hypothesis()].lookahead)}));
  const auto has_fixed_values = [&](const ReplayedRun& run) {
    return std::ranges::all_of(fixed_values, [&](const auto& fixed_value) {
      return run.steps().front().state[index(fixed_value.first)] == fixed_value.second;
    });
  };
  double spent = 0;
  for (std::size_t number = 0; spent < steps && !budget_.is_cancelled(); ++number) {
    const DrawStyle style = style_of(number);
    const bool has_preset_draws = style < DrawStyle::Boundary;
    const double redraw_rate =
        has_preset_draws ? 0 : std::array{0.0, 0.02, 0.1, 0.5, 1.0}.at(random_.uniform_below(5));
    // Most runs are short, and a few are as long as the budget allows.
    const std::uint32_t length_bits = std::bit_width(longest) + 1;
    const std::uint32_t length =
        has_preset_draws
            ? longest
            : std::min(longest, 2U << random_.uniform_below(1 + random_.uniform_below(length_bits)));
    DrawOverrides draws(problem_.model.variables.size());
    redraw(draws, style, 1);
    ReplayedRun run(model_, problem_);
    run.take_step({}, draws);
    spent += run_overhead_steps;
    if (!has_fixed_values(run) || !run.may_meet_hypothesis()) continue;
    while (run.steps().size() <= length && !run.fault() && spent + run.work() < steps &&
           !budget_.is_cancelled()) {
      run.take_step({}, draws);
      if (redraw_rate > 0) redraw(draws, style, redraw_rate);
    }
    spent += run.work();
    if (std::optional<logic::Witness> witness = shortest_witness_prefix(run)) return witness;
    if (std::optional<logic::Witness> lasso = find_lasso(run)) return lasso;
  }
  return std::nullopt;
}

std::optional<logic::Witness> Falsifier::shortest_witness_prefix(const ReplayedRun& run) const {
  if (!run.is_witness()) return std::nullopt;
  const logic::Witness full_witness = run.witness();
  const auto lengths = std::views::iota(std::size_t{1}, full_witness.steps.size() + 1);
  const auto shortest = std::ranges::partition_point(lengths, [&](std::size_t states) {
    return states < full_witness.steps.size() &&
           !ReplayedRun(model_, problem_, prefix_of(full_witness, states)).is_witness();
  });
  return prefix_of(full_witness, *shortest);
}

/// Tries the first and the last loop that the run closes.
std::optional<logic::Witness> Falsifier::find_lasso(const ReplayedRun& run) {
  if (!problem_.tableau.may_need_loop() || run.fault()) return std::nullopt;
  if (!relevant_) relevant_ = carried_variables_in_cone(problem_);
  std::map<ir::State, std::size_t> first_visits;
  std::vector<std::pair<std::size_t, std::size_t>> loops;
  for (std::size_t step = 0; step < run.steps().size(); ++step) {
    ir::State carried;
    for (const ir::VarId id : *relevant_) carried.push_back(run.steps()[step].state[index(id)]);
    const auto [visit, is_new] = first_visits.try_emplace(std::move(carried), step);
    if (is_new) continue;
    loops.resize(std::min<std::size_t>(loops.size(), 1));
    loops.emplace_back(visit->second, step);
  }
  for (const auto& [from, to] : loops) {
    logic::Witness lasso = prefix_of(run.witness(), to + 1);
    lasso.loop_start = from + 1;
    if (ReplayedRun(model_, problem_, lasso, *relevant_).is_witness()) return lasso;
  }
  return std::nullopt;
}

std::vector<Falsifier::DrawOverrides> Falsifier::find_constant_draws(const ir::DrawValues& start,
                                                                     std::size_t wanted) {
  std::vector<DrawOverrides> found;
  for (std::size_t number = 0;
       number < max_constant_run_tries && found.size() < wanted && !budget_.is_cancelled(); ++number) {
    DrawOverrides draws(problem_.model.variables.size());
    redraw(draws, std::min(style_of(number), DrawStyle::Boundary), 1);
    ReplayedRun run(model_, problem_);
    run.take_step(start, {});
    for (std::size_t step = 0; step < constant_run_length; ++step) run.take_step({}, draws);
    if (run.may_meet_hypothesis() && std::ranges::count(found, draws) == 0) found.push_back(std::move(draws));
  }
  return found;
}

}  // namespace assay::verify
