#include "kernel/verify/jobs/leaf_wire.h"

#include "kernel/frontends/input_wire.h"
#include "proto/leaves.capnp.h"

namespace assay::verify {
namespace {

using wire::fill;
using wire::size_of;
using wire::text_of;
using wire::to_string;
using wire::to_vector;

std::uint8_t enum_to_byte(auto enumerator) { return static_cast<std::uint8_t>(enumerator); }

void write(wire::Allowance::Builder out, const ResourceLimits& limits) {
  out.setMemory(static_cast<std::int64_t>(limits.memory.value_or(-1)));
  out.setDepth(static_cast<std::int64_t>(limits.depth.value_or(-1)));
  out.setRuns(static_cast<std::int64_t>(limits.runs.value_or(-1)));
}

ResourceLimits read(wire::Allowance::Reader in) {
  const auto given = [](std::int64_t amount) {
    return amount >= 0 ? std::optional<std::uint64_t>(amount) : std::nullopt;
  };
  return {given(in.getMemory()), given(in.getDepth()), given(in.getRuns())};
}

void write(wire::Outcomes::Outcome::Builder out, const VerificationResult& leaf_result) {
  out.setVerdict(enum_to_byte(leaf_result.verdict));
  out.setLimit(enum_to_byte(leaf_result.limit));
  out.setHitch(enum_to_byte(leaf_result.unknown_reason));
  out.setEngine(enum_to_byte(leaf_result.engine));
  out.setInitialStates(leaf_result.statistics.initial_states);
  out.setStates(leaf_result.statistics.states);
  out.setTransitions(leaf_result.statistics.transitions);
  out.setDepth(leaf_result.statistics.depth);
  out.setRestsOnReals(leaf_result.used_exact_reals);
  out.setHasDeadlock(leaf_result.has_deadlock);
  out.setIsShortOfFaults(leaf_result.unproved == UnprovedCondition::FaultFreedom);
  out.setIsShortOfRun(leaf_result.unproved == UnprovedCondition::NonVacuity);
  if (leaf_result.is_triggered) out.setTriggered(*leaf_result.is_triggered ? 1 : 0);
  out.setIsSplittable(leaf_result.is_splittable);
  out.setRemark(text_of(leaf_result.message));
  out.setStory(text_of(leaf_result.trace_text));
  out.setRuns(leaf_result.counts.runs);
  out.setSuccesses(leaf_result.counts.successes);
  out.setUndecided(leaf_result.counts.undecided);
  out.setSeconds(leaf_result.seconds);
  if (!leaf_result.witness) return;
  const auto fill_rows = [](auto list, const std::vector<std::vector<ir::Value>>& rows) {
    for (unsigned i = 0; i < list.size(); ++i) fill(list.init(i, size_of(rows[i])), rows[i]);
  };
  fill_rows(out.initWitness(size_of(leaf_result.witness->steps)), leaf_result.witness->steps);
  fill_rows(out.initInputs(size_of(leaf_result.witness->inputs)), leaf_result.witness->inputs);
  out.setLoopStart(leaf_result.witness->loop_start.value_or(0));
}

VerificationResult read(wire::Outcomes::Outcome::Reader in) {
  VerificationResult leaf_result{
      .verdict = static_cast<VerificationVerdict>(in.getVerdict()),
      .limit = static_cast<SearchLimit>(in.getLimit()),
      .unknown_reason = static_cast<UnknownReason>(in.getHitch()),
      .engine = static_cast<EngineKind>(in.getEngine()),
      .statistics = {in.getInitialStates(), in.getStates(), in.getTransitions(), in.getDepth()},
      .used_exact_reals = in.getRestsOnReals(),
      .has_deadlock = in.getHasDeadlock(),
      .is_splittable = in.getIsSplittable(),
      .message = to_string(in.getRemark()),
      .trace_text = to_string(in.getStory()),
      .counts = {in.getRuns(), in.getSuccesses(), in.getUndecided()},
      .seconds = in.getSeconds()};
  if (in.getIsShortOfFaults()) leaf_result.unproved = UnprovedCondition::FaultFreedom;
  if (in.getIsShortOfRun()) leaf_result.unproved = UnprovedCondition::NonVacuity;
  if (in.getTriggered() >= 0) leaf_result.is_triggered = in.getTriggered() > 0;
  const auto rows_of = [](auto list) { return to_vector(list, [](auto row) { return to_vector(row); }); };
  if (in.hasWitness())
    leaf_result.witness = {.steps = rows_of(in.getWitness()), .inputs = rows_of(in.getInputs())};
  if (leaf_result.witness && in.getLoopStart() > 0) leaf_result.witness->loop_start = in.getLoopStart();
  return leaf_result;
}

void write(wire::Outcomes::Builder out, const LeafResults& leaf_results) {
  auto list = out.initAll(size_of(leaf_results));
  for (unsigned i = 0; const auto& [key, leaf_result] : leaf_results) {
    list[i].setKey(text_of(key));
    write(list[i++], leaf_result);
  }
}

LeafResults read(wire::Outcomes::Reader in) {
  LeafResults leaf_results;
  for (const auto leaf_result : in.getAll())
    leaf_results.emplace(to_string(leaf_result.getKey()), read(leaf_result));
  return leaf_results;
}

}  // namespace

Bytes encode(const VerifyRequest& request) {
  return wire::write_message<wire::VerifyRequest>([&](auto out) {
    write_input(out.initInput(), request.input);
    fill(out.initAssumptions(size_of(request.assumptions)), request.assumptions);
    out.setEngine(enum_to_byte(request.engine));
    out.setArithmetic(enum_to_byte(request.arithmetic));
  });
}

VerifyRequest decode_verify_request(ByteView bytes) {
  return wire::read_message<wire::VerifyRequest>(bytes, [](auto in) {
    return VerifyRequest{input_from(in.getInput()), to_vector(in.getAssumptions(), to_string),
                         static_cast<EngineKind>(in.getEngine()),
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
    out.setArithmetic(enum_to_byte(request.arithmetic));
    out.setDrawProtocol(simulation::draw_protocol);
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
    write(out.initAllowance(), batch.limits);
    fill(out.initLeaves(size_of(batch.leaves)), batch.leaves, [](auto leaf, const auto& from) {
      const TaskPart& part = from.second;
      leaf.setKey(text_of(from.first));
      fill(leaf.initPins(size_of(part.initial_filter.fixed_values)), part.initial_filter.fixed_values);
      leaf.setShare(part.initial_filter.partition);
      leaf.setShares(part.initial_filter.partition_count);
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
                           TaskPart{{to_vector(leaf.getPins()), leaf.getShare(), leaf.getShares()},
                                    leaf.getFirstRun(),
                                    leaf.getRunCount()}};
                     })};
  });
}

Bytes encode(const LeafResults& leaf_results) {
  return wire::write_message<wire::Outcomes>([&](auto out) { write(out, leaf_results); });
}

LeafResults decode_leaf_results(ByteView bytes) {
  return wire::read_message<wire::Outcomes>(bytes, [](auto in) { return read(in); });
}

Bytes encode(const LeafJobState& state) {
  return wire::write_message<wire::LeafState>([&](auto out) {
    out.setRequest(wire::data_of(state.request));
    write(out.initAllowance(), state.limits);
    write(out.initOutcomes(), state.results);
    fill(out.initStrands(size_of(state.streams)), state.streams, [](auto stream, const LeafStream& from) {
      fill(stream.initKeys(size_of(from.keys)), from.keys);
      stream.setPosition(from.position);
    });
  });
}

LeafJobState decode_leaf_job_state(ByteView bytes) {
  return wire::read_message<wire::LeafState>(bytes, [](auto in) {
    return LeafJobState{wire::to_bytes(in.getRequest()), read(in.getAllowance()), read(in.getOutcomes()),
                        to_vector(in.getStrands(), [](auto stream) {
                          return LeafStream{to_vector(stream.getKeys(), to_string), stream.getPosition()};
                        })};
  });
}

}  // namespace assay::verify
