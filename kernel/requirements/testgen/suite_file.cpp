#include "kernel/requirements/testgen/suite_file.h"

#include <fmt/format.h>

#include "kernel/support/spelling.h"
#include "kernel/support/text.h"

namespace assay::testgen {

Diagnostic unfinished_suite_warning(const std::string& file) {
  return {.message = fmt::format("'{}' is unfinished, so it has only some of its tests", file),
          .severity = "warning"};
}

void check_suite_format(double format, const Span& where) {
  if (format > suite_format)
    reject(where, fmt::format("this suite has format {}, which this version of assay does not know", format),
           "use a newer one");
}

void check_suite_field(const std::string& field, const std::vector<std::string>& known, const Span& where,
                       const SuiteWarningHandler& warn) {
  if (field.empty() || std::ranges::count(known, field) > 0) return;
  const std::string message = fmt::format("a suite has no field '{}'", printable(field));
  if (const std::string near = did_you_mean(field, known); !near.empty()) reject(where, message, near);
  warn({.span = where, .message = message + ", so it is ignored", .severity = "warning"});
}

}  // namespace assay::testgen
