#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "kernel/ir/program.h"

namespace assay::trace {

struct StepHeading {};
struct TimeHeading {
  std::string unit;               ///< As it is written.
  std::optional<double> seconds;  ///< In that unit, if it is one of time.
};
struct ChoicesHeading {};
/// Of a column that we write for people alone: the action, or the loop.
struct RemarkHeading {};
struct UnknownHeading {};
/// It is spelt like no variable, and nearly like several.
struct AmbiguousHeading {
  ir::VarId one, another;
};

/// What a column holds.
using Heading = std::variant<UnknownHeading, AmbiguousHeading, ir::VarId, StepHeading, TimeHeading,
                             ChoicesHeading, RemarkHeading>;

/// Makes sense of headings such as "N2", "n2 [rpm]", "Time (ms)" and "#step".
class Headings {
 public:
  explicit Headings(const ir::Program& program);

  Heading read(const std::string& text) const;
  /// For a heading that is unknown. May be empty.
  std::string suggest(const std::string& text) const;

 private:
  std::map<std::string, ir::VarId> by_name_;
  std::multimap<std::string, ir::VarId> by_loose_name_;
};

}  // namespace assay::trace
