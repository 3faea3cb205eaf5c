#pragma once

#include <functional>

#include "kernel/front/word/code_parser.h"
#include "kernel/front/word/data_type.h"
#include "kernel/syntax/csv.h"

/// The data dictionary: the tables that declare a model's variables, inputs and constants.
namespace assay::word {

/// A row of a data dictionary.
struct Entry {
  enum class Kind : std::uint8_t { Unsaid, Variable, Input, Constant };

  Span name;
  Kind kind = Kind::Unsaid;
  DataType type;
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
  std::function<std::optional<double>(const syntax::Cell&)> number_in;
};

/// Whether these headings include a column for names and a column for types.
bool are_dictionary_headings(const std::vector<std::string>& cells);

/// Throws InputError.
DictionaryTable read_csv(const std::string& path);

/// The entries of all dictionary tables of a model.
class Dictionary {
 public:
  void add(const DictionaryTable& table, Troubles& troubles);

  std::vector<Entry> entries;
  Names names;
  std::vector<Mark> marks;
};

}  // namespace assay::word
