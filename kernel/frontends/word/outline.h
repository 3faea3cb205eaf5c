#pragma once

#include "kernel/frontends/word/dictionary.h"
#include "kernel/frontends/word/docx_content.h"
#include "kernel/frontends/word/keywords.h"

/// Reduces the paragraphs and tables of a document to a flat list of fields and dictionary tables. A *field*
/// is a keyword with its value. The paragraph "Guard: x > 0", the table row "Guard | x > 0", and the cell "x
/// > 0" under the column heading "Guard" all give the same field. All other text is *prose*.
namespace assay::word {

/// A keyword of the template, with the value that is filled in after it.
struct TemplateField {
  Keyword key;
  SourceMapEntry origin;            ///< The location of the keyword.
  std::vector<DocumentLine> lines;  ///< No line is empty.
};

/// A document without its layout. Paragraphs and table cells are no longer distinguished.
struct DocumentOutline {
  std::vector<TemplateField> fields;
  std::vector<DictionaryTable> dictionaries;
  std::size_t paragraph_count = 0;  ///< The number of paragraphs with text, apart from headings.
  /// The numbers of those paragraphs that have a line outside any value, in order.
  std::vector<std::size_t> prose_paragraphs;
  UnreadContent unread;
};

/// Reads a .docx or CSV file. Throws InputError if the file is neither, or contains no part of the template.
DocumentOutline read_outline(const std::string& path);

}  // namespace assay::word
