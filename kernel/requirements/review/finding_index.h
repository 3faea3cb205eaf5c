#pragma once

#include <map>
#include <set>

#include "kernel/requirements/review/lint.h"

namespace assay::review {

/// Looks up lint findings by subject and by place. A subject is the name of a model element that a finding is
/// about, such as a mode or a variable. A large model may have as many findings as elements, so testing each
/// finding for each element would take quadratic time.
class FindingIndex {
 public:
  using Positions = std::set<std::size_t>;  ///< Indices into the findings.

  /// The findings must outlive the index, and keep their subjects and spans.
  explicit FindingIndex(const LintFindings& findings);

  Positions about(std::string_view subject) const;
  /// The findings with a subject of the form `instance.name`.
  Positions about_parts_of(const std::string& instance) const;
  /// The findings that begin within the span.
  Positions within(const Span& span) const;

 private:
  std::multimap<std::string_view, std::size_t> by_subject_;
  std::multimap<std::pair<const Source*, std::size_t>, std::size_t> by_place_;
};

}  // namespace assay::review
