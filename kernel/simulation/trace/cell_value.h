#pragma once

#include "kernel/ir/model.h"
#include "kernel/support/syntax/csv_sheet.h"

/// Converts a CSV cell to the value of a model variable. Each function throws InputError for bad input.
namespace assay::trace {

using syntax::CsvCell;
using syntax::CsvRecord;
using syntax::CsvSheet;

/// Parses a Boolean, an enumerator or a number, according to the variable's type. It rounds the number for a
/// single-precision variable, and does not check the range.
ir::Value read_value(const CsvSheet& sheet, const CsvCell& cell, const ir::Variable& variable);

/// Rejects a value that the variable cannot hold.
void require_in_range(ir::Value value, const CsvCell& cell, const ir::Variable& variable);

}  // namespace assay::trace
