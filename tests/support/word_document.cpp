#include "tests/support/word_document.h"

#include <fmt/format.h>

#include <ranges>

#include "kernel/frontends/word/docx_package.h"

namespace assay::test {

std::string run(std::string_view text, std::string_view look) {
  return fmt::format("<w:r><w:rPr>{}</w:rPr><w:t><![CDATA[{}]]></w:t></w:r>", look, text);
}

std::string paragraphs(std::string_view lines) {
  std::string xml;
  for (const auto& line : std::views::split(lines, '\n'))
    xml += "<w:p>" + run({line.begin(), line.end()}) + "</w:p>";
  return xml.empty() ? "<w:p/>" : xml;
}

std::string heading(std::string_view text) {
  return R"(<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>)" + run(text) + "</w:p>";
}

std::string table_row(std::string_view cells, std::string_view properties) {
  std::string xml = fmt::format("<w:tr><w:trPr>{}</w:trPr>", properties);
  for (const auto& cell : std::views::split(cells, '|'))
    xml += "<w:tc>" + paragraphs({cell.begin(), cell.end()}) + "</w:tc>";
  return xml + "</w:tr>";
}

std::string table(const std::vector<std::string>& rows) {
  std::string xml = "<w:tbl>";
  for (const std::string& row : rows) xml += row.starts_with("<w:tr>") ? row : table_row(row);
  return xml + "</w:tbl>";
}

std::string docx(std::string_view body, std::string_view styles) {
  return word::make_zip_archive(
      {{"word/document.xml",
        fmt::format(R"(<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">)"
                    "<w:body>{}</w:body></w:document>",
                    body)},
       {"word/styles.xml", fmt::format("<w:styles>{}</w:styles>", styles)}});
}

}  // namespace assay::test
