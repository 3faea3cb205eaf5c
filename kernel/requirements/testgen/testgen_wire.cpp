#include "kernel/requirements/testgen/testgen_wire.h"

#include "kernel/frontends/input_wire.h"
#include "proto/testgen.capnp.h"

namespace assay::testgen {
namespace {

using wire::fill;
using wire::size_of;
using wire::text_of;
using wire::to_string;
using wire::to_vector;

void write_named_value(wire::TestCase::Setting::Builder out, const NamedValue& named_value) {
  out.setName(text_of(named_value.name));
  out.setValue(text_of(named_value.value));
}

NamedValue read_named_value(wire::TestCase::Setting::Reader in) {
  return {to_string(in.getName()), to_string(in.getValue())};
}

void write_test_case(wire::TestCase::Builder out, const TestCase& test) {
  out.setKind(static_cast<std::uint8_t>(test.kind));
  out.setSubject(text_of(test.subject));
  fill(out.initSteps(size_of(test.steps)), test.steps, [](auto to, const TestStep& step) {
    fill(to.initInputs(size_of(step.inputs)), step.inputs, write_named_value);
    fill(to.initExpected(size_of(step.expected)), step.expected, write_named_value);
    to.setFaults(step.faults);
  });
  fill(out.initCovers(size_of(test.covers)), test.covers);
  auto conditions = out.initConditions(size_of(test.conditions));
  for (unsigned i = 0; i < conditions.size(); ++i)
    conditions.set(i,
                   static_cast<std::int8_t>(test.conditions[i] ? static_cast<int>(*test.conditions[i]) : -1));
  out.setOutcome(test.outcome);
  out.setName(text_of(test.name));
}

TestCase read_test_case(wire::TestCase::Reader in) {
  const auto step_from = [](auto step) {
    return TestStep{to_vector(step.getInputs(), read_named_value),
                    to_vector(step.getExpected(), read_named_value), step.getFaults()};
  };
  return {static_cast<TestCase::Kind>(in.getKind()),
          to_string(in.getSubject()),
          to_vector(in.getSteps(), step_from),
          to_vector(in.getCovers(), to_string),
          to_vector(in.getConditions(),
                    [](std::int8_t value) { return value < 0 ? std::nullopt : std::optional(value > 0); }),
          in.getOutcome(),
          to_string(in.getName())};
}

void write_test_batch(wire::TestBatches::Batch::Builder out, const TestBatch& batch) {
  const DecisionSummary& summary = batch.summary;
  out.setModule(text_of(summary.module));
  out.setMode(text_of(summary.mode));
  out.setInstance(text_of(summary.instance));
  out.setKind(text_of(summary.kind));
  out.setLocation(text_of(summary.location));
  out.setText(text_of(summary.text));
  fill(out.initConditions(size_of(summary.conditions)), summary.conditions);
  fill(out.initTests(size_of(batch.tests)), batch.tests, write_test_case);
  fill(out.initBoundaryTests(size_of(batch.boundary_tests)), batch.boundary_tests, write_test_case);
  fill(out.initGaps(size_of(batch.gaps)), batch.gaps, [](auto to, const CoverageGap& gap) {
    to.setWhat(text_of(gap.what));
    to.setReason(text_of(gap.reason));
    to.setIsProven(gap.is_proven);
  });
  fill(out.initApproaches(size_of(batch.approaches)), batch.approaches,
       [](auto to, const ClosestApproach& approach) {
         to.setInvariant(text_of(approach.invariant));
         to.setMargin(approach.margin);
         to.setSteps(approach.steps);
       });
}

TestBatch read_test_batch(wire::TestBatches::Batch::Reader in) {
  return {{to_string(in.getModule()), to_string(in.getMode()), to_string(in.getInstance()),
           to_string(in.getKind()), to_string(in.getLocation()), to_string(in.getText()),
           to_vector(in.getConditions(), to_string)},
          to_vector(in.getTests(), read_test_case),
          to_vector(in.getBoundaryTests(), read_test_case),
          to_vector(in.getGaps(),
                    [](auto gap) {
                      return CoverageGap{to_string(gap.getWhat()), to_string(gap.getReason()),
                                         gap.getIsProven()};
                    }),
          to_vector(in.getApproaches(), [](auto near) {
            return ClosestApproach{to_string(near.getInvariant()), near.getMargin(), near.getSteps()};
          })};
}

}  // namespace

Bytes encode(const TestgenRequest& request) {
  return wire::write_message<wire::TestgenRequest>([&](auto out) {
    write_input(out.initInput(), request.input);
    out.setComponent(text_of(request.component));
    out.setWantsSequences(request.wants_sequences);
    fill(out.initGoals(size_of(request.goals)), request.goals);
    fill(out.initInvariants(size_of(request.invariants)), request.invariants);
    fill(out.initAssumptions(size_of(request.assumptions)), request.assumptions);
    out.setDriverComponent(text_of(request.driver.component));
    fill(out.initDriverCases(size_of(request.driver.cases)), request.driver.cases, write_test_case);
    out.setSeed(request.seed);
    out.setDepth(request.depth);
    out.setEffort(request.effort);
  });
}

TestgenRequest decode_testgen_request(ByteView bytes) {
  return wire::read_message<wire::TestgenRequest>(bytes, [](auto in) {
    return TestgenRequest{
        input_from(in.getInput()),
        to_string(in.getComponent()),
        in.getWantsSequences(),
        to_vector(in.getGoals(), to_string),
        to_vector(in.getInvariants(), to_string),
        to_vector(in.getAssumptions(), to_string),
        {to_string(in.getDriverComponent()), to_vector(in.getDriverCases(), read_test_case)},
        in.getSeed(),
        in.getDepth(),
        in.getEffort()};
  });
}

Bytes encode(const std::vector<TestBatch>& batches) {
  return wire::write_message<wire::TestBatches>(
      [&](auto out) { fill(out.initAll(size_of(batches)), batches, write_test_batch); });
}

std::vector<TestBatch> decode_test_batches(ByteView bytes) {
  return wire::read_message<wire::TestBatches>(
      bytes, [](auto in) { return to_vector(in.getAll(), read_test_batch); });
}

}  // namespace assay::testgen
