#pragma once

#include <algorithm>

#include "kernel/base/source.h"

/// Maps a position in translated text, such as the `.req` text made from a Word document, to the original.
namespace assay {

/// Returns the entry that covers the start of the span, or null if the source is not a translation.
inline const Passage* passage_at(const Span& span) {
  const std::vector<Passage>& passages = span.source->passages;
  const auto next = std::ranges::upper_bound(passages, span.begin, {}, &Passage::begin);
  return next == passages.begin() ? nullptr : &*std::prev(next);
}

}  // namespace assay
