#pragma once

#include <algorithm>

#include "kernel/base/source.h"

namespace assay {

/// What the user wrote for the place where the span begins. Null unless its source is a translation.
inline const Passage* passage_at(const Span& span) {
  const std::vector<Passage>& passages = span.source->passages;
  const auto next = std::ranges::upper_bound(passages, span.begin, {}, &Passage::begin);
  return next == passages.begin() ? nullptr : &*std::prev(next);
}

}  // namespace assay
