#pragma once

#include <string>
#include <vector>

#include "kernel/ir/program.h"

/// Selects the variables that a trace shows, by name or by wildcard pattern.
namespace assay::trace {

/// Returns the variables that the user declared in the model, in declaration order.
std::vector<ir::VarId> declared_variables(const ir::Program& program);

/// Returns the variable with exactly this name. Otherwise it returns all variables of the named array or
/// instance, or all that match if `*` stands for any text. Throws InputError if there is no match.
std::vector<ir::VarId> find_variables(const ir::Program& program, const std::string& pattern);

/// Returns the matches in pattern order, without duplicates. With no patterns, it returns all declared
/// variables.
std::vector<ir::VarId> select_variables(const ir::Program& program, const std::vector<std::string>& patterns);

}  // namespace assay::trace
