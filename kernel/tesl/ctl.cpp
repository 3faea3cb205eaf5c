#include "kernel/tesl/ctl.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

using CtlFormulaKind = CtlFormula::Kind;
using CtlNodeId = std::uint32_t;
using TruthVector = std::vector<bool>;

// These limits apply to the exact graph and to the abstract graph separately.
constexpr std::uint64_t max_ctl_states = 100'000;
constexpr std::uint64_t max_bytes = 40'000'000;

void add_clocks(const CtlFormula& formula, std::set<ClockId>& clocks) {
  if (formula.kind == CtlFormulaKind::Ticks) clocks.insert(formula.clock);
  for (const CtlFormula& operand : formula.operands) add_clocks(operand, clocks);
}

bool is_finite_state(const TeslConstraint& constraint) {
  return std::holds_alternative<TickDisjunction>(constraint) || std::holds_alternative<Kills>(constraint) ||
         std::holds_alternative<TickFilter>(constraint) || std::holds_alternative<Sustained>(constraint) ||
         std::holds_alternative<Await>(constraint);
}

class CtlChecker {
 public:
  CtlChecker(const TeslScript& script, const std::vector<ActiveConstraint>& constraints,
             const CtlFormula& formula) {
    ConstraintSet exact;
    add_clocks(formula, exact.never_free_clocks);
    ConstraintSet abstract = exact;
    exact.constraints = constraints;
    for (const auto& [statement, since] : constraints) {
      if (since == 1 &&
          std::ranges::all_of(std::get<std::vector<TeslConstraint>>(script.statements[statement].body),
                              is_finite_state))
        abstract.constraints.push_back({statement, 1});
    }
    exact_ = std::make_shared<TeslModel>(script, exact);
    abstract_ = std::make_shared<TeslModel>(script, abstract);
    explore();
    for (const bool is_optimistic : {false, true})
      has_infinite_run_[is_optimistic] = exists_always(TruthVector(nodes_.size(), true), is_optimistic);
  }

  CtlResult check(const CtlFormula& formula) {
    CtlResult result{.states = states_.size(), .is_vacuous = !has_infinite_run_[1][0]};
    // Unless some run is certainly infinite, the formula may be true only vacuously.
    if (has_infinite_run_[0][0] && evaluate(formula, false)[0]) result.holds = true;
    if (evaluate(formula, true)[0]) return result;
    result.holds = false;
    TeslRun run{exact_};
    append_witness(formula, false, 0, run, result.loop_start);
    if (!run.instants.empty()) result.run = std::move(run);
    return result;
  }

 private:
  struct Edge {
    CtlNodeId target;
    std::string cube;
  };
  /// A state of the specification. It alone determines the successors.
  struct State {
    std::string bytes;
    std::uint64_t instant;
    bool is_abstract;
    bool has_must_edges = false;  // All of its edges certainly exist.
    bool is_expanded = false;
    std::vector<Edge> edges;
    std::vector<CtlNodeId> nodes;
  };
  /// A node of the Kripke structure: a state, and the ticks with which it is entered.
  struct Node {
    std::uint32_t state;
    std::string cube;
    std::vector<std::uint32_t> predecessors;
  };

  CtlNodeId find_or_add_node(std::string_view bytes, std::uint64_t instant, bool is_abstract,
                             const std::string& cube) {
    const auto [known, is_new] =
        state_indices_.try_emplace({std::string(bytes), instant, is_abstract}, states_.size());
    if (is_new) states_.push_back({std::string(bytes), instant, is_abstract});
    std::vector<CtlNodeId>& nodes = states_[known->second].nodes;
    report_work(1 + nodes.size() / 16);
    const auto has_same_ticks = [&](CtlNodeId node) {
      return std::ranges::all_of(exact_->constraint_set.never_free_clocks,
                                 [&](ClockId clock) { return nodes_[node].cube[clock] == cube[clock]; });
    };
    if (const auto found = std::ranges::find_if(nodes, has_same_ticks); found != nodes.end()) return *found;
    nodes_.push_back({known->second, cube});
    return nodes.emplace_back(nodes_.size() - 1);
  }

