#pragma once

#include "kernel/simulation/trace/run_trace.h"

/// Writes one run as rows of a table or of a CSV file.
namespace assay::trace {

enum class TimeFormat : bool { Exact, Rounded };

/// Calls `take` with the header and then with one row per state. A row holds the step, the time and the
/// action if the model has them, and the shown variables. A witness (a run that a verification engine has
/// found) also has the results of its random draws, or marks the states on its loop.
void for_each_row(const RunTrace& trace, TimeFormat time_format,
                  const std::function<void(const std::vector<std::string>&)>& take);

void write_csv(const RunTrace& trace, const TextSink& write);

/// Returns the heading of a built-in column such as "step". It adds the prefix '#' if a variable has the same
/// name.
std::string builtin_heading(const ir::Program& program, const std::string& name);

}  // namespace assay::trace
