#include "worker/worker.h"

#include "kernel/base/version.h"

namespace assay::worker {
namespace {

constexpr Seconds glance{0.02};

}  // namespace

void Worker::serve() {
  send(proto::Hello{std::string(program_version()), available_cores()});
  while (true) {
    work_for(glance);
    keep_in_touch();
    const bool is_idle = !result_.valid() && leases_.empty();
    std::optional<proto::Envelope> envelope = transport_.receive(is_idle ? glance : Seconds{0});
    if (!envelope) continue;
    unanswered_ = 0;
    if (std::holds_alternative<proto::Stop>(envelope->message)) break;
    if (auto* lease = std::get_if<proto::Lease>(&envelope->message)) leases_.push_back(std::move(*lease));
  }
  cancelled_ = true;
  send(proto::Goodbye{});
}

void Worker::work_for(Seconds a_while) {
  try {
    if (!result_.valid() && !leases_.empty()) {
      proto::Lease lease = std::move(leases_.front());
      leases_.pop_front();
      result_ = std::async(std::launch::async,
                           [this, lease = std::move(lease)] { return workshop_.fulfil(lease, cancelled_); });
    }
    if (result_.valid() && result_.wait_for(a_while) == std::future_status::ready) send(result_.get());
  } catch (const std::bad_alloc&) {
    send(proto::Failure{"it ran out of memory"});
  } catch (const std::exception& error) {
    send(proto::Failure{error.what()});
  }
}

void Worker::keep_in_touch() {
  if (const auto signal = options_.interruption ? options_.interruption() : std::nullopt;
      signal && !has_passed_on_signal_) {
    send(proto::Interrupt{*signal});
    has_passed_on_signal_ = true;
  }
  Bytes news = workshop_.take_news();
  if (news.empty() && since_sending_.elapsed() < proto::heartbeat) return;
  // The timeout is counted in heartbeats, so that it does not include time for which the whole MPI job was
  // suspended.
  if (options_.patience && ++unanswered_ * proto::heartbeat > *options_.patience) {
    cancelled_ = true;
    throw MachineError("the coordinator has fallen silent");
  }
  send(proto::Alive{std::move(news)});
}

void Worker::send(const proto::Message& message) {
  transport_.send(proto::coordinator_peer, message);
  since_sending_ = {};
}

}  // namespace assay::worker
