#include "kernel/tesl/ctl.h"

#include <algorithm>
#include <utility>

#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

using Kind = CtlFormula::Kind;
using NodeId = std::uint32_t;
using Truth = std::vector<bool>;

// These limits apply to the exact graph and to the abstract graph separately.
constexpr std::uint64_t most_states = 100'000;
constexpr std::uint64_t most_bytes = 40'000'000;

void add_clocks(const CtlFormula& formula, std::set<Clock>& clocks) {
  if (formula.kind == Kind::Ticks) clocks.insert(formula.clock);
  for (const CtlFormula& operand : formula.operands) add_clocks(operand, clocks);
}

bool is_finite(const Constraint& constraint) {
  return std::holds_alternative<Disjunction>(constraint) || std::holds_alternative<Kills>(constraint) ||
         std::holds_alternative<Filter>(constraint) || std::holds_alternative<Sustained>(constraint) ||
         std::holds_alternative<Await>(constraint);
}

class Checker {
 public:
  Checker(const Script& script, const std::vector<Enactment>& constraints, const CtlFormula& formula) {
    Recipe exact;
    add_clocks(formula, exact.watched);
    Recipe loose = exact;
    exact.constraints = constraints;
    for (const auto& [statement, since] : constraints) {
      if (since == 1 && std::ranges::all_of(
                            std::get<std::vector<Constraint>>(script.statements[statement].body), is_finite))
        loose.constraints.push_back({statement, 1});
    }
    exact_ = std::make_shared<Model>(script, exact);
    loose_ = std::make_shared<Model>(script, loose);
    explore();
    for (const bool is_favoured : {false, true})
      goes_on_[is_favoured] = exists_always(Truth(nodes_.size(), true), is_favoured);
  }

  CtlResult check(const CtlFormula& formula) {
    CtlResult result{.states = states_.size(), .is_vacuous = !goes_on_[1][0]};
    // Unless some run is certainly infinite, the formula may be true only vacuously.
    if (goes_on_[0][0] && judge(formula, false)[0]) result.holds = true;
    if (judge(formula, true)[0]) return result;
    result.holds = false;
    Run run{exact_};
    show(formula, false, 0, run, result.loop_start);
    if (!run.instants.empty()) result.run = std::move(run);
    return result;
  }

 private:
  struct Edge {
    NodeId target;
    std::string cube;
  };
  /// A state of the specification. It alone determines the successors.
  struct State {
    std::string bytes;
    std::uint64_t instant;
    bool is_loose;
    bool is_sure = false;  // All of its edges certainly exist.
    bool is_expanded = false;
    std::vector<Edge> edges;
    std::vector<NodeId> nodes;
  };
  /// A node of the Kripke structure: a state, and the ticks with which it is entered.
  struct Node {
    std::uint32_t state;
    std::string cube;
    std::vector<std::uint32_t> sources;
  };

  NodeId node_for(std::string_view bytes, std::uint64_t instant, bool is_loose, const std::string& cube) {
    const auto [known, is_new] =
        numbers_.try_emplace({std::string(bytes), instant, is_loose}, states_.size());
    if (is_new) states_.push_back({std::string(bytes), instant, is_loose});
    std::vector<NodeId>& nodes = states_[known->second].nodes;
    report_work(1 + nodes.size() / 16);
    const auto alike = [&](NodeId node) {
      return std::ranges::all_of(exact_->recipe.watched,
                                 [&](Clock clock) { return nodes_[node].cube[clock] == cube[clock]; });
    };
    if (const auto found = std::ranges::find_if(nodes, alike); found != nodes.end()) return *found;
    nodes_.push_back({known->second, cube});
    return nodes.emplace_back(nodes_.size() - 1);
  }

