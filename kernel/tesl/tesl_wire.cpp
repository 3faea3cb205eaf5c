#include "kernel/tesl/tesl_wire.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/support/diagnostic.h"

namespace assay::tesl {
namespace {

/// This version covers the request, the job's state, and the states in its levels.
constexpr std::uint64_t tesl_job_format_version = 1;

}  // namespace

TeslScript TeslRequest::parse() const {
  TeslScript script;
  parse_into(script, whole_span(file));
  return script;
}

TeslScript TeslRequest::parse_strictly() const {
  TeslScript script = parse();
  if (std::ranges::none_of(script.statements, &TeslStatement::has_constraints) &&
      std::ranges::all_of(script.clocks,
                          [](const ClockInfo& clock) { return clock.undeclared_mention.has_value(); }))
    reject(fmt::format("'{}' has no constraint and declares no clock", file.name));
  require_known_clocks(script);
  return script;
}

std::string encode(const TeslRequest& request) {
  std::string bytes;
  VarintWriter out(bytes);
  const TeslSettings& settings = request.settings;
  out.varint(tesl_job_format_version).text(request.file.name).text(request.file.text);
  write_list(out, settings.counted_clocks, [&](const std::string& name) { out.text(name); });
  out.varint(settings.counted_instants).varint(settings.prints_instants ? 1 : 0).varint(settings.seed);
  return bytes;
}

TeslRequest decode_tesl_request(std::string_view bytes) {
  VarintReader in(bytes);
  if (in.varint() > tesl_job_format_version)
    reject("a later version of assay has made this TESL job", "use that one");
  return {
      {std::string(in.text()), std::string(in.text())},
      {read_list(in, [&] { return std::string(in.text()); }), in.varint(), in.varint() != 0, in.varint()}};
}

}  // namespace assay::tesl
