#pragma once

#include <string>
#include <vector>

/// Builds WordprocessingML, so that tests can make their own Word documents.
namespace assay::test {

std::string run(std::string_view text, std::string_view look = "");
/// Returns a paragraph for each line.
std::string paragraphs(std::string_view lines);
std::string heading(std::string_view text);
/// `cells` has the texts of the cells, separated by `|`.
std::string table_row(std::string_view cells, std::string_view properties = "");
std::string table(const std::vector<std::string>& rows);

/// Returns the bytes of a .docx file.
std::string docx(std::string_view body, std::string_view styles = "");

}  // namespace assay::test
