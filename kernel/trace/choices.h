#pragma once

#include "kernel/base/source.h"
#include "kernel/ir/statement.h"

/// What the draws of a step have yielded, as text that no spreadsheet takes for a number: "[0 2 -0.5]".
namespace assay::trace {

inline constexpr const char* choices_heading = "#choices";
/// Is 1 in the states that repeat for ever.
inline constexpr const char* loop_heading = "#loop";

std::string spell(const ir::Choices& choices);
/// Underscores may stand for the spaces. Throws InputError.
ir::Choices read_choices(std::string_view text, const Span& where);

}  // namespace assay::trace
