#include "kernel/simulation/trace/csv_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/simulation/trace/variable_selection.h"
#include "kernel/support/syntax/csv.h"

namespace assay::trace {

std::string builtin_heading(const ir::Program& program, const std::string& name) {
  const bool is_taken = std::ranges::any_of(declared_variables(program),
                                            [&](ir::VarId id) { return program.model[id].name == name; });
  return is_taken ? "#" + name : name;
}

void for_each_row(const RunTrace& trace, TimeFormat time_format,
                  const std::function<void(const std::vector<std::string>&)>& take) {
  // A witness has a choices column or a loop column, which distinguishes it from a user's own table.
  const bool marks_loop = trace.has_loop() || (trace.witness != nullptr && !trace.has_choices());
  std::vector<std::string> row{builtin_heading(trace.program, "step")};
  if (trace.is_timed()) row.push_back(builtin_heading(trace.program, "time"));
  if (trace.has_actions()) row.push_back(builtin_heading(trace.program, "action"));
  for (const ir::VarId id : trace.shown) row.push_back(trace.model()[id].name);
  if (trace.has_choices()) row.emplace_back(choices_heading);
  if (marks_loop) row.emplace_back(loop_heading);
  take(row);
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    row.assign({std::to_string(visit.step)});
    if (trace.is_timed())
      row.push_back(time_format == TimeFormat::Exact ? fmt::format("{}", visit.time)
                                                     : fmt::format("{:.9g}", visit.time));
    if (trace.has_actions()) row.push_back(trace.action_of(visit));
    for (const ir::VarId id : trace.shown)
      row.push_back(trace.model()[id].format_value(visit.state[index(id)]));
    if (trace.has_choices()) row.push_back(format_choices(trace.witness->steps[visit.step]));
    if (marks_loop) row.emplace_back(trace.has_loop() && visit.step >= trace.witness->loop_start ? "1" : "0");
    take(row);
  });
}

void write_csv(const RunTrace& trace, const TextSink& write) {
  for_each_row(trace, TimeFormat::Exact,
               [&](const std::vector<std::string>& row) { write(syntax::csv_line(row)); });
}

}  // namespace assay::trace
