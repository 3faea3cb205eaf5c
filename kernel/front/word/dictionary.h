#pragma once

#include <functional>

#include "kernel/front/word/code_parser.h"
#include "kernel/front/word/data_type.h"
#include "kernel/syntax/csv.h"

namespace assay::word {

/// A row of a data dictionary.
struct Entry {
  enum class Kind : std::uint8_t { Unsaid, Variable, Input, Constant };

  Span name;
  Kind kind = Kind::Unsaid;
  DataType type;
  std::string dimensions;  ///< "[2][3]"
  std::optional<Expression> initial, min, max, distribution;
  std::string description;
};

/// The table of a Word document or of a CSV file, from its headings down.
struct DictionaryTable {
  struct Row {
    std::vector<std::string> cells;
    std::string location;
  };

  std::vector<Row> rows;
  /// See syntax::Numerals::read.
  std::function<std::optional<double>(const syntax::Cell&)> number_in;
};

/// Whether they have a column for names and one for types.
bool are_dictionary_headings(const std::vector<std::string>& cells);

/// Throws InputError.
DictionaryTable read_csv(const std::string& path);

/// All the tables of a model.
class Dictionary {
 public:
  void add(const DictionaryTable& table, Troubles& troubles);

  std::vector<Entry> entries;
  Names names;
  std::vector<Mark> marks;
};

}  // namespace assay::word
