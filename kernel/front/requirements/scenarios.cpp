#include "kernel/front/requirements/scenarios.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/base/spelling.h"
#include "kernel/front/requirements/grammar.h"
#include "kernel/front/requirements/timing.h"
#include "kernel/syntax/lexer.h"

namespace assay::requirements {
namespace {

using Event = front::Anatomy::Event;
using ir::ExprId;
using Kind = ast::Variable::Kind;

constexpr std::string_view environment = "environment";
constexpr std::string_view whole_system = "system";

class ChartLowering {
 public:
  explicit ChartLowering(const Place& place)
      : place_(place), pool_(place.pool()), recorder_(*place.recorder) {}

  Event next(const ast::Event& written) {
    Event event{.span = written.span};
    if (written.timing.source) event.timing = on_one_line(written.timing, grammar());
    if (written.after) event.window.earliest = std::ceil(ticks_of(*written.after, place_));
    if (written.within) event.window.latest = std::floor(ticks_of(*written.within, place_));
    if (written.lasting)
      event.lasts = static_cast<std::uint32_t>(std::ceil(ticks_of(*written.lasting, place_)));
    if (written.is_message()) {
      describe_message(written, event);
    } else {
      event.text = on_one_line(written.value->span, grammar());
      event.holds = lower_condition(*written.value, place_);
    }
    if (event.window.earliest > event.window.latest) reject(written.timing, "no tick is within these bounds");
    const logic::Window since{event.window.earliest + event.lasts, event.window.latest + event.lasts};
    place_.workspace().reserve_variables(since.earliest, written.span);

    // A past-time condition tracks all possible matches of the chart at once.
    const ExprId has_lasted = recorder_.has_held(event.holds, event.lasts, written.span);
    const ExprId is_due = recorder_.once(matched_.value_or(pool_.negation(has_begun())), since, written.span);
    matched_ = event.is_matched = pool_.both(is_due, pool_.both(has_lasted, event.holds));
    return event;
  }

 private:
  ExprId has_begun() { return recorder_.has_held(pool_.boolean(true), 1, {}); }

  /// Returns the instance with this name, or null for the environment.
  Scope* lifeline(const Span& name) const {
    Scope* found = nullptr;
    std::vector<std::string> known{std::string(environment), std::string(whole_system)};
    place_.scope->for_each_instance([&](Scope& scope) {
      known.push_back(scope.prefix().substr(0, scope.prefix().size() - 1));
      if (known.back() == name.text()) found = &scope;
    });
    if (found != nullptr || name.text() == environment) return found;
    if (name.text() == whole_system) return place_.scope;
    reject(name, fmt::format("unknown instance '{}'", name.text()), did_you_mean(name.text(), known));
  }

  /// Returns the port or input that is connected to this port, or null if there is none.
  static const Store* origin_of(const Store* port) {
    Scope* wired_in = port->kind() == Kind::OutPort ? port->owner : port->owner->parent();
    if (wired_in == nullptr) return nullptr;
    for (const ast::Connection& connection : wired_in->syntax().connections) {
      if (std::get_if<Store>(wired_in->find(connection.to.text())) == port)
        return &wired_in->store(connection.from);
    }
    return nullptr;
  }

  /// Returns the out port or the input that sends the message. The message may use the name at either end.
  const Store& source_of(const ast::Event& message) const {
    const Scope* from = lifeline(message.from);
    Scope* to = lifeline(message.to);
    const bool is_outside = to == nullptr || to == place_.scope;
    std::vector<std::string> known;
    std::vector<const Store*> ends;
    const auto gather = [&](Scope& scope) { std::ranges::copy(scope.stores(), std::back_inserter(ends)); };
    is_outside ? place_.scope->for_each_instance(gather) : gather(*to);
    for (const Store* end : ends) {
      if (!is_outside && end->kind() != Kind::InPort) continue;
      std::set<const Store*> passed;  // Invalid connections may form a cycle.
      for (const Store* source = end; source != nullptr && passed.insert(source).second;
           source = is_outside ? nullptr : origin_of(source)) {
        const bool is_input =
            source->kind() == Kind::Input || (source->kind() == Kind::InPort && source->owner->is_isolated());
        if (from == nullptr ? !is_input : source->kind() != Kind::OutPort || source->owner != from) continue;
        for (const Store* named : {source, end}) {
          if (known.emplace_back(named->syntax->name.text()) == message.port.text()) return *source;
        }
      }
    }
    reject(message.port,
           fmt::format("'{}' sends no '{}' to '{}'", message.from.text(), message.port.text(),
                       message.to.text()),
           known.empty() ? "nothing connects them" : did_you_mean(message.port.text(), known));
  }

