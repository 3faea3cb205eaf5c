#pragma once

#include <map>
#include <vector>

#include "kernel/front/word/xml.h"

/// How a run of text looks, by the style hierarchy of ECMA-376 Part 1, 17.7.
namespace assay::word {

/// The formatting that changes what text means.
struct RunFormat {
  bool is_hidden = false;
  bool is_struck = false;
  bool is_in_capitals = false;
  std::string_view vertical_alignment;  ///< "superscript", "subscript" or anything else.
  double position = 0;                  ///< Above the line, in half points.
  std::string_view ascii_font, other_font;
};

/// Where a cell is in its table, which settles the parts of the table's style that it has.
struct CellPlace {
  pugi::xml_node table;
  std::size_t row = 0, rows = 0, column = 0, columns = 0;
};

class Styles {
 public:
  /// The `rPr` elements that one level of the hierarchy gives to a run. The first that has a property settles
  /// it.
  using Level = std::vector<pugi::xml_node>;

  explicit Styles(pugi::xml_document xml);

  /// Of the style of the paragraph with these properties and then of those that it is based on, in lower
  /// case. The names of built-in styles are English, whatever their identifiers are.
  std::vector<std::string> names_of(pugi::xml_node paragraph_properties) const;

  Level of_paragraph(pugi::xml_node paragraph_properties) const;
  Level of_cell(const CellPlace& place) const;
  /// `direct` is the `rPr` of a run, or of a paragraph's mark.
  RunFormat format_of(pugi::xml_node direct, const Level& paragraph, const Level& cell) const;

 private:
  /// The style that the element names, or else the default of its type, and then those that it is based on.
  std::vector<pugi::xml_node> chain_of(pugi::xml_node reference, std::string_view type) const;
  Level level_of(pugi::xml_node reference, std::string_view type) const;

  pugi::xml_document xml_;
  std::map<std::string_view, pugi::xml_node> by_id_, default_by_type_;
  Level defaults_;
};

}  // namespace assay::word
