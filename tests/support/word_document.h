#pragma once

#include <string>
#include <vector>

/// WordprocessingML, for tests to make their own documents of.
namespace assay::test {

std::string run(std::string_view text, std::string_view look = "");
/// A paragraph for each line.
std::string paragraphs(std::string_view lines);
std::string heading(std::string_view text);
/// Its cells are parted by `|`.
std::string table_row(std::string_view cells, std::string_view properties = "");
std::string table(const std::vector<std::string>& rows);

/// The bytes of a .docx file.
std::string docx(std::string_view body, std::string_view styles = "");

}  // namespace assay::test