  void explore() {
    TeslSuccessorGenerator exact(exact_);
    TeslSuccessorGenerator abstract(abstract_);
    find_or_add_node(exact.initial(), 1, false, std::string(exact_->clocks.size(), tick_absent));
    std::uint64_t bytes = 0;
    std::optional<std::size_t> exact_states;  // Their final number, once the exact graph is cut off.
    for (std::uint32_t number = 0;
         number < states_.size() && states_.size() - exact_states.value_or(0) < 2 * max_ctl_states;
         ++number) {
      if (!exact_states && (states_.size() > max_ctl_states || bytes > max_bytes))
        exact_states = states_.size();
      State& state = states_[number];
      const bool is_abstract = exact_states.has_value();
      std::string from = state.bytes;
      if (is_abstract && !state.is_abstract) {
        VarintWriter writer(from = exact_->control.project(from, abstract_->control));
        TimingState::initial(*abstract_).write(writer);
      }
      state.has_must_edges = !is_abstract;
      state.is_expanded = true;
      const std::uint64_t bytes_before = bytes;
      const TeslSuccessorGenerator::Visit add_edge = [&](const TeslSuccessorGenerator::Successor& successor) {
        if (bytes - bytes_before > max_bytes) throw std::bad_alloc();
        std::string cube = successor.cube.substr(0, exact_->clocks.size());
        // A *residual formula* is an SMT formula in which a state keeps the facts about past tags that it
        // cannot store otherwise. It names its variables by instant, so such a state must keep its true
        // instant. It also counts 100 times against the budget, since Z3 is slow.
        const std::uint64_t next =
            successor.has_residual ? state.instant + 1 : std::min(state.instant + 1, exact_->steady_from);
        const CtlNodeId target = find_or_add_node(successor.state, is_abstract ? 1 : next, is_abstract, cube);
        bytes += 40 + successor.state.size() * (successor.has_residual ? 100 : 1);
        state.has_must_edges = state.has_must_edges && !successor.is_uncertain;
        std::vector<std::uint32_t>& predecessors = nodes_[target].predecessors;
        if (!predecessors.empty() && predecessors.back() == number) return;
        predecessors.push_back(number);
        state.edges.push_back({target, std::move(cube)});
      };
      try {
        (is_abstract ? abstract : exact).expand(from, {state.instant}, add_edge);
      } catch (const std::bad_alloc&) {
        // This state has too many successors. It stays unexpanded, as do all later states, and an unexpanded
        // state may lead anywhere.
        for (const Edge& edge : std::exchange(state.edges, {})) nodes_[edge.target].predecessors.pop_back();
        state.has_must_edges = state.is_expanded = false;
        return;
      }
    }
  }

  static bool uses_edges_of(const State& state, bool is_optimistic) {
    return is_optimistic || state.has_must_edges;
  }

  TruthVector evaluate(const CtlFormula& formula, bool is_optimistic) const {
    report_work(nodes_.size());
    std::vector<TruthVector> operands;
    operands.reserve(formula.operands.size());
    for (const CtlFormula& operand : formula.operands)
      operands.push_back(evaluate(operand, is_optimistic != (formula.kind == CtlFormulaKind::Not)));
    if (formula.kind == CtlFormulaKind::ExistsUntil || formula.kind == CtlFormulaKind::ExistsNext)
      operands.back() = without_dead_ends(operands.back(), is_optimistic);
    if (formula.kind == CtlFormulaKind::ExistsUntil)
      return exists_until(operands[0], operands[1], is_optimistic);
    if (formula.kind == CtlFormulaKind::ExistsAlways) return exists_always(operands[0], is_optimistic);
    TruthVector truth(nodes_.size(), true);
    for (CtlNodeId node = 0; node < nodes_.size(); ++node) {
      if (formula.kind == CtlFormulaKind::Ticks)
        truth[node] = nodes_[node].cube[formula.clock] == tick_present;
      if (formula.kind == CtlFormulaKind::Not) truth[node] = !operands[0][node];
      if (formula.kind == CtlFormulaKind::And) truth[node] = operands[0][node] && operands[1][node];
      if (formula.kind == CtlFormulaKind::ExistsNext)
        truth[node] = count_edges_into(operands[0], states_[nodes_[node].state], is_optimistic) > 0;
    }
    return truth;
  }

  /// Removes the nodes from which no infinite run starts, since only infinite runs count.
  TruthVector without_dead_ends(TruthVector truth, bool is_optimistic) const {
    for (CtlNodeId node = 0; node < nodes_.size(); ++node)
      truth[node] = truth[node] && has_infinite_run_[is_optimistic][node];
    return truth;
  }

  /// Counts the edges from `state` into `set`. An unexpanded state may lead anywhere, so it counts as one in
  /// an optimistic evaluation.
  static std::ptrdiff_t count_edges_into(const TruthVector& set, const State& state, bool is_optimistic) {
    if (!uses_edges_of(state, is_optimistic)) return 0;
    return state.is_expanded
               ? std::ranges::count_if(state.edges, [&](const Edge& edge) { return set[edge.target]; })
               : 1;
  }

