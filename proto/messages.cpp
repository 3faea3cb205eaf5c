#include "proto/messages.h"

#include "proto/messages.capnp.h"
#include "proto/wire_description.h"

// Maps each message to its Cap'n Proto schema, in the way that wire_description.h explains. Some fields have
// another name in the schema: `Strand` is the work stream, `Strikes` is the failure count, and `Alive` is the
// heartbeat.

namespace assay::wire {
inline namespace {

void describe(auto io, MaybeConst<proto::WorkBatch> auto& batch) {
  io(FIELD(Job), batch.job);
  io(FIELD(Strand), batch.stream);
  io(FIELD(First), batch.units.first);
  io(FIELD(Count), batch.units.count);
}

void describe(auto io, MaybeConst<proto::JobSetup> auto& setup) {
  io(FIELD(Kind), setup.kind);
  io(FIELD(Description), setup.description);
  io(FIELD(Threads), setup.threads);
  io(FIELD(HasOtherWorkers), setup.has_other_workers);
}

void describe(auto io, MaybeConst<proto::Lease> auto& lease) {
  io(FIELD(Id), lease.id);
  io(FIELD(Batch), lease.batch);
  io(FIELD(Payload), lease.payload);
  io(FIELD(Setup), lease.setup);
  io(FIELD(Strikes), lease.failure_count);
  io(FIELD(Workers), lease.group, OmittedIf{lease.group.empty()});
  io(FIELD(Member), lease.member);
}

void describe(auto io, MaybeConst<KeptWork> auto& kept) {
  io(FIELD(Name), kept.name);
  io(FIELD(Amount), kept.amount);
}

void describe(auto io, MaybeConst<proto::Hello> auto& hello) {
  io(FIELD(Version), hello.version);
  io(FIELD(Cores), hello.cores);
}

void describe(auto io, MaybeConst<proto::LeaseResult> auto& result) {
  io(FIELD(Lease), result.lease);
  io(FIELD(Batch), result.batch);
  io(FIELD(Payload), result.payload);
  io(FIELD(Worker), result.usage.worker);
  io(FIELD(Threads), result.usage.threads);
  io(FIELD(WorkSeconds), result.usage.work_seconds);
  io(FIELD(CompileSeconds), result.usage.compile_seconds);
  io(FIELD(CpuSeconds), result.usage.cpu_seconds);
  io(FIELD(ReceivedAt), result.usage.received_at);
  io(FIELD(Simulator), result.usage.simulator.name);
  io(FIELD(WasCompilationDenied), result.usage.simulator.was_compilation_denied);
}

void describe(auto io, MaybeConst<proto::Message> auto& message) {
  using proto::Cancel, proto::CheckpointFailure, proto::CheckpointLocation, proto::Heartbeat,
      proto::Interrupt, proto::LeaseFailure, std::in_place_type;
  const bool is_known =
      io.alternative(FIELD(Lease), message, in_place_type<proto::Lease>) ||
      io.alternative(FIELD(Result), message, in_place_type<proto::LeaseResult>) ||
      io.alternative(FIELD(Alive), message, in_place_type<Heartbeat>, &Heartbeat::progress_report) ||
      io.alternative(FIELD(Hello), message, in_place_type<proto::Hello>) ||
      io.alternative(FIELD(Failure), message, in_place_type<LeaseFailure>, &LeaseFailure::reason) ||
      io.alternative(FIELD(Interrupt), message, in_place_type<Interrupt>, &Interrupt::reason) ||
      io.alternative(FIELD(Cancel), message, in_place_type<Cancel>, &Cancel::lease) ||
      io.alternative(FIELD(KeptWork), message, in_place_type<KeptWork>) ||
      io.alternative(FIELD(CheckpointLocation), message, in_place_type<CheckpointLocation>,
                     &CheckpointLocation::folder) ||
      io.alternative(FIELD(CheckpointFailure), message, in_place_type<CheckpointFailure>,
                     &CheckpointFailure::reason) ||
      io.alternative(FIELD(WorkerRequest), message, in_place_type<proto::WorkerRequest>) ||
      io.alternative(FIELD(Stop), message, in_place_type<proto::Stop>) ||
      io.alternative(FIELD(Goodbye), message, in_place_type<proto::Goodbye>);
  if (!is_known)
    throw MachineError("another rank sent an unknown message: do all run the same version of assay?");
}

}  // namespace
}  // namespace assay::wire

namespace assay::proto {

Bytes encode(const Message& message) { return wire::encode_as<schema::Message>(message); }
Message decode(ByteView bytes) { return wire::decode_as<schema::Message, Message>(bytes); }

}  // namespace assay::proto
