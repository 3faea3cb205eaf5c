#include "kernel/simulation/trace/cell_value.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "kernel/support/diagnostic.h"
#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::trace {
namespace {

[[noreturn]] void reject_cell(const CsvCell& cell, const ir::Variable& variable, std::string_view needed,
                              const std::string& hint = {}) {
  reject(cell.span, fmt::format("'{}' needs {}, not '{}'", variable.name, needed, cell.text), hint);
}

ir::Value read_boolean(const CsvSheet& sheet, const CsvCell& cell, const ir::Variable& variable) {
  static const std::map<std::string, ir::Value> words{{"true", 1}, {"false", 0}, {"yes", 1},
                                                      {"no", 0},   {"on", 1},    {"off", 0}};
  if (const auto word = words.find(lower_case(cell.text)); word != words.end()) return word->second;
  const std::optional<double> number = sheet.parse_number(cell);
  if (number != 0.0 && number != 1.0) reject_cell(cell, variable, "true or false, or 1 or 0");
  return *number == 1 ? 1 : 0;
}

ir::Value read_enumerator(const CsvCell& cell, const ir::Variable& variable) {
  const std::vector<std::string>& names = *variable.enumerators;
  const auto is_alike = [&](const std::string& name) { return lower_case(name) == lower_case(cell.text); };
  auto found = std::ranges::find(names, cell.text);
  if (found == names.end() && std::ranges::count_if(names, is_alike) == 1)
    found = std::ranges::find_if(names, is_alike);
  if (found == names.end())
    reject_cell(cell, variable, fmt::format("one of {}", fmt::join(names, ", ")),
                did_you_mean(cell.text, names));
  return static_cast<ir::Value>(found - names.begin());
}

}  // namespace

ir::Value read_value(const CsvSheet& sheet, const CsvCell& cell, const ir::Variable& variable) {
  if (variable.type == ir::Type::Bool) return read_boolean(sheet, cell, variable);
  if (variable.enumerators) return read_enumerator(cell, variable);
  const std::optional<double> number = sheet.parse_number(cell);
  if (!number) reject_cell(cell, variable, "a number", "where there is no value, leave the cell empty");
  if (variable.type == ir::Type::Int) return *number + 0.0;  // An int has no negative zero.
  if (!variable.is_single_precision) return *number;
  const auto rounded = static_cast<float>(*number);
  if (std::isinf(rounded)) reject_cell(cell, variable, "a number that a float can hold");
  return rounded;
}

void require_in_range(ir::Value value, const CsvCell& cell, const ir::Variable& variable) {
  if (variable.type == ir::Type::Int && value != std::floor(value))
    reject_cell(cell, variable, "a whole number");
  if (variable.range.contains(value)) return;
  reject_cell(cell, variable,
              fmt::format("a value in its range [{}, {}]", variable.format_value(variable.range.low),
                          variable.format_value(variable.range.high)));
}

}  // namespace assay::trace
