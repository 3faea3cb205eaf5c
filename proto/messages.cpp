#include "proto/messages.h"

#include "kernel/base/errors.h"
#include "kernel/base/match.h"
#include "proto/encoding.h"
#include "proto/messages.capnp.h"

namespace assay::proto {

using wire::data_of;
using wire::text_of;
using wire::to_bytes;
using wire::to_string;

namespace {

void write(wire::Batch::Builder out, const Batch& batch) {
  out.setJob(batch.job);
  out.setStrand(batch.strand);
  out.setFirst(batch.units.first);
  out.setCount(batch.units.count);
}

Batch read(wire::Batch::Reader in) { return {in.getJob(), in.getStrand(), {in.getFirst(), in.getCount()}}; }

void write(wire::Message::Lease::Builder out, const Lease& lease) {
  out.setId(lease.id);
  write(out.initBatch(), lease.batch);
  out.setPayload(data_of(lease.payload));
  out.setStrikes(lease.strikes);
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

void write(wire::Message::Result::Builder out, const Result& result) {
  out.setLease(result.lease);
  write(out.initBatch(), result.batch);
  out.setPayload(data_of(result.payload));
  out.setWorker(result.effort.worker);
  out.setThreads(result.effort.threads);
  out.setWorkSeconds(result.effort.work_seconds);
  out.setCompileSeconds(result.effort.compile_seconds);
  out.setCpuSeconds(result.effort.cpu_seconds);
  out.setReceivedAt(result.effort.received_at);
}

Result read(wire::Message::Result::Reader in) {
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
        [&](const Result& result) { write(root.initResult(), result); },
        [&](const Alive& alive) { root.setAlive(data_of(alive.news)); }, [&](const Stop&) { root.setStop(); },
        [&](const Hello& hello) {
          auto out = root.initHello();
          out.setVersion(text_of(hello.version));
          out.setCores(hello.cores);
        },
        [&](const Failure& failure) { root.setFailure(text_of(failure.reason)); },
        [&](const Interrupt& interrupt) { root.setInterrupt(static_cast<std::uint8_t>(interrupt.reason)); },
        [&](const Goodbye&) { root.setGoodbye(); });
  });
}

Message decode(ByteView bytes) {
  return wire::read_message<wire::Message>(bytes, [](wire::Message::Reader root) -> Message {
    switch (root.which()) {
      case wire::Message::LEASE: return read(root.getLease());
      case wire::Message::RESULT: return read(root.getResult());
      case wire::Message::ALIVE: return Alive{to_bytes(root.getAlive())};
      case wire::Message::STOP: return Stop{};
      case wire::Message::HELLO:
        return Hello{to_string(root.getHello().getVersion()), root.getHello().getCores()};
      case wire::Message::FAILURE: return Failure{to_string(root.getFailure())};
      case wire::Message::INTERRUPT: return Interrupt{static_cast<Interruption>(root.getInterrupt())};
      case wire::Message::GOODBYE: return Goodbye{};
    }
    throw MachineError("another rank sent an unknown message: do all run the same version of assay?");
  });
}

}  // namespace assay::proto
