#pragma once

#include "kernel/front/word/content.h"
#include "kernel/front/word/dictionary.h"
#include "kernel/front/word/keywords.h"

namespace assay::word {

/// A keyword, and what is filled in after it.
struct Field {
  Key key;
  Passage origin;           ///< Of the keyword.
  std::vector<Line> lines;  ///< None is empty.
};

/// A document without its layout: it no longer matters what was a paragraph and what a cell.
struct Outline {
  std::vector<Field> fields;
  std::vector<DictionaryTable> dictionaries;
  std::size_t paragraphs = 0;      ///< That have text, other than headings.
  std::vector<std::size_t> prose;  ///< Those of them with a line that is in no value, in order.
  Omissions omissions;
};

/// Of a .docx or a CSV file. Throws InputError if it is neither, or has nothing of the template.
Outline read_outline(const std::string& path);

}  // namespace assay::word
