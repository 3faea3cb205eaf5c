#include "kernel/requirements/review/finding_index.h"

namespace assay::review {
namespace {

FindingIndex::Positions positions_in(auto first, auto last) {
  FindingIndex::Positions positions;
  for (; first != last; ++first) positions.insert(first->second);
  return positions;
}

}  // namespace

FindingIndex::FindingIndex(const LintFindings& findings) {
  for (std::size_t i = 0; i < findings.size(); ++i) {
    for (const std::string& subject : findings[i].subjects) by_subject_.emplace(subject, i);
    by_place_.emplace(std::pair(findings[i].span.source.get(), findings[i].span.begin), i);
  }
}

FindingIndex::Positions FindingIndex::about(std::string_view subject) const {
  return positions_in(by_subject_.lower_bound(subject), by_subject_.upper_bound(subject));
}

FindingIndex::Positions FindingIndex::about_parts_of(const std::string& instance) const {
  // '/' follows '.' in ASCII, so this range has exactly the subjects that begin with "instance.".
  return positions_in(by_subject_.lower_bound(instance + '.'), by_subject_.lower_bound(instance + '/'));
}

FindingIndex::Positions FindingIndex::within(const Span& span) const {
  return positions_in(by_place_.lower_bound({span.source.get(), span.begin}),
                      by_place_.lower_bound({span.source.get(), span.end}));
}

}  // namespace assay::review
