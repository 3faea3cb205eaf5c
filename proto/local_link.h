#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "proto/transport.h"

namespace assay::proto {

/// A pair of transports that connects the coordinator with a worker thread in the same process. Messages pass
/// through two queues and are not encoded.
class LocalLink {
 public:
  Transport& coordinator_end() { return coordinator_end_; }
  Transport& worker_end() { return worker_end_; }

 private:
  struct Mailbox {
    std::mutex mutex;
    std::condition_variable filled;
    std::deque<Message> messages;
  };

  class Endpoint : public Transport {
   public:
    Endpoint(Mailbox& in, Mailbox& out) : in_(in), out_(out) {}
    unsigned peer_count() const override { return 1; }
    void send(PeerId to, const Message& message) override;
    std::optional<Envelope> receive(Seconds timeout) override;

   private:
    Mailbox& in_;
    Mailbox& out_;
  };

  Mailbox to_coordinator_, to_worker_;
  Endpoint coordinator_end_{to_coordinator_, to_worker_};
  Endpoint worker_end_{to_worker_, to_coordinator_};
};

}  // namespace assay::proto
