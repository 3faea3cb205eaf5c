#pragma once

#include <pugixml.hpp>

#include <string_view>

#include "kernel/front/word/package.h"

/// The XML of a package. A file is free to choose the prefixes of its namespaces, so elements and attributes
/// go by what follows them.
namespace assay::word {

std::string_view local_name(const auto& named) {
  const std::string_view name = named.name();
  return name.substr(name.find(':') + 1);  // npos + 1 is 0.
}

/// Empty if there is none, as is the next.
pugi::xml_node child(pugi::xml_node parent, std::string_view name);
pugi::xml_attribute attribute(pugi::xml_node node, std::string_view name);

std::string_view value_of(pugi::xml_node property);
/// Whether the property is there, and not switched off.
bool is_on(pugi::xml_node property);

/// Empty if there is no such part. Throws InputError, as does the next.
pugi::xml_document parse_part(const Package& package, const std::string& part);
/// The part that `source` has a relationship of that type to, or else `usual`. An empty source is the
/// package.
std::string related_part(const Package& package, const std::string& source, std::string_view type,
                         const std::string& usual);

}  // namespace assay::word
