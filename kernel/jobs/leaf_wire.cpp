#include "kernel/jobs/leaf_wire.h"

#include "kernel/jobs/input_wire.h"
#include "proto/leaves.capnp.h"

namespace assay::jobs {
namespace {

using verify::Outcome;
using wire::fill;
using wire::size_of;
using wire::text_of;
using wire::to_string;
using wire::to_vector;

std::uint8_t number_of(auto enumerator) { return static_cast<std::uint8_t>(enumerator); }

void write(wire::Allowance::Builder out, const Allowance& allowance) {
  out.setMemory(static_cast<std::int64_t>(allowance.memory.value_or(-1)));
  out.setDepth(static_cast<std::int64_t>(allowance.depth.value_or(-1)));
  out.setRuns(static_cast<std::int64_t>(allowance.runs.value_or(-1)));
}

Allowance read(wire::Allowance::Reader in) {
  const auto given = [](std::int64_t amount) {
    return amount >= 0 ? std::optional<std::uint64_t>(amount) : std::nullopt;
  };
  return {given(in.getMemory()), given(in.getDepth()), given(in.getRuns())};
}

void write(wire::Outcomes::Outcome::Builder out, const Outcome& outcome) {
  out.setVerdict(number_of(outcome.verdict));
  out.setLimit(number_of(outcome.limit));
  out.setHitch(number_of(outcome.hitch));
  out.setEngine(number_of(outcome.engine));
  out.setInitialStates(outcome.coverage.initial_states);
  out.setStates(outcome.coverage.states);
  out.setTransitions(outcome.coverage.transitions);
  out.setDepth(outcome.coverage.depth);
  out.setRestsOnReals(outcome.rests_on_reals);
  out.setHasDeadlock(outcome.has_deadlock);
  out.setIsShortOfFaults(outcome.shortfall == verify::Shortfall::Faults);
  out.setIsShortOfRun(outcome.shortfall == verify::Shortfall::Run);
  if (outcome.is_triggered) out.setTriggered(*outcome.is_triggered ? 1 : 0);
  out.setIsSplittable(outcome.is_splittable);
  out.setRemark(text_of(outcome.remark));
  out.setStory(text_of(outcome.story));
  out.setRuns(outcome.counts.runs);
  out.setSuccesses(outcome.counts.successes);
  out.setUndecided(outcome.counts.undecided);
  out.setSeconds(outcome.seconds);
  if (!outcome.witness) return;
  const auto fill_rows = [](auto list, const std::vector<std::vector<ir::Value>>& rows) {
    for (unsigned i = 0; i < list.size(); ++i) fill(list.init(i, size_of(rows[i])), rows[i]);
  };
  fill_rows(out.initWitness(size_of(outcome.witness->steps)), outcome.witness->steps);
  fill_rows(out.initInputs(size_of(outcome.witness->inputs)), outcome.witness->inputs);
  out.setLoopStart(outcome.witness->loop_start.value_or(0));
}

Outcome read(wire::Outcomes::Outcome::Reader in) {
  Outcome outcome{.verdict = static_cast<verify::Verdict>(in.getVerdict()),
                  .limit = static_cast<verify::Limit>(in.getLimit()),
                  .hitch = static_cast<verify::Hitch>(in.getHitch()),
                  .engine = static_cast<verify::Engine>(in.getEngine()),
                  .coverage = {in.getInitialStates(), in.getStates(), in.getTransitions(), in.getDepth()},
                  .rests_on_reals = in.getRestsOnReals(),
                  .has_deadlock = in.getHasDeadlock(),
                  .is_splittable = in.getIsSplittable(),
                  .remark = to_string(in.getRemark()),
                  .story = to_string(in.getStory()),
                  .counts = {in.getRuns(), in.getSuccesses(), in.getUndecided()},
                  .seconds = in.getSeconds()};
  if (in.getIsShortOfFaults()) outcome.shortfall = verify::Shortfall::Faults;
  if (in.getIsShortOfRun()) outcome.shortfall = verify::Shortfall::Run;
  if (in.getTriggered() >= 0) outcome.is_triggered = in.getTriggered() > 0;
  const auto rows_of = [](auto list) { return to_vector(list, [](auto row) { return to_vector(row); }); };
  if (in.hasWitness())
    outcome.witness = {.steps = rows_of(in.getWitness()), .inputs = rows_of(in.getInputs())};
  if (outcome.witness && in.getLoopStart() > 0) outcome.witness->loop_start = in.getLoopStart();
  return outcome;
}

void write(wire::Outcomes::Builder out, const verify::Outcomes& outcomes) {
  auto list = out.initAll(size_of(outcomes));
  for (unsigned i = 0; const auto& [key, outcome] : outcomes) {
    list[i].setKey(text_of(key));
    write(list[i++], outcome);
  }
}

verify::Outcomes read(wire::Outcomes::Reader in) {
  verify::Outcomes outcomes;
  for (const auto outcome : in.getAll()) outcomes.emplace(to_string(outcome.getKey()), read(outcome));
  return outcomes;
}

}  // namespace

Bytes encode(const VerifyRequest& request) {
  return wire::write_message<wire::VerifyRequest>([&](auto out) {
    write_input(out.initInput(), request.input);
    fill(out.initAssumptions(size_of(request.assumptions)), request.assumptions);
    out.setEngine(number_of(request.engine));
    out.setArithmetic(number_of(request.arithmetic));
  });
}

VerifyRequest decode_verify_request(ByteView bytes) {
  return wire::read_message<wire::VerifyRequest>(bytes, [](auto in) {
    return VerifyRequest{input_from(in.getInput()), to_vector(in.getAssumptions(), to_string),
                         static_cast<verify::Engine>(in.getEngine()),
                         static_cast<logic::Arithmetic>(in.getArithmetic())};
  });
}

Bytes encode(const ArgueRequest& request) {
  return wire::write_message<wire::ArgueRequest>([&](auto out) {
    write_source(out.initFile(), request.file);
    fill(out.initConstants(size_of(request.constants)), request.constants);
    auto library = out.initLibrary(size_of(request.library));
    for (unsigned i = 0; const auto& [key, input] : request.library) {
      library[i].setKey(text_of(key));
      write_input(library[i++].initInput(), input);
    }
    out.setSeed(request.seed);
    out.setConfidence(request.confidence);
    out.setHalfWidth(request.half_width);
    out.setArithmetic(number_of(request.arithmetic));
    out.setDrawProtocol(sim::draw_protocol);
  });
}

ArgueRequest decode_argue_request(ByteView bytes) {
  return wire::read_message<wire::ArgueRequest>(bytes, [](auto in) {
    check_draw_protocol(in.getDrawProtocol());
    ArgueRequest request{source_from(in.getFile()),
                         to_vector(in.getConstants(), to_string),
                         {},
                         in.getSeed(),
                         in.getConfidence(),
                         in.getHalfWidth(),
                         static_cast<logic::Arithmetic>(in.getArithmetic())};
    for (const auto files : in.getLibrary())
      request.library.emplace(to_string(files.getKey()), input_from(files.getInput()));
    return request;
  });
}

Bytes encode(const LeafBatch& batch) {
  return wire::write_message<wire::LeafBatch>([&](auto out) {
    out.setTask(batch.task);
    write(out.initAllowance(), batch.allowance);
    fill(out.initLeaves(size_of(batch.leaves)), batch.leaves, [](auto leaf, const auto& from) {
      const verify::Part& part = from.second;
      leaf.setKey(text_of(from.first));
      fill(leaf.initPins(size_of(part.roots.values)), part.roots.values);
      leaf.setShare(part.roots.share);
      leaf.setShares(part.roots.shares);
      leaf.setFirstRun(part.first_run);
      leaf.setRunCount(part.run_count);
    });
  });
}

LeafBatch decode_leaf_batch(ByteView bytes) {
  return wire::read_message<wire::LeafBatch>(bytes, [](auto in) {
    return LeafBatch{in.getTask(), read(in.getAllowance()), to_vector(in.getLeaves(), [](auto leaf) {
                       return std::pair{
                           to_string(leaf.getKey()),
                           verify::Part{{to_vector(leaf.getPins()), leaf.getShare(), leaf.getShares()},
                                        leaf.getFirstRun(),
                                        leaf.getRunCount()}};
                     })};
  });
}

Bytes encode(const verify::Outcomes& outcomes) {
  return wire::write_message<wire::Outcomes>([&](auto out) { write(out, outcomes); });
}

verify::Outcomes decode_outcomes(ByteView bytes) {
  return wire::read_message<wire::Outcomes>(bytes, [](auto in) { return read(in); });
}

Bytes encode(const LeafState& state) {
  return wire::write_message<wire::LeafState>([&](auto out) {
    out.setRequest(wire::data_of(state.request));
    write(out.initAllowance(), state.allowance);
    write(out.initOutcomes(), state.outcomes);
    fill(out.initStrands(size_of(state.strands)), state.strands, [](auto strand, const LeafStrand& from) {
      fill(strand.initKeys(size_of(from.keys)), from.keys);
      strand.setPosition(from.position);
    });
  });
}

LeafState decode_leaf_state(ByteView bytes) {
  return wire::read_message<wire::LeafState>(bytes, [](auto in) {
    return LeafState{wire::to_bytes(in.getRequest()), read(in.getAllowance()), read(in.getOutcomes()),
                     to_vector(in.getStrands(), [](auto strand) {
                       return LeafStrand{to_vector(strand.getKeys(), to_string), strand.getPosition()};
                     })};
  });
}

}  // namespace assay::jobs
