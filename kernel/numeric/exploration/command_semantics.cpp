// Expands the states of a Markov chain, a Markov decision process or a Markov automaton. If an expression
// fails in some states of a batch, those states are marked as Failed, and the batch is computed again without
// them. batch_evaluator.h defines batches and lanes.

#include <numeric>

#include "kernel/ir/maximal_progress.h"
#include "kernel/numeric/algorithms/bounds.h"
#include "kernel/numeric/algorithms/budget.h"
#include "kernel/numeric/exploration/transition_generator.h"
#include "kernel/simulation/statement_executor.h"
#include "kernel/simulation/transition_evaluator.h"

namespace assay::numeric {
namespace {

/// Turns the transitions of a batch into rows: it adds the remaining rewards, sorts by state and normalises.
class CommandExpander final : public StateExpander {
 public:
  CommandExpander(const ExplorationPlan& plan, const CommandPlans& plans)
      : plan_(plan),
        plans_(plans),
        structure_count_(plans.rewards.size()),
        word_count_(plans.transition_layout.size()),
        sources_(plan.model, plans.state_layout, plan.model.commands().derived_values),
        targets_(plan.model, plans.transition_layout),
        generator_(plan.model.commands(), plans, sources_),
        state_rewards_(structure_count_) {}

  void expand(std::span<const PackedWord* const> states, Expansions& out) override {
    sources_.load(states.size(), [&](unsigned lane) { return states[lane]; });
    Lanes valid = first_lanes(states.size());
    Lanes decided = 0;
    while (true) {
      try {
        batch_.clear();
        decided = sources_.test(plan_.is_decided, valid);
        generate(states, valid & ~decided);
        break;
      } catch (const LaneFailure& failure) {
        valid &= ~failure.lanes;
      }
    }
    const std::array<std::size_t, batch_size + 1> starts = sort_by_lane();
    for (unsigned lane = 0; lane < states.size(); ++lane) {
      if (((valid & ~decided) >> lane & 1U) != 0) {
        append_rows(lane, std::span(order_).subspan(starts.at(lane), starts.at(lane + 1) - starts.at(lane)),
                    out);
      } else {
        out.states.push_back({(decided >> lane & 1U) != 0 ? StateStatus::Decided : StateStatus::Failed});
      }
    }
    out.operation_count += sources_.take_operation_count() + targets_.take_operation_count();
    out.most_factors = std::max(out.most_factors, batch_.most_factors);
  }

 private:
  void generate(std::span<const PackedWord* const> states, Lanes lanes) {
    generator_.generate(states, lanes, batch_);
    const std::size_t move_count = batch_.transitions.size();
    add_self_loops_to_deadlocks(states, lanes);
    for (std::size_t structure = 0; structure < structure_count_; ++structure) {
      const RewardPlan& rewards = plans_.rewards[structure];
      state_rewards_[structure].fill(0);
      add_rewards(sources_, rewards.in_state, lanes, state_rewards_[structure].data());
      for (std::size_t first = 0; first < move_count && !rewards.on_arrival.empty(); first += batch_size)
        add_arrival_rewards(structure, first, std::min<std::size_t>(batch_size, move_count - first));
    }
    for (std::size_t structure = 0; structure < structure_count_; ++structure) {
      if (plan_.rewards[structure].counter) advance_counter(structure);
    }
  }

  void add_self_loops_to_deadlocks(std::span<const PackedWord* const> states, Lanes lanes) {
    for (const TransitionBatch::Transition& transition : batch_.transitions)
      lanes &= ~(Lanes{1} << transition.lane);
    batch_.immediate &= ~lanes;
    for_each_lane(lanes, [&](unsigned lane) {
      batch_.transitions.push_back({1, 0, lane});
      batch_.targets.insert(batch_.targets.end(), states[lane], states[lane] + plans_.state_layout.size());
      batch_.targets.resize(batch_.transitions.size() * word_count_);
      batch_.rewards.resize(batch_.transitions.size() * structure_count_);
    });
  }

  void add_arrival_rewards(std::size_t structure, std::size_t first, std::size_t count) try {
    targets_.load(count, [&](unsigned lane) { return &batch_.targets[(first + lane) * word_count_]; });
    std::array<double, batch_size> sums{};
    add_rewards(targets_, plans_.rewards[structure].on_arrival, first_lanes(count), sums.data());
    for (std::size_t i = 0; i < count; ++i)
      batch_.rewards[(first + i) * structure_count_ + structure] += sums[i];
  } catch (const LaneFailure& failure) {
    Lanes sources = 0;
    for_each_lane(failure.lanes,
                  [&](unsigned lane) { sources |= Lanes{1} << batch_.transitions[first + lane].lane; });
    throw LaneFailure{sources};
  }

