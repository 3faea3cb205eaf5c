#include "kernel/tesl/timing.h"

#include <algorithm>

#include "kernel/base/insertion_sort.h"
#include "kernel/tesl/stop.h"

namespace assay::tesl {
namespace {

using Kind = Zone::Bound::Kind;

Zone::Bound at_most(const Group& group, const Rational& most, bool is_strict = false) {
  if (!group.is_integer) return {most, is_strict ? Kind::Below : Kind::AtMost};
  return {is_strict && most.is_whole() ? most - 1 : most.floor(), Kind::AtMost};
}

/// Calls `visit` on the constant and on each coefficient of the forms.
template <class Forms, class Visit>
void for_each_ball(Forms& memory, const Visit& visit) {
  for (auto& form : memory) {
    visit(form.constant);
    for (auto& term : form.terms) visit(term.second);
  }
}

bool has_known_date(const Model& model, const Owed& tick, GroupId island) {
  return model.debts[tick.debt].group == island && tick.point == Zone::origin;
}

}  // namespace

Timing Timing::initial(const Model& model) { return {.zones = std::vector<Zone>(model.islands.size())}; }

Timing Timing::read(const Model& model, Reader& reader) {
  Timing timing;
  timing.owed.resize(reader.count());
  for (Owed& tick : timing.owed) tick = {reader.index(), reader.index(), reader.number()};
  timing.zones.reserve(model.islands.size());
  while (timing.zones.size() < model.islands.size()) timing.zones.push_back(Zone::read(reader));
  if (reader.is_done()) return timing;
  timing.is_doubtful = reader.count() != 0;
  timing.memory.resize(reader.count());
  for (Form& form : timing.memory) {
    form.constant = reader.number();
    form.terms.resize(reader.count());
    for (auto& term : form.terms) term = {reader.count(), reader.number()};
  }
  timing.residue = reader.text();
  timing.births.resize(reader.count());
  for (std::vector<std::uint64_t>& instants : timing.births) {
    instants.resize(reader.count());
    for (std::uint64_t& instant : instants) instant = reader.count();
  }
  if (reader.is_done()) return timing;
  for_each_ball(timing.memory, [&](Ball& ball) { ball.radius = reader.real(); });
  while (!reader.is_done()) timing.date_errors.push_back(reader.real());
  return timing;
}

void Timing::write(Writer& writer) const {
  writer.count(owed.size());
  for (const Owed& tick : owed) writer.count(tick.debt).count(tick.point).number(tick.offset);
  for (const Zone& zone : zones) zone.write(writer);
  if (memory.empty() && residue.empty() && !is_doubtful && date_errors.empty()) return;
  writer.count(is_doubtful ? 1 : 0).count(memory.size());
  for (const Form& form : memory) {
    writer.number(form.constant.value).count(form.terms.size());
    for (const auto& [symbol, multiple] : form.terms) writer.count(symbol).number(multiple.value);
  }
  writer.text(residue).count(births.size());
  for (const std::vector<std::uint64_t>& instants : births) {
    writer.count(instants.size());
    for (const std::uint64_t instant : instants) writer.count(instant);
  }
  if (date_errors.empty() && std::ranges::all_of(memory, &Form::is_exact)) return;
  for_each_ball(memory, [&](const Ball& ball) { writer.real(ball.radius); });
  for (const double error : date_errors) writer.real(error);
}

bool Timing::is_finished(const Model& model) const {
  return std::ranges::all_of(owed,
                             [&](const Owed& tick) { return model.debts[tick.debt].reset.has_value(); });
}

bool Timing::begin_instant(const Model& model, const Rules& rules) {
  report_work(1 + owed.size() + zones.size());
  for (auto [due, end] = model.sporadics.equal_range(rules.instant); due != end; ++due)
    owed.push_back({due->second.debt, Zone::origin, due->second.offset, 0, due->second.offset});
  for (std::size_t i = 0; i < zones.size(); ++i) {
    if (model.scales.groups[model.islands[i]].never_decreases) {
      zones[i].let_time_pass();
    } else {
      zones[i].forget_now();
    }
    if (date_error(model, model.islands[i]) != 0) merge_next_dates(model, model.islands[i], rules);
  }
  return !model.scales.is_impossible && std::ranges::all_of(owed, [&](const Owed& tick) {
    const std::optional<GroupId>& group = model.debts[tick.debt].group;
    return !group || !model.scales.groups[*group].never_decreases ||
           bound_now(model, *group, tick.point, tick.offset);
  });
}

/// Merges pending dates that differ from the earliest one only by rounding. They may be equal, and time must
/// then be able to reach both at once.
void Timing::merge_next_dates(const Model& model, GroupId island, const Rules& rules) {
  const Owed* first = nullptr;
  for (const Owed& tick : owed) {
    if (has_known_date(model, tick, island) && (first == nullptr || tick.offset < first->offset))
      first = &tick;
  }
  if (first == nullptr) return;
  for (Owed& tick : owed) {
    if (&tick != first && has_known_date(model, tick, island) &&
        tolerates({tick.offset - first->offset, 2 * date_error(model, island)}, rules))
      tick.offset = first->offset;
  }
}

bool Timing::tolerates(const Ball& discrepancy, const Rules& rules) {
  if (discrepancy.value.is_zero() && (discrepancy.is_exact() || rules.is_observed)) return true;
  if (!discrepancy.may_be_zero()) return false;
  // Radii can grow from instant to instant until they admit any value. So only a discrepancy that is tiny
  // relative to an observed tag counts as agreement.
  const auto dwarfs_it = [&](const auto& given) {
    return discrepancy.size() <= 1e-9 * Ball{given.second}.size();
  };
  is_doubtful = is_doubtful || !rules.is_observed || std::ranges::none_of(rules.scenario.tags, dwarfs_it);
  return true;
}

bool Timing::fix_date(const Model& model, GroupId island, const Ball& date, const Rules& rules) {
  const double error = date.radius + date_error(model, island);
  if (error == 0) return fix_now(model, island, Zone::origin, date.value);
  date_errors.resize(zones.size());
  date_errors[model.zone_of[island]] = std::max(date_error(model, island), date.radius);

  const auto is_near = [&](const Rational& other) { return Ball{other - date.value, error}.may_be_zero(); };
  Rational chosen = date.value;
  if (model.scales.groups[island].is_integer) chosen = (chosen + Rational{1} / 2).floor();
  for (const Owed& tick : owed) {
    if (rules.is_observed && has_known_date(model, tick, island) && is_near(tick.offset))
      chosen = tick.offset;
  }
  const Zone& zone = zones[model.zone_of[island]];
  bool is_marginal = model.scales.groups[island].is_integer;
  if (const Zone::Bound& latest = zone.bound(Zone::now, Zone::origin); latest.kind != Kind::None) {
    chosen = std::min(chosen, latest.value);
    is_marginal = is_marginal || is_near(latest.value);
  }
  if (const Zone::Bound& earliest = zone.bound(Zone::origin, Zone::now); earliest.kind != Kind::None) {
    chosen = std::max(chosen, -earliest.value);
    is_marginal = is_marginal || is_near(-earliest.value);
  }
  // A date that is well inside its bounds fits, however it was rounded.
  const bool surely_fits = !is_marginal && chosen == date.value;
  return (surely_fits || tolerates({chosen - date.value, error}, rules)) &&
         fix_now(model, island, Zone::origin, chosen);
}

bool Timing::bound_now(const Model& model, GroupId island, std::uint32_t point, const Rational& most,
                       bool is_strict) {
  return zones[model.zone_of[island]].constrain(Zone::now, point,
                                                at_most(model.scales.groups[island], most, is_strict));
}

bool Timing::fix_now(const Model& model, GroupId island, std::uint32_t point, const Rational& distance) {
  return bound_now(model, island, point, distance) &&
         zones[model.zone_of[island]].constrain(point, Zone::now,
                                                at_most(model.scales.groups[island], -distance));
}

bool Timing::may_be_due(const Model& model, const Owed& tick) const {
  const std::optional<GroupId>& group = model.debts[tick.debt].group;
  return !group || zones[model.zone_of[*group]].admits(tick.point, Zone::now, {-tick.offset, Kind::AtMost});
}

void Timing::tidy(const Model& model, std::uint64_t instant) {
  const auto place_of = [](const Owed& tick) { return std::tie(tick.debt, tick.point, tick.offset); };
  insertion_sort(owed, &Owed::debt);
  std::vector<Zone::Point> points;
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const Group& group = model.scales.groups[model.islands[i]];
    points.assign({{group.needs_origin ? std::optional(Zone::origin) : std::nullopt}, {Zone::now}});
    report_work(1 + owed.size() / 16);
    const auto give_point = [&](Owed& tick) {
      report_work(1 + points.size() / 4);
      for (std::uint32_t point = 0; point < points.size(); ++point) {
        const auto distance = point != Zone::now && points[point].old
                                  ? zones[i].distance(tick.point, *points[point].old)
                                  : std::nullopt;
        if (!distance) continue;
        tick.offset = tick.offset + *distance - points[point].shift;
        tick.point = point;
        return;
      }
      // A point of an integer island must stay an integer. A point that the residual formula knows by its
      // instant must not move.
      Zone::Point own{tick.point, group.is_integer ? tick.offset.floor() : tick.offset};
      if (group.is_in_equations) own.shift = 0;
      tick.offset = tick.offset - own.shift;
      tick.point = points[Zone::origin].old ? static_cast<std::uint32_t>(points.size()) : Zone::origin;
      (tick.point == Zone::origin ? points.front() : points.emplace_back()) = std::move(own);
    };
    for (Owed& tick : owed) {
      if (model.debts[tick.debt].group == model.islands[i]) give_point(tick);
    }
    zones[i] = zones[i].of(points);
    if (births.empty()) continue;
    std::vector<std::uint64_t> born;
    born.reserve(points.size());
    for (const Zone::Point& point : points)
      born.push_back(point.old == Zone::now ? instant : births[i][point.old.value_or(Zone::origin)]);
    births[i] = std::move(born);
  }
  insertion_sort(owed, place_of);

  owed.erase(std::ranges::unique(owed, {}, place_of).begin(), owed.end());
}

}  // namespace assay::tesl
