#include "kernel/tesl/control.h"

#include <algorithm>

#include "kernel/base/match.h"

// The state of a constraint is one varint. For a counted delay it is the number of running countdowns, and
// their values follow it.

namespace assay::tesl {
namespace {

Literal on(Clock variable) { return {variable, true}; }
Literal off(Clock variable) { return {variable, false}; }

bool passes(const Filter& filter, std::uint64_t position) {
  const std::uint64_t prefix = filter.skipped + filter.kept;
  return position < prefix ? position >= filter.skipped
                           : filter.then_kept > 0 && position - prefix >= filter.then_skipped;
}

std::uint64_t next_position(const Filter& filter, std::uint64_t position) {
  const std::uint64_t prefix = filter.skipped + filter.kept;
  const std::uint64_t period = filter.then_kept > 0 ? filter.then_skipped + filter.then_kept : 1;
  return position + 1 == prefix + period ? prefix : position + 1;
}

void count_down(const CountedDelay& delay, std::uint64_t countdowns, bool starts, bool counts, Reader& state,
                Writer& next) {
  std::vector<std::uint64_t> left(countdowns);
  for (std::uint64_t& countdown : left) countdown = state.count();
  const auto start = [&] {
    if (starts && (left.empty() || left.back() != delay.count)) left.push_back(delay.count);
  };
  if (delay.is_immediate) start();
  for (std::uint64_t& countdown : left) countdown -= counts ? 1 : 0;
  std::erase(left, 0);
  if (!delay.is_immediate) start();
  next.count(left.size());
  for (const std::uint64_t countdown : left) next.count(countdown);
}

}  // namespace

Control::Control(const Script& script, const Recipe& recipe) {
  clauses_.costs.assign(script.clocks.size(), {0, 0, 1, 1});
  find_loans(script, recipe);
  for (const Clock clock : recipe.watched) clauses_.watches.push_back({{}, clock});
  for (const auto& [statement, since] : recipe.constraints) {
    if (since > 1 && !beginnings_.contains(since)) beginnings_[since] = clauses_.add_variable();
    for (const Constraint& constraint : std::get<std::vector<Constraint>>(script.statements[statement].body))
      add(constraint, since > 1 ? std::optional(beginnings_.at(since)) : std::nullopt);
  }
}

void Control::find_loans(const Script& script, const Recipe& recipe) {
  std::set<Clock> preceding;
  // A tick of one of these clocks has a consequence, or may be forbidden.
  std::set<Clock> telling = recipe.watched;
  for (const Enactment& enactment : recipe.constraints) {
    for (const Constraint& constraint :
         std::get<std::vector<Constraint>>(script.statements[enactment.statement].body)) {
      match(
          constraint,
          [&](const Disjunction& any) {
            for (const Literal literal : any.literals) {
              if (!literal.ticks) telling.insert(literal.clock);
            }
          },
          [&](const Kills& kills) { telling.insert({kills.killer, kills.victim}); },
          [&](const Precedes& precedes) {
            (enactment.since > 1 ? telling : preceding).insert(precedes.first);
            telling.insert(precedes.second);
          },
          [&](const Filter& filter) { telling.insert(filter.source); },
          [&](const CountedDelay& delay) { telling.insert({delay.source, delay.counter}); },
          [&](const Sustained& sustained) {
            telling.insert({sustained.source, sustained.start, sustained.end});
          },
          [&](const Await& await) { telling.insert(await.awaited.begin(), await.awaited.end()); },
          [](const Sporadic&) {},
          [&](const TimeDelay& delay) { telling.insert({delay.source, delay.reset.value_or(delay.source)}); },
          [&](const Relation& relation) {
            if (relation.condition) telling.insert(*relation.condition);
          });
    }
  }
  for (const Clock clock : preceding) {
    if (telling.contains(clock)) continue;
    loans_.push_back({clock, clauses_.add_variable()});
    clauses_.costs.back()[Tick] = 1;
    clauses_.watches.push_back({{}, loans_.back().variable});
  }
}

void Control::add(const Constraint& constraint, std::optional<Clock> is_active) {
  const auto require = [&](std::vector<Literal> literals) {
    if (is_active) literals.push_back(off(*is_active));
    clauses_.disjunctions.push_back(std::move(literals));
  };
  const auto watch = [&](Clock variable, std::vector<Literal> guards = {}) {
    if (is_active) guards.push_back(on(*is_active));
    clauses_.watches.push_back({std::move(guards), variable});
  };
  const auto add_part = [&](std::size_t flags) {
    parts_.push_back({&constraint, is_active, static_cast<Clock>(clauses_.costs.size())});
    clauses_.costs.resize(clauses_.costs.size() + flags);
    return parts_.back().flag;
  };
  match(
      constraint, [&](const Disjunction& any) { require(any.literals); },
      [&](const Kills& kills) {
        const Clock is_dead = add_part(1);
        watch(kills.killer, {off(is_dead)});
        require({off(kills.killer), off(kills.victim)});
        require({off(is_dead), off(kills.victim)});
      },
      [&](const Precedes& precedes) {
        std::vector<Literal> has_credit{off(precedes.second), on(add_part(1))};
        if (!precedes.is_strict) has_credit.push_back(on(precedes.first));
        if (const auto loan = std::ranges::find(loans_, precedes.first, &Loan::clock); loan != loans_.end())
          has_credit.push_back(on(parts_.back().loan.emplace(loan->variable)));
        require(has_credit);
        watch(precedes.first);
        watch(precedes.second);
      },
      [&](const Filter& filter) {
        require({off(add_part(1)), off(filter.source), on(filter.target)});
        watch(filter.source);
      },
      [&](const CountedDelay& delay) {
        const Clock is_counting = add_part(2);
        require({off(is_counting + 1), off(delay.counter), on(delay.target)});
        watch(delay.source);
        watch(delay.counter, {on(is_counting)});
        if (delay.is_immediate) watch(delay.counter, {on(delay.source)});
        if (delay.is_immediate && delay.count == 1)
          require({off(delay.source), off(delay.counter), on(delay.target)});
      },
      [&](const Sustained& sustained) {
        const Clock is_open = add_part(1);
        const auto hold_where = [&](std::vector<Literal> guards) {
          std::vector<Literal> gives{off(sustained.source), on(sustained.target)};
          for (const Literal guard : guards) gives.push_back({guard.clock, !guard.ticks});
          if (sustained.is_weak) gives.push_back(on(sustained.end));
          require(gives);
          watch(sustained.end, std::move(guards));
        };
        watch(sustained.start, {off(is_open)});
        hold_where({on(is_open)});
        if (sustained.is_immediate) hold_where({off(is_open), on(sustained.start)});
      },
      [&](const Await& await) {
        const Clock first = add_part(await.awaited.size());
        std::vector<Literal> gives{on(await.target)};
        for (Clock is_seen = first; const Clock awaited : await.awaited) {
          const Clock is_missing = clauses_.add_variable();
          watch(awaited, {off(is_seen)});
          require({off(is_missing), off(is_seen)});
          require({off(is_missing), off(awaited)});
          require({on(is_missing), on(is_seen++), on(awaited)});
          gives.push_back(on(is_missing));
        }
        require(gives);
      },
      [](const Sporadic&) {},
      [&](const TimeDelay& delay) {
        Start& start = starts_.emplace_back(Start{&delay, clauses_.add_variable()});
        clauses_.costs.back() = {delay.delay.is_zero() ? 1 : 0, 1};
        watch(delay.source);
        require({off(start.starts), on(delay.source)});
        if (!delay.delay.is_zero()) {
          require({on(start.starts), off(delay.source)});
          return;
        }
        const Clock is_met = start.is_met_at_once.emplace(clauses_.add_variable());
        require({on(start.starts), on(is_met), off(delay.source)});
        require({off(start.starts), off(is_met)});
        require({off(is_met), on(delay.source)});
        require({off(is_met), on(delay.target)});
      },
      [&](const Relation& relation) {
        if (relation.condition) watch(*relation.condition);
      });
}

std::string Control::initial() const {
  std::string state;
  state.resize(parts_.size() + loans_.size());
  return state;
}

std::size_t Control::raise_flags(std::string_view state, std::uint64_t instant, bool lends,
                                 Cube& cube) const {
  cube.assign(clauses_.costs.size(), free_value);
  for (const auto& [since, flag] : beginnings_) settle(cube, {flag, instant >= since});
  Reader reader(state);
  for (const Part& part : parts_) {
    const std::uint64_t count = reader.count();
    if (const auto* filter = std::get_if<Filter>(part.constraint)) {
      settle(cube, {part.flag, passes(*filter, count)});
    } else if (const auto* await = std::get_if<Await>(part.constraint)) {
      for (Clock i = 0; i < await->awaited.size(); ++i)
        settle(cube, {part.flag + i, ((count >> i) & 1U) != 0});
    } else {
      settle(cube, {part.flag, count > 0});
    }
    if (!std::holds_alternative<CountedDelay>(*part.constraint)) continue;
    settle(cube, {part.flag + 1, count > 0 && reader.count() == 1});
    for (std::uint64_t i = 1; i < count; ++i) reader.count();
  }
  for (const Loan& loan : loans_) {
    if (reader.count() == 0 || !lends) settle(cube, off(loan.variable));
  }
  return state.size() - reader.rest().size();
}

void Control::advance(std::string_view state, const Cube& cube, const Cube& given, bool lends,
                      Writer& next) const {
  const auto has = [&](Clock variable) -> std::uint64_t { return cube[variable] == ticks ? 1 : 0; };
  Reader reader(state);
  for (const Part& part : parts_) {
    const std::uint64_t count = reader.count();
    if (part.is_active && has(*part.is_active) == 0) {
      next.count(0);
    } else if (const auto* kills = std::get_if<Kills>(part.constraint)) {
      next.count(count | has(kills->killer));
    } else if (const auto* precedes = std::get_if<Precedes>(part.constraint)) {
      next.count(count + has(precedes->first) + (part.loan ? has(*part.loan) : 0) - has(precedes->second));
    } else if (const auto* filter = std::get_if<Filter>(part.constraint)) {
      next.count(has(filter->source) != 0 ? next_position(*filter, count) : count);
    } else if (const auto* delay = std::get_if<CountedDelay>(part.constraint)) {
      count_down(*delay, count, has(delay->source) != 0, has(delay->counter) != 0, reader, next);
    } else if (const auto* sustained = std::get_if<Sustained>(part.constraint)) {
      const bool may_close = count != 0 || sustained->is_immediate;
      next.count(may_close && has(sustained->end) != 0 ? 0 : count | has(sustained->start));
    } else {
      const Clocks& awaited = std::get<Await>(*part.constraint).awaited;
      std::uint64_t seen = count;
      for (std::size_t i = 0; i < awaited.size(); ++i) seen |= has(awaited[i]) << i;
      next.count(seen + 1 == std::uint64_t{1} << awaited.size() ? 0 : seen);
    }
  }
  for (const Loan& loan : loans_) {
    const bool has_room = lends && has(loan.clock) == 0 && given[loan.clock] != is_absent;
    next.count(reader.count() - has(loan.variable) + (has_room ? 1 : 0));
  }
}

std::string Control::projected(std::string_view state, const Control& fewer) const {
  std::string kept;
  Reader reader(state);
  for (const Part& part : parts_) {
    const std::string_view before = reader.rest();
    for (std::uint64_t left = reader.count();
         left > 0 && std::holds_alternative<CountedDelay>(*part.constraint); --left)
      reader.count();
    if (std::ranges::count(fewer.parts_, part.constraint, &Part::constraint) > 0)
      kept += before.substr(0, before.size() - reader.rest().size());
  }
  return kept;
}

bool Control::is_dead(const Cube& cube, Clock clock) const {
  return std::ranges::any_of(parts_, [&](const Part& part) {
    const auto* kills = std::get_if<Kills>(part.constraint);
    return kills != nullptr && kills->victim == clock &&
           (cube[part.flag] == ticks || cube[kills->killer] == ticks);
  });
}

}  // namespace assay::tesl
