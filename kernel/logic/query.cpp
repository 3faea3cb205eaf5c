#include "kernel/logic/query.h"

#include <fmt/core.h>

#include "kernel/base/diagnostic.h"

namespace assay::logic {

Threshold make_threshold(std::string_view relation, double bound, const Span& span) {
  if (!ir::Range{0, 1}.contains(bound))
    reject(span, fmt::format("a probability is from 0 to 1, but this is {}", bound));
  return {bound, relation.starts_with('>'), !relation.ends_with('=')};
}

}  // namespace assay::logic
