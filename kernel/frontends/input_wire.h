#pragma once

#include <fmt/format.h>

#include "kernel/frontends/parsed_model.h"
#include "kernel/simulation/random_stream.h"
#include "proto/wire_description.h"

/// The `describe` functions for the parts that the requests of several kinds of job share. Each gives both
/// the encoder and the decoder of its type: see proto/wire_description.h.
namespace assay::wire {

void describe(auto io, MaybeConst<SourceMapEntry> auto& entry) {
  io(FIELD(Begin), entry.begin);
  io(FIELD(Location), entry.location);
  io(FIELD(Context), entry.context);
  io(FIELD(Quote), entry.quote);
}

void describe(auto io, MaybeConst<Source> auto& source) {
  io(FIELD(Name), source.name);
  io(FIELD(Text), source.text);
  io(FIELD(Passages), source.source_map);
}

void describe(auto io, MaybeConst<frontends::Input> auto& input) {
  io(FIELD(Model), input.model);
  io(FIELD(PropertyFile), input.property_file);
  io(FIELD(Properties), input.properties);
  io(FIELD(Names), input.property_names);
  io(FIELD(Constants), input.constants);
  io(FIELD(Imports), input.imports);
}

/// Writes the draw protocol of this release, which is the version of the rules by which a seed gives random
/// numbers. Reading throws InputError if the stored one is newer.
void describe_draw_protocol(auto io) {
  std::uint32_t protocol = simulation::draw_protocol;
  io(FIELD(DrawProtocol), protocol);
  if (protocol <= simulation::draw_protocol) return;
  reject(
      fmt::format("this campaign draws by protocol {}, which this version of assay does not know", protocol),
      "use a newer one");
}

}  // namespace assay::wire
