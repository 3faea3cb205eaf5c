#include "kernel/verify/falsifier.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <ranges>
#include <set>

#include "kernel/ir/effects.h"
#include "kernel/logic/slicing.h"
#include "kernel/reach/bench.h"
#include "kernel/reach/boundary_draw.h"

namespace assay::verify {
namespace {

constexpr double cost_around_a_step = 100, steps_to_begin = 40;
constexpr double most_stored_values = 4e6;  // The limit for one run.
constexpr std::size_t steady_steps = 100, most_steady_tries = 40;
constexpr std::size_t most_constants = 1000;

/// Returns the model's real constants, 0, and their floating-point neighbours. There, comparisons change
/// their outcome and quotients overflow.
std::set<ir::Value> boundaries_in(const ir::ExprPool& pool) {
  std::set<ir::Value> constants{0};
  for (std::uint32_t i = 0; i < pool.size() && constants.size() < most_constants; ++i) {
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
ir::Value draw_at(const ir::Model& model, const ir::Draw& draw, double share) {
  constexpr double far = 6;
  if (draw.distribution == ir::Distribution::Normal) return far * (2 * share - 1);
  if (draw.distribution == ir::Distribution::Exponential) return far * share;
  const double value = share * model[draw.variable].range.high;
  return draw.distribution == ir::Distribution::Uniform ? value : std::floor(value);
}

logic::Witness beginning_of(logic::Witness witness, std::size_t states) {
  witness.steps.resize(states);
  witness.inputs.resize(std::min(witness.inputs.size(), states));
  return witness;
}

}  // namespace

Falsifier::Falsifier(const ir::Model& model, const logic::Problem& problem, const logic::Budget& budget)
    : model_(model), problem_(problem), budget_(budget) {
  for_each_reachable(problem.model, problem.start() + problem.step(), [&](const ir::Statement& statement) {
    if (const auto* draw = std::get_if<ir::Draw>(&statement.node)) draws_.push_back(*draw);
  });
  const std::set<ir::Value> all = boundaries_in(problem.model.expressions);
  for (const auto& [variable, range] : problem.uniform_inputs) {
    std::vector<ir::Value>& own =
        boundaries_.emplace_back(all.lower_bound(range.low), all.upper_bound(range.high));
    own.insert(own.end(), {range.low, range.high});
  }
}

/// The simplest runs come first, because they give the simplest counterexamples.
Falsifier::Style Falsifier::style_of(std::size_t run) {
  constexpr std::array first{Style::Lowest, Style::Highest, Style::Middle};
  if (run < first.size()) return first.at(run);
  return run > 16 && run % 2 == 0 ? Style::BoundaryInputs : Style::Boundary;
}

void Falsifier::vary(Draws& draws, Style style, double share) {
  const ir::Model& model = problem_.model;
  for (const ir::Draw& draw : draws_) {
    if (chance_.uniform() > share) continue;
    draws[index(draw.variable)] =
        style >= Style::Boundary
            ? reach::boundary_draw(model, draw, chance_)
            : draw_at(model, draw, std::array{0.0, 1.0, 0.5}.at(static_cast<std::size_t>(style)));
  }
  for (std::size_t i = 0; i < boundaries_.size() && style == Style::BoundaryInputs; ++i) {
    if (chance_.uniform() > share) continue;
    const ir::UniformInput& input = problem_.uniform_inputs[i];
    const ir::Value boundary =
        boundaries_[i][chance_.below(static_cast<std::uint32_t>(boundaries_[i].size()))];
    draws[index(input.variable)] =
        chance_.below(4) > 0 ? std::optional(nearest_value(model, input, boundary)) : std::nullopt;
  }
}

std::optional<logic::Witness> Falsifier::find(const std::vector<std::pair<ir::VarId, ir::Value>>& pins,
                                              double operations) {
  const auto state_size = static_cast<double>(problem_.model.variables.size());
  const double steps = operations / (reach::cost_of(problem_.model, problem_.step()) + state_size / 4 +
                                     problem_.goal->size + problem_.hypothesis->size + cost_around_a_step);
  const logic::Tableau& tableau = problem_.tableau;
  const auto longest = static_cast<std::uint32_t>(
      std::min({steps / 10 + 1, most_stored_values / state_size,
                static_cast<double>(budget_.depth.value_or(UINT32_MAX)),
                std::max(tableau[tableau.goal()].lookahead, tableau[tableau.hypothesis()].lookahead)}));
  const auto is_pinned = [&](const Run& run) {
    return std::ranges::all_of(
        pins, [&](const auto& pin) { return run.steps().front().state[index(pin.first)] == pin.second; });
  };
  double spent = 0;
  for (std::size_t number = 0; spent < steps && !budget_.is_cancelled(); ++number) {
    const Style style = style_of(number);
    const bool is_plain = style < Style::Boundary;
    const double pace = is_plain ? 0 : std::array{0.0, 0.02, 0.1, 0.5, 1.0}.at(chance_.below(5));
    // Most runs are short, and a few are as long as the budget allows.
    const std::uint32_t octaves = std::bit_width(longest) + 1;
    const std::uint32_t length =
        is_plain ? longest : std::min(longest, 2U << chance_.below(1 + chance_.below(octaves)));
    Draws draws(problem_.model.variables.size());
    vary(draws, style, 1);
    Run run(model_, problem_);
    run.take_step({}, draws);
    spent += steps_to_begin;
    if (!is_pinned(run) || !run.may_meet_hypothesis()) continue;
    while (run.steps().size() <= length && !run.fault() && spent + run.work() < steps &&
           !budget_.is_cancelled()) {
      run.take_step({}, draws);
      if (pace > 0) vary(draws, style, pace);
    }
    spent += run.work();
    if (std::optional<logic::Witness> witness = find_in(run)) return witness;
    if (std::optional<logic::Witness> lasso = find_lasso(run)) return lasso;
  }
  return std::nullopt;
}

std::optional<logic::Witness> Falsifier::find_in(const Run& run) const {
  if (!run.is_witness()) return std::nullopt;
  const logic::Witness whole = run.witness();
  const auto lengths = std::views::iota(std::size_t{1}, whole.steps.size() + 1);
  const auto shortest = std::ranges::partition_point(lengths, [&](std::size_t states) {
    return states < whole.steps.size() && !Run(model_, problem_, beginning_of(whole, states)).is_witness();
  });
  return beginning_of(whole, *shortest);
}

/// Tries the first and the last loop that the run closes.
std::optional<logic::Witness> Falsifier::find_lasso(const Run& run) {
  if (!problem_.tableau.may_need_loop() || run.fault()) return std::nullopt;
  if (!relevant_) relevant_ = relevant_carried(problem_);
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
    logic::Witness lasso = beginning_of(run.witness(), to + 1);
    lasso.loop_start = from + 1;
    if (Run(model_, problem_, lasso, *relevant_).is_witness()) return lasso;
  }
  return std::nullopt;
}

std::vector<Falsifier::Draws> Falsifier::find_steady_draws(const ir::Choices& start, std::size_t wanted) {
  std::vector<Draws> found;
  for (std::size_t number = 0; number < most_steady_tries && found.size() < wanted && !budget_.is_cancelled();
       ++number) {
    Draws draws(problem_.model.variables.size());
    vary(draws, std::min(style_of(number), Style::Boundary), 1);
    Run run(model_, problem_);
    run.take_step(start, {});
    for (std::size_t step = 0; step < steady_steps; ++step) run.take_step({}, draws);
    if (run.may_meet_hypothesis() && std::ranges::count(found, draws) == 0) found.push_back(std::move(draws));
  }
  return found;
}

}  // namespace assay::verify
