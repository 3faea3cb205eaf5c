#pragma once

#include "kernel/trace/trace.h"

namespace assay::trace {

enum class Times : bool { Exact, Rounded };

/// The header, and then a row for each state: its step, its time and action if the model has such, and the
/// shown variables.
void for_each_row(const Trace& trace, Times times,
                  const std::function<void(const std::vector<std::string>&)>& take);

void write_csv(const Trace& trace, const Sink& write);

/// The heading of a column that holds no variable. It gets a '#' if a variable has its name.
std::string own_heading(const ir::Program& program, const std::string& name);

}  // namespace assay::trace
