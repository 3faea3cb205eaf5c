#include "kernel/tesl/timing_state.h"

#include <algorithm>
#include <utility>

#include "kernel/support/insertion_sort.h"
#include "kernel/tesl/cancellation.h"

namespace assay::tesl {
namespace {

using BoundKind = Zone::Bound::Kind;

Zone::Bound at_most(const TagGroup& group, const Rational& limit, bool is_strict = false) {
  if (!group.is_integer) return {limit, is_strict ? BoundKind::Strict : BoundKind::NonStrict};
  return {is_strict && limit.is_integer() ? limit - 1 : limit.floor(), BoundKind::NonStrict};
}

/// Calls `visit` on the constant and on each coefficient of the forms.
template <class Forms, class Visit>
void for_each_ball(Forms& forms, const Visit& visit) {
  for (auto& form : forms) {
    visit(form.constant);
    for (auto& term : form.terms) visit(term.second);
  }
}

bool has_known_date(const TeslModel& model, const PendingTick& tick, TagGroupId island) {
  return model.tick_kinds[tick.kind].group == island && tick.point == Zone::origin;
}

/// A stable sort. The ticks are nearly sorted, except when a list of sporadic dates has just been added.
template <class Key>
void sort_ticks(std::vector<PendingTick>& ticks, const Key& key) {
  constexpr std::size_t max_insertion_sorted = 64;
  if (ticks.size() <= max_insertion_sorted) {
    insertion_sort(ticks, key);
  } else if (!std::ranges::is_sorted(ticks, {}, key)) {
    std::vector<PendingTick*> order;
    order.reserve(ticks.size());
    for (PendingTick& tick : ticks) order.push_back(&tick);
    std::ranges::sort(order, {}, [&](PendingTick* tick) { return std::pair(std::invoke(key, *tick), tick); });
    std::vector<PendingTick> sorted;
    sorted.reserve(ticks.size());
    for (PendingTick* tick : order) sorted.push_back(std::move(*tick));
    ticks = std::move(sorted);
  }
}

}  // namespace

PendingTick next_in_queue(const TeslModel& model, const PendingTick& tick) {
  const std::vector<Rational>& dates = model.date_queues.at(tick.kind);
  const std::size_t next = dates.size() - tick.later_dates;
  return {tick.kind, tick.point,  tick.offset + (dates.at(next) - dates.at(next - 1)),
          0,         dates[next], tick.later_dates - 1};
}

void TimingState::omit_later_dates(const TeslModel& model) {
  std::vector<PendingTick> listed;
  for (PendingTick& tick : pending) {
    if (!listed.empty() && listed.back().kind == tick.kind && model.date_queues.contains(tick.kind)) {
      ++listed.back().later_dates;
    } else {
      listed.push_back(std::move(tick));
    }
  }
  pending = std::move(listed);
}

void TimingState::restore_later_dates(const TeslModel& model) {
  if (std::ranges::all_of(pending, [](const PendingTick& tick) { return tick.later_dates == 0; })) return;
  for (PendingTick tick : std::exchange(pending, {})) {
    for (; tick.later_dates > 0; tick = next_in_queue(model, tick))
      pending.emplace_back(tick).later_dates = 0;
    pending.push_back(tick);
  }
}

TimingState TimingState::initial(const TeslModel& model) {
  return {.zones = std::vector<Zone>(model.islands.size())};
}

TimingState TimingState::read(const TeslModel& model, VarintReader& reader) {
  TimingState timing;
  timing.pending.resize(reader.varint());
  for (PendingTick& tick : timing.pending) {
    const std::uint32_t kind = reader.index();
    const std::uint64_t packed = reader.varint();
    tick = {.kind = kind,
            .point = static_cast<std::uint32_t>(packed),
            .offset = reader.rational(),
            .later_dates = static_cast<std::uint32_t>(packed >> 32U)};
  }
  timing.zones.reserve(model.islands.size());
  while (timing.zones.size() < model.islands.size()) timing.zones.push_back(Zone::read(reader));
  if (reader.at_end()) return timing;
  timing.is_uncertain = reader.varint() != 0;
  timing.past_equations.resize(reader.varint());
  for (LinearForm& form : timing.past_equations) {
    form.constant = reader.rational();
    form.terms.resize(reader.varint());
    for (auto& term : form.terms) term = {reader.varint(), reader.rational()};
  }
  timing.residual = reader.text();
  timing.point_instants.resize(reader.varint());
  for (std::vector<std::uint64_t>& instants : timing.point_instants) {
    instants.resize(reader.varint());
    for (std::uint64_t& instant : instants) instant = reader.varint();
  }
  if (reader.at_end()) return timing;
  for_each_ball(timing.past_equations, [&](Ball& ball) { ball.radius = reader.real(); });
  while (!reader.at_end()) timing.date_errors.push_back(reader.real());
  return timing;
}

void TimingState::write(VarintWriter& writer) const {
  writer.varint(pending.size());
  for (const PendingTick& tick : pending)
    writer.varint(tick.kind)
        .varint(std::uint64_t{tick.later_dates} << 32U | tick.point)
        .rational(tick.offset);
  for (const Zone& zone : zones) zone.write(writer);
  if (past_equations.empty() && residual.empty() && !is_uncertain && date_errors.empty()) return;
  writer.varint(is_uncertain ? 1 : 0).varint(past_equations.size());
  for (const LinearForm& form : past_equations) {
    writer.rational(form.constant.value).varint(form.terms.size());
    for (const auto& [symbol, coefficient] : form.terms) writer.varint(symbol).rational(coefficient.value);
  }
  writer.text(residual).varint(point_instants.size());
  for (const std::vector<std::uint64_t>& instants : point_instants) {
    writer.varint(instants.size());
    for (const std::uint64_t instant : instants) writer.varint(instant);
  }
  if (date_errors.empty() && std::ranges::all_of(past_equations, &LinearForm::is_exact)) return;
  for_each_ball(past_equations, [&](const Ball& ball) { writer.real(ball.radius); });
  for (const double error : date_errors) writer.real(error);
}

bool TimingState::is_finished(const TeslModel& model) const {
  return std::ranges::all_of(
      pending, [&](const PendingTick& tick) { return model.tick_kinds[tick.kind].reset.has_value(); });
}

bool TimingState::begin_instant(const TeslModel& model, const InstantRules& rules) {
  report_work(1 + pending.size() + zones.size());
  for (auto [due, end] = model.sporadics.equal_range(rules.instant); due != end; ++due)
    pending.push_back({due->second.kind, Zone::origin, due->second.offset, 0, due->second.offset});
  for (std::size_t i = 0; i < zones.size(); ++i) {
    if (model.tag_layout.groups[model.islands[i]].never_decreases) {
      zones[i].let_time_pass();
    } else {
      zones[i].forget_now();
    }
    if (date_error(model, model.islands[i]) != 0) merge_next_dates(model, model.islands[i], rules);
  }
  return !model.tag_layout.is_unsatisfiable && std::ranges::all_of(pending, [&](const PendingTick& tick) {
    const std::optional<TagGroupId>& group = model.tick_kinds[tick.kind].group;
    return !group || !model.tag_layout.groups[*group].never_decreases ||
           bound_now(model, *group, tick.point, tick.offset);
  });
}

/// Merges pending dates that differ from the earliest one only by rounding. They may be equal, and time must
/// then be able to reach both at once.
void TimingState::merge_next_dates(const TeslModel& model, TagGroupId island, const InstantRules& rules) {
  const PendingTick* first = nullptr;
  for (const PendingTick& tick : pending) {
    if (has_known_date(model, tick, island) && (first == nullptr || tick.offset < first->offset))
      first = &tick;
  }
  if (first == nullptr) return;
  for (PendingTick& tick : pending) {
    if (&tick != first && has_known_date(model, tick, island) &&
        accept_as_zero({tick.offset - first->offset, 2 * date_error(model, island)}, rules))
      tick.offset = first->offset;
  }
}

bool TimingState::accept_as_zero(const Ball& discrepancy, const InstantRules& rules) {
  if (discrepancy.value.is_zero() && (discrepancy.is_exact() || rules.is_from_trace)) return true;
  if (!discrepancy.may_be_zero()) return false;
  // Radii can grow from instant to instant until they admit any value. So only a discrepancy that is tiny
  // relative to an observed tag counts as agreement.
  const auto is_negligible_beside = [&](const auto& given) {
    return discrepancy.magnitude() <= 1e-9 * Ball{given.second}.magnitude();
  };
  is_uncertain =
      is_uncertain || !rules.is_from_trace || std::ranges::none_of(rules.scenario.tags, is_negligible_beside);
  return true;
}

bool TimingState::fix_date(const TeslModel& model, TagGroupId island, const Ball& date,
                           const InstantRules& rules) {
  const double error = date.radius + date_error(model, island);
  if (error == 0) return fix_now(model, island, Zone::origin, date.value);
  date_errors.resize(zones.size());
  date_errors[model.zone_of[island]] = std::max(date_error(model, island), date.radius);

  const auto is_near = [&](const Rational& other) { return Ball{other - date.value, error}.may_be_zero(); };
  Rational chosen = date.value;
  if (model.tag_layout.groups[island].is_integer) chosen = (chosen + Rational{1} / 2).floor();
  for (const PendingTick& tick : pending) {
    if (rules.is_from_trace && has_known_date(model, tick, island) && is_near(tick.offset))
      chosen = tick.offset;
  }
  const Zone& zone = zones[model.zone_of[island]];
  bool is_near_a_bound = model.tag_layout.groups[island].is_integer;
  if (const Zone::Bound& latest = zone.bound(Zone::now, Zone::origin); latest.kind != BoundKind::None) {
    chosen = std::min(chosen, latest.value);
    is_near_a_bound = is_near_a_bound || is_near(latest.value);
  }
  if (const Zone::Bound& earliest = zone.bound(Zone::origin, Zone::now); earliest.kind != BoundKind::None) {
    chosen = std::max(chosen, -earliest.value);
    is_near_a_bound = is_near_a_bound || is_near(-earliest.value);
  }
  // A date that is well inside its bounds fits, however it was rounded.
  const bool surely_fits = !is_near_a_bound && chosen == date.value;
  return (surely_fits || accept_as_zero({chosen - date.value, error}, rules)) &&
         fix_now(model, island, Zone::origin, chosen);
}

bool TimingState::bound_now(const TeslModel& model, TagGroupId island, std::uint32_t point,
                            const Rational& limit, bool is_strict) {
  return zones[model.zone_of[island]].constrain(Zone::now, point,
                                                at_most(model.tag_layout.groups[island], limit, is_strict));
}

bool TimingState::fix_now(const TeslModel& model, TagGroupId island, std::uint32_t point,
                          const Rational& distance) {
  return bound_now(model, island, point, distance) &&
         zones[model.zone_of[island]].constrain(point, Zone::now,
                                                at_most(model.tag_layout.groups[island], -distance));
}

bool TimingState::may_be_due(const TeslModel& model, const PendingTick& tick) const {
  const std::optional<TagGroupId>& group = model.tick_kinds[tick.kind].group;
  return !group || zones[model.zone_of[*group]].is_consistent_with(tick.point, Zone::now,
                                                                   {-tick.offset, BoundKind::NonStrict});
}

void TimingState::normalize(const TeslModel& model, std::uint64_t instant) {
  sort_ticks(pending, &PendingTick::kind);
  std::vector<std::pair<std::uint32_t, PendingTick*>> by_zone;
  by_zone.reserve(pending.size());
  for (PendingTick& tick : pending) {
    const std::optional<TagGroupId>& group = model.tick_kinds[tick.kind].group;
    if (group && model.tag_layout.groups[*group].has_zone) by_zone.emplace_back(model.zone_of[*group], &tick);
  }
  if (zones.size() > 1) std::ranges::sort(by_zone);
  auto next = by_zone.begin();
  std::vector<Zone::Point> points;
  for (std::size_t i = 0; i < zones.size(); ++i) {
    const TagGroup& group = model.tag_layout.groups[model.islands[i]];
    points.assign({{group.needs_origin ? std::optional(Zone::origin) : std::nullopt}, {Zone::now}});
    report_work();
    const auto assign_point = [&](PendingTick& tick) {
      report_work(1 + points.size() / 4);
      for (std::uint32_t point = 0; point < points.size(); ++point) {
        const auto distance = point != Zone::now && points[point].old
                                  ? zones[i].exact_difference(tick.point, *points[point].old)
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
    for (; next != by_zone.end() && next->first == i; ++next) assign_point(*next->second);
    zones[i] = zones[i].remap_points(points);
    if (point_instants.empty()) continue;
    std::vector<std::uint64_t> instants;
    instants.reserve(points.size());
    for (const Zone::Point& point : points)
      instants.push_back(point.old == Zone::now ? instant
                                                : point_instants[i][point.old.value_or(Zone::origin)]);
    point_instants[i] = std::move(instants);
  }
  const auto sort_key = [](const PendingTick& tick) { return std::tie(tick.kind, tick.point, tick.offset); };
  sort_ticks(pending, sort_key);
  pending.erase(std::ranges::unique(pending, {}, sort_key).begin(), pending.end());
}

}  // namespace assay::tesl
