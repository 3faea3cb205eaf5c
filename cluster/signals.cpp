#include "cluster/signals.h"

#include <atomic>
#include <csignal>

namespace assay::cluster {
namespace {

std::atomic<int> first_signal{0};

void record_signal(int signal) {
  int none = 0;
  first_signal.compare_exchange_strong(none, signal);
}

void set_handler(int signal, void (*handler)(int), int flags = SA_RESTART) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

bool is_ignored(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action.sa_handler == SIG_IGN;
}

}  // namespace

void catch_signals() {
  // A second Ctrl-C ends the process at once.
  set_handler(SIGINT, record_signal, static_cast<int>(SA_RESTART | SA_RESETHAND));
  set_handler(SIGTERM, record_signal);
  set_handler(SIGUSR1, record_signal);
  if (!is_ignored(SIGHUP)) set_handler(SIGHUP, record_signal);  // Under nohup, the campaign continues.
  set_handler(SIGPIPE, SIG_IGN);
}

void ignore_file_size_signal() { set_handler(SIGXFSZ, SIG_IGN); }

void interrupt_reads_on_signal() {
  set_handler(SIGINT, record_signal, static_cast<int>(SA_RESETHAND));
  set_handler(SIGTERM, record_signal, 0);
}

std::optional<proto::Interruption> caught_signal() {
  switch (first_signal.load()) {
    case 0: return std::nullopt;
    case SIGINT: return proto::Interruption::Stop;
    case SIGUSR1: return proto::Interruption::Pause;
    default: return proto::Interruption::Terminate;
  }
}

}  // namespace assay::cluster
