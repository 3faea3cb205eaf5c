#include "kernel/requirements/testgen/implementation_under_test.h"

#include <fmt/format.h>

#include "kernel/requirements/testgen/protocol.h"
#include "kernel/support/duration_format.h"

namespace assay::testgen {

std::string ImplementationUnderTest::request_line(const std::string& line) {
  constexpr int max_hangs = 5;
  if (consecutive_hangs_ >= max_hangs)
    throw NoReplyError(fmt::format("the implementation was not asked, since it had hung {} times in a row",
                                   consecutive_hangs_));
  if (!child_) child_.emplace(command_);
  const std::variant<std::string, ChildProcess::NoReply> reply = child_->request_line(line + '\n', timeout_);
  if (const auto* text = std::get_if<std::string>(&reply)) {
    // A program may answer every `reset` and then hang in every test, so that reply does not clear the count.
    consecutive_hangs_ = line.starts_with("reset") ? consecutive_hangs_ : 0;
    return *text;
  }
  const ChildProcess::NoReply no_reply = std::get<ChildProcess::NoReply>(reply);
  if (no_reply == ChildProcess::NoReply::Exited)
    throw NoReplyError(
        fmt::format("the implementation has ended with {}", child_->finish().value_or("no answer")));
  ++consecutive_hangs_;
  throw NoReplyError(no_reply == ChildProcess::NoReply::Timeout
                         ? fmt::format("the implementation has not answered in {}; does it flush its output?",
                                       format_duration(timeout_))
                         : "the implementation's line has no end");
}

}  // namespace assay::testgen
