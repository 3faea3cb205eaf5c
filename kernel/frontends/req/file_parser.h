#pragma once

#include <set>
#include <string_view>

#include "kernel/frontends/req/ast.h"
#include "kernel/support/diagnostic.h"

/// Parses a .req file: its declarations, modes, components and properties.
namespace assay::req {

/// What a file contains besides the declarations that it adds to the specification.
struct FileContents {
  std::vector<ast::Property> properties;
  /// The tokens outside properties, except for the name in a constant's own declaration.
  std::set<std::string_view> used_words;
};

enum class FileKind : std::uint8_t {
  Model,
  Properties,  ///< May contain bare queries, and may declare only constants, labels and functions.
};

/// Adds the file's declarations to `into`. It collects errors in `errors`, and recovers from them if it can.
FileContents parse_file(const Span& text, FileKind kind, ast::Specification& into, Diagnostics& errors);

}  // namespace assay::req