  void explore() {
    Stepper exact(exact_);
    Stepper loose(loose_);
    node_for(exact.initial(), 1, false, std::string(exact_->clocks.size(), is_absent));
    std::uint64_t bytes = 0;
    std::optional<std::size_t> exact_states;  // Their final number, once the exact graph is cut off.
    for (std::uint32_t number = 0;
         number < states_.size() && states_.size() - exact_states.value_or(0) < 2 * most_states; ++number) {
      if (!exact_states && (states_.size() > most_states || bytes > most_bytes))
        exact_states = states_.size();
      State& state = states_[number];
      const bool is_loose = exact_states.has_value();
      std::string from = state.bytes;
      if (is_loose && !state.is_loose) {
        Writer writer(from = exact_->control.projected(from, loose_->control));
        Timing::initial(*loose_).write(writer);
      }
      state.is_sure = !is_loose;
      state.is_expanded = true;
      const std::uint64_t bytes_before = bytes;
      const Stepper::Visit add_edge = [&](const Stepper::Successor& successor) {
        if (bytes - bytes_before > most_bytes) throw std::bad_alloc();
        std::string cube = successor.cube.substr(0, exact_->clocks.size());
        // A residual formula names its variables by instant, so such a state must keep its true instant. It
        // also counts 100 times against the budget, since Z3 is slow.
        const std::uint64_t next =
            successor.has_residue ? state.instant + 1 : std::min(state.instant + 1, exact_->settled_from);
        const NodeId target = node_for(successor.state, is_loose ? 1 : next, is_loose, cube);
        bytes += 40 + successor.state.size() * (successor.has_residue ? 100 : 1);
        state.is_sure = state.is_sure && !successor.is_doubtful;
        std::vector<std::uint32_t>& sources = nodes_[target].sources;
        if (!sources.empty() && sources.back() == number) return;
        sources.push_back(number);
        state.edges.push_back({target, std::move(cube)});
      };
      try {
        (is_loose ? loose : exact).expand(from, {state.instant}, add_edge);
      } catch (const std::bad_alloc&) {
        // This state has too many successors. It stays unexpanded, as do all later states, and an unexpanded
        // state may lead anywhere.
        for (const Edge& edge : std::exchange(state.edges, {})) nodes_[edge.target].sources.pop_back();
        state.is_sure = state.is_expanded = false;
        return;
      }
    }
  }

  static bool counts(const State& state, bool is_favoured) { return is_favoured || state.is_sure; }

