#pragma once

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
};

/// Of a .docx or a CSV file. Throws InputError if it is neither, or has nothing of the template.
Outline read_outline(const std::string& path);

}  // namespace assay::word
