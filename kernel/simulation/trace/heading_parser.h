#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "kernel/ir/program.h"

/// Matches the column headings of a CSV file, and the signal names of a VCD file, to the model's variables
/// and to built-in columns such as time and step.
namespace assay::trace {

struct StepHeading {};
struct TimeHeading {
  std::string unit;               ///< The unit as it is written.
  std::optional<double> seconds;  ///< Seconds per unit, if it is a known unit of time.
};
struct ChoicesHeading {};
/// A column that is written only for human readers, and is ignored on input: the action or the loop.
struct InformationalHeading {};
struct UnknownHeading {};
/// A heading that matches no variable exactly, and several variables loosely.
struct AmbiguousHeading {
  ir::VarId one, another;
};

/// What a column holds.
using ColumnHeading = std::variant<UnknownHeading, AmbiguousHeading, ir::VarId, StepHeading, TimeHeading,
                                   ChoicesHeading, InformationalHeading>;

/// Parses headings such as "N2", "n2 [rpm]", "Time (ms)" and "#step".
class HeadingParser {
 public:
  explicit HeadingParser(const ir::Program& program);

  ColumnHeading read(const std::string& text) const;
  /// Returns a "did you mean" hint for an unknown heading, or an empty string.
  std::string suggest(const std::string& text) const;

 private:
  std::map<std::string, ir::VarId> by_name_;
  std::multimap<std::string, ir::VarId> by_normalized_name_;
};

}  // namespace assay::trace
