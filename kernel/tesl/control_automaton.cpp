#include "kernel/tesl/control_automaton.h"

#include <algorithm>

#include "kernel/support/match.h"

// The state of a constraint is one varint. A *counted delay* makes its target tick a given number of ticks of
// a counter clock after each tick of its source. Its varint is the number of running countdowns, and their
// values follow it.

namespace assay::tesl {
namespace {

TickLiteral positive(ClockId variable) { return {variable, true}; }
TickLiteral negative(ClockId variable) { return {variable, false}; }

bool passes(const TickFilter& filter, std::uint64_t position) {
  const std::uint64_t prefix = filter.skipped + filter.kept;
  return position < prefix ? position >= filter.skipped
                           : filter.then_kept > 0 && position - prefix >= filter.then_skipped;
}

std::uint64_t next_position(const TickFilter& filter, std::uint64_t position) {
  const std::uint64_t prefix = filter.skipped + filter.kept;
  const std::uint64_t period = filter.then_kept > 0 ? filter.then_skipped + filter.then_kept : 1;
  return position + 1 == prefix + period ? prefix : position + 1;
}

void count_down(const CountedDelay& delay, std::uint64_t countdowns, bool starts, bool counts,
                VarintReader& state, VarintWriter& next) {
  std::vector<std::uint64_t> left(countdowns);
  for (std::uint64_t& countdown : left) countdown = state.varint();
  const auto start = [&] {
    if (starts && (left.empty() || left.back() != delay.count)) left.push_back(delay.count);
  };
  if (delay.is_immediate) start();
  for (std::uint64_t& countdown : left) countdown -= counts ? 1 : 0;
  std::erase(left, 0);
  if (!delay.is_immediate) start();
  next.varint(left.size());
  for (const std::uint64_t countdown : left) next.varint(countdown);
}

}  // namespace

ControlAutomaton::ControlAutomaton(const TeslScript& script, const ConstraintSet& constraint_set) {
  clauses_.costs.assign(script.clocks.size(), {0, 0, 1, 1});
  find_retroactive_clocks(script, constraint_set);
  for (const ClockId clock : constraint_set.never_free_clocks) clauses_.dependencies.push_back({{}, clock});
  for (const auto& [statement, since] : constraint_set.constraints) {
    if (since > 1 && !activation_flags_.contains(since)) activation_flags_[since] = clauses_.add_variable();
    for (const TeslConstraint& constraint :
         std::get<std::vector<TeslConstraint>>(script.statements[statement].body))
      add(constraint, since > 1 ? std::optional(activation_flags_.at(since)) : std::nullopt);
  }
}

void ControlAutomaton::find_retroactive_clocks(const TeslScript& script,
                                               const ConstraintSet& constraint_set) {
  std::set<ClockId> preceding;
  // A tick of a clock in `has_effects` has a consequence, or may be forbidden.
  std::set<ClockId> has_effects = constraint_set.never_free_clocks;
  for (const ActiveConstraint& active : constraint_set.constraints) {
    for (const TeslConstraint& constraint :
         std::get<std::vector<TeslConstraint>>(script.statements[active.statement].body)) {
      match(
          constraint,
          [&](const TickDisjunction& any) {
            for (const TickLiteral literal : any.literals) {
              if (!literal.ticks) has_effects.insert(literal.clock);
            }
          },
          [&](const Kills& kills) { has_effects.insert({kills.killer, kills.victim}); },
          [&](const Precedes& precedes) {
            (active.since > 1 ? has_effects : preceding).insert(precedes.first);
            has_effects.insert(precedes.second);
          },
          [&](const TickFilter& filter) { has_effects.insert(filter.source); },
          [&](const CountedDelay& delay) { has_effects.insert({delay.source, delay.counter}); },
          [&](const Sustained& sustained) {
            has_effects.insert({sustained.source, sustained.start, sustained.end});
          },
          [&](const Await& await) { has_effects.insert(await.awaited.begin(), await.awaited.end()); },
          [](const Sporadic&) {},
          [&](const TimeDelay& delay) {
            has_effects.insert({delay.source, delay.reset.value_or(delay.source)});
          },
          [&](const TagRelation& relation) {
            if (relation.condition) has_effects.insert(*relation.condition);
          });
    }
  }
  for (const ClockId clock : preceding) {
    if (has_effects.contains(clock)) continue;
    retroactive_ticks_.push_back({clock, clauses_.add_variable()});
    clauses_.costs.back()[Tick] = 1;
    clauses_.dependencies.push_back({{}, retroactive_ticks_.back().variable});
  }
}

void ControlAutomaton::add(const TeslConstraint& constraint, std::optional<ClockId> is_active) {
  const auto require = [&](std::vector<TickLiteral> literals) {
    if (is_active) literals.push_back(negative(*is_active));
    clauses_.disjunctions.push_back(std::move(literals));
  };
  const auto add_dependency = [&](ClockId variable, std::vector<TickLiteral> guards = {}) {
    if (is_active) guards.push_back(positive(*is_active));
    clauses_.dependencies.push_back({std::move(guards), variable});
  };
  const auto add_stateful = [&](std::size_t flags) {
    stateful_constraints_.push_back({&constraint, is_active, static_cast<ClockId>(clauses_.costs.size())});
    clauses_.costs.resize(clauses_.costs.size() + flags);
    return stateful_constraints_.back().first_flag;
  };
  match(
      constraint, [&](const TickDisjunction& any) { require(any.literals); },
      [&](const Kills& kills) {
        const ClockId was_killed = add_stateful(1);
        add_dependency(kills.killer, {negative(was_killed)});
        require({negative(kills.killer), negative(kills.victim)});
        require({negative(was_killed), negative(kills.victim)});
      },
      [&](const Precedes& precedes) {
        std::vector<TickLiteral> precedence_clause{negative(precedes.second), positive(add_stateful(1))};
        if (!precedes.is_strict) precedence_clause.push_back(positive(precedes.first));
        if (const auto retroactive =
                std::ranges::find(retroactive_ticks_, precedes.first, &RetroactiveTick::clock);
            retroactive != retroactive_ticks_.end())
          precedence_clause.push_back(
              positive(stateful_constraints_.back().retroactive_variable.emplace(retroactive->variable)));
        require(precedence_clause);
        add_dependency(precedes.first);
        add_dependency(precedes.second);
      },
      [&](const TickFilter& filter) {
        require({negative(add_stateful(1)), negative(filter.source), positive(filter.target)});
        add_dependency(filter.source);
      },
      [&](const CountedDelay& delay) {
        const ClockId is_counting = add_stateful(2);
        require({negative(is_counting + 1), negative(delay.counter), positive(delay.target)});
        add_dependency(delay.source);
        add_dependency(delay.counter, {positive(is_counting)});
        if (delay.is_immediate) add_dependency(delay.counter, {positive(delay.source)});
        if (delay.is_immediate && delay.count == 1)
          require({negative(delay.source), negative(delay.counter), positive(delay.target)});
      },
      [&](const Sustained& sustained) {
        const ClockId is_open = add_stateful(1);
        const auto require_where = [&](std::vector<TickLiteral> guards) {
          std::vector<TickLiteral> clause{negative(sustained.source), positive(sustained.target)};
          for (const TickLiteral guard : guards) clause.push_back({guard.clock, !guard.ticks});
          if (sustained.is_weak) clause.push_back(positive(sustained.end));
          require(clause);
          add_dependency(sustained.end, std::move(guards));
        };
        add_dependency(sustained.start, {negative(is_open)});
        require_where({positive(is_open)});
        if (sustained.is_immediate) require_where({negative(is_open), positive(sustained.start)});
      },
      [&](const Await& await) {
        const ClockId first = add_stateful(await.awaited.size());
        std::vector<TickLiteral> clause{positive(await.target)};
        for (ClockId is_seen = first; const ClockId awaited : await.awaited) {
          const ClockId is_missing = clauses_.add_variable();
          add_dependency(awaited, {negative(is_seen)});
          require({negative(is_missing), negative(is_seen)});
          require({negative(is_missing), negative(awaited)});
          require({positive(is_missing), positive(is_seen++), positive(awaited)});
          clause.push_back(positive(is_missing));
        }
        require(clause);
      },
      [](const Sporadic&) {},
      [&](const TimeDelay& delay) {
        DelayStart& start = delay_starts_.emplace_back(DelayStart{&delay, clauses_.add_variable()});
        clauses_.costs.back() = {delay.delay.is_zero() ? 1 : 0, 1};
        add_dependency(delay.source);
        require({negative(start.is_started), positive(delay.source)});
        if (!delay.delay.is_zero()) {
          require({positive(start.is_started), negative(delay.source)});
          return;
        }
        const ClockId is_met = start.is_met_at_once.emplace(clauses_.add_variable());
        require({positive(start.is_started), positive(is_met), negative(delay.source)});
        require({negative(start.is_started), negative(is_met)});
        require({negative(is_met), positive(delay.source)});
        require({negative(is_met), positive(delay.target)});
      },
      [&](const TagRelation& relation) {
        if (relation.condition) add_dependency(*relation.condition);
      });
}

std::string ControlAutomaton::initial() const {
  std::string state;
  state.resize(stateful_constraints_.size() + retroactive_ticks_.size());
  return state;
}

std::size_t ControlAutomaton::assign_flags(std::string_view state, std::uint64_t instant,
                                           bool allows_retroactive, Cube& cube) const {
  cube.assign(clauses_.costs.size(), tick_free);
  for (const auto& [since, flag] : activation_flags_) assign_literal(cube, {flag, instant >= since});
  VarintReader reader(state);
  for (const StatefulConstraint& stateful : stateful_constraints_) {
    const std::uint64_t count = reader.varint();
    if (const auto* filter = std::get_if<TickFilter>(stateful.constraint)) {
      assign_literal(cube, {stateful.first_flag, passes(*filter, count)});
    } else if (const auto* await = std::get_if<Await>(stateful.constraint)) {
      for (ClockId i = 0; i < await->awaited.size(); ++i)
        assign_literal(cube, {stateful.first_flag + i, ((count >> i) & 1U) != 0});
    } else {
      assign_literal(cube, {stateful.first_flag, count > 0});
    }
    if (!std::holds_alternative<CountedDelay>(*stateful.constraint)) continue;
    assign_literal(cube, {stateful.first_flag + 1, count > 0 && reader.varint() == 1});
    for (std::uint64_t i = 1; i < count; ++i) reader.varint();
  }
  for (const RetroactiveTick& retroactive : retroactive_ticks_) {
    if (reader.varint() == 0 || !allows_retroactive) assign_literal(cube, negative(retroactive.variable));
  }
  return state.size() - reader.rest().size();
}

void ControlAutomaton::advance(std::string_view state, const Cube& cube, const Cube& given,
                               bool allows_retroactive, VarintWriter& next) const {
  const auto has = [&](ClockId variable) -> std::uint64_t { return cube[variable] == tick_present ? 1 : 0; };
  VarintReader reader(state);
  for (const StatefulConstraint& stateful : stateful_constraints_) {
    const std::uint64_t count = reader.varint();
    if (stateful.is_active && has(*stateful.is_active) == 0) {
      next.varint(0);
    } else if (const auto* kills = std::get_if<Kills>(stateful.constraint)) {
      next.varint(count | has(kills->killer));
    } else if (const auto* precedes = std::get_if<Precedes>(stateful.constraint)) {
      next.varint(count + has(precedes->first) +
                  (stateful.retroactive_variable ? has(*stateful.retroactive_variable) : 0) -
                  has(precedes->second));
    } else if (const auto* filter = std::get_if<TickFilter>(stateful.constraint)) {
      next.varint(has(filter->source) != 0 ? next_position(*filter, count) : count);
    } else if (const auto* delay = std::get_if<CountedDelay>(stateful.constraint)) {
      count_down(*delay, count, has(delay->source) != 0, has(delay->counter) != 0, reader, next);
    } else if (const auto* sustained = std::get_if<Sustained>(stateful.constraint)) {
      const bool may_close = count != 0 || sustained->is_immediate;
      next.varint(may_close && has(sustained->end) != 0 ? 0 : count | has(sustained->start));
    } else {
      const ClockIds& awaited = std::get<Await>(*stateful.constraint).awaited;
      std::uint64_t seen = count;
      for (std::size_t i = 0; i < awaited.size(); ++i) seen |= has(awaited[i]) << i;
      next.varint(seen + 1 == std::uint64_t{1} << awaited.size() ? 0 : seen);
    }
  }
  for (const RetroactiveTick& retroactive : retroactive_ticks_) {
    const bool has_free_instant =
        allows_retroactive && has(retroactive.clock) == 0 && given[retroactive.clock] != tick_absent;
    next.varint(reader.varint() - has(retroactive.variable) + (has_free_instant ? 1 : 0));
  }
}

std::string ControlAutomaton::project(std::string_view state, const ControlAutomaton& subset) const {
  std::string kept;
  VarintReader reader(state);
  for (const StatefulConstraint& stateful : stateful_constraints_) {
    const std::string_view before = reader.rest();
    for (std::uint64_t left = reader.varint();
         left > 0 && std::holds_alternative<CountedDelay>(*stateful.constraint); --left)
      reader.varint();
    if (std::ranges::count(subset.stateful_constraints_, stateful.constraint,
                           &StatefulConstraint::constraint) > 0)
      kept += before.substr(0, before.size() - reader.rest().size());
  }
  return kept;
}

bool ControlAutomaton::is_killed(const Cube& cube, ClockId clock) const {
  return std::ranges::any_of(stateful_constraints_, [&](const StatefulConstraint& stateful) {
    const auto* kills = std::get_if<Kills>(stateful.constraint);
    return kills != nullptr && kills->victim == clock &&
           (cube[stateful.first_flag] == tick_present || cube[kills->killer] == tick_present);
  });
}

}  // namespace assay::tesl
