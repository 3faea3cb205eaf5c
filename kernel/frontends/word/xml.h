#pragma once

#include <pugixml.hpp>

#include <string_view>

#include "kernel/frontends/word/docx_package.h"

/// Helpers for the XML files (*parts*) in the ZIP archive of a .docx file. A file may choose any prefixes for
/// its namespaces, so elements and attributes are matched by their local names: "p" matches `w:p`.
namespace assay::word {

std::string_view local_name(const auto& named) {
  const std::string_view name = named.name();
  return name.substr(name.find(':') + 1);  // npos + 1 is 0.
}

/// These two return an empty handle if nothing has that name.
pugi::xml_node child(pugi::xml_node parent, std::string_view name);
pugi::xml_attribute attribute(pugi::xml_node node, std::string_view name);

/// Word stores a property as an element with its value in the attribute `val`, as in `<w:sz w:val="20"/>`.
std::string_view val_attribute(pugi::xml_node property);
/// Whether the property is present and not switched off.
bool is_on(pugi::xml_node property);

/// Returns an empty document if there is no such part. Throws InputError.
pugi::xml_document parse_part(const DocxPackage& package, const std::string& part);
/// Parts refer to each other through *relationships*, which are listed in .rels files. This returns the part
/// to which `source` has a relationship of this type, such as "styles", or else `fallback`. An empty `source`
/// means the package itself. Throws InputError.
std::string related_part(const DocxPackage& package, const std::string& source, std::string_view type,
                         const std::string& fallback);

}  // namespace assay::word
