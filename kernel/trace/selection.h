#pragma once

#include <string>
#include <vector>

#include "kernel/ir/program.h"

namespace assay::trace {

/// Those of the model that the user wrote down, in their order.
std::vector<ir::VarId> declared_variables(const ir::Program& program);

/// The variable of that name; else all of the array or instance, or all that fit where `*` stands for any
/// text. Throws InputError if that is none.
std::vector<ir::VarId> find_variables(const ir::Program& program, const std::string& pattern);

/// What the patterns find, in their order and each once. With no pattern, all declared variables.
std::vector<ir::VarId> select_variables(const ir::Program& program, const std::vector<std::string>& patterns);

}  // namespace assay::trace
