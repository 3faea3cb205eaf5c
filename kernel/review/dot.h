#pragma once

#include <string>
#include <string_view>

/// Text for Graphviz.
namespace assay::review {

/// For the inside of a quoted label: wrapped and set flush left, with nothing in it that Graphviz would obey.
std::string paragraph(std::string_view words, std::size_t width = 56);

}  // namespace assay::review
