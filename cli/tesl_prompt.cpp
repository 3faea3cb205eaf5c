#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "cli/check_options.h"
#include "cli/herald.h"
#include "cli/tesl.h"
#include "cli/words/tesl_text.h"
#include "kernel/tesl/tokens.h"

namespace assay::cli {
namespace {

class Conversation {
 public:
  Conversation(const TeslCommand& command, const std::function<bool()>& is_interrupted)
      : session_(script_, {.prints_instants = command.tesl.prints_instants,
                           .seed = read_seed(command.tesl.seed).value_or(0)}),
        herald_(command.sitting),
        memory_(memory_here(command.tesl)),
        is_interrupted_(is_interrupted) {}

  Exit hold() {
    if (is_typed_) print("Type TESL statements. @help lists some, and @exit or Ctrl-D ends.\n");
    for (bool has_line = true; has_line && !session_.has_exited();) {
      if (is_typed_) print(begin_ < text_.size() ? "... " : "> ");
      flush_output();
      std::string line;
      has_line = !std::getline(std::cin, line).fail();
      if (is_interrupted_()) return Exit::Interrupted;
      if (text_.empty()) refuse_utf16("<stdin>", line);
      text_ += line + '\n';
      // In a pipe, a constraint may go on in the next line, and nothing waits for it before a directive.
      if (!is_typed_ && has_line && line.find('@') == std::string::npos) continue;
      if (!take_statements(has_line)) continue;
      if (!catch_up()) return Exit::Interrupted;
    }
    return has_bad_news(session_) ? Exit::Violated : Exit::Done;
  }

 private:
  /// At a prompt, a mistake costs only its line. In a pipe, what follows would mean something else.
  bool take_statements(bool may_go_on) {
    try {
      const Span text = whole({"<stdin>", text_});
      if (is_typed_) require_known_clocks(with_text(text));
      parse_into(script_, text);
      if (!may_go_on || has_acting_directive()) require_known_clocks(script_);
    } catch (const InputError& error) {
      if (may_go_on && tesl::is_unfinished(error)) return false;
      if (!is_typed_) throw;
      tell(error.what());
    }
    // Only the line breaks are kept, so that messages have the right line numbers.
    std::erase_if(text_, [](char c) { return c != '\n'; });
    begin_ = text_.size();
    return true;
  }

  tesl::Script with_text(const Span& text) const {
    tesl::Script draft{script_.clocks, script_.clock_by_name};
    parse_into(draft, text);
    return draft;
  }

  /// Some directives only prepare for others, and so may come before the constraints on their clocks.
  bool has_acting_directive() const {
    using enum tesl::Directive::Kind;
    if (script_.statements.empty()) return false;
    const auto& last = script_.statements.back().body;
    const auto* directive = std::get_if<tesl::Directive>(&last);
    if (directive == nullptr) return std::holds_alternative<tesl::CtlFormula>(last);
    return std::ranges::count(std::array{Run, Print, Output, Concretize, Exit}, directive->kind) > 0;
  }

  /// Returns false if it had to stop.
  bool catch_up() try {
    const tesl::StopScope scope(is_interrupted_);
    for (auto pause = tesl::Solver::Pause::Tired; pause != tesl::Solver::Pause::Idle;) {
      const std::uint64_t held = session_.solver().history().bytes();
      if (held >= memory_) throw std::bad_alloc();
      if (is_interrupted_()) return false;
      if (pause == tesl::Solver::Pause::WideLevel) session_.solver().step_alone(memory_ - held);
      pause = session_.advance(memory_ - held);
      for (const tesl::Notice& notice : session_.take_notices()) herald_.announce(notice);
    }
    return true;
  } catch (const std::bad_alloc&) {
    note("the memory is spent; from a file, `assay tesl FILE --out FILE.h5` can go on with more");
    return false;
  } catch (const tesl::Stopped&) {
    return false;
  }

  tesl::Script script_;
  tesl::Session session_;
  Herald herald_;
  std::uint64_t memory_;
  const std::function<bool()>& is_interrupted_;
  bool is_typed_ = isatty(STDIN_FILENO) != 0;
  std::string text_;
  std::size_t begin_ = 0;  // Of what is not yet taken.
};

}  // namespace

Exit converse(const TeslCommand& command, const std::function<bool()>& is_interrupted) {
  return Conversation(command, is_interrupted).hold();
}

}  // namespace assay::cli
