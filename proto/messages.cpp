#include "proto/messages.h"

#include "kernel/support/errors.h"
#include "kernel/support/match.h"
#include "proto/capnp_conversion.h"
#include "proto/messages.capnp.h"

namespace assay::proto {

using wire::data_of;
using wire::text_of;
using wire::to_bytes;
using wire::to_string;

namespace {

void write(wire::Batch::Builder out, const WorkBatch& batch) {
  out.setJob(batch.job);
  out.setStrand(batch.stream);
  out.setFirst(batch.units.first);
  out.setCount(batch.units.count);
}

WorkBatch read(wire::Batch::Reader in) {
  return {in.getJob(), in.getStrand(), {in.getFirst(), in.getCount()}};
}

void write(wire::Message::Lease::Builder out, const Lease& lease) {
  out.setId(lease.id);
  write(out.initBatch(), lease.batch);
  out.setPayload(data_of(lease.payload));
  out.setStrikes(lease.failure_count);
  if (!lease.setup) return;
  auto setup = out.initSetup();
  setup.setKind(text_of(lease.setup->kind));
  setup.setDescription(data_of(lease.setup->description));
  setup.setThreads(lease.setup->threads);
}

Lease read(wire::Message::Lease::Reader in) {
  Lease lease{in.getId(), read(in.getBatch()), to_bytes(in.getPayload()), std::nullopt, in.getStrikes()};
  if (in.hasSetup()) {
    const auto setup = in.getSetup();
    lease.setup = {to_string(setup.getKind()), to_bytes(setup.getDescription()), setup.getThreads()};
  }
  return lease;
}

void write(wire::Message::Result::Builder out, const LeaseResult& result) {
  out.setLease(result.lease);
  write(out.initBatch(), result.batch);
  out.setPayload(data_of(result.payload));
  out.setWorker(result.usage.worker);
  out.setThreads(result.usage.threads);
  out.setWorkSeconds(result.usage.work_seconds);
  out.setCompileSeconds(result.usage.compile_seconds);
  out.setCpuSeconds(result.usage.cpu_seconds);
  out.setReceivedAt(result.usage.received_at);
}

LeaseResult read(wire::Message::Result::Reader in) {
  return {in.getLease(),
          read(in.getBatch()),
          to_bytes(in.getPayload()),
          {in.getWorker(), in.getThreads(), in.getWorkSeconds(), in.getCompileSeconds(), in.getCpuSeconds(),
           in.getReceivedAt()}};
}

}  // namespace

Bytes encode(const Message& message) {
  return wire::write_message<wire::Message>([&](wire::Message::Builder root) {
    match(
        message, [&](const Lease& lease) { write(root.initLease(), lease); },
        [&](const LeaseResult& result) { write(root.initResult(), result); },
        [&](const Heartbeat& heartbeat) { root.setAlive(data_of(heartbeat.progress_report)); },
        [&](const Stop&) { root.setStop(); },
        [&](const Hello& hello) {
          auto out = root.initHello();
          out.setVersion(text_of(hello.version));
          out.setCores(hello.cores);
        },
        [&](const LeaseFailure& failure) { root.setFailure(text_of(failure.reason)); },
        [&](const Interrupt& interrupt) { root.setInterrupt(static_cast<std::uint8_t>(interrupt.reason)); },
        [&](const Goodbye&) { root.setGoodbye(); });
  });
}

Message decode(ByteView bytes) {
  return wire::read_message<wire::Message>(bytes, [](wire::Message::Reader root) -> Message {
    switch (root.which()) {
      case wire::Message::LEASE: return read(root.getLease());
      case wire::Message::RESULT: return read(root.getResult());
      case wire::Message::ALIVE: return Heartbeat{to_bytes(root.getAlive())};
      case wire::Message::STOP: return Stop{};
      case wire::Message::HELLO:
        return Hello{to_string(root.getHello().getVersion()), root.getHello().getCores()};
      case wire::Message::FAILURE: return LeaseFailure{to_string(root.getFailure())};
      case wire::Message::INTERRUPT: return Interrupt{static_cast<Interruption>(root.getInterrupt())};
      case wire::Message::GOODBYE: return Goodbye{};
    }
    throw MachineError("another rank sent an unknown message: do all run the same version of assay?");
  });
}

}  // namespace assay::proto
