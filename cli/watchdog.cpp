#include "cli/watchdog.h"

#include <unistd.h>

#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "cluster/signals.h"

namespace assay::cli::watchdog {
namespace {

constexpr Seconds polling_interval{0.02};

struct WatchdogState {
  std::mutex mutex;
  Triggers triggers = Triggers::SignalsAndTimeLimit;
  ExitMessage exit_message{.message = "stopped early, with no answer"};
  std::optional<Stopwatch> overdue;
};

/// It is never destroyed, since the thread outlives `main`.
WatchdogState& shared_state() {
  static WatchdogState& only = *new WatchdogState;
  return only;
}

/// This bypasses stdio, because the stuck thread may hold the stream's lock.
void write_directly(int descriptor, const std::string& text) {
  [[maybe_unused]] const ssize_t written = ::write(descriptor, text.data(), text.size());
}

void exit_if_due(bool is_past_limit, Seconds grace) {
  WatchdogState& state = shared_state();
  const std::scoped_lock lock(state.mutex);
  const bool is_due = (state.triggers != Triggers::None && cluster::caught_signal()) ||
                      (state.triggers == Triggers::SignalsAndTimeLimit && is_past_limit);
  if (!is_due) return;
  if (!state.overdue) state.overdue.emplace();
  if (state.overdue->elapsed() < grace) return;
  write_directly(STDOUT_FILENO, state.exit_message.output);
  if (!state.exit_message.message.empty())
    write_directly(STDERR_FILENO, "assay: " + state.exit_message.message + '\n');
  std::_Exit(static_cast<int>(state.exit_message.status));
}

}  // namespace

void start(std::optional<Seconds> time_limit, Seconds grace) {
  std::thread([time_limit, grace, running = Stopwatch()] {
    for (;; std::this_thread::sleep_for(polling_interval))
      exit_if_due(time_limit && running.elapsed() > *time_limit, grace);
  }).detach();
}

void set_triggers(Triggers triggers) {
  const std::scoped_lock lock(shared_state().mutex);
  if (std::exchange(shared_state().triggers, triggers) != triggers) shared_state().overdue.reset();
}

void set_exit_message(ExitMessage exit_message) {
  const std::scoped_lock lock(shared_state().mutex);
  shared_state().exit_message = std::move(exit_message);
}

}  // namespace assay::cli::watchdog
