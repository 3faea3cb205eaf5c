#include "kernel/simulation/jit/location_chain.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "kernel/ir/abstract_state.h"
#include "kernel/simulation/interpreter.h"
#include "kernel/support/match.h"

namespace assay::jit {
namespace {

constexpr std::uint32_t profiled_steps = 2048, max_profiled_run_length = 1024;
// The unit of these costs is roughly one vector instruction.
constexpr double cost_of_a_link = 6, cost_of_a_choice = 20;
/// A link goes behind a branch if the probability that it finds a lane is below this.
constexpr double rare_link_threshold = 0.3;

/// Returns the variables that guards read and that are assigned only constants. Those read most often come
/// first.
ControlWord control_variables(const ir::Program& program, const ir::GuardedCommands& commands) {
  const ir::Model& model = program.model;
  std::vector<ir::VarId> excluded = program.history_variables();
  std::map<ir::VarId, std::size_t> readers;
  for (const ir::Move& move : commands.moves) {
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
    if (variable.type != ir::Type::Real && variable.is_declared() && !variable.is_array_element)
      control.add(id, variable.range);
  }
  return control;
}

Location mask_of(const ControlWord& control) {
  Location mask = 0;
  for (const ControlWord::Field& field : control.fields) mask |= field.mask();
  return mask;
}

/// Counts how often the profiled runs went from one location to another.
struct LocationProfile {
  Location start = 0;
  std::map<std::pair<Location, Location>, double> steps;
  std::map<Location, double> final_locations;

  LocationProfile projected(Location mask) const {
    LocationProfile coarse{start & mask};
    for (const auto& [step, count] : steps) coarse.steps[{step.first & mask, step.second & mask}] += count;
    for (const auto& [location, count] : final_locations) coarse.final_locations[location & mask] += count;
    return coarse;
  }

