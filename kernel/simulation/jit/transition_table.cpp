#include "kernel/simulation/jit/transition_table.h"

#include <algorithm>
#include <cmath>

#include "kernel/simulation/step_decisions.h"
#include "kernel/statespace/valuation_storage.h"

namespace assay::jit {
namespace {

using RowId = std::uint32_t;
using statespace::NodeId;

std::vector<ir::VarId> variables_of_a_state(const TablePlan& plan, const ir::Program& program) {
  std::vector<ir::VarId> variables;
  variables.reserve(program.state_size + 1);
  for (std::uint32_t i = 0; i < program.state_size; ++i) variables.push_back(ir::VarId{i});
  if (plan.has_action) variables.push_back(program.counters.action);
  return variables;
}

class TransitionTable final : public KernelRuntime {
 public:
  TransitionTable(TablePlan plan, const ir::Program& program, LaneFrame& frame)
      : plan_(std::move(plan)),
        program_(program),
        frame_(frame),
        layout_{frame.layout().runtime()},
        rows_(frame.at<TableRow>(layout_.rows())),
        positions_(frame.at<std::uint32_t>(layout_.position().offset)),
        first_positions_(frame.at<std::uint32_t>(layout_.first_position().offset)),
        decisions_(program.model),
        states_(program.model, variables_of_a_state(plan_, program)),
        state_(program.model.initial_state()),
        origins_(1) {
    state_.resize(index(program.counters.action) + 1);
    *frame.at<RuntimeEntry>(layout_.resolve()) = RuntimeEntry::of<&TransitionTable::resolve>(this);
    initial_edge_ = or_zero_on_failure([&] { return edge_to_state(); });
  }

  void start_in_initial_state(LaneSet lanes) override {
    for (LaneSet rest = lanes & starts_elsewhere_; rest != 0; rest &= rest - 1)
      first_positions_[lowest_lane(rest)] = initial_edge_;
    starts_elsewhere_ &= ~lanes;
  }

  void start_in(unsigned lane, ir::StateView state) override {
    std::ranges::copy(state.first(program_.state_size), state_.begin());
    starts_elsewhere_ |= 1U << lane;
    first_positions_[lane] = positions_[lane] = or_zero_on_failure([&] { return edge_to_state(); });
  }

