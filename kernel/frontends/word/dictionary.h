#pragma once

#include <functional>

#include "kernel/frontends/word/code_parser.h"
#include "kernel/frontends/word/dictionary_type.h"
#include "kernel/support/syntax/csv.h"

/// The data dictionary: the tables that declare a model's variables, inputs and constants. A typical table
/// has the headings "Name | Kind | Type | Initial value | Min | Max | Description". keywords.cpp lists all
/// headings that are recognised.
namespace assay::word {

/// A row of a data dictionary.
struct DictionaryEntry {
  enum class Kind : std::uint8_t { Unspecified, Variable, Input, Constant };

  Span name;
  Kind kind = Kind::Unspecified;
  DictionaryType type;
  std::string dimensions;  ///< The sizes of an array, such as "[2][3]".
  std::optional<Expression> initial, min, max, distribution;
  std::string description;
};

/// A table from a Word document or a CSV file. Its first row holds the headings.
struct DictionaryTable {
  struct Row {
    std::vector<std::string> cells;
    std::string location;
  };

  std::vector<Row> rows;
  /// Parses a cell as a number in the table's locale. See syntax::LocalizedNumberParser::read.
  std::function<std::optional<double>(const syntax::CsvCell&)> parse_number;
};

/// Whether these headings include a column for names and a column for types.
bool are_dictionary_headings(const std::vector<std::string>& cells);

/// Throws InputError.
DictionaryTable read_csv_dictionary(const std::string& path);

/// The entries of all dictionary tables of a model.
class DataDictionary {
 public:
  void add(const DictionaryTable& table, TranslationErrors& errors);

  std::vector<DictionaryEntry> entries;
  DeclaredNames names;
  std::vector<ReviewMark> marks;  ///< Warnings about columns that are not read.
};

}  // namespace assay::word
