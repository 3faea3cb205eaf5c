#pragma once

#include <string>
#include <string_view>

/// Formats text for Graphviz labels.
namespace assay::review {

/// Returns the text for use inside a quoted label. It is wrapped, left-aligned and escaped.
std::string dot_label(std::string_view words, std::size_t width = 56);

}  // namespace assay::review
