#include "kernel/jobs/testgen_wire.h"

#include "kernel/jobs/input_wire.h"
#include "proto/testgen.capnp.h"

namespace assay::jobs {
namespace {

using testgen::Batch;
using testgen::Case;
using wire::fill;
using wire::size_of;
using wire::text_of;
using wire::to_string;
using wire::to_vector;

void write_setting(wire::TestCase::Setting::Builder out, const testgen::Setting& setting) {
  out.setName(text_of(setting.name));
  out.setValue(text_of(setting.value));
}

testgen::Setting setting_from(wire::TestCase::Setting::Reader in) {
  return {to_string(in.getName()), to_string(in.getValue())};
}

void write_case(wire::TestCase::Builder out, const Case& test) {
  out.setKind(static_cast<std::uint8_t>(test.kind));
  out.setSubject(text_of(test.subject));
  fill(out.initSteps(size_of(test.steps)), test.steps, [](auto to, const testgen::Step& step) {
    fill(to.initInputs(size_of(step.inputs)), step.inputs, write_setting);
    fill(to.initExpected(size_of(step.expected)), step.expected, write_setting);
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

Case case_from(wire::TestCase::Reader in) {
  const auto step_from = [](auto step) {
    return testgen::Step{to_vector(step.getInputs(), setting_from),
                         to_vector(step.getExpected(), setting_from), step.getFaults()};
  };
  return {static_cast<Case::Kind>(in.getKind()),
          to_string(in.getSubject()),
          to_vector(in.getSteps(), step_from),
          to_vector(in.getCovers(), to_string),
          to_vector(in.getConditions(),
                    [](std::int8_t value) { return value < 0 ? std::nullopt : std::optional(value > 0); }),
          in.getOutcome(),
          to_string(in.getName())};
}

void write_batch(wire::TestBatches::Batch::Builder out, const Batch& batch) {
  const testgen::Heading& heading = batch.heading;
  out.setModule(text_of(heading.module));
  out.setMode(text_of(heading.mode));
  out.setInstance(text_of(heading.instance));
  out.setKind(text_of(heading.kind));
  out.setLocation(text_of(heading.location));
  out.setText(text_of(heading.text));
  fill(out.initConditions(size_of(heading.conditions)), heading.conditions);
  fill(out.initTests(size_of(batch.tests)), batch.tests, write_case);
  fill(out.initBoundaryTests(size_of(batch.boundary_tests)), batch.boundary_tests, write_case);
  fill(out.initGaps(size_of(batch.gaps)), batch.gaps, [](auto to, const testgen::Gap& gap) {
    to.setWhat(text_of(gap.what));
    to.setReason(text_of(gap.reason));
    to.setIsProven(gap.is_proven);
  });
  fill(out.initApproaches(size_of(batch.approaches)), batch.approaches,
       [](auto to, const testgen::Approach& approach) {
         to.setInvariant(text_of(approach.invariant));
         to.setMargin(approach.margin);
         to.setSteps(approach.steps);
       });
}

Batch batch_from(wire::TestBatches::Batch::Reader in) {
  return {{to_string(in.getModule()), to_string(in.getMode()), to_string(in.getInstance()),
           to_string(in.getKind()), to_string(in.getLocation()), to_string(in.getText()),
           to_vector(in.getConditions(), to_string)},
          to_vector(in.getTests(), case_from),
          to_vector(in.getBoundaryTests(), case_from),
          to_vector(in.getGaps(),
                    [](auto gap) {
                      return testgen::Gap{to_string(gap.getWhat()), to_string(gap.getReason()),
                                          gap.getIsProven()};
                    }),
          to_vector(in.getApproaches(), [](auto near) {
            return testgen::Approach{to_string(near.getInvariant()), near.getMargin(), near.getSteps()};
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
    fill(out.initDriverCases(size_of(request.driver.cases)), request.driver.cases, write_case);
    out.setSeed(request.seed);
    out.setDepth(request.depth);
    out.setEffort(request.effort);
  });
}

TestgenRequest decode_testgen_request(ByteView bytes) {
  return wire::read_message<wire::TestgenRequest>(bytes, [](auto in) {
    return TestgenRequest{input_from(in.getInput()),
                          to_string(in.getComponent()),
                          in.getWantsSequences(),
                          to_vector(in.getGoals(), to_string),
                          to_vector(in.getInvariants(), to_string),
                          to_vector(in.getAssumptions(), to_string),
                          {to_string(in.getDriverComponent()), to_vector(in.getDriverCases(), case_from)},
                          in.getSeed(),
                          in.getDepth(),
                          in.getEffort()};
  });
}

Bytes encode(const std::vector<Batch>& batches) {
  return wire::write_message<wire::TestBatches>(
      [&](auto out) { fill(out.initAll(size_of(batches)), batches, write_batch); });
}

std::vector<Batch> decode_batches(ByteView bytes) {
  return wire::read_message<wire::TestBatches>(bytes,
                                               [](auto in) { return to_vector(in.getAll(), batch_from); });
}

}  // namespace assay::jobs
