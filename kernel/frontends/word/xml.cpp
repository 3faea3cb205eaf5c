#include "kernel/frontends/word/xml.h"

#include <fmt/format.h>

#include <filesystem>

namespace assay::word {

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node) == name; });
}

pugi::xml_attribute attribute(pugi::xml_node node, std::string_view name) {
  return node.find_attribute([&](pugi::xml_attribute found) { return local_name(found) == name; });
}

std::string_view val_attribute(pugi::xml_node property) { return attribute(property, "val").value(); }

bool is_on(pugi::xml_node property) {
  const std::string_view value = val_attribute(property);
  return !property.empty() && value != "0" && value != "false" && value != "off";
}

pugi::xml_document parse_part(const DocxPackage& package, const std::string& part) {
  pugi::xml_document xml;
  const std::optional<std::string> bytes = package.read(part);
  if (!bytes) return xml;
  // Without the second flag, a piece of text that is only a space would vanish.
  const pugi::xml_parse_result result =
      xml.load_buffer(bytes->data(), bytes->size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (result.status != pugi::status_ok)
    package.reject_as_broken(fmt::format("its XML is damaged ({})", result.description()));
  return xml;
}

std::string related_part(const DocxPackage& package, const std::string& source, std::string_view type,
                         const std::string& fallback) {
  const std::filesystem::path path = source;
  const pugi::xml_document relations =
      parse_part(package, path.parent_path() / "_rels" / (path.filename().string() + ".rels"));
  for (const pugi::xml_node relation : relations.document_element()) {
    if (std::string_view(attribute(relation, "Type").value()).ends_with(fmt::format("/{}", type)))
      return (path.parent_path() / attribute(relation, "Target").value()).lexically_normal().relative_path();
  }
  return fallback;
}

}  // namespace assay::word
