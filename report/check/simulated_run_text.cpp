#include "report/check/simulated_run_text.h"

#include <fmt/format.h>

#include <cmath>

#include "kernel/simulation/trace/csv_writer.h"
#include "kernel/simulation/trace/svg_chart.h"
#include "kernel/support/syntax/json.h"
#include "kernel/support/text.h"
#include "report/text/number_format.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

using smc::SimulatedRun;

/// With more panels, a chart is too tall to read, and some viewers cannot open it.
constexpr std::size_t max_panels = 100;

std::string describe_verdict(const SimulatedRun& simulation, std::size_t property) {
  const simulation::RunVerdict verdict = simulation.replay.outcomes()[property].verdict;
  const bool is_undecided = verdict == simulation::RunVerdict::Undecided;
  const std::optional<double> reward = simulation.replay.reward(property);
  if (reward && is_undecided && simulation.replay.group().members[property].may_be_truncated())
    return fmt::format("undecided, at least {}", *reward);
  if (reward && std::holds_alternative<ir::GuardedCommands>(simulation.model().behaviour))
    return fmt::format("earns {}{}", is_undecided ? "at least " : "", *reward);
  return reward && !is_undecided ? fmt::format("{}", *reward) : std::string(name_of(verdict));
}

std::string describe_step_cap(const smc::RunReplay& replay) {
  return fmt::format("cut off after {}; --max-steps shows more", pluralize(replay.rules().max_steps, "step"));
}

/// Says why the run ended. A script never halts by itself, so the reason is not obvious.
std::string explain_end(const SimulatedRun& simulation) {
  const smc::RunReplay& replay = simulation.replay;
  if (replay.hit_step_cap() && replay.min_length() == replay.last_step())
    return "The run ends before some written bounds do; a --horizon lets it go on as far as they need.\n";
  if (replay.hit_step_cap()) return fmt::format("The run is {}.\n", describe_step_cap(replay));
  if (replay.min_length() && replay.last_step() > replay.min_length()) {
    return fmt::format(
        "The horizon ends what has no bound at step {}, and written bounds take the run on to step {}{}.\n",
        *replay.min_length(), replay.last_step(),
        simulation.last_shown < replay.last_step() ? "; --name shows those steps too" : "");
  }
  if (replay.min_length() || replay.fault() || replay.error()) return {};
  return "The run ends once all are decided; --horizon shows more.\n";
}

/// Returns text such as "in tick 3 (0.015 s)".
std::string describe_moment(const ir::Model& model, double step) {
  const std::optional<ir::Period> tick = model.tick();
  if (!tick) return fmt::format("in step {:.0f}", step);
  const double seconds = tick->seconds(step);
  if (step == std::floor(step)) return fmt::format("in tick {:.0f} ({} s)", step, seconds);
  return fmt::format("at {:.9g} s (during tick {:.0f})", seconds, std::ceil(step));
}

Diagnostic describe_divergence(const SimulatedRun& simulation) {
  const trace::TraceComparison& comparison = *simulation.comparison;
  const auto& [expected, actual, allowed] = *comparison.first;
  const ir::Variable& variable = simulation.model()[expected.variable];
  return {.span = simulation.reference->cell_of(expected),
          .message = fmt::format(
              "'{}' is {} {}, but the reference has {}{}", variable.name, variable.format_value(actual),
              describe_moment(simulation.model(), expected.step), variable.format_value(expected.value),
              expected.unknown_bits != 0 ? " at the nearest" : ""),
          .hint = trace::is_numeric(variable) ? fmt::format("off by {:.3g}, and --tolerance allows {:.3g}",
                                                            std::abs(actual - expected.value), allowed)
                                              : "",
          .notes = {fmt::format("{} of {} differ{}", comparison.differing,
                                pluralize(comparison.compared, "value"),
                                comparison.differing == 1 ? "s" : ", and this is the first")},
          .severity = "divergence"};
}

