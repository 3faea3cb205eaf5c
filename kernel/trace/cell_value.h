#pragma once

#include "kernel/ir/model.h"
#include "kernel/syntax/sheet.h"

/// From a cell to a value of a variable. Each function throws InputError.
namespace assay::trace {

using syntax::Cell;
using syntax::Record;
using syntax::Sheet;

/// A truth value, an enumerator or any number, as the variable's type has it. For a float it is rounded.
ir::Value read_value(const Sheet& sheet, const Cell& cell, const ir::Variable& variable);

/// Rejects a value that the variable cannot hold.
void require_fit(ir::Value value, const Cell& cell, const ir::Variable& variable);

}  // namespace assay::trace
