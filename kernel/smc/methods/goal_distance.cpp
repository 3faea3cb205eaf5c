#include "kernel/smc/methods/goal_distance.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/smc/methods/model_rewriting.h"
#include "kernel/support/match.h"

namespace assay::methods {
namespace {

using ir::ExprId;
using ir::MoveId;
using ir::VarId;

constexpr double max_table_size = 0x1p19;
constexpr std::size_t max_operations = 50'000'000;
/// A small cost per step makes the shorter of two equally likely paths the nearer one.
constexpr double cost_of_a_step = 0.01;

/// Returns the commands' guards and weights, and the values that they assign to the variables that satisfy
/// `is_relevant`.
std::vector<ExprId> inputs_of(const ir::GuardedCommands& commands, const std::vector<MoveId>& moves,
                              const std::function<bool(VarId)>& is_relevant) {
  std::vector<ExprId> inputs;
  for (const MoveId move : moves) {
    const auto& command = std::get<ir::Command>(commands[move]);
    inputs.push_back(command.guard);
    for (const ir::Branch& branch : command.branches) {
      inputs.push_back(branch.weight);
      for (const ir::Assignment& assignment : branch.update) {
        if (is_relevant(assignment.variable)) inputs.push_back(assignment.value);
      }
    }
  }
  return inputs;
}

/// Maps each variable to the commands that write it, and to the options that contain them. An *option* is one
/// of the top-level moves among which a step chooses.
struct VariableWriters {
  explicit VariableWriters(const ir::GuardedCommands& all) {
    for (const MoveId option : all.choices.parts) {
      for (const MoveId move : commands_under(all, {option})) {
        for (const ir::Branch& branch : std::get<ir::Command>(all[move]).branches) {
          for (const ir::Assignment& assignment : branch.update) {
            commands[assignment.variable].insert(move);
            options[assignment.variable].insert(option);
          }
        }
      }
    }
  }

  static std::vector<MoveId> of(const std::map<VarId, std::set<MoveId>>& moves,
                                const std::vector<VarId>& variables) {
    std::set<MoveId> found;
    for (const VarId id : variables) found.insert(moves.at(id).begin(), moves.at(id).end());
    return {found.begin(), found.end()};
  }

  std::map<VarId, std::set<MoveId>> commands, options;
};

/// Picks variables while the table has room: those of the target, then those that their writing commands
/// read, then those that the commands synchronised with these read, and so on.
std::vector<VarId> variables_to_track(const ir::Model& model, const ir::GuardedCommands& commands,
                                      const RareTarget& target, const VariableWriters& writers,
                                      double size_budget) {
  std::vector<VarId> tracked;
  const std::vector<VarId> changing = changing_variables(model);
  std::set<VarId> untried(changing.begin(), changing.end());
  const auto track = [&](const std::vector<ExprId>& expressions) {
    for (const VarId id : model.expressions.variables_read(expressions)) {
      const double size = model[id].range.high - model[id].range.low + 1;
      if (untried.erase(id) == 0 || model[id].type == ir::Type::Real || size > size_budget) continue;
      tracked.push_back(id);
      size_budget /= size;
    }
  };
  const auto is_tracked = [&](VarId id) { return std::ranges::count(tracked, id) > 0; };
  track({target.goal});
  track({target.invariant});
  for (std::size_t before = 0; before < tracked.size();) {
    before = tracked.size();
    const std::vector<MoveId> with_partners =
        commands_under(commands, VariableWriters::of(writers.options, tracked));
    track(inputs_of(commands, VariableWriters::of(writers.commands, tracked), is_tracked));
    track(inputs_of(commands, with_partners, is_tracked));
  }
  return tracked;
}

/// The abstract state space. A state is a table index, sum(stride * (value - low)) over the tracked
/// variables. The index is linear, so the effect of a move is an offset, and the offsets of synchronised
/// moves add up.
class DistanceAbstraction {
 public:
  DistanceAbstraction(ir::Model& model, const ir::GuardedCommands& commands, const RareTarget& target,
                      const VariableWriters& writers, const std::vector<VarId>& tracked)
      : model_(model),
        commands_(commands),
        target_(target),
        options_(VariableWriters::of(writers.options, tracked)),
        strides_(strides_of(model, tracked)),
        ranges_(model.expressions, expressions()) {
    for (const VarId id : tracked) size_ *= size_of(model[id]);
    for (std::uint32_t i = 0; i < model.variables.size(); ++i) {
      const ir::Variable& variable = model.variables[i];
      const bool may_change = writers.commands.contains(VarId{i}) || variable.role == ir::Role::Transient ||
                              variable.role == ir::Role::Scratch;
      box_.push_back(may_change ? variable.range : ir::Range::exactly(variable.initial));
    }
  }

