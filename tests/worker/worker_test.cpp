#include "worker/worker.h"

#include <gmock/gmock.h>

#include "kernel/support/errors.h"
#include "kernel/verify/jobs/verify_job.h"
#include "proto/local_link.h"

namespace assay::worker {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A search of 1e12 states, which reports its progress many times in its first second.
proto::Lease endless_lease() {
  verify::VerifyRequest request;
  request.input.model = {"m.prism", R"(dtmc module m x : [0..999999]; y : [0..999999];
      [] true -> (x'=mod(x+1, 1000000)) & (y'=x=0 ? mod(y+1, 1000000) : y); endmodule)"};
  request.input.purpose = frontends::Purpose::Verification;
  verify::VerifyJob job(request, {});
  job.estimate_work(0);
  return {.id = 1,
          .batch = {0, 0, {0, 1}},
          .payload = job.make_payload(0, {0, 1}),
          .setup = proto::JobSetup{job.kind(), job.description(), 1}};
}

TEST(Worker, ProgressReportsDoNotShortenItsPatience) {
  constexpr Seconds patience{4};
  proto::LocalLink link;
  link.coordinator_end().send(0, endless_lease());
  Worker worker(link.worker_end(), {.coordinator_timeout = patience});
  const Stopwatch serving;
  EXPECT_THAT([&] { worker.serve(); }, ThrowsMessage<MachineError>(HasSubstr("fallen silent")));
  EXPECT_GE(serving.elapsed().count(), 0.99 * patience.count());

  int reports = 0;
  while (const std::optional<proto::Envelope> sent = link.coordinator_end().receive({})) {
    const auto* heartbeat = std::get_if<proto::Heartbeat>(&sent->message);
    reports += heartbeat != nullptr && !heartbeat->progress_report.empty() ? 1 : 0;
  }
  EXPECT_GT(reports, 0);
}

TEST(Worker, ServesWhileItIsAnsweredAndSaysGoodbye) {
  proto::LocalLink link;
  Worker worker(link.worker_end(), {.coordinator_timeout = Seconds{3}});
  std::future<void> serving = std::async(std::launch::async, [&] { worker.serve(); });
  proto::Transport& coordinator = link.coordinator_end();
  const auto next_message = [&] { return coordinator.receive(Seconds{100}).value().message; };
  EXPECT_TRUE(std::holds_alternative<proto::Hello>(next_message()));
  for (int beat = 0; beat < 4; ++beat) {
    EXPECT_TRUE(std::holds_alternative<proto::Heartbeat>(next_message()));
    coordinator.send(0, proto::Heartbeat{});
  }
  coordinator.send(0, proto::Stop{});
  serving.get();
  EXPECT_TRUE(std::holds_alternative<proto::Goodbye>(next_message()));
}

}  // namespace
}  // namespace assay::worker
