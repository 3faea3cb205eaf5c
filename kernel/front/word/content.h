#pragma once

#include <string>
#include <variant>
#include <vector>

/// The paragraphs and tables of a .docx file, as a reader sees them once all changes are accepted.
namespace assay::word {

/// In place of a picture. What else is not text stands in ⟨brackets⟩, and raised text follows a ↑.
inline constexpr std::string_view picture_sign = "[picture]";

struct Paragraph {
  std::size_t number = 0;  ///< From 1, with those in tables.
  std::string text;        ///< It may have line breaks and tabs.
  bool is_heading = false;
};

struct Table;
using Content = std::vector<std::variant<Paragraph, Table>>;

struct Table {
  struct Cell {
    std::size_t column = 0;
    bool is_merged_upwards = false;
    Content content;
  };
  using Row = std::vector<Cell>;

  std::vector<Row> rows;
};

/// Throws InputError.
Content read_content(const std::string& path);

}  // namespace assay::word