  void describe_message(const ast::Event& written, Event& event) {
    const Store& source = source_of(written);
    ir::Model& model = place_.model();
    event.from = written.from.text();
    event.to = written.to.text();
    event.text = on_one_line(written.port.through(written.span), grammar());
    event.holds = source.present ? model.read(*source.present) : has_begun();
    // A repeated source must wait at least one tick, or else a single message would match both events.
    if (!sources_.insert(&source).second) event.window.earliest = std::max(event.window.earliest, 1.0);
    const bool is_played = source.kind() != Kind::OutPort;
    if (is_played && source.present) event.stimulus.emplace_back(*source.present, 1);
    if (!written.value) return;

    const Term wanted =
        convert(pool_, lower(*written.value, is_played ? place_.for_constants() : place_), source.type);
    for (std::uint32_t i = 0; i < source.variables.size; ++i) {
      const ir::VarId id = source.variables[i];
      event.holds =
          pool_.both(event.holds, pool_.binary(ir::BinaryOp::Equal, model.read(id), wanted.values[i]));
      if (const auto known = pool_.constant_value(wanted.values[i]);
          known && !model[id].range.contains(*known))
        reject(wanted.span, fmt::format("this is outside the range of '{}'", model[id].name));
      if (is_played) event.stimulus.emplace_back(id, value_of(wanted.values[i], wanted.span, pool_));
    }
  }

  const Place& place_;
  ir::ExprPool& pool_;
  Recorder& recorder_;
  std::optional<ExprId> matched_;
  std::set<const Store*> sources_;
};

/// Returns the formula that these events follow in order. It is evaluated at the start of the previous event,
/// which lasts `previous_duration` ticks.
logic::Formula follows(std::span<const Event> events, double lasted, ir::ExprPool& pool) {
  const Event& event = events.front();
  logic::Formula here = logic::atom(event.holds, event.span);
  if (event.lasts > 0) here = always(pool, here, {0, static_cast<double>(event.lasts)});
  if (events.size() > 1) here = here && follows(events.subspan(1), event.lasts, pool);
  return eventually(pool, here, {event.window.earliest + lasted, event.window.latest + lasted});
}

/// Returns the formula that the run matches the whole chart. A horizon must not shorten the deadlines after
/// the last unbounded wait, so those become bounds of the formula.
logic::Formula occurs(std::span<const Event> events, ir::ExprPool& pool) {
  const auto is_matched = [](const Event& event) { return logic::atom(event.is_matched, event.span); };
  std::size_t bounded_from = events.size();
  double longest = 0;
  for (; bounded_from > 0 && events[bounded_from - 1].window.latest != ir::infinity; --bounded_from)
    longest += events[bounded_from - 1].window.latest + events[bounded_from - 1].lasts;
  if (bounded_from == 0) return eventually(pool, is_matched(events.back()), {.implied_bound = longest});
  const Event& awaited = events[bounded_from - 1];
  if (bounded_from == events.size()) return eventually(pool, is_matched(awaited));
  return eventually(pool, is_matched(awaited) && follows(events.subspan(bounded_from), 0, pool));
}

}  // namespace

std::vector<Event> lower_events(const ast::Scenario& scenario, const Place& place) {
  ChartLowering chart(place);
  Diagnostics errors;
  std::vector<Event> events;
  for (const ast::Event& written : scenario.events)
    errors.attempt([&] { events.push_back(chart.next(written)); });
  errors.throw_if_any();
  return events;
}

logic::Query query_of(const std::vector<Event>& events, std::size_t premises, ir::ExprPool& pool) {
  if (premises == 0) return {occurs(events, pool)};
  const Event& last = events[premises - 1];
  const logic::Formula rest = follows(std::span(events).subspan(premises), 0, pool);
  return {always(pool, !logic::atom(last.is_matched, last.span) || rest), {}, last.is_matched};
}

}  // namespace assay::requirements
