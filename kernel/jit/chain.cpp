#include "kernel/jit/chain.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernel/base/match.h"
#include "kernel/ir/confinement.h"
#include "kernel/sim/interpreter.h"

namespace assay::jit {
namespace {

constexpr std::uint32_t steps_watched = 4096, longest_run_watched = 2048;
// The unit of these costs is roughly one vector instruction.
constexpr double cost_of_a_link = 6, cost_of_a_choice = 20, most_code = 6000;
/// A link goes behind a branch if the probability that it finds a lane is below this.
constexpr double rarely = 0.3;

/// Returns the variables that guards read and that are assigned only constants. Those read most often come
/// first.
ControlWord control_variables(const ir::Program& program) {
  const ir::Model& model = program.model;
  std::vector<ir::VarId> excluded = program.remembered();
  std::map<ir::VarId, std::size_t> readers;
  for (const ir::Move& move : model.moves) {
    const auto* command = std::get_if<ir::Command>(&move);
    if (command == nullptr) continue;
    for (const ir::VarId id : model.expressions.variables_read({command->guard})) ++readers[id];
    for (const ir::Branch& branch : command->branches) {
      for (const auto& [id, value, span] : branch.update) {
        const std::optional<ir::Value> constant = model.expressions.constant_value(value);
        if (!constant || !model[id].range.contains(*constant)) excluded.push_back(id);
      }
    }
  }
  for (const ir::VarId id : excluded) readers.erase(id);
  std::vector<std::pair<ir::VarId, std::size_t>> ranked(readers.begin(), readers.end());
  std::ranges::sort(ranked, std::greater(),
                    [](const auto& entry) { return std::pair(entry.second, entry.first); });
  ControlWord control;
  for (const auto& [id, count] : ranked) {
    const ir::Variable& variable = model[id];
    if (variable.type != ir::Type::Real && variable.is_declared() && !variable.is_element)
      control.add(id, variable.range);
  }
  return control;
}

/// Counts how often the profiled runs went from one location to another.
struct Traffic {
  Location start = 0;
  std::map<std::pair<Location, Location>, double> steps;
  std::map<Location, double> endings;

  Traffic seen_through(Location mask) const {
    Traffic coarse{start & mask};
    for (const auto& [step, count] : steps) coarse.steps[{step.first & mask, step.second & mask}] += count;
    for (const auto& [location, count] : endings) coarse.endings[location & mask] += count;
    return coarse;
  }

  /// Orders each location before its successors, except along back edges.
  std::vector<Location> in_flow_order() const {
    std::vector<Location> order;
    std::set<Location> seen{start};
    for (std::vector path{start}; !path.empty();) {
      auto step = steps.lower_bound({path.back(), 0});
      const auto is_onward = [&] { return step != steps.end() && step->first.first == path.back(); };
      while (is_onward() && !seen.insert(step->first.second).second) ++step;
      if (is_onward()) {
        path.push_back(step->first.second);
      } else {
        order.push_back(path.back());
        path.pop_back();
      }
    }
    std::ranges::reverse(order);
    return order;
  }
};

Traffic watch(const ir::Program& program, const ControlWord& control) {
  Traffic traffic{control.location_of(program.model.initial_state())};
  const ir::Program unwatched = program.without_traps();
  sim::Interpreter interpreter(unwatched, {.max_steps = longest_run_watched});
  std::uint32_t visits = 0;
  for (std::uint64_t run = 0; visits < steps_watched; ++run) {
    Location here = traffic.start;
    interpreter.run({run}, std::vector(program.monitors.size(), true), [&](const sim::Visit& visit) {
      const Location next = control.location_of(visit.state);
      if (visit.step > 0) ++traffic.steps[{here, next}];
      here = next;
      ++visits;
    });
    ++traffic.endings[here];
  }
  return traffic;
}

class Planner {
 public:
  Planner(const ir::Program& program, unsigned width)
      : model_(program.model), width_(width), candidates_(control_variables(program)) {
    if (candidates_.fields.empty()) return;
    traffic_ = watch(program, candidates_);
    for (const ir::Move& move : model_.moves) {
      ir::Confinement& where = guards_.emplace_back(model_);
      if (const auto* command = std::get_if<ir::Command>(&move)) where.assume(command->guard);
    }
  }

