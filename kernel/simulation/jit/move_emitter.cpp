#include "kernel/simulation/jit/move_emitter.h"

#include <algorithm>

#include "kernel/ir/interval_evaluator.h"
#include "kernel/support/match.h"

namespace assay::jit {

MoveEmitter::MoveEmitter(const ir::GuardedCommands& commands, LaneContext& lanes, LaneRandomStream& stream,
                         WeightEmitter& weights, SimdVector stepping)
    : commands_(commands),
      lanes_(lanes),
      stream_(stream),
      weights_(weights),
      updates_(lanes, stream, stepping) {}

void MoveEmitter::take(const std::vector<TakenMove>& moves, std::optional<SimdVector> all_lanes) {
  std::vector<TakenMove> commands;
  std::vector<LaneChoice> choices;
  std::vector<const ir::Choice*> choosers;
  std::vector<TakenMove> next;
  std::vector<std::vector<TakenMove>> rounds;  // Round i holds part i of every synchronisation.
  for (const TakenMove& taken : moves) {
    if (taken.lanes.is_never()) continue;
    match(
        commands_[taken.move], [&](const ir::Command&) { commands.push_back(taken); },
        [&](const ir::Choice& choice) {
          if (weights_.has_exclusive_parts(taken.move)) {
            for (const ir::MoveId part : choice.parts)
              next.push_back({part, weights_.where_part_is_enabled(part, taken.lanes)});
            return;
          }
          choices.push_back({weights_.alternatives_of(choice.parts), taken.lanes});
          choosers.push_back(&choice);
        },
        [&](const ir::Synchronization& synchronization) {
          rounds.resize(std::max(rounds.size(), synchronization.parts.size()));
          for (std::size_t i = 0; i < synchronization.parts.size(); ++i)
            rounds[i].push_back({synchronization.parts[i], taken.lanes});
        });
  }
  if (!choices.empty()) {
    const std::vector<Masks> chosen = is_continuous() ? choose_by_rate(choices, stream_, lanes_)
                                                      : choose_by_count(choices, stream_, lanes_.builder());
    for (std::size_t c = 0; c < chosen.size(); ++c) {
      for (std::size_t i = 0; i < chosen[c].size(); ++i)
        next.push_back({choosers[c]->parts[i], chosen[c][i]});
    }
  }
  for (const TakenMove& taken : commands) record_assignments(command_of(taken.move));
  if (is_continuous()) {
    take_by_rate(commands);
  } else {
    take_by_probability(commands, commands.size() == moves.size() ? all_lanes : std::nullopt);
  }
  if (!next.empty()) take(next, moves.size() == 1 ? std::optional(moves.front().lanes) : std::nullopt);
  for (const std::vector<TakenMove>& round : rounds) take(round);
}

void MoveEmitter::record_assignments(const ir::Command& command) {
  updates_.prepare(command);
  for (const ir::Branch& branch : command.branches) {
    for (const ir::Assignment& a : branch.update) {
      const ir::Range& given = lanes_.model().expressions[a.value].range;
      ir::Range& range = assigned_.try_emplace(a.variable, given).first->second;
      range = hull(range, given);
    }
  }
}

void MoveEmitter::apply(const TakenMove& command, const BranchSelection& selection) {
  updates_.apply(command_of(command.move), selection, command.lanes, weights_.where_enabled(command.move));
}

void MoveEmitter::when_any(SimdVector lanes, const std::function<void()>& body) {
  updates_.flush_control_update();
  lanes_.when_any(lanes, [&] {
    body();
    updates_.flush_control_update();
  });
}

void MoveEmitter::take_by_rate(const std::vector<TakenMove>& commands) {
  const auto has_branches = [&](ir::MoveId move) { return command_of(move).branches.size() > 1; };
  std::vector<LaneChoice> choices;
  for (const auto& [move, lanes] : commands) {
    if (has_branches(move)) choices.push_back({weights_.branch_weights(move).branches, lanes});
  }
  const std::vector<Masks> chosen =
      choices.empty() ? std::vector<Masks>() : choose_by_rate(choices, stream_, lanes_);
  auto next_chosen = chosen.begin();
  for (const TakenMove& command : commands)
    apply(command, {has_branches(command.move) ? *next_chosen++ : Masks{command.lanes}});
}

/// Commands that draw go behind a branch, because lanes tend to take the same commands. Any other command
/// costs less than the branch would.
void MoveEmitter::take_by_probability(std::span<const TakenMove> commands,
                                      std::optional<SimdVector> all_lanes) {
  std::vector<TakenMove> sharing;
  SimdVector any_sharing = lanes_.builder().never();
  for (const TakenMove& command : commands) {
    const std::vector<ir::Branch>& branches = command_of(command.move).branches;
    if (branches.size() == 1) {
      take_alone(command);
    } else if (std::ranges::all_of(branches, std::ranges::empty, &ir::Branch::random_variables)) {
      sharing.push_back(command);
      any_sharing = any_sharing || command.lanes;
    } else {
      when_any(command.lanes, [&] { take_alone(command); });
    }
  }
  if (all_lanes && sharing.size() == commands.size()) any_sharing = *all_lanes;
  when_any(any_sharing, [&] {
    if (sharing.size() == 1 && weights_.constant_cases(sharing.front().move, any_sharing).size() <= 1) {
      take_alone(sharing.front());
    } else {
      stream_.share_one_word([&] { take_with_one_word(sharing, any_sharing); });
    }
  });
}

void MoveEmitter::take_with_one_word(std::span<const TakenMove> commands, SimdVector all_lanes) {
  std::vector<TakenMove> tabulated;
  std::vector<LaneChoice> choices;
  SimdVector any_tabulated = lanes_.builder().never();
  for (const TakenMove& command : commands) {
    if (const std::vector<LaneChoice> cases = weights_.constant_cases(command.move, command.lanes);
        !cases.empty()) {
      tabulated.push_back(command);
      any_tabulated = any_tabulated || command.lanes;
      choices.insert(choices.end(), cases.begin(), cases.end());
    } else {
      when_any(command.lanes, [&] { take_alone(command); });
    }
  }
  const Masks passed = pass_constant_thresholds(
      choices, tabulated.size() == commands.size() ? all_lanes : any_tabulated, stream_, lanes_);
  for (const TakenMove& command : tabulated)
    apply(command, {branches_between(passed, command_of(command.move).branches.size(), command.lanes)});
}

void MoveEmitter::take_alone(const TakenMove& command) {
  if (const std::optional<IntegerRatio> ratio = as_ratio(command_of(command.move), lanes_)) {
    apply(command, choose_by_ratio(*ratio, command.lanes, stream_, lanes_));
    return;
  }
  const auto [branches, invalid] = weights_.branch_weights(command.move);
  lanes_.request_fallback(command.lanes && invalid);
  apply(command, choose_by_probability({branches, command.lanes}, stream_, lanes_));
}

}  // namespace assay::jit
