#pragma once

#include <fmt/format.h>

#include "kernel/frontends/parsed_model.h"
#include "kernel/simulation/random_stream.h"
#include "proto/capnp_conversion.h"
#include "proto/check.capnp.h"

/// Encodes and decodes the parts that the requests of several kinds of job share: source files and
/// frontends::Input.
namespace assay {

inline void write_source_map_entry(wire::Source::Passage::Builder out, const SourceMapEntry& entry) {
  out.setBegin(entry.begin);
  out.setLocation(wire::text_of(entry.location));
  out.setContext(wire::text_of(entry.context));
  out.setQuote(wire::text_of(entry.quote));
}

inline SourceMapEntry read_source_map_entry(wire::Source::Passage::Reader in) {
  return {in.getBegin(), wire::to_string(in.getLocation()), wire::to_string(in.getContext()),
          wire::to_string(in.getQuote())};
}

inline void write_source(wire::Source::Builder out, const Source& source) {
  out.setName(wire::text_of(source.name));
  out.setText(wire::text_of(source.text));
  wire::fill(out.initPassages(wire::size_of(source.source_map)), source.source_map, write_source_map_entry);
}

inline Source source_from(wire::Source::Reader in) {
  return {wire::to_string(in.getName()), wire::to_string(in.getText()),
          wire::to_vector(in.getPassages(), read_source_map_entry)};
}

/// Throws InputError if the draw protocol is newer than that of this release.
inline void check_draw_protocol(std::uint32_t protocol) {
  if (protocol <= simulation::draw_protocol) return;
  reject(
      fmt::format("this campaign draws by protocol {}, which this version of assay does not know", protocol),
      "use a newer one");
}

/// `out` may be the builder of any Cap'n Proto struct that has these fields.
void write_input(auto out, const frontends::Input& input) {
  using wire::size_of;
  write_source(out.initModel(), input.model);
  if (input.property_file) write_source(out.initPropertyFile(), *input.property_file);
  wire::fill(out.initProperties(size_of(input.properties)), input.properties);
  wire::fill(out.initNames(size_of(input.property_names)), input.property_names);
  wire::fill(out.initConstants(size_of(input.constants)), input.constants);
  wire::fill(out.initImports(size_of(input.imports)), input.imports, write_source);
}

frontends::Input input_from(auto in) {
  return {
      .model = source_from(in.getModel()),
      .property_file = in.hasPropertyFile() ? std::optional(source_from(in.getPropertyFile())) : std::nullopt,
      .properties = wire::to_vector(in.getProperties(), wire::to_string),
      .property_names = wire::to_vector(in.getNames(), wire::to_string),
      .constants = wire::to_vector(in.getConstants(), wire::to_string),
      .imports = wire::to_vector(in.getImports(), source_from)};
}

}  // namespace assay
