#include "kernel/jobs/tesl_wire.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/base/diagnostic.h"

namespace assay::jobs {
namespace {

/// This version covers the request, the job's state, and the states in its levels.
constexpr std::uint64_t format_version = 1;

}  // namespace

tesl::Script TeslRequest::parse() const {
  tesl::Script script;
  parse_into(script, whole(file));
  return script;
}

tesl::Script TeslRequest::parse_strictly() const {
  tesl::Script script = parse();
  if (std::ranges::none_of(script.statements, &tesl::Statement::constrains) &&
      std::ranges::all_of(script.clocks,
                          [](const tesl::ClockInfo& clock) { return clock.stray_mention.has_value(); }))
    reject(fmt::format("'{}' has no constraint and declares no clock", file.name));
  require_known_clocks(script);
  return script;
}

std::string encode(const TeslRequest& request) {
  std::string bytes;
  tesl::Writer out(bytes);
  const tesl::Settings& settings = request.settings;
  out.count(format_version).text(request.file.name).text(request.file.text);
  write_list(out, settings.counted, [&](const std::string& name) { out.text(name); });
  out.count(settings.counted_instants).count(settings.prints_instants ? 1 : 0).count(settings.seed);
  return bytes;
}

TeslRequest decode_tesl_request(std::string_view bytes) {
  tesl::Reader in(bytes);
  if (in.count() > format_version) reject("a later version of assay has made this TESL job", "use that one");
  return {{std::string(in.text()), std::string(in.text())},
          {read_list(in, [&] { return std::string(in.text()); }), in.count(), in.count() != 0, in.count()}};
}

}  // namespace assay::jobs
