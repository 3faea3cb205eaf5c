#pragma once

#include <set>
#include <string_view>

#include "kernel/base/diagnostic.h"
#include "kernel/front/requirements/ast.h"

namespace assay::requirements {

/// What a file holds besides what it adds to the specification.
struct FileContents {
  std::vector<ast::Property> properties;
  std::set<std::string_view> used_words;  ///< Outside properties, and other than as a constant is declared.
};

enum class FileKind : std::uint8_t {
  Model,
  Properties,  ///< It may have bare queries, and declares only constants, labels and functions.
};

/// Goes on past errors, as far as it can.
FileContents parse_file(const Span& text, FileKind kind, ast::Specification& into, Diagnostics& errors);

}  // namespace assay::requirements
