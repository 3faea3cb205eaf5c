#pragma once

#include "kernel/support/record.h"

/// Writes a Record, which is a list of named fields, as JSON.
namespace assay::syntax {

/// Writes the record and a line break to `sink`, in pieces, so that streamed lists are never held whole. Each
/// level of nesting is indented by `indent` spaces. If that is 0, there is no white space at all.
///
/// JSON has no infinite numbers, so they are written as the strings "infinity" and "-infinity". Bytes that
/// are not UTF-8, as in some file names, are replaced by U+FFFD.
void write_json(const Record& record, std::size_t indent, const std::function<void(std::string_view)>& sink);

/// Returns what `write_json` would write.
std::string format_json(const Record& record, std::size_t indent = 2);

/// Returns the number or the Boolean that the text spells in JSON. Any other text is returned as a string.
FieldValue parse_json_scalar(const std::string& text);

}  // namespace assay::syntax
