#include "campaign/model_diagram.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/review/diagrams.h"
#include "kernel/support/spelling.h"

namespace assay::campaign {
namespace {

std::size_t index_by_name(const auto& items, const std::string& name, std::string_view what) {
  std::vector<std::string> known;
  known.reserve(items.size());
  for (const auto& item : items) {
    if (item.name == name) return known.size();
    known.push_back(item.name);
  }
  const std::string near = did_you_mean(name, known);
  reject(fmt::format("there is no {} '{}'", what, name),
         near.empty() && !known.empty() ? fmt::format("there is {}", fmt::join(known, ", ")) : near);
}

/// A model with errors is still drawn, with the errors marked. Only a syntax error prevents that.
frontends::InstrumentedModel instrument_for_diagram(const frontends::Input& input,
                                                    const DiagramOptions& options, MessageSink& messages) {
  frontends::InstrumentedModel instrumented = options.component
                                                  ? languages::instrument_script(input, *options.component)
                                                  : languages::instrument(input, "");
  if (std::holds_alternative<ir::GuardedCommands>(instrumented.model.behaviour))
    reject("a PRISM or JANI model has no modes, modules or components to draw");
  if (std::ranges::count(instrumented.errors, "syntax", &Diagnostic::kind) > 0)
    throw InputError(instrumented.errors);
  for (const Diagnostic& error : instrumented.errors) messages.report(error);
  return instrumented;
}

}  // namespace

std::string draw_diagram(const frontends::Input& input, const DiagramOptions& options,
                         MessageSink& messages) {
  frontends::InstrumentedModel instrumented = instrument_for_diagram(input, options, messages);
  if (options.scenario)
    return review::draw_chart(
        instrumented.scenarios[index_by_name(instrumented.scenarios, *options.scenario, "scenario")]);
  const std::size_t mode = options.mode ? index_by_name(instrumented.modes, *options.mode, "mode") : 0;
  const std::size_t module =
      options.module ? index_by_name(instrumented.modules, *options.module, "module") : 0;
  const review::LintFindings findings = review::lint(instrumented, {});
  if (options.mode) return draw_modules(instrumented, findings, mode);
  if (options.module) return draw_variables(instrumented, findings, module);
  return options.architecture ? draw_architecture(instrumented, findings)
                              : draw_modes(instrumented, findings);
}

}  // namespace assay::campaign
