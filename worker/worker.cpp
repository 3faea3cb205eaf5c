#include "worker/worker.h"

#include "kernel/support/version.h"

namespace assay::worker {
namespace {

constexpr Seconds poll_interval{0.02};

}  // namespace

void Worker::serve() {
  send(proto::Hello{std::string(program_version()), executor_.default_threads()});
  while (true) {
    poll_lease(poll_interval);
    send_heartbeat_if_due();
    const bool is_idle = !result_.valid() && leases_.empty();
    std::optional<proto::Envelope> envelope = transport_.receive(is_idle ? poll_interval : Seconds{0});
    if (!envelope) {
      count_silence();
      continue;
    }
    silence_ = {};
    since_silence_update_ = {};
    if (std::holds_alternative<proto::Stop>(envelope->message)) break;
    handle(envelope->message);
  }
  cancelled_ = true;
  send(proto::Goodbye{});
}

void Worker::handle(proto::Message& message) {
  if (auto* lease = std::get_if<proto::Lease>(&message)) leases_.push_back(std::move(*lease));
  if (const auto* location = std::get_if<proto::CheckpointLocation>(&message))
    executor_.keep_checkpoints_in(location->folder);
  if (const auto* cancel = std::get_if<proto::Cancel>(&message)) {
    last_cancelled_lease_ = cancel->lease;
    if (cancel->lease == current_lease_) cancelled_ = true;
  }
}

void Worker::poll_lease(Seconds timeout) {
  try {
    if (!result_.valid() && !leases_.empty()) {
      proto::Lease lease = std::move(leases_.front());
      leases_.pop_front();
      current_lease_ = lease.id;
      cancelled_ = lease.id == last_cancelled_lease_;
      result_ = std::async(std::launch::async,
                           [this, taken = std::move(lease)] { return executor_.execute(taken, cancelled_); });
    }
    if (result_.valid() && result_.wait_for(timeout) == std::future_status::ready) send(result_.get());
  } catch (const std::bad_alloc&) {
    send(proto::LeaseFailure{"it ran out of memory"});
  } catch (const std::exception& error) {
    send(proto::LeaseFailure{error.what()});
  }
}

void Worker::send_heartbeat_if_due() {
  if (const auto signal = options_.interruption ? options_.interruption() : std::nullopt;
      signal && !has_forwarded_signal_) {
    send(proto::Interrupt{*signal});
    has_forwarded_signal_ = true;
  }
  for (const proto::Message& message : executor_.take_messages())
    transport_.send(proto::coordinator_peer, message);
  Bytes report = executor_.take_progress_report();
  if (report.empty() && since_sending_.elapsed() < proto::heartbeat_interval) return;
  send(proto::Heartbeat{std::move(report)});
}

void Worker::count_silence() {
  // The cap leaves out the time for which the whole MPI job was suspended.
  silence_ += std::min(std::exchange(since_silence_update_, {}).elapsed(), proto::heartbeat_interval);
  if (!options_.coordinator_timeout || silence_ <= *options_.coordinator_timeout) return;
  cancelled_ = true;
  throw MachineError("the coordinator has fallen silent");
}

void Worker::send(const proto::Message& message) {
  transport_.send(proto::coordinator_peer, message);
  since_sending_ = {};
}

}  // namespace assay::worker
