#pragma once

#include <map>
#include <vector>

#include "kernel/frontends/word/xml.h"

/// Works out how a piece of text in a Word document is formatted. This matters because hidden or struck-out
/// text must not be read, and a superscript or a symbol font changes what the text means.
///
/// Word calls a piece of text with one formatting a *run*. Its formatting is in XML elements named `rPr` (run
/// properties), which come from a hierarchy of *levels* (ECMA-376 Part 1, 17.7). In order of decreasing
/// priority, these are: the run's own properties, its character style, its paragraph's style, its table's
/// style, and the document's defaults. A style may be based on another, whose properties it inherits.
namespace assay::word {

/// The formatting that affects the meaning of text.
struct RunFormat {
  bool is_hidden = false;
  bool is_struck = false;
  bool is_in_capitals = false;
  std::string_view vertical_alignment;      ///< "superscript", "subscript" or anything else.
  double position = 0;                      ///< The height above the baseline, in half points.
  std::string_view ascii_font, other_font;  ///< Word has one font for ASCII, and one for other Latin text.
};

/// The position of a cell in its table. A table style may format regions differently, such as the first row
/// or every second column. That is called *conditional formatting*.
struct CellPosition {
  pugi::xml_node table;
  std::size_t row = 0, rows = 0, column = 0, columns = 0;
};

/// The styles of one document, which are read from its word/styles.xml.
class DocxStyles {
 public:
  /// The `rPr` (run properties) elements that one level of the hierarchy contributes to a run. The first
  /// element that has a property determines its value.
  using HierarchyLevel = std::vector<pugi::xml_node>;

  explicit DocxStyles(pugi::xml_document xml);

  /// Returns the name of the paragraph's style, and then those of the styles that it is based on, in lower
  /// case. Built-in styles have English names, whatever their identifiers are.
  std::vector<std::string> style_names(pugi::xml_node paragraph_properties) const;

  /// Returns what the paragraph's style contributes. `paragraph_properties` is the paragraph's `pPr` element.
  HierarchyLevel paragraph_level(pugi::xml_node paragraph_properties) const;
  /// Returns what the table's style contributes in that cell.
  HierarchyLevel cell_level(const CellPosition& position) const;
  /// Combines all levels. `direct` is the `rPr` element of a run, or of the invisible mark that ends a
  /// paragraph.
  RunFormat format_of(pugi::xml_node direct, const HierarchyLevel& paragraph,
                      const HierarchyLevel& cell) const;

 private:
  /// Returns the style that `reference` names, or else the default style of `type`, followed by the styles
  /// that it is based on.
  std::vector<pugi::xml_node> inheritance_chain(pugi::xml_node reference, std::string_view type) const;
  HierarchyLevel level_of(pugi::xml_node reference, std::string_view type) const;

  pugi::xml_document xml_;
  std::map<std::string_view, pugi::xml_node> by_id_, default_by_type_;
  HierarchyLevel defaults_;
};

}  // namespace assay::word
