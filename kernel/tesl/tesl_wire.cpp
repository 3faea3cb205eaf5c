#include "kernel/tesl/tesl_wire.h"

#include "kernel/support/diagnostic.h"
#include "kernel/tesl/serialization.h"

namespace assay::tesl {

/// The version of the encoding. It covers the request, the job's state, and the solver's states in its
/// *levels* (the layers of the breadth-first search).
constexpr std::uint64_t tesl_encoding_version = 1;

// NOLINTBEGIN(misc-use-internal-linkage): argument-dependent lookup does not see into an anonymous namespace.
void describe(auto io, MaybeConst<TeslRequest> auto& request) {
  std::uint64_t version = tesl_encoding_version;
  io(version);
  if (version > tesl_encoding_version)
    reject("a later version of assay has made this TESL job", "use that one");
  auto& settings = request.settings;
  io(request.file.name, request.file.text, settings.counted_clocks, settings.counted_instants,
     settings.prints_instants, settings.seed);
}

void describe(auto io, MaybeConst<TeslJobState> auto& state) {
  io.zero_is_none(state.memory);
  io(state.worker_memory, state.phase, state.is_over_budget, state.advance_count, state.positions,
     state.wide_levels, state.next_level);
}
// NOLINTEND(misc-use-internal-linkage)

std::string encode(const TeslRequest& request) { return serialized(request); }

TeslRequest decode_tesl_request(std::string_view bytes) {
  VarintReader in(bytes);
  return deserialize<TeslRequest>(in);
}

Bytes encode(const TeslRequest& request, const TeslJobState& state) {
  return bytes_of(serialized(encode(request), state));
}

StoredTeslJob decode_tesl_job(ByteView bytes) {
  VarintReader in(text_of(bytes));
  return {decode_tesl_request(in.text()), deserialize<TeslJobState>(in)};
}

}  // namespace assay::tesl
