#include "coordinator/resume_state.h"

#include "proto/campaign.capnp.h"
#include "proto/wire_description.h"

namespace assay::wire {
inline namespace {

void describe(auto io, MaybeConst<coordinator::ResumeState::JobEntry> auto& job) {
  io(FIELD(Name), job.name);
  io(FIELD(Kind), job.kind);
}

void describe(auto io, MaybeConst<coordinator::WorkerRecord> auto& worker) {
  io(FIELD(Threads), worker.threads);
  io(FIELD(Units), worker.units);
  io(FIELD(WorkSeconds), worker.work_seconds);
  io(FIELD(CompileSeconds), worker.compile_seconds);
  io(FIELD(CpuSeconds), worker.cpu_seconds);
  io(FIELD(LastResultAt), worker.last_result_at);
}

void describe(auto io, auto& simulator, MaybeConst<double> auto& seconds) {
  io(FIELD(Name), simulator);
  io(FIELD(Seconds), seconds);
}

void describe(auto io, auto& name, MaybeConst<std::uint64_t> auto& amount) {
  io(FIELD(Name), name);
  io(FIELD(Amount), amount);
}

void describe(auto io, MaybeConst<coordinator::ResumeState> auto& resume) {
  io(FIELD(Command), resume.command);
  io(FIELD(Seed), resume.seed);
  if (io.has(FIELD(FileName), resume.file)) {
    io(FIELD(FileName), resume.file->name);
    io(FIELD(FileText), resume.file->text);
  }
  io(FIELD(State), resume.state);
  io(FIELD(Jobs), resume.jobs);
  io(FIELD(Entries), resume.entries);
  io(FIELD(Workers), resume.workers);
  io(FIELD(WallSeconds), resume.timing.wall_seconds);
  io(FIELD(CompileSeconds), resume.timing.compile_seconds);
  io(FIELD(CpuSeconds), resume.timing.cpu_seconds);
  io(FIELD(Simulators), resume.timing.simulator_seconds);
  io(FIELD(KeptWork), resume.kept_work);
}

}  // namespace
}  // namespace assay::wire

namespace assay::coordinator {

Bytes encode(const ResumeState& resume) { return wire::encode_as<schema::Campaign>(resume); }
ResumeState decode_resume_state(ByteView bytes) {
  return wire::decode_as<schema::Campaign, ResumeState>(bytes);
}

}  // namespace assay::coordinator
