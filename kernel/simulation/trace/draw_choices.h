#pragma once

#include "kernel/ir/statement.h"
#include "kernel/support/source.h"

/// Formats and parses the results of one step's random draws, so that a witness (a run that a verification
/// engine has found, such as a counterexample) can be replayed from a file. The text has the form "[0 2
/// -0.5]", which no spreadsheet mistakes for a number.
namespace assay::trace {

inline constexpr const char* choices_heading = "#choices";
/// This column is 1 in the states on the loop of a lasso.
inline constexpr const char* loop_heading = "#loop";

std::string format_choices(const ir::DrawValues& choices);
/// Accepts underscores in place of spaces. Throws InputError.
ir::DrawValues read_choices(std::string_view text, const Span& where);

}  // namespace assay::trace
