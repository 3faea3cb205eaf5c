// The prompt of `assay tesl`, which reads a specification from standard input. A directive is a line that
// begins with `@` and asks for an action, such as printing a run. The other statements are constraints.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/session_runner.h"
#include "cli/tesl.h"
#include "kernel/tesl/tesl_result.h"
#include "kernel/tesl/token_cursor.h"

namespace assay::cli {
namespace {

class TeslRepl {
 public:
  TeslRepl(const TeslCommand& command, const std::function<bool()>& is_interrupted)
      : session_(script_,
                 {.prints_instants = command.tesl.prints_instants, .seed = command.tesl.seed.value_or(0)}),
        notice_writer_(make_notice_writer(command.session)),
        memory_(local_memory_limit(command.tesl)),
        is_interrupted_(is_interrupted) {}

  ExitStatus run() {
    if (is_interactive_) print("Type TESL statements. @help lists some, and @exit or Ctrl-D ends.\n");
    for (bool has_line = true; has_line && !session_.has_exited();) {
      if (is_interactive_) print(begin_ < text_.size() ? "... " : "> ");
      flush_output();
      std::string line;
      has_line = !std::getline(std::cin, line).fail();
      if (is_interrupted_()) return ExitStatus::Interrupted;
      if (text_.empty()) reject_utf16("<stdin>", line);
      text_ += line + '\n';
      // In a pipe, a constraint may continue on the next line. So parsing waits until a directive arrives.
      if (!is_interactive_ && has_line && line.find('@') == std::string::npos) continue;
      if (!parse_statements(has_line)) continue;
      if (!run_pending_statements()) return ExitStatus::Interrupted;
    }
    return has_violation(session_) ? ExitStatus::Violated : ExitStatus::Done;
  }

 private:
  /// Returns false if the statement is incomplete. At a prompt, an error discards only its own statement. In
  /// a pipe it is thrown, because skipping a statement would change the meaning of the rest.
  bool parse_statements(bool has_more_input) {
    try {
      const Span text = whole_span({"<stdin>", text_});
      if (is_interactive_) require_known_clocks(with_text(text));
      parse_into(script_, text);
      if (!has_more_input || has_acting_directive()) require_known_clocks(script_);
    } catch (const InputError& error) {
      if (has_more_input && tesl::is_incomplete_input(error)) return false;
      if (!is_interactive_) throw;
      print_to_stderr(error.what());
    }
    // Only the line breaks are kept, so that messages have the right line numbers.
    std::erase_if(text_, [](char c) { return c != '\n'; });
    begin_ = text_.size();
    return true;
  }

  tesl::TeslScript with_text(const Span& text) const {
    tesl::TeslScript draft{script_.clocks, script_.clock_by_name};
    parse_into(draft, text);
    return draft;
  }

  /// Some directives only prepare for others, and so may come before the constraints on their clocks.
  bool has_acting_directive() const {
    using enum tesl::TeslDirective::Kind;
    if (script_.statements.empty()) return false;
    const auto& last = script_.statements.back().body;
    const auto* directive = std::get_if<tesl::TeslDirective>(&last);
    if (directive == nullptr) return std::holds_alternative<tesl::CtlFormula>(last);
    return std::ranges::count(std::array{Run, Print, Output, Concretize, Exit}, directive->kind) > 0;
  }

  /// Returns false if it was interrupted or ran out of memory.
  bool run_pending_statements() try {
    const tesl::StopScope scope(is_interrupted_);
    for (auto work_status = tesl::PrefixSolver::WorkStatus::EffortSpent;
         work_status != tesl::PrefixSolver::WorkStatus::Idle;) {
      const std::uint64_t held = session_.solver().history().bytes();
      if (held >= memory_) throw std::bad_alloc();
      if (is_interrupted_()) return false;
      if (work_status == tesl::PrefixSolver::WorkStatus::WideLevel)
        session_.solver().expand_wide_level_locally(memory_ - held);
      work_status = session_.advance(memory_ - held);
      for (const Notice& notice : session_.take_notices()) notice_writer_.write(notice);
    }
    return true;
  } catch (const std::bad_alloc&) {
    note("the memory is spent; from a file, `assay tesl FILE --out FILE.h5` can go on with more");
    return false;
  } catch (const tesl::SolverStopped&) {
    return false;
  }

  tesl::TeslScript script_;
  tesl::TeslSession session_;
  report::NoticeWriter notice_writer_;
  std::uint64_t memory_;
  const std::function<bool()>& is_interrupted_;
  bool is_interactive_ = isatty(STDIN_FILENO) != 0;
  std::string text_;
  std::size_t begin_ = 0;  // The offset in `text_` of the first unparsed character.
};

}  // namespace

ExitStatus run_tesl_repl(const TeslCommand& command, const std::function<bool()>& is_interrupted) {
  return TeslRepl(command, is_interrupted).run();
}

}  // namespace assay::cli
