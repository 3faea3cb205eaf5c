// Each `describe` function pairs the fields of a schema with the members of a type, and serves both to encode
// and to decode it. See proto/wire_description.h. Some fields have other names in the schema than in C++.

#include "kernel/verify/jobs/leaf_wire.h"

#include "kernel/frontends/input_wire.h"
#include "proto/leaves.capnp.h"

namespace assay::wire {
inline namespace {

void describe(auto io, MaybeConst<verify::VerifyRequest> auto& request) {
  io(FIELD(Input), request.input);
  io(FIELD(Assumptions), request.assumptions);
  io(FIELD(Engine), request.engine);
  io(FIELD(Arithmetic), request.arithmetic);
}

void describe(auto io, auto& key, MaybeConst<frontends::Input> auto& input) {
  io(FIELD(Key), key);
  io(FIELD(Input), input);
}

void describe(auto io, MaybeConst<verify::ArgueRequest> auto& request) {
  describe_draw_protocol(io);
  io(FIELD(File), request.file);
  io(FIELD(Constants), request.constants);
  io(FIELD(Library), request.library);
  io(FIELD(Seed), request.seed);
  io(FIELD(Confidence), request.confidence);
  io(FIELD(HalfWidth), request.half_width);
  io(FIELD(Arithmetic), request.arithmetic);
}

void describe(auto io, MaybeConst<verify::ResourceLimits> auto& limits) {
  io(FIELD(Memory), limits.memory, negative_is_none);
  io(FIELD(Depth), limits.depth, negative_is_none);
  io(FIELD(Runs), limits.runs, negative_is_none);
}

void describe(auto io, auto& key, MaybeConst<verify::TaskPart> auto& part) {
  io(FIELD(Key), key);
  io(FIELD(Pins), part.initial_filter.fixed_values);
  io(FIELD(Share), part.initial_filter.partition);
  io(FIELD(Shares), part.initial_filter.partition_count);
  io(FIELD(FirstRun), part.first_run);
  io(FIELD(RunCount), part.run_count);
}

void describe(auto io, MaybeConst<verify::LeafBatch> auto& batch) {
  io(FIELD(Task), batch.task);
  io(FIELD(Allowance), batch.limits);
  io(FIELD(Leaves), batch.leaves);
  io(FIELD(NeedsAllWorkers), batch.needs_all_workers);
}

void describe(auto io, auto& key, MaybeConst<verify::VerificationResult> auto& result) {
  using verify::UnprovedCondition;
  io(FIELD(Key), key);
  io(FIELD(Verdict), result.verdict);
  io(FIELD(Limit), result.limit);
  io(FIELD(Hitch), result.unknown_reason);
  io(FIELD(Engine), result.engine);
  io(FIELD(InitialStates), result.statistics.initial_states);
  io(FIELD(States), result.statistics.states);
  io(FIELD(Transitions), result.statistics.transitions);
  io(FIELD(Depth), result.statistics.depth);
  io(FIELD(RestsOnReals), result.used_exact_reals);
  io(FIELD(HasDeadlock), result.has_deadlock);
  io(FIELD(IsShortOfFaults), result.unproved, FlagFor{UnprovedCondition::FaultFreedom});
  io(FIELD(IsShortOfRun), result.unproved, FlagFor{UnprovedCondition::NonVacuity});
  io(FIELD(Triggered), result.is_triggered, negative_is_none);
  io(FIELD(IsSplittable), result.is_splittable);
  io(FIELD(NeedsAllWorkers), result.needs_all_workers);
  io(FIELD(Remark), result.message);
  io(FIELD(Story), result.trace_text);
  io(FIELD(Runs), result.counts.runs);
  io(FIELD(Successes), result.counts.successes);
  io(FIELD(Undecided), result.counts.undecided);
  io(FIELD(Seconds), result.seconds);
  if (io.has(FIELD(Witness), result.witness)) {
    io(FIELD(Witness), result.witness->steps);
    io(FIELD(Inputs), result.witness->inputs);
    io(FIELD(LoopStart), result.witness->loop_start, zero_is_none);
  }
}

void describe(auto io, MaybeConst<verify::LeafResults> auto& results) { io(FIELD(All), results); }

void describe(auto io, MaybeConst<verify::LeafStream> auto& stream) {
  io(FIELD(Keys), stream.keys);
  io(FIELD(Position), stream.position);
  io(FIELD(NeedsAllWorkers), stream.needs_all_workers);
}

void describe(auto io, MaybeConst<verify::LeafJobState> auto& state) {
  io(FIELD(Request), state.request);
  io(FIELD(Allowance), state.limits);
  io(FIELD(Outcomes), state.results);
  io(FIELD(Strands), state.streams);
}

}  // namespace
}  // namespace assay::wire

namespace assay::verify {

Bytes encode(const VerifyRequest& request) { return wire::encode_as<schema::VerifyRequest>(request); }
VerifyRequest decode_verify_request(ByteView bytes) {
  return wire::decode_as<schema::VerifyRequest, VerifyRequest>(bytes);
}

Bytes encode(const ArgueRequest& request) { return wire::encode_as<schema::ArgueRequest>(request); }
ArgueRequest decode_argue_request(ByteView bytes) {
  return wire::decode_as<schema::ArgueRequest, ArgueRequest>(bytes);
}

Bytes encode(const LeafBatch& batch) { return wire::encode_as<schema::LeafBatch>(batch); }
LeafBatch decode_leaf_batch(ByteView bytes) { return wire::decode_as<schema::LeafBatch, LeafBatch>(bytes); }

Bytes encode(const LeafResults& leaf_results) { return wire::encode_as<schema::Outcomes>(leaf_results); }
LeafResults decode_leaf_results(ByteView bytes) {
  return wire::decode_as<schema::Outcomes, LeafResults>(bytes);
}

Bytes encode(const LeafJobState& state) { return wire::encode_as<schema::LeafState>(state); }
LeafJobState decode_leaf_job_state(ByteView bytes) {
  return wire::decode_as<schema::LeafState, LeafJobState>(bytes);
}

}  // namespace assay::verify
