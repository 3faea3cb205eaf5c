#include "report/check/explanation_text.h"

#include <fmt/format.h>

#include "kernel/support/errors.h"
#include "kernel/support/text.h"
#include "report/text/text_table.h"

namespace assay::report {
namespace {

std::string_view describe_measure(logic::RunMeasure::Kind kind) {
  switch (kind) {
    case logic::RunMeasure::Kind::Mean: return "the mean of the value over a run's states";
    case logic::RunMeasure::Kind::Maximum: return "the largest value in a run";
    case logic::RunMeasure::Kind::Minimum: return "the smallest value in a run";
    case logic::RunMeasure::Kind::Final: return "the value in a run's last state";
    case logic::RunMeasure::Kind::Integral: return "the integral of the value over a run's time, in seconds";
    case logic::RunMeasure::Kind::HittingTime:
      return "the time in seconds at which the condition first holds";
    case logic::RunMeasure::Kind::SettlingTime:
      return "the time in seconds from which the condition holds to the end";
  }
  unreachable();
}

std::string format_step_range(double first, double last, bool is_last, std::string_view unit) {
  if (is_last) return fmt::format("{}{} on", first, unit);
  return first == last ? fmt::format("{}{}", first, unit) : fmt::format("{} to {}{}", first, last, unit);
}

/// Returns whether a column for the condition would add anything to the columns of the variables.
bool is_worth_a_column(const ir::Model& model, const smc::ExampleTraces::Condition& condition) {
  const ir::ExprPool& pool = model.expressions;
  const std::vector<ir::VarId> read = pool.variables_read({condition.expression});
  if (read.empty() || !condition.span.source) return false;
  const ir::Variable& first = model[read.front()];
  return read.size() > 1 || first.name.empty() || (first.type != ir::Type::Bool && !first.enumerators);
}

std::string format_example(const ir::Model& model, const smc::ExampleTraces& examples,
                           const smc::ExampleTraces::ExampleTrace& example) {
  std::vector<TextRow> rows(example.size() + 1, TextRow{" "});
  const auto add_column = [&](std::string_view heading, const auto& cell_of) {
    rows.front().push_back(printable(heading));
    for (std::size_t i = 0; i < example.size(); ++i) rows[i + 1].push_back(cell_of(example[i]));
  };
  const auto add_clock = [&](std::string_view heading, const ir::Period& step, std::string_view unit) {
    add_column(heading, [&](const smc::ExampleTraces::Segment& segment) {
      return format_step_range(step.seconds(static_cast<double>(segment.first)),
                               step.seconds(static_cast<double>(segment.last)), &segment == &example.back(),
                               unit);
    });
  };
  const std::optional<ir::Period> tick = model.tick();
  add_clock(tick ? "tick" : "step", {}, "");
  if (tick) add_clock("time", *tick, " s");
  for (std::size_t v = 0; v < examples.variables.size(); ++v) {
    const ir::Variable& variable = model[examples.variables[v]];
    const bool is_fault = examples.variables[v] == model.fault();
    if (is_fault || !variable.name.empty())
      add_column(is_fault ? "fault" : variable.name,
                 [&](const auto& segment) { return variable.format_value(segment.values[v]); });
  }
  for (std::size_t c = 0; c < examples.conditions.size(); ++c) {
    if (is_worth_a_column(model, examples.conditions[c]))
      add_column(examples.conditions[c].span.text(),
                 [&](const auto& segment) { return segment.condition_values[c] ? "true" : "false"; });
  }
  return format_table(rows);
}

std::string describe_examples(const smc::PropertyExplanation& explanation) {
  if (explanation.query == nullptr) return "  It is worked out from the values of its terms.\n";
  const logic::Query& lowered_query = *explanation.query;
  if (const auto* measure = std::get_if<logic::RunMeasure>(&lowered_query.subject))
    return fmt::format("  It asks for the expectation of {}.\n", describe_measure(measure->kind));
  if (lowered_query.long_run() != nullptr) return "  It asks for an average over the long run.\n";
  if (std::holds_alternative<logic::RewardQuery>(lowered_query.subject))
    return "  It asks for an expected reward.\n";
  if (!explanation.examples) return "  Traces in continuous time cannot be shown.\n";
  const smc::ExampleTraces& examples = *explanation.examples;
  const auto show = [&](const std::optional<smc::ExampleTraces::ExampleTrace>& example,
                        std::string_view verb) {
    return example ? fmt::format("\n  A trace that {} it:\n{}", verb,
                                 format_example(explanation.model, examples, *example))
                   : fmt::format("\n  A short search found no trace that {} it.\n", verb);
  };
  return show(examples.satisfying, "satisfies") + show(examples.violating, "violates");
}

std::string describe_meaning(const frontends::Property& property) {
  std::string text = property.name.empty() ? "" : property.name + ": ";
  text += printable(property.text) + "\n";
  if (!property.formula.empty()) text += fmt::format("  As a formula: {}\n", printable(property.formula));
  if (!property.trigger.empty())
    text += fmt::format("  Put to the test by: {}\n", printable(property.trigger));
  return text;
}

}  // namespace

std::string describe(const smc::PropertyExplanation& explanation) {
  return describe_meaning(explanation.property) + describe_examples(explanation);
}

}  // namespace assay::report
