#pragma once

#include <string>
#include <variant>
#include <vector>

/// Extracts the paragraphs and tables of a .docx file (WordprocessingML), as a person sees them with all
/// tracked changes accepted.
namespace assay::word {

/// Replaces a picture in the text. Other objects are named in ⟨brackets⟩. A superscript is preceded by ↑, and
/// a subscript by ↓ unless it continues a name. These characters are errors in code, so such text is never
/// silently misread.
inline constexpr std::string_view picture_placeholder = "[picture]";

struct DocxParagraph {
  std::size_t number = 0;  ///< Counted from 1, including the paragraphs in tables.
  std::string text;        ///< It may contain line breaks and tabs.
  bool is_heading = false;
};

struct DocxTable;
using DocxContent = std::vector<std::variant<DocxParagraph, DocxTable>>;

struct DocxTable {
  struct Cell {
    std::size_t column = 0;
    bool is_merged_upwards = false;  ///< It is the continuation of the cell above it.
    DocxContent content;
  };
  using Row = std::vector<Cell>;

  std::vector<Row> rows;
};

/// The parts of a document that are left out of its content.
struct UnreadContent {
  std::vector<std::size_t> hidden;  ///< The numbers of the paragraphs with hidden or struck-out text.
  std::size_t text_boxes = 0;
  std::size_t notes = 0;  ///< Footnotes, endnotes and comments.
};

/// Throws InputError.
DocxContent read_content(const std::string& path, UnreadContent& unread);

}  // namespace assay::word
