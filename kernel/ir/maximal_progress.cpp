#include "kernel/ir/maximal_progress.h"

#include <utility>

#include "kernel/support/diagnostic.h"

namespace assay::ir {

void apply_maximal_progress(ExprPool& pool, GuardedCommands& commands) {
  if (commands.time == Time::Discrete || commands.nondeterministic_choices == 0) return;
  const std::span options(commands.choices.parts);
  const std::size_t immediate_count = std::exchange(commands.nondeterministic_choices, 0);
  std::vector<ExprId> conditions;
  for (const MoveId immediate : options.first(immediate_count))
    conditions.push_back(enabling_condition(pool, commands, immediate));
  const ExprId is_urgent = pool.any_of(conditions);
  commands.urgent = pool.either(commands.urgent.value_or(pool.boolean(false)), is_urgent);
  const MoveId gate = commands.add(Command{pool.negation(is_urgent), {{pool.real(1)}}});
  for (MoveId& rated : options.subspan(immediate_count)) rated = commands.add(Synchronization{{rated, gate}});
}

void require_maximal_progress_applied(Time time, std::size_t nondeterministic_choices) {
  if (time == Time::Continuous && nondeterministic_choices > 0)
    reject("the immediate edges of a Markov automaton need a scheduler here");
}

}  // namespace assay::ir