Diagnostic describe_unreached(const SimulatedRun& simulation) {
  const trace::TraceComparison& comparison = *simulation.comparison;
  return {.span = simulation.reference->cell_of(simulation.reference->samples[comparison.compared]),
          .message = fmt::format("the run ends {}, but the reference goes on",
                                 describe_moment(simulation.model(), std::min(simulation.replay.last_step(),
                                                                              simulation.last_shown))),
          .notes = {fmt::format("{} could not be compared", pluralize(comparison.unreached, "value"))},
          .severity = "divergence"};
}

std::vector<trace::ChartMarker> chart_markers(const SimulatedRun& simulation) {
  std::vector<trace::ChartMarker> markers;
  if (simulation.comparison && simulation.comparison->first) {
    const trace::SignalSample& expected = simulation.comparison->first->expected;
    markers.push_back(
        {expected.step, fmt::format("{} diverges", simulation.model()[expected.variable].name)});
  }
  if (const std::optional<Diagnostic> fault = simulation.replay.fault())
    markers.push_back({static_cast<double>(simulation.replay.last_step()), "fault: " + fault->message});
  return markers;
}

}  // namespace

std::string describe_outcomes(const SimulatedRun& simulation) {
  const smc::RunReplay& replay = simulation.replay;
  std::string text = fmt::format("Run {} of seed {}", replay.run(), replay.rules().seed);
  if (simulation.labels.empty()) {
    text += replay.hit_step_cap() ? fmt::format(", {}.\n", describe_step_cap(replay)) : ".\n";
  } else {
    text += ":\n";
    for (std::size_t i = 0; i < simulation.labels.size(); ++i) {
      text += fmt::format("  {}: {} after {}\n", simulation.labels[i], describe_verdict(simulation, i),
                          pluralize(replay.outcomes()[i].steps, "step"));
    }
    if (!simulation.model().can_halt() || replay.min_length()) text += explain_end(simulation);
  }
  if (simulation.comparison && simulation.comparison->agrees()) {
    text += fmt::format("It agrees with the {} of {}.\n", pluralize(simulation.comparison->compared, "value"),
                        printable(simulation.reference->source->name));
  }
  return text;
}

std::string describe_diagnostics(const SimulatedRun& simulation) {
  std::string text;
  if (const std::optional<trace::TraceComparison>& comparison = simulation.comparison) {
    if (comparison->first) text += render(describe_divergence(simulation));
    if (comparison->unreached > 0) text += render(describe_unreached(simulation));
  }
  if (const std::optional<Diagnostic> fault = simulation.replay.fault()) text += render(*fault);
  return text;
}

void write_run_table(const SimulatedRun& simulation, const trace::TextSink& sink) {
  const trace::RunTrace trace = simulation.trace();
  std::vector<std::size_t> widths;
  for_each_row(trace, trace::TimeFormat::Rounded, [&](const TextRow& row) { widen_columns(widths, row); });
  for_each_row(trace, trace::TimeFormat::Rounded, [&](const TextRow& row) { sink(format_row(row, widths)); });
}

void write_run_json(const SimulatedRun& simulation, const trace::TextSink& sink) {
  syntax::write_json(json_fields_of(simulation), 0, sink);
}

void write_run_chart(const SimulatedRun& simulation, const trace::TextSink& sink, const WarningSink& warn) {
  trace::RunTrace trace = simulation.trace();
  if (trace.shown.size() > max_panels) {
    warn(fmt::format("the chart has the first {} of {} variables; --show picks others", max_panels,
                     trace.shown.size()));
    trace.shown.resize(max_panels);
  }
  const smc::RunReplay& replay = simulation.replay;
  write_chart(trace,
              {.title = fmt::format("{}, run {} of seed {}", simulation.model_name, replay.run(),
                                    replay.rules().seed),
               .reference = simulation.reference ? simulation.reference->samples
                                                 : std::span<const trace::SignalSample>{},
               .markers = chart_markers(simulation)},
              sink);
}

}  // namespace assay::report
