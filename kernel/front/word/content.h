#pragma once

#include <string>
#include <variant>
#include <vector>

/// The paragraphs and tables of a .docx file, as a reader sees them once all changes are accepted.
namespace assay::word {

/// In place of a picture. What else is not text stands in ⟨brackets⟩, raised text follows a ↑, and lowered
/// text a ↓ unless it goes on with a name.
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

/// What a document has beside its content.
struct Omissions {
  std::vector<std::size_t> hidden;  ///< The paragraphs with text that is hidden or struck out.
  std::size_t text_boxes = 0;
  std::size_t notes = 0;  ///< Footnotes, endnotes and comments.
};

/// Throws InputError.
Content read_content(const std::string& path, Omissions& omissions);

}  // namespace assay::word