  /// Starts with all candidate variables, and greedily drops each one whose extra locations cost more than
  /// they save.
  Chain plan() const {
    if (candidates_.fields.empty()) return {};
    Plan best = lay_out(candidates_);
    for (bool has_improved = true; has_improved;) {
      has_improved = false;
      const ControlWord control = best.chain.control;
      for (const ControlWord::Field& field : control.fields) {
        ControlWord fewer = control;
        std::erase_if(fewer.fields, [&](const auto& other) { return other.variable == field.variable; });
        Plan rival = lay_out(fewer);
        if (rival.cost_per_step > best.cost_per_step) continue;
        best = std::move(rival);
        has_improved = true;
      }
    }
    const bool pays = best.code <= most_code && best.cost_per_step < 0.8 * lay_out({}).cost_per_step;
    return pays ? best.chain : Chain{};
  }

 private:
  struct Plan {
    Chain chain;
    double cost_per_step = 0, code = 0;
  };

  Plan lay_out(const ControlWord& control) const {
    Location mask = 0;
    for (const ControlWord::Field& field : control.fields) mask |= field.mask();
    const Traffic traffic = traffic_.seen_through(mask);
    const std::vector<Location> order = traffic.in_flow_order();
    std::map<Location, std::size_t> places;
    for (const Location location : order) places.emplace(location, places.size());

    std::map<Location, double> visits = traffic.endings;
    double passes = 0;
    double steps = 1;
    for (const auto& [location, count] : traffic.endings) passes += count;
    for (const auto& [step, count] : traffic.steps) {
      visits[step.first] += count;
      steps += count;
      if (places[step.second] <= places[step.first]) passes += count;
    }
    Plan plan{{control}};
    std::vector<double> costs;
    for (const Location location : order) {
      double& cost = costs.emplace_back(cost_of_a_link);
      for (const ir::MoveId option : model_.options.parts) cost += cost_of(option, control, location);
      plan.code += cost;
    }
    // This is the cost of a pass if links ran only when some lane needs them.
    double useful = 0;
    for (std::size_t i = 0; i < order.size(); ++i)
      useful += costs[i] * std::min(2 * visits[order[i]] / passes, 1.0);
    double waits = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const double share = std::min(visits[order[i]] / passes, 1.0);
      const auto is_needed = [&](unsigned period) { return 1 - std::pow(1 - share, width_ * period); };
      const auto wait = [&](unsigned period) { return share * (period - 1) / 2; };
      const auto cost = [&](unsigned period) {
        const double code =
            is_needed(period) < rarely ? 2 + is_needed(period) * (costs[i] + cost_of_a_choice) : costs[i];
        return code / period + (period > 1 ? cost_of_a_link : 0);
      };
      const unsigned period =
          std::ranges::min({1U, 2U, 4U}, {}, [&](unsigned each) { return cost(each) + wait(each) * useful; });
      plan.chain.links.push_back({order[i], period, is_needed(period) < rarely});
      plan.cost_per_step += cost(period);
      waits += wait(period);
    }
    plan.cost_per_step *= (1 + waits) * passes / steps;
    return plan;
  }

  /// Estimates the cost of the move's code at the location. Returns 0 if the move cannot be enabled there.
  double cost_of(ir::MoveId move, const ControlWord& control, Location location) const {
    double cost = 0;
    match(
        model_[move],
        [&](const ir::Command& command) {
          const ir::Confinement& where = guards_[index(move)];
          const auto is_admitted = [&](const ControlWord::Field& field) {
            return where.range_of(field.variable).contains(field.decode(location));
          };
          if (where.is_empty() || !std::ranges::all_of(control.fields, is_admitted)) return;
          cost = command.branches.size() > 1 ? cost_of_a_choice : 1;
          for (const auto& [variable, range] : where.bounds())
            cost += control.find(variable) != nullptr ? 0 : 1;
          for (const ir::Branch& branch : command.branches) {
            cost += 1 + static_cast<double>(std::ranges::count(
                            branch.update, nullptr,
                            [&](const ir::Assignment& a) { return control.find(a.variable); }));
          }
        },
        [&](const ir::OneOf& one) {
          for (const ir::MoveId part : one.parts) cost += cost_of(part, control, location);
        },
        [&](const ir::AllOf& all) {
          bool is_blocked = false;
          for (const ir::MoveId part : all.parts) {
            const double of_part = cost_of(part, control, location);
            is_blocked = is_blocked || of_part == 0;
            cost = is_blocked ? 0 : cost + of_part;
          }
        });
    return cost;
  }

  const ir::Model& model_;
  unsigned width_;
  ControlWord candidates_;
  Traffic traffic_;
  std::vector<ir::Confinement> guards_;  // Indexed by move.
};

}  // namespace

Chain plan_chain(const ir::Program& program, unsigned width) {
  if (program.model.script || program.model.time == ir::Time::Continuous) return {};
  return Planner(program, width).plan();
}

}  // namespace assay::jit
