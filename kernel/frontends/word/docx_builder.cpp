// A .docx file is a ZIP archive of XML files, in the format WordprocessingML (ECMA-376). The elements are:
//
// - `w:p` is a paragraph, `w:r` a *run* (a piece of text with one formatting), and `w:t` its text.
// - `w:tbl` is a table, `w:tr` a row, and `w:tc` a cell.
// - A name that ends in `Pr` holds properties: `w:pPr` those of a paragraph, `w:rPr` of a run, `w:tblPr` of a
//   table, and `w:sectPr` of the pages.
//
// Lengths are in twentieths of a point (the unit "dxa"), and font sizes (`w:sz`) are in half points.

#include "kernel/frontends/word/docx_builder.h"

#include <fmt/format.h>

#include <numeric>
#include <sstream>

#include "kernel/frontends/word/docx_package.h"
#include "kernel/support/text.h"

namespace assay::word {
namespace {

using pugi::xml_node;

constexpr const char* main_namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
constexpr const char* xml_declaration = R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)";
constexpr int text_width = 9638;  // A4 with margins of 2 cm, in twentieths of a point.

std::string content_types_xml() {
  return fmt::format(R"({0}<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
<Override PartName="/word/document.xml" ContentType="{1}.document.main+xml"/>
<Override PartName="/word/styles.xml" ContentType="{1}.styles+xml"/></Types>)",
                     xml_declaration, "application/vnd.openxmlformats-officedocument.wordprocessingml");
}

/// Returns a .rels file, which tells Word where in the archive it finds the file of that type.
std::string relationships_xml(std::string_view type, std::string_view target) {
  return fmt::format(R"({}<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="rId1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/>
</Relationships>)",
                     xml_declaration, type, target);
}

std::string styles_xml() {
  const auto style = [](std::string_view id, std::string_view name, std::string_view paragraph_properties,
                        std::string_view run_properties) {
    return fmt::format(
        R"(<w:style w:type="paragraph" w:styleId="{}"><w:name w:val="{}"/><w:basedOn w:val="Normal"/>
<w:qFormat/><w:pPr>{}</w:pPr><w:rPr>{}</w:rPr></w:style>)",
        id, name, paragraph_properties, run_properties);
  };
  const auto strong = [](int points) {
    return fmt::format(R"(<w:b/><w:color w:val="1F3864"/><w:sz w:val="{}"/>)", 2 * points);
  };
  const auto heading = [&](int level, int points) {
    return style(
        fmt::format("Heading{}", level), fmt::format("heading {}", level),
        fmt::format(R"(<w:keepNext/><w:spacing w:before="{}" w:after="100"/><w:outlineLvl w:val="{}"/>)",
                    480 - 100 * level, level - 1),
        strong(points));
  };
  constexpr std::string_view tight = R"(<w:spacing w:before="30" w:after="30"/>)";
  return fmt::format(
      R"({}<w:styles xmlns:w="{}">
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/>
<w:pPr><w:spacing w:after="120"/></w:pPr><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri"/><w:sz w:val="21"/></w:rPr>
</w:style>{}{}{}{}{}{}{}</w:styles>)",
      xml_declaration, main_namespace, style("Title", "Title", R"(<w:spacing w:after="200"/>)", strong(24)),
      heading(1, 16), heading(2, 13), heading(3, 11), style("Keyword", "Keyword", tight, strong(10)),
      style("Words", "Words", tight, R"(<w:sz w:val="20"/>)"),
      style("Code", "Code", tight,
            R"(<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:noProof/><w:sz w:val="18"/>)"));
}

const char* style_for_keyword(std::string_view keyword) {
  return keyword == "Description" ? "Words" : "Code";
}

xml_node add_element(xml_node parent, const char* name,
                     const std::vector<std::pair<const char*, std::string>>& attributes = {}) {
  xml_node node = parent.append_child(name);
  for (const auto& [key, value] : attributes) node.append_attribute(key) = value.c_str();
  return node;
}

void add_paragraph(xml_node parent, const char* style, std::string_view text) {
  const xml_node paragraph = add_element(parent, "w:p");
  add_element(add_element(paragraph, "w:pPr"), "w:pStyle", {{"w:val", style}});
  add_element(add_element(paragraph, "w:r"), "w:t", {{"xml:space", "preserve"}}).text() =
      std::string(text).c_str();
}