  /// Orders each location before its successors, except along back edges.
  std::vector<Location> reverse_postorder() const {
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

LocationProfile profile_runs(const ir::Program& program, const ControlWord& control) {
  LocationProfile profile{control.location_of(program.model.initial_state())};
  const ir::Program without_bscc_checks = program.without_bscc_rules();
  simulation::Interpreter interpreter(without_bscc_checks, {.max_steps = max_profiled_run_length});
  std::uint32_t visits = 0;
  for (std::uint64_t run = 0; visits < profiled_steps; ++run) {
    Location here = profile.start;
    interpreter.run({run}, std::vector(program.monitors.size(), true),
                    [&](const simulation::VisitedState& visit) {
                      const Location next = control.location_of(visit.state);
                      if (visit.step > 0) ++profile.steps[{here, next}];
                      here = next;
                      ++visits;
                    });
    ++profile.final_locations[here];
  }
  return profile;
}

class ChainPlanner {
 public:
  ChainPlanner(const ir::Program& program, const ir::GuardedCommands& commands, unsigned width)
      : model_(program.model),
        commands_(commands),
        width_(width),
        candidates_(control_variables(program, commands)) {
    if (candidates_.fields.empty()) return;
    profile_ = profile_runs(program, candidates_);
    // A chain with many more links than the model has commands is no faster, and takes long to evaluate.
    limit_locations(16 + 2 * commands.moves.size());
    for (const ir::Move& move : commands_.moves) {
      ir::AbstractState& guard_states = guards_.emplace_back(model_);
      if (const auto* command = std::get_if<ir::Command>(&move)) guard_states.assume(command->guard);
    }
  }

  /// Starts with all candidate variables, and greedily drops each one whose extra locations cost more than
  /// they save.
  std::optional<LocationChain> plan() const {
    if (candidates_.fields.empty()) return {};
    LocationChain best = lay_out(candidates_);
    for (bool has_improved = true; has_improved;) {
      has_improved = false;
      const ControlWord control = best.control;
      for (const ControlWord::Field& field : control.fields) {
        ControlWord fewer = control;
        std::erase_if(fewer.fields, [&](const auto& other) { return other.variable == field.variable; });
        LocationChain reduced = lay_out(fewer);
        if (reduced.cost_per_step > best.cost_per_step) continue;
        best = std::move(reduced);
        has_improved = true;
      }
    }
    const bool is_worthwhile =
        !best.control.fields.empty() && best.cost_per_step < 0.8 * lay_out({}).cost_per_step;
    return is_worthwhile ? std::optional(best) : std::nullopt;
  }

 private:
  /// Drops the candidate that multiplies the visited locations most, until these are few enough.
  void limit_locations(std::size_t most) {
    std::vector<Location> visited = profile_.reverse_postorder();
    const auto without = [&](const ControlWord::Field& field) {
      std::vector<Location> merged = visited;
      for (Location& location : merged) location &= ~field.mask();
      std::ranges::sort(merged);
      merged.erase(std::ranges::unique(merged).begin(), merged.end());
      return merged;
    };
    while (visited.size() > most) {
      std::vector<std::size_t> remaining;
      remaining.reserve(candidates_.fields.size());
      for (const ControlWord::Field& field : candidates_.fields) remaining.push_back(without(field).size());
      const auto dropped =
          candidates_.fields.begin() + (std::ranges::min_element(remaining) - remaining.begin());
      visited = without(*dropped);
      candidates_.fields.erase(dropped);
    }
  }

  LocationChain lay_out(const ControlWord& control) const {
    const LocationProfile profile = profile_.projected(mask_of(control));
    const std::vector<Location> order = profile.reverse_postorder();
    std::map<Location, std::size_t> positions;
    for (const Location location : order) positions.emplace(location, positions.size());

    std::map<Location, double> visits = profile.final_locations;
    double passes = 0;
    double steps = 1;
    for (const auto& [location, count] : profile.final_locations) passes += count;
    for (const auto& [step, count] : profile.steps) {
      visits[step.first] += count;
      steps += count;
      if (positions[step.second] <= positions[step.first]) passes += count;
    }
    LocationChain plan{control};
    std::vector<double> costs;
    for (const Location location : order) {
      double& cost = costs.emplace_back(cost_of_a_link);
      for (const ir::MoveId option : commands_.choices.parts) cost += cost_of(option, control, location);
      plan.code_size += cost;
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
        const double code = is_needed(period) < rare_link_threshold
                                ? 2 + is_needed(period) * (costs[i] + cost_of_a_choice)
                                : costs[i];
        return code / period + (period > 1 ? cost_of_a_link : 0);
      };
      const unsigned period =
          std::ranges::min({1U, 2U, 4U}, {}, [&](unsigned each) { return cost(each) + wait(each) * useful; });
      plan.links.push_back({order[i], period, is_needed(period) < rare_link_threshold});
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
        commands_[move],
        [&](const ir::Command& command) {
          const ir::AbstractState& guard_states = guards_[index(move)];
          const auto is_admitted = [&](const ControlWord::Field& field) {
            return guard_states.range_of(field.variable).contains(field.decode(location));
          };
          if (guard_states.is_empty() || !std::ranges::all_of(control.fields, is_admitted)) return;
          cost = command.branches.size() > 1 ? cost_of_a_choice : 1;
          for (const auto& [variable, range] : guard_states.bounds())
            cost += control.find(variable) != nullptr ? 0 : 1;
          for (const ir::Branch& branch : command.branches) {
            cost += 1 + static_cast<double>(std::ranges::count(
                            branch.update, nullptr,
                            [&](const ir::Assignment& a) { return control.find(a.variable); }));
          }
        },
        [&](const ir::Choice& choice) {
          for (const ir::MoveId part : choice.parts) cost += cost_of(part, control, location);
        },
        [&](const ir::Synchronization& synchronization) {
          bool is_blocked = false;
          for (const ir::MoveId part : synchronization.parts) {
            const double of_part = cost_of(part, control, location);
            is_blocked = is_blocked || of_part == 0;
            cost = is_blocked ? 0 : cost + of_part;
          }
        });
    return cost;
  }

  const ir::Model& model_;
  const ir::GuardedCommands& commands_;
  unsigned width_;
  ControlWord candidates_;
  LocationProfile profile_;
  std::vector<ir::AbstractState> guards_;  // Indexed by move.
};

}  // namespace

std::optional<LocationChain> plan_chain(const ir::Program& program, unsigned width) {
  const auto* commands = std::get_if<ir::GuardedCommands>(&program.model.behaviour);
  if (commands == nullptr || commands->time == ir::Time::Continuous) return {};
  return ChainPlanner(program, *commands, width).plan();
}

}  // namespace assay::jit