  TruthVector exists_until(const TruthVector& stay, TruthVector truth, bool is_optimistic) const {
    std::vector<std::uint32_t> worklist;  // States with an edge into the set.
    TruthVector is_done(states_.size());
    for (std::uint32_t state = 0; state < states_.size(); ++state) {
      if (count_edges_into(truth, states_[state], is_optimistic) > 0) worklist.push_back(state);
    }
    while (!worklist.empty()) {
      const std::uint32_t state = worklist.back();
      worklist.pop_back();
      if (is_done[state] || !uses_edges_of(states_[state], is_optimistic)) continue;
      is_done[state] = true;
      for (const CtlNodeId node : states_[state].nodes) {
        if (!stay[node] || truth[node]) continue;
        truth[node] = true;
        worklist.insert(worklist.end(), nodes_[node].predecessors.begin(), nodes_[node].predecessors.end());
      }
    }
    return truth;
  }

  TruthVector exists_always(TruthVector truth, bool is_optimistic) const {
    std::vector<std::ptrdiff_t> edge_counts;
    std::vector<std::uint32_t> dead_ends;
    for (const State& state : states_) {
      if (edge_counts.emplace_back(count_edges_into(truth, state, is_optimistic)) == 0)
        dead_ends.push_back(static_cast<std::uint32_t>(edge_counts.size() - 1));
    }
    while (!dead_ends.empty()) {
      const State& state = states_[dead_ends.back()];
      dead_ends.pop_back();
      for (const CtlNodeId node : state.nodes) {
        if (!truth[node]) continue;
        truth[node] = false;
        for (const std::uint32_t source : nodes_[node].predecessors) {
          if (--edge_counts[source] == 0) dead_ends.push_back(source);
        }
      }
    }
    return truth;
  }

  /// Appends to `run` the steps that show why the formula certainly has the value `truth` at `node`. Returns
  /// whether it appended any.
  bool append_witness(const CtlFormula& formula, bool truth, CtlNodeId node, TeslRun& run,
                      std::optional<std::size_t>& loop_start) const {
    const std::vector<CtlFormula>& operands = formula.operands;
    if (formula.kind == CtlFormulaKind::Not)
      return append_witness(operands[0], !truth, node, run, loop_start);
    if (formula.kind == CtlFormulaKind::And) {
      return std::ranges::any_of(operands, [&](const CtlFormula& operand) {
        return evaluate(operand, !truth)[node] == truth &&
               append_witness(operand, truth, node, run, loop_start);
      });
    }
    if (operands.empty() || !truth) return false;
    const std::size_t before = run.instants.size();
    const TruthVector holds = evaluate(formula, false);
    if (formula.kind == CtlFormulaKind::ExistsAlways) {
      std::map<CtlNodeId, std::size_t> seen;
      while (seen.try_emplace(node, run.instants.size()).second)
        node = append_shortest_path(node, holds, holds, run);
      loop_start = seen.at(node);
      return true;
    }
    const TruthVector goal = without_dead_ends(evaluate(operands.back(), false), false);
    if (formula.kind == CtlFormulaKind::ExistsNext || !goal[node])
      node = append_shortest_path(node, formula.kind == CtlFormulaKind::ExistsNext ? goal : holds, goal, run);
    append_witness(operands.back(), true, node, run, loop_start);
    return run.instants.size() > before;
  }

  /// Appends a shortest path of at least one step that stays in `through` and ends in `goal`. Returns the
  /// node where it ends.
  CtlNodeId append_shortest_path(CtlNodeId start, const TruthVector& through, const TruthVector& goal,
                                 TeslRun& run) const {
    std::vector<std::pair<const Edge*, std::size_t>> queue{{nullptr, 0}};
    TruthVector is_reached(nodes_.size());
    for (std::size_t i = 0; i < queue.size(); ++i) {
      const State& state = states_[nodes_[i == 0 ? start : queue[i].first->target].state];
      for (const Edge& edge : state.edges) {
        if (!state.has_must_edges || !through[edge.target] || is_reached[edge.target]) continue;
        is_reached[edge.target] = true;
        queue.emplace_back(&edge, i);
        if (!goal[edge.target]) continue;
        const auto first_new = std::ssize(run.instants);
        for (std::size_t back = queue.size() - 1; back != 0; back = queue[back].second)
          run.instants.push_back(queue[back].first->cube);
        std::reverse(run.instants.begin() + first_new, run.instants.end());
        return edge.target;
      }
    }
    unreachable();
  }

  std::shared_ptr<const TeslModel> exact_, abstract_;
  std::deque<State> states_;
  std::vector<Node> nodes_;
  std::array<TruthVector, 2> has_infinite_run_;  // Index 0 is pessimistic, and 1 is optimistic.
  std::map<std::tuple<std::string, std::uint64_t, bool>, std::uint32_t> state_indices_;
};

}  // namespace

CtlResult check_ctl(const TeslScript& script, const std::vector<ActiveConstraint>& constraints,
                    const CtlFormula& formula) {
  return CtlChecker(script, constraints, formula).check(formula);
}

}  // namespace assay::tesl
