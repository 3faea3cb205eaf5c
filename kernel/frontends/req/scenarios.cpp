#include "kernel/frontends/req/scenarios.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernel/frontends/req/grammar.h"
#include "kernel/frontends/req/timing.h"
#include "kernel/support/spelling.h"
#include "kernel/support/syntax/lexer.h"

namespace assay::req {
namespace {

using Event = frontends::InstrumentedModel::Event;
using ir::ExprId;
using VariableKind = ast::Variable::Kind;

constexpr std::string_view environment = "environment";
constexpr std::string_view whole_system = "system";

/// Lowers the events of one chart in order. An event is *matched* in a tick if it ends there, and the
/// previous event was matched at a time that fits its bounds. A *stimulus* is a message from the environment,
/// which a test can send by setting an input.
class ScenarioLowering {
 public:
  explicit ScenarioLowering(const LoweringContext& context)
      : context_(context), pool_(context.pool()), recorder_(*context.recorder) {}

  Event lower_event(const ast::Event& written) {
    Event event{.span = written.span};
    if (written.timing.source) event.timing = to_single_line(written.timing, grammar());
    if (written.after) event.window.earliest = std::ceil(ticks_of(*written.after, context_));
    if (written.within) event.window.latest = std::floor(ticks_of(*written.within, context_));
    if (written.duration)
      event.duration = static_cast<std::uint32_t>(std::ceil(ticks_of(*written.duration, context_)));
    if (written.is_message()) {
      describe_message(written, event);
    } else {
      event.text = to_single_line(written.value->span, grammar());
      event.holds = lower_condition(*written.value, context_);
    }
    if (event.window.earliest > event.window.latest) reject(written.timing, "no tick is within these bounds");
    const logic::Window since{event.window.earliest + event.duration, event.window.latest + event.duration};
    context_.workspace().check_variable_limit(since.earliest, written.span);

    // A past-time condition tracks all possible matches of the chart at once.
    const ExprId has_lasted = recorder_.has_held(event.holds, event.duration, written.span);
    const ExprId is_due = recorder_.once(matched_.value_or(pool_.negation(has_begun())), since, written.span);
    matched_ = event.is_matched = pool_.both(is_due, pool_.both(has_lasted, event.holds));
    return event;
  }

 private:
  /// Returns the condition that is false only in state 0.
  ExprId has_begun() { return recorder_.has_held(pool_.boolean(true), 1, {}); }

  /// Returns the instance with this name, or null for the environment.
  InstanceScope* lifeline(const Span& name) const {
    InstanceScope* found = nullptr;
    std::vector<std::string> known{std::string(environment), std::string(whole_system)};
    context_.scope->for_each_instance([&](InstanceScope& scope) {
      known.push_back(scope.prefix().substr(0, scope.prefix().size() - 1));
      if (known.back() == name.text()) found = &scope;
    });
    if (found != nullptr || name.text() == environment) return found;
    if (name.text() == whole_system) return context_.scope;
    reject(name, fmt::format("unknown instance '{}'", name.text()), did_you_mean(name.text(), known));
  }

  /// Returns the port or input that is connected to this port, or null if there is none.
  static const VariableSymbol* connected_source(const VariableSymbol* port) {
    InstanceScope* wired_in = port->kind() == VariableKind::OutPort ? port->owner : port->owner->parent();
    if (wired_in == nullptr) return nullptr;
    for (const ast::Connection& connection : wired_in->syntax().connections) {
      if (std::get_if<VariableSymbol>(wired_in->find(connection.to.text())) == port)
        return &wired_in->variable(connection.from);
    }
    return nullptr;
  }

