#pragma once

#include "kernel/front/word/content.h"
#include "kernel/front/word/dictionary.h"
#include "kernel/front/word/keywords.h"

/// Reduces the paragraphs and tables of a document to a flat list of keyword fields and dictionary tables.
namespace assay::word {

/// A keyword of the template, with the value that is filled in after it.
struct Field {
  Key key;
  Passage origin;           ///< The location of the keyword.
  std::vector<Line> lines;  ///< No line is empty.
};

/// A document without its layout. Paragraphs and table cells are no longer distinguished.
struct Outline {
  std::vector<Field> fields;
  std::vector<DictionaryTable> dictionaries;
  std::size_t paragraphs = 0;      ///< The number of paragraphs with text, apart from headings.
  /// The numbers of those paragraphs that have a line outside any value, in order.
  std::vector<std::size_t> prose;
  Omissions omissions;
};

/// Reads a .docx or CSV file. Throws InputError if the file is neither, or contains no part of the template.
Outline read_outline(const std::string& path);

}  // namespace assay::word
