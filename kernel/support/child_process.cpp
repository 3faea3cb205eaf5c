#include "kernel/support/child_process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "kernel/support/errors.h"

namespace assay {
namespace {

constexpr std::size_t max_line_length = 64 << 20U;
constexpr Seconds exit_grace_period{0.3};

void require(bool success) {
  if (!success) throw MachineError("cannot start a program: " + std::generic_category().message(errno));
}

void close_descriptor(int& descriptor) {
  if (descriptor >= 0) close(std::exchange(descriptor, -1));
}

/// If the child has exited, SIGPIPE would otherwise end this process too.
ssize_t write_ignoring_sigpipe(int descriptor, std::string_view text) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  const ssize_t written = write(descriptor, text.data(), text.size());
  static_cast<void>(std::signal(SIGPIPE, before));
  return written;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& command) {
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  require(pipe2(input.data(), O_CLOEXEC) == 0 && pipe2(output.data(), O_CLOEXEC) == 0);
  process_ = fork();
  require(process_ >= 0);
  if (process_ == 0) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(input[0], STDIN_FILENO);
    dup2(output[1], STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  setpgid(process_, process_);  // Parent and child both do this, since either may run first.
  close_descriptor(input[0]);
  close_descriptor(output[1]);
  child_input_ = input[1];
  child_output_ = output[0];
  fcntl(child_input_, F_SETFL, O_NONBLOCK);
}

ChildProcess::~ChildProcess() {
  finish();
  close_descriptor(child_output_);
}

std::optional<std::string> ChildProcess::finish() {
  close_descriptor(child_input_);
  if (process_ < 0) return std::nullopt;
  // The child is reaped only after its group is killed, so that no other process can have taken its id.
  siginfo_t end{};
  const auto has_ended = [&] {
    return waitid(P_PID, static_cast<id_t>(process_), &end, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           end.si_pid != 0;
  };
  for (const Stopwatch waiting; !has_ended() && waiting.elapsed() < exit_grace_period;)
    std::this_thread::sleep_for(Seconds{0.002});
  kill(-process_, SIGKILL);
  waitpid(std::exchange(process_, -1), nullptr, 0);
  if (end.si_pid == 0 || (end.si_code == CLD_EXITED && end.si_status == 0)) return std::nullopt;
  return fmt::format("{} {}", end.si_code == CLD_EXITED ? "status" : "signal", end.si_status);
}

bool ChildProcess::transfer_available(std::string_view& unsent, Seconds timeout) {
  std::array<pollfd, 2> ends{{{child_output_, POLLIN}, {unsent.empty() ? -1 : child_input_, POLLOUT}}};
  poll(ends.data(), ends.size(), static_cast<int>(std::clamp(timeout.count(), 0.001, 60.0) * 1000));
  if (ends[1].revents != 0) {
    const ssize_t written = write_ignoring_sigpipe(child_input_, unsent);
    unsent.remove_prefix(written < 0 ? unsent.size() : static_cast<std::size_t>(written));
  }
  if (ends[0].revents == 0) return true;
  std::array<char, 65536> chunk;
  const ssize_t size = read(child_output_, chunk.data(), chunk.size());
  if (size > 0) received_.append(chunk.data(), static_cast<std::size_t>(size));
  return size > 0;
}

std::variant<std::string, ChildProcess::NoReply> ChildProcess::request_line(std::string_view text,
                                                                            Seconds timeout) {
  std::size_t end = received_.find('\n');
  for (const Stopwatch waiting; end == std::string::npos || !text.empty();) {
    const std::size_t searched = received_.size();
    if (waiting.elapsed() > timeout) return NoReply::Timeout;
    if (searched > max_line_length) return NoReply::LineTooLong;
    if (!transfer_available(text, timeout - waiting.elapsed())) return NoReply::Exited;
    if (end == std::string::npos) end = received_.find('\n', searched);
  }
  std::string line = received_.substr(0, end);
  received_.erase(0, end + 1);
  return line;
}

std::string ChildProcess::filter(std::string_view text) {
  do {
    if (text.empty()) close_descriptor(child_input_);
  } while (transfer_available(text, Seconds{60}));
  siginfo_t end{};
  waitid(P_PID, static_cast<id_t>(process_), &end, WEXITED | WNOWAIT);
  return std::move(received_);
}

}  // namespace assay
