// The strings here are the names of XML elements and attributes in a .docx file:
//
//   rPr, tblPr                  The properties of a run of text, and those of a table
//   rStyle, pStyle, tblStyle    A reference to a character style, a paragraph style or a table style
//   tblStylePr                  The formatting that a table style has for one region, such as "firstRow"
//   tblLook                     Says which of those regions a table has switched on
//   rFonts                      The fonts: "ascii" for ASCII, and "hAnsi" (high ANSI) for other Latin text
//   vanish, strike, dstrike     Hidden, struck out, and struck out with two lines
//   caps, vertAlign, position   All capitals, superscript or subscript, and the height above the baseline

#include "kernel/frontends/word/styles.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "kernel/support/text.h"

namespace assay::word {
namespace {

constexpr std::size_t max_chain_length = 100;

pugi::xml_node find_property(const DocxStyles::HierarchyLevel& level, std::string_view property) {
  for (const pugi::xml_node properties : level) {
    if (const pugi::xml_node found = child(properties, property)) return found;
  }
  return {};
}

/// Returns the name of the font for `slot`, which is "ascii" or "hAnsi". A reference to a font of the
/// document's theme overrides a name. That is never a symbol font, so no name is returned for it.
std::string_view find_font(const DocxStyles::HierarchyLevel& level, const std::string& slot) {
  for (const pugi::xml_node properties : level) {
    const pugi::xml_node fonts = child(properties, "rFonts");
    if (!attribute(fonts, slot + "Theme").empty()) break;
    if (const pugi::xml_attribute font = attribute(fonts, slot)) return font.value();
  }
  return {};
}

/// Parses a number of half points, or a number with a unit.
double parse_half_points(std::string_view measure) {
  static const std::map<std::string_view, double> units{{"pt", 2},   {"pc", 24},         {"pi", 24},
                                                        {"in", 144}, {"cm", 144 / 2.54}, {"mm", 144 / 25.4}};
  double number = 0;
  if (measure.starts_with('+')) measure.remove_prefix(1);
  const auto unit = units.find({std::from_chars(measure.begin(), measure.end(), number).ptr, measure.end()});
  return number * (unit == units.end() ? 1 : unit->second);
}

/// Whether the table has switched an option of its style on. The options are attributes of `tblLook` or, in
/// older files, bits of its hexadecimal value.
bool has_option(pugi::xml_node table_look, std::string_view name, unsigned bit) {
  if (const std::string_view value = attribute(table_look, name).value(); !value.empty())
    return value == "1" || value == "true" || value == "on";
  const std::string_view digits = val_attribute(table_look);
  unsigned bits = 0;
  std::from_chars(digits.begin(), digits.end(), bits, 16);
  return (bits & bit) != 0;
}

/// Returns the types of conditional formatting that apply to a cell, in order of decreasing priority.
/// `table_properties` are the `tblPr` elements of the table and of its styles. "nwCell" is the north-west
/// (top left) corner, and so on. *Bands* are the alternating stripes of rows or columns.
std::vector<std::string_view> conditional_formats_of(const CellPosition& position,
                                                     const DocxStyles::HierarchyLevel& table_properties) {
  const pugi::xml_node table_look = find_property(table_properties, "tblLook");
  const bool has_top = has_option(table_look, "firstRow", 0x20);
  const bool has_left = has_option(table_look, "firstColumn", 0x80);
  const bool is_top = has_top && position.row == 0;
  const bool is_bottom = has_option(table_look, "lastRow", 0x40) && position.row + 1 == position.rows;
  const bool is_left = has_left && position.column == 0;
  const bool is_right =
      has_option(table_look, "lastColumn", 0x100) && position.column + 1 == position.columns;
  const auto is_in_first_band = [&](std::size_t number, bool has_heading, const char* size) {
    const std::size_t width = std::max(attribute(find_property(table_properties, size), "val").as_uint(), 1U);
    return (number - (has_heading ? 1 : 0)) / width % 2 == 0;
  };
  const auto candidates = std::to_array<std::pair<bool, std::string_view>>(
      {{is_top && is_left, "nwCell"},
       {is_top && is_right, "neCell"},
       {is_bottom && is_left, "swCell"},
       {is_bottom && is_right, "seCell"},
       {is_top, "firstRow"},
       {is_bottom, "lastRow"},
       {is_left, "firstCol"},
       {is_right, "lastCol"},
       {!is_top && !is_bottom && !has_option(table_look, "noHBand", 0x200),
        is_in_first_band(position.row, has_top, "tblStyleRowBandSize") ? "band1Horz" : "band2Horz"},
       {!is_left && !is_right && !has_option(table_look, "noVBand", 0x400),
        is_in_first_band(position.column, has_left, "tblStyleColBandSize") ? "band1Vert" : "band2Vert"},
       {true, "wholeTable"}});
  std::vector<std::string_view> regions;
  for (const auto& [applies, region] : candidates) {
    if (applies) regions.push_back(region);
  }
  return regions;
}

}  // namespace

DocxStyles::DocxStyles(pugi::xml_document xml) : xml_(std::move(xml)) {
  for (const pugi::xml_node node : xml_.document_element()) {
    if (local_name(node) == "docDefaults") defaults_ = {child(child(node, "rPrDefault"), "rPr")};
    if (local_name(node) != "style") continue;
    by_id_[attribute(node, "styleId").value()] = node;
    if (const pugi::xml_attribute is_default = attribute(node, "default");
        is_default.as_bool() || std::string_view(is_default.value()) == "on")
      default_by_type_[attribute(node, "type").as_string("paragraph")] = node;
  }
}

std::vector<pugi::xml_node> DocxStyles::inheritance_chain(pugi::xml_node reference,
                                                          std::string_view type) const {
  const auto look_up = [](const auto& styles, std::string_view key) {
    const auto found = styles.find(key);
    return key.empty() || found == styles.end() ? pugi::xml_node() : found->second;
  };
  pugi::xml_node style = look_up(by_id_, val_attribute(reference));
  if (style.empty()) style = look_up(default_by_type_, type);
  std::vector<pugi::xml_node> chain;
  while (!style.empty() && chain.size() < max_chain_length && std::ranges::count(chain, style) == 0) {
    chain.push_back(style);
    style = look_up(by_id_, val_attribute(child(style, "basedOn")));
  }
  return chain;
}

DocxStyles::HierarchyLevel DocxStyles::level_of(pugi::xml_node reference, std::string_view type) const {
  HierarchyLevel level = inheritance_chain(reference, type);
  for (pugi::xml_node& node : level) node = child(node, "rPr");
  return level;
}

std::vector<std::string> DocxStyles::style_names(pugi::xml_node paragraph_properties) const {
  const pugi::xml_node reference = child(paragraph_properties, "pStyle");
  if (!by_id_.contains(val_attribute(reference))) return {lower_case(val_attribute(reference))};
  std::vector<std::string> names;
  for (const pugi::xml_node style : inheritance_chain(reference, "paragraph"))
    names.push_back(lower_case(val_attribute(child(style, "name"))));
  return names;
}

DocxStyles::HierarchyLevel DocxStyles::paragraph_level(pugi::xml_node paragraph_properties) const {
  return level_of(child(paragraph_properties, "pStyle"), "paragraph");
}

DocxStyles::HierarchyLevel DocxStyles::cell_level(const CellPosition& position) const {
  HierarchyLevel table_properties{child(position.table, "tblPr")};
  const std::vector<pugi::xml_node> chain =
      inheritance_chain(child(table_properties.front(), "tblStyle"), "table");
  for (const pugi::xml_node style : chain) table_properties.push_back(child(style, "tblPr"));
  HierarchyLevel level;
  for (const std::string_view region : conditional_formats_of(position, table_properties)) {
    for (const pugi::xml_node style : chain) {
      const pugi::xml_node conditional = style.find_child([&](pugi::xml_node node) {
        return local_name(node) == "tblStylePr" && attribute(node, "type").value() == region;
      });
      if (!conditional.empty()) level.push_back(child(conditional, "rPr"));
    }
  }
  for (const pugi::xml_node style : chain) level.push_back(child(style, "rPr"));
  return level;
}

RunFormat DocxStyles::format_of(pugi::xml_node direct, const HierarchyLevel& paragraph,
                                const HierarchyLevel& cell) const {
  const HierarchyLevel character = level_of(child(direct, "rStyle"), "character");
  // Hidden, struck-out and capitals are *toggle properties*: a style flips them rather than setting them. So
  // a struck-out character style in a struck-out paragraph style gives plain text.
  const auto is_toggled_on = [&](std::string_view property) {
    if (const pugi::xml_node set = child(direct, property)) return is_on(set);
    const auto flips = [&](const HierarchyLevel* level) { return is_on(find_property(*level, property)); };
    return flips(&defaults_) ||
           std::ranges::count_if(std::array{&character, &paragraph, &cell}, flips) % 2 == 1;
  };
  HierarchyLevel all{direct};
  for (const HierarchyLevel* level : {&character, &paragraph, &cell, &defaults_})
    all.insert(all.end(), level->begin(), level->end());
  return {.is_hidden = is_toggled_on("vanish"),
          .is_struck = is_toggled_on("strike") || is_on(find_property(all, "dstrike")),
          .is_in_capitals = is_toggled_on("caps"),
          .vertical_alignment = val_attribute(find_property(all, "vertAlign")),
          .position = parse_half_points(val_attribute(find_property(all, "position"))),
          .ascii_font = find_font(all, "ascii"),
          .other_font = find_font(all, "hAnsi")};
}

}  // namespace assay::word