  void store_state(unsigned lane) override {
    states_.load(origins_[TableEdge::row_of(positions_[lane])].state, state_);
    for (std::uint32_t i = 0; i < program_.state_size; ++i) frame_.set(ir::VarId{i}, lane, state_[i]);
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  /// An outcome of a decision. The random words that select it end near `bound`. The words `bound - 1` and
  /// `bound` cannot be decided from the table, because of rounding or because the interpreter would draw more
  /// bits.
  struct WordRange {
    std::uint32_t alternative, bound;
  };
  /// How a row was reached, which is what is needed to compute its edges.
  struct RowOrigin {
    NodeId state = 0;
    std::uint32_t option = none;       // None while the option is still being chosen.
    RowId previous_decision = 0;       // The row of the previous decision within the option, or 0.
    std::uint32_t alternative = none;  // The alternative that was taken at that decision.
    // Edge i stands for the outcomes from `starts[i]` up to `starts[i + 1]`.
    std::array<std::uint32_t, TableRow::fan_out + 1> starts{};
  };

  /// The edge 0 makes the lane fall back, and the scalar simulator then reports any error.
  template <class Compute>
  std::uint32_t or_zero_on_failure(const Compute& compute) noexcept try {
    return is_full() ? 0 : compute();
  } catch (const simulation::RunError&) {
    return 0;
  } catch (const std::bad_alloc&) {
    is_out_of_memory_ = true;
    return 0;
  }

  bool is_full() const {
    const std::size_t bytes =
        origins_.size() * (sizeof(TableRow) + sizeof(RowOrigin) + sizeof(double) * plan_.column_count()) +
        outcomes_.size() * sizeof(WordRange) + edges_to_states_.size() * 4 * (state_.size() + 4);
    return is_out_of_memory_ || bytes > max_table_bytes || origins_.size() == TableLayout::max_rows;
  }

  LaneSet resolve(LaneSet lanes) noexcept {
    const auto* words = frame_.at<std::uint32_t>(layout_.word().offset);
    auto* found = frame_.at<std::uint32_t>(layout_.found().offset);
    for (; lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = lowest_lane(lanes);
      found[lane] = edge_for(TableEdge::row_of(positions_[lane]), words[lane]);
    }
    return 0;
  }

  std::uint32_t edge_for(RowId row, std::uint32_t word) {
    const auto& starts = origins_[row].starts;
    if (starts.front() == starts.back()) return 0;
    std::size_t place = 0;
    for (; starts.at(place + 1) != starts.back(); ++place) {
      const std::uint32_t bound = outcomes_[starts.at(place + 1) - 1].bound;
      if (word == bound || word + 1 == bound) return 0;
      if (word < bound) break;
    }
    std::uint32_t& edge = rows_[row].edges.at(place);
    if (edge == 0) edge = or_zero_on_failure([&] { return compute_edge(row, place); });
    return edge;
  }

  std::uint32_t compute_edge(RowId row, std::size_t place) {
    RowOrigin origin = origins_[row];
    const std::uint32_t first = origin.starts.at(place);
    const std::uint32_t end = origin.starts.at(place + 1);
    if (end - first > 1) return add_row(origin, first, end);

    const std::uint32_t alternative = outcomes_[first].alternative;
    if (origin.option == none) {
      origin.option = alternative;
    } else {
      origin = {origin.state, origin.option, row, alternative};
    }
    states_.load(origin.state, state_);
    if (const std::optional<simulation::Decision> decision = follow(origin))
      return add_row(origin, *decision) | TableEdge::draws;
    state_.back() = program_.model.commands().choice_actions[origin.option];
    return edge_to_state();
  }

  std::optional<simulation::Decision> follow(const RowOrigin& origin) {
    path_.clear();
    for (const RowOrigin* step = &origin; step->previous_decision != 0;
         step = &origins_[step->previous_decision])
      path_.push_back(step->alternative);
    std::ranges::reverse(path_);
    return decisions_.follow(state_, origin.option, path_);
  }

  /// Returns the edge to `state_`.
  std::uint32_t edge_to_state() {
    const NodeId state = states_.insert(state_);
    edges_to_states_.resize(states_.size());
    if (edges_to_states_[state] == 0) edges_to_states_[state] = add_state(state);
    return edges_to_states_[state];
  }

  std::uint32_t add_state(NodeId state) {
    simulation::Decision decision = decisions_.choice_of_option(state_);
    const simulation::TransitionEvaluator& evaluator = decisions_.evaluator();
    std::uint32_t flags = TableEdge::is_state | (evaluator.is_absorbing() ? TableEdge::is_absorbing : 0);
    const auto observe = [&](ir::ExprId id) {
      return simulation::evaluate_at(program_.model, id, evaluator.state(), {});
    };
    for (unsigned i = 0; i < plan_.conditions.size(); ++i)
      flags |= observe(plan_.conditions[i]) != 0 ? TableEdge::conditions.at(i) : 0;
    double* column = frame_.at<double>(layout_.columns()) + origins_.size() * plan_.column_count();
    for (const ir::ExprId id : plan_.columns) *column++ = observe(id);
    if (plan_.has_action) *column = state_.back();
    rows_[origins_.size()].exit_rate = decision.outcomes.empty() ? 1 : total_weight(evaluator.options());

    RowOrigin origin{state};
    if (program_.model.time() == ir::Time::Discrete && decision.outcomes.size() == 1) {
      // The only option takes no draw, so the row can make the first decision within it.
      const std::uint32_t option = decision.outcomes.front().alternative;
      std::optional<simulation::Decision> within = first_decision_within(option);
      if (!within) return add_row(origin, decision) | flags;
      origin.option = option;
      decision = std::move(*within);
    }
    return add_row(origin, decision) | flags | TableEdge::draws;
  }

  /// An error is left to the edge, because a run may end in this state without taking the option.
  std::optional<simulation::Decision> first_decision_within(std::uint32_t option) try {
    return decisions_.follow(state_, option, {});
  } catch (const simulation::RunError&) {
    return std::nullopt;
  }

  std::uint32_t add_row(const RowOrigin& origin, const simulation::Decision& decision) {
    outcomes_.push_back({none, 0});  // So that the first outcome has a lower bound too.
    const auto first = static_cast<std::uint32_t>(outcomes_.size());
    for (const auto& [alternative, cumulative_probability] : decision.outcomes) {
      const double bound = std::min(std::round(cumulative_probability * 0x1p32), 0x1p32 - 1);
      outcomes_.push_back({alternative, static_cast<std::uint32_t>(bound)});
    }
    return add_row(origin, first, static_cast<std::uint32_t>(outcomes_.size()));
  }

  std::uint32_t add_row(RowOrigin origin, std::uint32_t first, std::uint32_t end) {
    origin.starts = divide_among_edges(first, end);
    const auto row = static_cast<RowId>(origins_.size());
    origins_.push_back(origin);
    for (std::size_t i = 0; i < TableRow::fan_out; ++i) {
      const std::uint32_t next = origin.starts.at(i + 1);
      rows_[row].keys.at(i) =
          static_cast<std::int16_t>(TableRow::key_of(next == end ? UINT32_MAX : outcomes_[next - 1].bound));
    }
    return row * sizeof(TableRow);
  }

  /// If there are more outcomes than edges, unlikely neighbours share an edge that leads to a further row.
  /// The likeliest group is halved until all edges are used.
  std::array<std::uint32_t, TableRow::fan_out + 1> divide_among_edges(std::uint32_t first,
                                                                      std::uint32_t end) const {
    const auto words_before = [&](std::uint32_t outcome) -> std::int64_t {
      return outcomes_[outcome - 1].bound;
    };
    std::array<std::uint32_t, TableRow::fan_out + 1> starts{};
    starts.fill(end);
    starts.front() = first;
    for (std::size_t used = 1; used < std::min<std::size_t>(TableRow::fan_out, end - first); ++used) {
      std::size_t likeliest = 0;
      std::int64_t most_words = -1;
      for (std::size_t i = 0; i < used; ++i) {
        const std::int64_t words = words_before(starts.at(i + 1)) - words_before(starts.at(i));
        if (starts.at(i + 1) - starts.at(i) > 1 && words > most_words)
          std::tie(likeliest, most_words) = std::pair(i, words);
      }
      const std::int64_t middle = words_before(starts.at(likeliest)) + most_words / 2;
      std::uint32_t split = starts.at(likeliest) + 1;
      while (split + 1 < starts.at(likeliest + 1) && words_before(split) < middle) ++split;
      starts.at(used) = split;
      std::ranges::sort(starts);
    }
    return starts;
  }

  TablePlan plan_;
  const ir::Program& program_;
  LaneFrame& frame_;
  TableLayout layout_;
  TableRow* rows_;
  std::uint32_t* positions_;
  std::uint32_t* first_positions_;
  LaneSet starts_elsewhere_ = UINT32_MAX;  // The lanes whose first position is not the initial state.
  simulation::StepDecisions decisions_;
  statespace::ValuationStorage states_;
  std::vector<std::uint32_t> edges_to_states_;  // Indexed by the nodes of `states_`.
  ir::State state_;                             // It ends with the action that led to it.
  std::vector<RowOrigin> origins_;              // Indexed by row. Row 0 is unused.
  std::vector<WordRange> outcomes_;
  std::vector<std::uint32_t> path_;
  std::uint32_t initial_edge_ = 0;
  bool is_out_of_memory_ = false;
};

}  // namespace

std::unique_ptr<KernelRuntime> make_transition_table(const TablePlan& plan, const ir::Program& program,
                                                     LaneFrame& frame) {
  return std::make_unique<TransitionTable>(plan, program, frame);
}

}  // namespace assay::jit
