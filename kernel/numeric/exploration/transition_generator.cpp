#include "kernel/numeric/exploration/transition_generator.h"

#include "kernel/support/match.h"

namespace assay::numeric {
namespace {

void fail_unless(Lanes lanes, const auto& is_valid) {
  Lanes failed = 0;
  for_each_lane(lanes, [&](unsigned lane) { failed |= static_cast<Lanes>(!is_valid(lane)) << lane; });
  if (failed != 0) throw LaneFailure{failed};
}

}  // namespace

void add_rewards(BatchEvaluator& evaluator, std::span<const logic::RewardItem> items, Lanes lanes,
                 double* sums) {
  for (const logic::RewardItem& item : items) {
    const Lanes earning = evaluator.test(item.guard, lanes);
    const double* const values = evaluator.values(item.value, earning);
    for_each_lane(earning, [&](unsigned lane) {
      sums[lane] += values[lane] >= 0 && values[lane] <= ir::max_real ? values[lane] : NAN;
    });
  }
}

TransitionGenerator::TransitionGenerator(const ir::GuardedCommands& commands, const CommandPlans& plans,
                                         BatchEvaluator& evaluator)
    : commands_(commands),
      plans_(plans),
      evaluator_(evaluator),
      word_count_(plans.transition_layout.size()),
      enabled_(commands.moves.size()),
      partial_(1, {{}, std::vector<PackedWord>(batch_size * word_count_)}),
      action_rewards_(plans.rewards.size()) {
  partial_.front().weights.fill(1);
}

void TransitionGenerator::generate(std::span<const PackedWord* const> states, Lanes lanes,
                                   TransitionBatch& out) {
  // The evaluator knows the derived values, and the caller chooses the initial states.
  const auto& [time, moves, choices, choice_actions, actions, nondeterministic_choices, derived_values,
               urgent, initial_states] = commands_;
  out_ = &out;
  pending_.clear();
  chosen_.clear();
  PackedWord* const sources = partial_.front().words.data();
  for_each_lane(lanes, [&](unsigned lane) {
    std::ranges::copy(plans_.initial_transition, sources + lane * word_count_);
    std::copy_n(states[lane], plans_.state_layout.size(), sources + lane * word_count_);
  });
  apply(plans_.history, lanes, sources);

  choice_ = 0;
  for (std::size_t part = 0; part < choices.parts.size(); ++part) {
    is_nondeterministic_ = part < nondeterministic_choices;
    if (part == nondeterministic_choices) {
      ++choice_;
      lanes &= ~out.immediate;  // This is maximal progress.
    }
    const Lanes enabled = find_enabled(choices.parts[part], lanes);
    if (enabled == 0) continue;
    if (is_nondeterministic_ && time == ir::Time::Continuous) out.immediate |= enabled;
    for (std::size_t structure = 0; structure < action_rewards_.size(); ++structure) {
      action_rewards_[structure].fill(0);
      add_rewards(evaluator_, plans_.rewards[structure].by_action[choice_actions[part]], enabled,
                  action_rewards_[structure].data());
    }
    pending_.assign(1, choices.parts[part]);
    choose_commands(enabled);
  }
  if (urgent) out.immediate |= evaluator_.test(*urgent, lanes);
}

Lanes TransitionGenerator::find_enabled(ir::MoveId move, Lanes lanes) {
  return enabled_[index(move)] = match(
             commands_[move],
             [&](const ir::Command& command) { return evaluator_.test(command.guard, lanes); },
             [&](const ir::Choice& choice) {
               Lanes any = 0;
               for (const ir::MoveId part : choice.parts) any |= find_enabled(part, lanes);
               return any;
             },
             [&](const ir::Synchronization& synchronization) {
               Lanes all = lanes;
               for (const ir::MoveId part : synchronization.parts)
                 all = all != 0 ? find_enabled(part, all) : 0;
               return all;
             });
}

void TransitionGenerator::choose_commands(Lanes lanes) {
  if (pending_.empty()) {
    if (is_nondeterministic_) ++choice_;
    if (partial_.size() <= chosen_.size()) partial_.resize(chosen_.size() + 1, partial_.front());
    std::size_t factors = 0;
    for (const CommandPlan* command : chosen_) factors += command->branches.size() + 2;
    out_->most_factors = std::max(out_->most_factors, factors);
    choose_branches(0, lanes);
    return;
  }
  const ir::MoveId move = pending_.back();
  pending_.pop_back();
  const std::size_t pending_count = pending_.size();
  match(
      commands_[move],
      [&](const ir::Command&) {
        chosen_.push_back(&plans_.commands[index(move)]);
        choose_commands(lanes);
        chosen_.pop_back();
      },
      [&](const ir::Choice& choice) {
        for (const ir::MoveId part : choice.parts) {
          if ((lanes & enabled_[index(part)]) == 0) continue;
          pending_.push_back(part);
          choose_commands(lanes & enabled_[index(part)]);
          pending_.pop_back();
        }
      },
      [&](const ir::Synchronization& synchronization) {
        pending_.insert(pending_.end(), synchronization.parts.rbegin(), synchronization.parts.rend());
        choose_commands(lanes);
        pending_.resize(pending_count);
      });
  pending_.push_back(move);
}

void TransitionGenerator::choose_branches(std::size_t depth, Lanes lanes) {
  if (depth == chosen_.size()) {
    emit(partial_[depth], lanes);
    return;
  }
  const CommandPlan& command = *chosen_[depth];
  const Weights& so_far = partial_[depth].weights;
  Weights& next = partial_[depth + 1].weights;
  if (command.has_constant_weights) {
    for (const BranchPlan& branch : command.branches) {
      for_each_lane(lanes, [&](unsigned lane) { next[lane] = so_far[lane] * branch.constant_weight; });
      take_branch(branch, depth, lanes);
    }
    return;
  }
  const bool is_discrete = commands_.time == ir::Time::Discrete;
  Weights sums{};
  for (const BranchPlan& branch : command.branches) {
    const double* const weights = evaluator_.values(branch.weight, lanes);
    for_each_lane(lanes, [&](unsigned lane) { sums[lane] += weights[lane] >= 0 ? weights[lane] : NAN; });
  }
  fail_unless(lanes, [&](unsigned lane) { return is_valid_total_weight(sums[lane], is_discrete); });
  for (const BranchPlan& branch : command.branches) {
    const double* const weights = evaluator_.values(branch.weight, lanes);
    Lanes possible = 0;
    for_each_lane(lanes, [&](unsigned lane) {
      next[lane] = so_far[lane] * (is_discrete ? weights[lane] / sums[lane] : weights[lane]);
      possible |= static_cast<Lanes>(weights[lane] > 0) << lane;
    });
    if (possible != 0) take_branch(branch, depth, possible);
  }
}

void TransitionGenerator::take_branch(const BranchPlan& branch, std::size_t depth, Lanes lanes) {
  const PackedWord* const from = partial_[depth].words.data();
  PackedWord* const to = partial_[depth + 1].words.data();
  const std::size_t count = word_count_;
  for (std::size_t word = 0; word < count; ++word)
    for_each_lane(lanes, [&](unsigned lane) { to[lane * count + word] = from[lane * count + word]; });
  apply(branch, lanes, to);
  choose_branches(depth + 1, lanes);
}

void TransitionGenerator::apply(const BranchPlan& branch, Lanes lanes, PackedWord* words) {
  const std::size_t count = word_count_;
  for (const WordPatch patch : branch.patches) {
    for_each_lane(lanes, [&](unsigned lane) {
      PackedWord& word = words[lane * count + patch.word];
      word = (word & patch.kept) | patch.set;
    });
  }
  for (const FieldAssignment& assignment : branch.assignments) {
    const double* const values = evaluator_.values(assignment.value, lanes);
    if (assignment.checked_range)
      fail_unless(lanes, [&](unsigned lane) { return assignment.checked_range->contains(values[lane]); });
    const statespace::BitField field = assignment.field;
    for_each_lane(lanes, [&](unsigned lane) { field.write(words + lane * count, values[lane]); });
  }
}

void TransitionGenerator::emit(const PartialTransitions& complete, Lanes lanes) {
  if (out_->transitions.size() > max_transitions_per_batch) throw std::bad_alloc();
  for_each_lane(lanes, [&](unsigned lane) {
    out_->transitions.push_back({complete.weights[lane], choice_, lane});
    for (std::size_t word = 0; word < word_count_; ++word)
      out_->targets.push_back(complete.words[lane * word_count_ + word]);
    for (const Weights& rewards : action_rewards_) out_->rewards.push_back(rewards[lane]);
  });
}

}  // namespace assay::numeric
