// Each `describe` function pairs the fields of a schema with the members of a type, and serves both to encode
// and to decode it. See proto/wire_description.h.

#include "kernel/requirements/testgen/testgen_wire.h"

#include "kernel/frontends/input_wire.h"
#include "proto/testgen.capnp.h"

namespace assay::wire {
inline namespace {

void describe(auto io, MaybeConst<testgen::NamedValue> auto& named) {
  io(FIELD(Name), named.name);
  io(FIELD(Value), named.value);
}

void describe(auto io, MaybeConst<testgen::TestStep> auto& step) {
  io(FIELD(Inputs), step.inputs);
  io(FIELD(Expected), step.expected);
  io(FIELD(Faults), step.faults);
}

void describe(auto io, MaybeConst<testgen::TestCase> auto& test) {
  io(FIELD(Kind), test.kind);
  io(FIELD(Subject), test.subject);
  io(FIELD(Steps), test.steps);
  io(FIELD(Covers), test.covers);
  io(FIELD(Conditions), test.conditions, Each{negative_is_none});
  io(FIELD(Outcome), test.outcome);
  io(FIELD(Name), test.name);
}

void describe(auto io, MaybeConst<testgen::TestgenRequest> auto& request) {
  io(FIELD(Input), request.input);
  io(FIELD(Component), request.component);
  io(FIELD(WantsSequences), request.wants_sequences);
  io(FIELD(Goals), request.goals);
  io(FIELD(Invariants), request.invariants);
  io(FIELD(Assumptions), request.assumptions);
  io(FIELD(DriverComponent), request.driver.component);
  io(FIELD(DriverCases), request.driver.cases);
  io(FIELD(Seed), request.seed);
  io(FIELD(Depth), request.depth);
  io(FIELD(Effort), request.effort);
}

void describe(auto io, MaybeConst<testgen::CoverageGap> auto& gap) {
  io(FIELD(What), gap.what);
  io(FIELD(Reason), gap.reason);
  io(FIELD(IsProven), gap.is_proven);
}

void describe(auto io, MaybeConst<testgen::ClosestApproach> auto& approach) {
  io(FIELD(Invariant), approach.invariant);
  io(FIELD(Margin), approach.margin);
  io(FIELD(Steps), approach.steps);
}

void describe(auto io, MaybeConst<testgen::TestBatch> auto& batch) {
  io(FIELD(Module), batch.summary.module);
  io(FIELD(Mode), batch.summary.mode);
  io(FIELD(Instance), batch.summary.instance);
  io(FIELD(Kind), batch.summary.kind);
  io(FIELD(Location), batch.summary.location);
  io(FIELD(Text), batch.summary.text);
  io(FIELD(Conditions), batch.summary.conditions);
  io(FIELD(Tests), batch.tests);
  io(FIELD(BoundaryTests), batch.boundary_tests);
  io(FIELD(Gaps), batch.gaps);
  io(FIELD(Approaches), batch.approaches);
}

void describe(auto io, MaybeConst<std::vector<testgen::TestBatch>> auto& batches) { io(FIELD(All), batches); }

}  // namespace
}  // namespace assay::wire

namespace assay::testgen {

Bytes encode(const TestgenRequest& request) { return wire::encode_as<schema::TestgenRequest>(request); }
TestgenRequest decode_testgen_request(ByteView bytes) {
  return wire::decode_as<schema::TestgenRequest, TestgenRequest>(bytes);
}

Bytes encode(const std::vector<TestBatch>& batches) { return wire::encode_as<schema::TestBatches>(batches); }
std::vector<TestBatch> decode_test_batches(ByteView bytes) {
  return wire::decode_as<schema::TestBatches, std::vector<TestBatch>>(bytes);
}

}  // namespace assay::testgen