  void advance_counter(std::size_t structure) {
    const RewardStructure& rewards = plan_.rewards[structure];
    const statespace::BitField& field = *plans_.state_layout.find(*rewards.counter);
    for (std::size_t i = 0; i < batch_.transitions.size(); ++i) {
      const unsigned lane = batch_.transitions[i].lane;
      PackedWord* const target = &batch_.targets[i * word_count_];
      const double sum = field.read(target) + state_rewards_[structure][lane] +
                         batch_.rewards[i * structure_count_ + structure];
      if (std::isnan(sum)) throw LaneFailure{Lanes{1} << lane};
      field.write(target, std::min(sum, rewards.cap));
    }
  }

  /// A stable counting sort into `order_`. Returns where each lane begins.
  std::array<std::size_t, batch_size + 1> sort_by_lane() {
    std::array<std::size_t, batch_size + 1> starts{};
    for (const TransitionBatch::Transition& transition : batch_.transitions) ++starts[transition.lane];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    order_.resize(batch_.transitions.size());
    for (std::size_t i = order_.size(); i-- > 0;)
      order_[--starts[batch_.transitions[i].lane]] = static_cast<std::uint32_t>(i);
    return starts;
  }

  /// A reward that all the transitions share is returned exactly.
  double expected_reward(std::size_t structure, std::span<const std::uint32_t> transitions,
                         double total_weight, Expansions& out) const {
    const auto reward_of = [&](std::uint32_t i) { return batch_.rewards[i * structure_count_ + structure]; };
    const double first = reward_of(transitions.front());
    if (std::ranges::all_of(transitions, [&](std::uint32_t i) { return reward_of(i) == first; }))
      return first;
    out.has_uneven_rewards = true;
    double sum = 0;
    for (const std::uint32_t i : transitions)
      sum += batch_.transitions[i].weight / total_weight * reward_of(i);
    return sum;
  }

  void append_rows(unsigned lane, std::span<const std::uint32_t> transitions, Expansions& out) const {
    const std::size_t key_size = plans_.state_layout.size();
    const bool is_continuous = plan_.model.commands().time == ir::Time::Continuous;
    Expansions::State& state = out.states.emplace_back();
    while (!transitions.empty()) {
      const std::uint32_t choice = batch_.transitions[transitions.front()].choice;
      double total = 0;
      std::uint32_t size = 0;
      for (; size < transitions.size() && batch_.transitions[transitions[size]].choice == choice; ++size)
        total += batch_.transitions[transitions[size]].weight;
      if (is_continuous) state.exit_rate = (batch_.immediate >> lane & 1U) != 0 ? infinity : total;
      for (std::size_t structure = 0; structure < structure_count_; ++structure) {
        out.rewards.push_back(state_rewards_[structure][lane] * (1 / state.exit_rate) +
                              expected_reward(structure, transitions.first(size), total, out));
      }
      for (const std::uint32_t i : transitions.first(size)) {
        const double probability = batch_.transitions[i].weight / total;
        if (!(probability >= min_probability)) throw Unsupported("it has a probability below 1e-100");
        out.probabilities.push_back(probability);
        for (std::size_t word = 0; word < key_size; ++word)
          out.successors.push_back(batch_.targets[i * word_count_ + word]);
      }
      out.row_sizes.push_back(size);
      ++state.row_count;
      transitions = transitions.subspan(size);
    }
  }

  const ExplorationPlan& plan_;
  const CommandPlans& plans_;
  std::size_t structure_count_, word_count_;
  BatchEvaluator sources_, targets_;
  TransitionGenerator generator_;
  TransitionBatch batch_;
  std::vector<std::array<double, batch_size>> state_rewards_;  // Indexed by structure and by lane.
  std::vector<std::uint32_t> order_;
};

class CommandSemantics final : public Semantics {
 public:
  explicit CommandSemantics(const ExplorationPlan& plan) : plan_(plan), plans_(plan) {}

  const statespace::StateLayout& layout() const override { return plans_.state_layout; }
  std::unique_ptr<StateExpander> make_expander() const override {
    return std::make_unique<CommandExpander>(plan_, plans_);
  }

  /// The interpreter makes the same step, so that the message is the one that a run would give.
  Diagnostic explain_failure(const ir::State& state) const override try {
    ir::Model model = plan_.model;
    ir::apply_maximal_progress(model.expressions, model.commands());
    simulation::TransitionEvaluator transitions(model, model.commands());
    transitions.enter_state(state);
    transitions.for_each_successor([](ir::StateView, double) { return true; });
    simulation::evaluate_at(model, plan_.is_decided, state, {});
    Span span;
    for (const RewardStructure& structure : plan_.rewards)
      span = structure.items.empty() ? span : structure.items.front().span;
    return {span, "a reward is undefined, negative or infinite"};
  } catch (const simulation::RunError& error) {
    return {error.span, error.what()};
  }

 private:
  const ExplorationPlan& plan_;
  CommandPlans plans_;
};

}  // namespace

std::unique_ptr<Semantics> make_command_semantics(const ExplorationPlan& plan) {
  return std::make_unique<CommandSemantics>(plan);
}

}  // namespace assay::numeric