xml_node add_table(xml_node body, const std::vector<int>& shares) {
  const xml_node table = add_element(body, "w:tbl");
  const xml_node properties = add_element(table, "w:tblPr");
  add_element(properties, "w:tblW", {{"w:w", std::to_string(text_width)}, {"w:type", "dxa"}});
  const xml_node borders = add_element(properties, "w:tblBorders");
  for (const char* edge : {"w:top", "w:left", "w:bottom", "w:right", "w:insideH", "w:insideV"})
    add_element(borders, edge, {{"w:val", "single"}, {"w:sz", "4"}, {"w:color", "B4C0D3"}});
  add_element(properties, "w:tblLayout", {{"w:type", "fixed"}});
  const xml_node margins = add_element(properties, "w:tblCellMar");
  for (const char* side : {"w:left", "w:right"})
    add_element(margins, side, {{"w:w", "100"}, {"w:type", "dxa"}});
  const xml_node grid = add_element(table, "w:tblGrid");
  const int total_shares = std::reduce(shares.begin(), shares.end());
  for (const int share : shares)
    add_element(grid, "w:gridCol", {{"w:w", std::to_string(text_width * share / total_shares)}});
  return table;
}

xml_node add_row(xml_node table) {
  const xml_node row = add_element(table, "w:tr");
  add_element(add_element(row, "w:trPr"), "w:cantSplit");
  return row;
}

void add_cell(xml_node row, const char* style, std::string_view text) {
  const xml_node cell = add_element(row, "w:tc");
  if (std::string_view(style) == "Keyword")
    add_element(add_element(cell, "w:tcPr"), "w:shd",
                {{"w:val", "clear"}, {"w:color", "auto"}, {"w:fill", "E8EDF5"}});
  for (const std::string_view line : split(text, '\n')) add_paragraph(cell, style, line);
  if (text.empty()) add_paragraph(cell, style, "");
}

}  // namespace

DocxBuilder::DocxBuilder()
    : body_(add_element(add_element(xml_, "w:document", {{"xmlns:w", main_namespace}}), "w:body")) {}

void DocxBuilder::append_paragraph(const char* style, std::string_view text) {
  add_paragraph(body_, style, text);
}

void DocxBuilder::append_key_value_table(const std::vector<CellTexts>& rows) {
  const xml_node table = add_table(body_, {2, 8});
  for (const CellTexts& texts : rows) {
    const xml_node row = add_row(table);
    add_cell(row, "Keyword", texts[0]);
    add_cell(row, style_for_keyword(texts[0]), texts[1]);
  }
}

void DocxBuilder::append_column_table(const std::vector<int>& shares, const std::vector<CellTexts>& rows) {
  const xml_node table = add_table(body_, shares);
  for (const CellTexts& texts : rows) {
    const xml_node row = add_row(table);
    const bool is_top = &texts == &rows.front();
    if (is_top) row.child("w:trPr").append_child("w:tblHeader");
    for (std::size_t i = 0; i < texts.size(); ++i)
      add_cell(row, is_top ? "Keyword" : style_for_keyword(rows.front()[i]), texts[i]);
  }
}

std::string DocxBuilder::finish() {
  const xml_node section = add_element(body_, "w:sectPr");
  add_element(section, "w:pgSz", {{"w:w", "11906"}, {"w:h", "16838"}});
  add_element(section, "w:pgMar",
              {{"w:top", "1134"},
               {"w:right", "1134"},
               {"w:bottom", "1134"},
               {"w:left", "1134"},
               {"w:header", "567"},
               {"w:footer", "567"},
               {"w:gutter", "0"}});
  std::ostringstream text;
  xml_.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return make_zip_archive({{"[Content_Types].xml", content_types_xml()},
                           {"_rels/.rels", relationships_xml("officeDocument", "word/document.xml")},
                           {"word/_rels/document.xml.rels", relationships_xml("styles", "styles.xml")},
                           {"word/document.xml", xml_declaration + text.str()},
                           {"word/styles.xml", styles_xml()}});
}

}  // namespace assay::word
