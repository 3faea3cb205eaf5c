#pragma once

#include <pugixml.hpp>
#include <string>
#include <vector>

namespace assay::word {

using Texts = std::vector<std::string_view>;

/// Sets a Word document, from the top down.
class Page {
 public:
  Page();

  /// The styles are Title, Heading1 to Heading3, Normal and Code.
  void paragraph(const char* style, std::string_view text);
  /// A table with keywords down its side.
  void form(const std::vector<Texts>& rows);
  /// One with keywords along its top, whose columns have these shares of the width.
  void table(const std::vector<int>& shares, const std::vector<Texts>& rows);

  /// The bytes of the .docx file.
  std::string finish();

 private:
  pugi::xml_document xml_;
  pugi::xml_node body_;
};

}  // namespace assay::word
