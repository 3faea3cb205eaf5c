#pragma once

#include <algorithm>

#include "kernel/support/source.h"

/// Maps a position in translated text, such as the `.req` text made from a Word document, to the original.
namespace assay {

/// Returns the entry that covers the start of the span, or null if the source is not a translation.
inline const SourceMapEntry* source_map_entry_at(const Span& span) {
  const std::vector<SourceMapEntry>& source_map = span.source->source_map;
  const auto next = std::ranges::upper_bound(source_map, span.begin, {}, &SourceMapEntry::begin);
  return next == source_map.begin() ? nullptr : &*std::prev(next);
}

}  // namespace assay
