#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

/// A minimal writer of .docx files, which is used for the template.
namespace assay::word {

using CellTexts = std::vector<std::string_view>;

/// Builds a Word document from top to bottom.
class DocxBuilder {
 public:
  DocxBuilder();

  /// The styles are Title, Heading1 to Heading3, Normal and Code.
  void append_paragraph(const char* style, std::string_view text);
  /// Adds a table with a keyword and its value in each row.
  void append_key_value_table(const std::vector<CellTexts>& rows);
  /// Adds a table with keywords in its first row. `shares` are the relative widths of the columns.
  void append_column_table(const std::vector<int>& shares, const std::vector<CellTexts>& rows);

  /// Returns the bytes of the .docx file.
  std::string finish();

 private:
  pugi::xml_document xml_;
  pugi::xml_node body_;
};

}  // namespace assay::word