  /// Returns the out port or the input that sends the message. The message may use the name at either end.
  const VariableSymbol& source_of(const ast::Event& message) const {
    const InstanceScope* from = lifeline(message.from);
    InstanceScope* to = lifeline(message.to);
    const bool is_outside = to == nullptr || to == context_.scope;
    std::vector<std::string> known;
    std::vector<const VariableSymbol*> ends;
    const auto gather = [&](InstanceScope& scope) {
      std::ranges::copy(scope.variables(), std::back_inserter(ends));
    };
    is_outside ? context_.scope->for_each_instance(gather) : gather(*to);
    for (const VariableSymbol* end : ends) {
      if (!is_outside && end->kind() != VariableKind::InPort) continue;
      std::set<const VariableSymbol*> visited;  // Invalid connections may form a cycle.
      for (const VariableSymbol* source = end; source != nullptr && visited.insert(source).second;
           source = is_outside ? nullptr : connected_source(source)) {
        const bool is_input = source->kind() == VariableKind::Input ||
                              (source->kind() == VariableKind::InPort && source->owner->is_isolated());
        if (from == nullptr ? !is_input : source->kind() != VariableKind::OutPort || source->owner != from)
          continue;
        for (const VariableSymbol* named : {source, end}) {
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
    const VariableSymbol& source = source_of(written);
    ir::Model& model = context_.model();
    event.from = written.from.text();
    event.to = written.to.text();
    event.text = to_single_line(written.port.through(written.span), grammar());
    event.holds = source.present ? model.read(*source.present) : has_begun();
    // A repeated source must wait at least one tick, or else a single message would match both events.
    if (!sources_.insert(&source).second) event.window.earliest = std::max(event.window.earliest, 1.0);
    const bool is_stimulus = source.kind() != VariableKind::OutPort;
    if (is_stimulus && source.present) event.stimulus.emplace_back(*source.present, 1);
    if (!written.value) return;

    const TypedTerm wanted =
        convert(pool_, lower(*written.value, is_stimulus ? context_.for_constants() : context_), source.type);
    for (std::uint32_t i = 0; i < source.variables.size; ++i) {
      const ir::VarId id = source.variables[i];
      event.holds =
          pool_.both(event.holds, pool_.binary(ir::BinaryOp::Equal, model.read(id), wanted.values[i]));
      if (const auto known = pool_.constant_value(wanted.values[i]);
          known && !model[id].range.contains(*known))
        reject(wanted.span, fmt::format("this is outside the range of '{}'", model[id].name));
      if (is_stimulus) event.stimulus.emplace_back(id, value_of(wanted.values[i], wanted.span, pool_));
    }
  }

  const LoweringContext& context_;
  ir::ExprPool& pool_;
  HistoryRecorder& recorder_;
  std::optional<ExprId> matched_;
  std::set<const VariableSymbol*> sources_;
};

/// Returns the formula that these events follow in order. It is evaluated at the start of the previous event,
/// which lasts `previous_duration` ticks.
logic::Formula remaining_events_formula(std::span<const Event> events, double previous_duration,
                                        ir::ExprPool& pool) {
  const Event& event = events.front();
  logic::Formula here = logic::atom(event.holds, event.span);
  if (event.duration > 0) here = always(pool, here, {0, static_cast<double>(event.duration)});
  if (events.size() > 1) here = here && remaining_events_formula(events.subspan(1), event.duration, pool);
  return eventually(pool, here,
                    {event.window.earliest + previous_duration, event.window.latest + previous_duration});
}

/// Returns the formula that the run matches the whole chart. A horizon (the step at which a simulation ends
/// unbounded operators) must not shorten the deadlines after the last unbounded wait, so those become bounds
/// of the formula.
logic::Formula whole_chart_formula(std::span<const Event> events, ir::ExprPool& pool) {
  const auto is_matched = [](const Event& event) { return logic::atom(event.is_matched, event.span); };
  std::size_t bounded_from = events.size();
  double longest = 0;
  for (; bounded_from > 0 && events[bounded_from - 1].window.latest != ir::infinity; --bounded_from)
    longest += events[bounded_from - 1].window.latest + events[bounded_from - 1].duration;
  if (bounded_from == 0) return eventually(pool, is_matched(events.back()), {.implied_bound = longest});
  const Event& awaited = events[bounded_from - 1];
  if (bounded_from == events.size()) return eventually(pool, is_matched(awaited));
  return eventually(pool,
                    is_matched(awaited) && remaining_events_formula(events.subspan(bounded_from), 0, pool));
}

}  // namespace

std::vector<Event> lower_events(const ast::Scenario& scenario, const LoweringContext& context) {
  ScenarioLowering chart(context);
  Diagnostics errors;
  std::vector<Event> events;
  for (const ast::Event& written : scenario.events)
    errors.attempt([&] { events.push_back(chart.lower_event(written)); });
  errors.throw_if_any();
  return events;
}

logic::Query scenario_query(const std::vector<Event>& events, std::size_t premise_count, ir::ExprPool& pool) {
  if (premise_count == 0) return {whole_chart_formula(events, pool)};
  const Event& last = events[premise_count - 1];
  const logic::Formula rest = remaining_events_formula(std::span(events).subspan(premise_count), 0, pool);
  return {always(pool, !logic::atom(last.is_matched, last.span) || rest), {}, last.is_matched};
}

}  // namespace assay::req
