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

struct Phase {
  std::mutex mutex;
  Triggers triggers = Triggers::SignalsAndTimeLimit;
  Farewell farewell{.message = "stopped early, with no answer"};
  std::optional<Stopwatch> overdue;
};

/// It is never destroyed, since the thread outlives `main`.
Phase& phase() {
  static Phase& only = *new Phase;
  return only;
}

/// Not through a stream, whose lock the stuck thread may hold.
void write_directly(int descriptor, const std::string& text) {
  [[maybe_unused]] const ssize_t written = ::write(descriptor, text.data(), text.size());
}

void look(bool is_past_limit, Seconds grace) {
  Phase& now = phase();
  const std::scoped_lock lock(now.mutex);
  const bool is_due = (now.triggers != Triggers::None && cluster::caught_signal()) ||
                      (now.triggers == Triggers::SignalsAndTimeLimit && is_past_limit);
  if (!is_due) return;
  if (!now.overdue) now.overdue.emplace();
  if (now.overdue->elapsed() < grace) return;
  write_directly(STDOUT_FILENO, now.farewell.output);
  if (!now.farewell.message.empty()) write_directly(STDERR_FILENO, "assay: " + now.farewell.message + '\n');
  std::_Exit(static_cast<int>(now.farewell.status));
}

}  // namespace

void start(std::optional<Seconds> time_limit, Seconds grace) {
  std::thread([time_limit, grace, running = Stopwatch()] {
    for (;; std::this_thread::sleep_for(polling_interval))
      look(time_limit && running.elapsed() > *time_limit, grace);
  }).detach();
}

void set_triggers(Triggers triggers) {
  const std::scoped_lock lock(phase().mutex);
  if (std::exchange(phase().triggers, triggers) != triggers) phase().overdue.reset();
}

void set_farewell(Farewell farewell) {
  const std::scoped_lock lock(phase().mutex);
  phase().farewell = std::move(farewell);
}

}  // namespace assay::cli::watchdog