  Truth judge(const CtlFormula& formula, bool is_favoured) const {
    report_work(nodes_.size());
    std::vector<Truth> operands;
    operands.reserve(formula.operands.size());
    for (const CtlFormula& operand : formula.operands)
      operands.push_back(judge(operand, is_favoured != (formula.kind == Kind::Not)));
    if (formula.kind == Kind::ExistsUntil || formula.kind == Kind::ExistsNext)
      operands.back() = without_dead_ends(operands.back(), is_favoured);
    if (formula.kind == Kind::ExistsUntil) return exists_until(operands[0], operands[1], is_favoured);
    if (formula.kind == Kind::ExistsAlways) return exists_always(operands[0], is_favoured);
    Truth truth(nodes_.size(), true);
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (formula.kind == Kind::Ticks) truth[node] = nodes_[node].cube[formula.clock] == ticks;
      if (formula.kind == Kind::Not) truth[node] = !operands[0][node];
      if (formula.kind == Kind::And) truth[node] = operands[0][node] && operands[1][node];
      if (formula.kind == Kind::ExistsNext)
        truth[node] = ways_into(operands[0], states_[nodes_[node].state], is_favoured) > 0;
    }
    return truth;
  }

  /// Removes the nodes from which no infinite run starts, since only infinite runs count.
  Truth without_dead_ends(Truth truth, bool is_favoured) const {
    for (NodeId node = 0; node < nodes_.size(); ++node)
      truth[node] = truth[node] && goes_on_[is_favoured][node];
    return truth;
  }

  /// Counts the edges from `state` into `set`. An unexpanded state may lead anywhere, so it counts as one in
  /// an optimistic evaluation.
  static std::ptrdiff_t ways_into(const Truth& set, const State& state, bool is_favoured) {
    if (!counts(state, is_favoured)) return 0;
    return state.is_expanded
               ? std::ranges::count_if(state.edges, [&](const Edge& edge) { return set[edge.target]; })
               : 1;
  }

  Truth exists_until(const Truth& stay, Truth truth, bool is_favoured) const {
    std::vector<std::uint32_t> leading;  // States with an edge into the set.
    Truth is_leading(states_.size());
    for (std::uint32_t state = 0; state < states_.size(); ++state) {
      if (ways_into(truth, states_[state], is_favoured) > 0) leading.push_back(state);
    }
    while (!leading.empty()) {
      const std::uint32_t state = leading.back();
      leading.pop_back();
      if (is_leading[state] || !counts(states_[state], is_favoured)) continue;
      is_leading[state] = true;
      for (const NodeId node : states_[state].nodes) {
        if (!stay[node] || truth[node]) continue;
        truth[node] = true;
        leading.insert(leading.end(), nodes_[node].sources.begin(), nodes_[node].sources.end());
      }
    }
    return truth;
  }

  Truth exists_always(Truth truth, bool is_favoured) const {
    std::vector<std::ptrdiff_t> ways;
    std::vector<std::uint32_t> stuck;
    for (const State& state : states_) {
      if (ways.emplace_back(ways_into(truth, state, is_favoured)) == 0)
        stuck.push_back(static_cast<std::uint32_t>(ways.size() - 1));
    }
    while (!stuck.empty()) {
      const State& state = states_[stuck.back()];
      stuck.pop_back();
      for (const NodeId node : state.nodes) {
        if (!truth[node]) continue;
        truth[node] = false;
        for (const std::uint32_t source : nodes_[node].sources) {
          if (--ways[source] == 0) stuck.push_back(source);
        }
      }
    }
    return truth;
  }

  /// Appends to `run` the steps that show why the formula certainly has the value `truth` at `node`. Returns
  /// whether it appended any.
  bool show(const CtlFormula& formula, bool truth, NodeId node, Run& run,
            std::optional<std::size_t>& loop_start) const {
    const std::vector<CtlFormula>& operands = formula.operands;
    if (formula.kind == Kind::Not) return show(operands[0], !truth, node, run, loop_start);
    if (formula.kind == Kind::And) {
      return std::ranges::any_of(operands, [&](const CtlFormula& operand) {
        return judge(operand, !truth)[node] == truth && show(operand, truth, node, run, loop_start);
      });
    }
    if (operands.empty() || !truth) return false;
    const std::size_t before = run.instants.size();
    const Truth holds = judge(formula, false);
    if (formula.kind == Kind::ExistsAlways) {
      std::map<NodeId, std::size_t> seen;
      while (seen.try_emplace(node, run.instants.size()).second) node = walk(node, holds, holds, run);
      loop_start = seen.at(node);
      return true;
    }
    const Truth goal = without_dead_ends(judge(operands.back(), false), false);
    if (formula.kind == Kind::ExistsNext || !goal[node])
      node = walk(node, formula.kind == Kind::ExistsNext ? goal : holds, goal, run);
    show(operands.back(), true, node, run, loop_start);
    return run.instants.size() > before;
  }

  /// Appends a shortest path of at least one step that stays in `through` and ends in `goal`. Returns the
  /// node where it ends.
  NodeId walk(NodeId start, const Truth& through, const Truth& goal, Run& run) const {
    std::vector<std::pair<const Edge*, std::size_t>> arrivals{{nullptr, 0}};
    Truth is_reached(nodes_.size());
    for (std::size_t i = 0; i < arrivals.size(); ++i) {
      const State& state = states_[nodes_[i == 0 ? start : arrivals[i].first->target].state];
      for (const Edge& edge : state.edges) {
        if (!state.is_sure || !through[edge.target] || is_reached[edge.target]) continue;
        is_reached[edge.target] = true;
        arrivals.emplace_back(&edge, i);
        if (!goal[edge.target]) continue;
        const auto place = std::ssize(run.instants);
        for (std::size_t back = arrivals.size() - 1; back != 0; back = arrivals[back].second)
          run.instants.push_back(arrivals[back].first->cube);
        std::reverse(run.instants.begin() + place, run.instants.end());
        return edge.target;
      }
    }
    unreachable();
  }

  std::shared_ptr<const Model> exact_, loose_;
  std::deque<State> states_;
  std::vector<Node> nodes_;
  std::array<Truth, 2> goes_on_;  // Index 0 is pessimistic, and 1 is optimistic.
  std::map<std::tuple<std::string, std::uint64_t, bool>, std::uint32_t> numbers_;
};

}  // namespace

CtlResult check_ctl(const Script& script, const std::vector<Enactment>& constraints,
                    const CtlFormula& formula) {
  return Checker(script, constraints, formula).check(formula);
}

}  // namespace assay::tesl