  /// Explores the reachable abstract states. Returns false if that exceeds the work limit.
  bool explore() {
    std::int64_t start = 0;
    for (const auto& [id, stride] : strides_)
      start += static_cast<std::int64_t>(model_[id].initial - model_[id].range.low) * stride;
    std::vector<bool> is_seen(static_cast<std::size_t>(size_));
    std::vector<std::int64_t> pending{start};
    is_seen[static_cast<std::size_t>(start)] = true;
    while (!pending.empty() && operations_ < max_operations) {
      const std::int64_t from = pending.back();
      pending.pop_back();
      for (const std::int64_t to : expand(from)) {
        if (!is_seen[static_cast<std::size_t>(to)]) pending.push_back(to);
        is_seen[static_cast<std::size_t>(to)] = true;
      }
    }
    return operations_ < max_operations;
  }

  std::optional<ExprId> tabulate() {
    std::vector<double> table = distances();
    double farthest = 0;
    for (const double distance : table)
      farthest = std::isfinite(distance) ? std::max(farthest, distance) : farthest;
    if (farthest == 0) return std::nullopt;
    for (double& entry : table) entry = -std::min(entry, farthest + 1);

    ir::ExprPool& pool = model_.expressions;
    ExprId state_index = pool.integer(0);
    for (const auto& [id, stride] : strides_) {
      const ExprId digit =
          model_[id].type == ir::Type::Bool
              ? pool.select(model_.read(id), pool.integer(1), pool.integer(0))
              : pool.binary(ir::BinaryOp::Subtract, model_.read(id), pool.integer(model_[id].range.low));
      state_index =
          pool.binary(ir::BinaryOp::Add, state_index,
                      pool.binary(ir::BinaryOp::Multiply, digit, pool.integer(static_cast<double>(stride))));
    }
    return pool.lookup(std::move(table), state_index);
  }

 private:
  using IndexOffsets = std::map<std::int64_t, double>;  // Maps each index offset of a move to its weight.
  struct AbstractEdge {
    std::int64_t to, from;
    double cost;
  };

  static std::int64_t size_of(const ir::Variable& variable) {
    return static_cast<std::int64_t>(variable.range.high - variable.range.low) + 1;
  }

  static std::map<VarId, std::int64_t> strides_of(const ir::Model& model, const std::vector<VarId>& tracked) {
    std::map<VarId, std::int64_t> strides;
    for (std::int64_t stride = 1; const VarId id : tracked)
      strides[id] = std::exchange(stride, stride * size_of(model[id]));
    return strides;
  }

  std::vector<ExprId> expressions() const {
    std::vector<ExprId> all = inputs_of(commands_, commands_under(commands_, options_),
                                        [&](VarId id) { return strides_.contains(id); });
    all.insert(all.end(), {target_.goal, target_.invariant});
    return all;
  }

  /// Records the edges that leave the state, and returns their targets.
  std::vector<std::int64_t> expand(std::int64_t state_index) {
    for (const auto& [id, stride] : strides_) {
      const std::int64_t digit = state_index / stride % size_of(model_[id]);
      box_[index(id)] = ir::Range::exactly(model_[id].range.low + static_cast<double>(digit));
    }
    ranges_.evaluate(box_);
    operations_ += ranges_.size();
    if (ranges_[target_.goal].high != 0) goals_.push_back(state_index);
    if (ranges_[target_.goal].low != 0 || ranges_[target_.invariant].high == 0) return {};

    IndexOffsets offsets = sum_over(options_);
    offsets.erase(0);
    double total = 1 / target_.time_bound;  // Running out of time competes with the moves.
    for (const auto& [offset, weight] : offsets) total += weight;
    std::vector<std::int64_t> ends;
    for (const auto& [offset, weight] : offsets) {
      // This uses our own logarithm, because every machine must compute the same table.
      const double negative_log_probability =
          ir::apply(ir::UnaryOp::Log, ir::Type::Real, std::min(total / weight, ir::max_real)).value_or(0);
      edges_.push_back({state_index + offset, state_index,
                        cost_of_a_step + (negative_log_probability > 0 ? negative_log_probability : 0)});
      ends.push_back(state_index + offset);
    }
    return ends;
  }

  IndexOffsets offsets_of(MoveId move) {
    return match(
        commands_[move], [&](const ir::Choice& choice) { return sum_over(choice.parts); },
        [&](const ir::Synchronization& all) {
          IndexOffsets offsets{{0, 1}};
          for (const MoveId part : all.parts)
            offsets = offsets.empty() ? offsets : convolve(offsets, offsets_of(part));
          return offsets;
        },
        [&](const ir::Command& command) {
          IndexOffsets offsets;
          if (ranges_[command.guard].high == 0) return offsets;
          for (const ir::Branch& branch : command.branches) add_to(offsets, offsets_of(branch));
          return offsets;
        });
  }

  IndexOffsets offsets_of(const ir::Branch& branch) {
    const double most = ranges_[branch.weight].high;
    if (most <= 0) return {};
    IndexOffsets offsets{
        {0, std::isfinite(most) && (most <= 1 || commands_.time == ir::Time::Continuous) ? most : 1}};
    for (const ir::Assignment& assignment : branch.update) {
      const auto tracked = strides_.find(assignment.variable);
      if (tracked == strides_.end()) continue;
      const ir::Range& allowed = model_[assignment.variable].range;
      const double now = box_[index(assignment.variable)].low;
      const auto least =
          static_cast<std::int64_t>(std::max(ranges_[assignment.value].low, allowed.low) - now);
      const auto greatest =
          static_cast<std::int64_t>(std::min(ranges_[assignment.value].high, allowed.high) - now);
      IndexOffsets changes;
      for (std::int64_t change = least; change <= greatest; ++change)
        changes[change * tracked->second] = 1 / static_cast<double>(greatest - least + 1);
      offsets = convolve(offsets, changes);
    }
    return offsets;
  }

  IndexOffsets sum_over(const std::vector<MoveId>& moves) {
    IndexOffsets offsets;
    for (const MoveId move : moves) add_to(offsets, offsets_of(move));
    return offsets;
  }

  static void add_to(IndexOffsets& offsets, const IndexOffsets& more) {
    for (const auto& [offset, weight] : more) offsets[offset] += weight;
  }

  IndexOffsets convolve(const IndexOffsets& first, const IndexOffsets& second) {
    IndexOffsets offsets;
    operations_ += 10 * first.size() * second.size();
    if (operations_ >= max_operations) return offsets;
    for (const auto& [first_offset, first_weight] : first) {
      for (const auto& [second_offset, weight] : second)
        offsets[first_offset + second_offset] += first_weight * weight;
    }
    return offsets;
  }

  /// Runs Dijkstra's algorithm backwards from the goal states.
  std::vector<double> distances() {
    std::ranges::sort(edges_, {}, &AbstractEdge::to);
    std::vector<double> table(static_cast<std::size_t>(size_), ir::infinity);
    using Reached = std::pair<double, std::int64_t>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> nearest;
    for (const std::int64_t goal : goals_) nearest.emplace(0, goal);
    while (!nearest.empty()) {
      const auto [distance, state_index] = nearest.top();
      nearest.pop();
      if (std::isfinite(table[static_cast<std::size_t>(state_index)])) continue;
      table[static_cast<std::size_t>(state_index)] = distance;
      for (auto edge = std::ranges::lower_bound(edges_, state_index, {}, &AbstractEdge::to);
           edge != edges_.end() && edge->to == state_index; ++edge)
        nearest.emplace(distance + edge->cost, edge->from);
    }
    return table;
  }

  ir::Model& model_;
  const ir::GuardedCommands& commands_;
  const RareTarget& target_;
  std::vector<MoveId> options_;
  std::map<VarId, std::int64_t> strides_;
  ir::IntervalEvaluator ranges_;
  ir::IntervalBox box_;
  std::int64_t size_ = 1;
  std::vector<AbstractEdge> edges_;
  std::vector<std::int64_t> goals_;
  std::size_t operations_ = 0;
};

}  // namespace

std::optional<ExprId> distance_importance(ir::Model& model, const ir::GuardedCommands& commands,
                                          const RareTarget& target) {
  const VariableWriters writers(commands);
  for (const double size_budget : {max_table_size, max_table_size / 16, max_table_size / 256}) {
    DistanceAbstraction abstraction(model, commands, target, writers,
                                    variables_to_track(model, commands, target, writers, size_budget));
    if (abstraction.explore()) return abstraction.tabulate();
  }
  return std::nullopt;
}

}  // namespace assay::methods
