#include "kernel/front/requirements/sentences.h"

#include <fmt/core.h>

#include "kernel/base/errors.h"
#include "kernel/front/requirements/grammar.h"
#include "kernel/syntax/lexer.h"

namespace assay::requirements {
namespace {

using ast::Sentence;
using std::string;
using Pattern = Sentence::Pattern;
using Scope = Sentence::Scope;

string text_of(const ast::Expression& expression) { return on_one_line(expression.span, grammar()); }

/// In parentheses, unless it is one term.
string group(const string& text) {
  int depth = 0;
  for (const char c : text) {
    depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
    if (depth == 0 && std::string_view(" <>=&|?-").find(c) != std::string_view::npos) return "(" + text + ")";
  }
  return text;
}

string join(const string& a, const string& op, const string& b) {
  return fmt::format("{} {} {}", group(a), op, group(b));
}
string prefix(const string& op, const string& a) { return fmt::format("{} {}", op, group(a)); }
string negation(const string& a) {
  return a.starts_with('!') && group(a) == a ? a.substr(1) : "!" + group(a);
}
string active(const ast::Expression& mode) { return fmt::format("active({})", mode.span.text()); }

string bounded(const char* op, const std::optional<ast::Expression>& bound) {
  return bound ? fmt::format("{}<={}", op, text_of(*bound)) : op;
}

class Translation {
 public:
  explicit Translation(const Sentence& sentence) : sentence_(sentence) {
    const auto limit = [&](std::size_t i) {
      const ast::Expression& written = sentence.limits[i];
      return (written.kind == ast::Expression::Kind::Duration ? "time >= " : "") + text_of(written);
    };
    switch (sentence.scope) {
      case Scope::Everywhere: break;
      case Scope::InMode:
        meaning_ = {.opens = active(sentence.limits[0]), .closes = negation(active(sentence.limits[0]))};
        break;
      case Scope::After: meaning_.opens = limit(0); break;
      case Scope::Before: meaning_.closes = limit(0); break;
      case Scope::Between: meaning_ = {.opens = limit(0), .closes = limit(1)}; break;
    }
  }

  Meaning meaning() && {
    meaning_.formula = formula();
    const Pattern pattern = sentence_.pattern;
    if (pattern == Pattern::Response || pattern == Pattern::Precedence) meaning_.trigger = subject(0);
    if (pattern == Pattern::Sequence) meaning_.trigger = active(sentence_.subjects.front());
    return std::move(meaning_);
  }

 private:
  string subject(std::size_t i) const { return text_of(sentence_.subjects[i]); }

  string formula() const {
    switch (sentence_.pattern) {
      case Pattern::Always: return throughout(subject(0));
      case Pattern::Never: return throughout(negation(subject(0)));
      case Pattern::Response: return throughout(join(subject(0), "->", response()));
      case Pattern::Sequence: return throughout(join(active(sentence_.subjects.front()), "->", sequence()));
      case Pattern::Eventually: return from_each_opening(in_time(lasting(subject(0))));
      case Pattern::Settles: return from_each_opening(in_time(settled()));
      case Pattern::Holds: return from_each_opening(or_closed(lasting(subject(0))));
      case Pattern::Precedence:
        return from_each_opening(join(negation(subject(0)), "W", or_closed(subject(1))));
    }
    unreachable();
  }

  string lasting(const string& condition) const {
    return sentence_.lasting ? prefix(bounded("G", sentence_.lasting), condition) : condition;
  }

  /// The scope says which triggers count. The response is owed even if the scope ends first.
  string response() const {
    if (sentence_.lasting && !sentence_.within) return lasting(subject(1));
    return prefix(bounded("F", sentence_.within), lasting(subject(1)));
  }

  string sequence() const {
    const std::vector<ast::Expression>& modes = sentence_.subjects;
    string rest = active(modes.back());
    for (std::size_t i = modes.size() - 1; i-- > 0;) {
      rest = join(active(modes[i]), "U", rest);
      if (i > 0) rest = join(active(modes[i]), "&&", rest);
    }
    return sentence_.within ? join(rest, "&&", prefix(bounded("F", sentence_.within), active(modes.back())))
                            : rest;
  }

  string until_closed(const string& condition) const {
    return meaning_.closes.empty() ? prefix("G", condition) : join(condition, "W", meaning_.closes);
  }

  string settled() const { return until_closed(subject(0)); }

  string or_closed(const string& condition) const {
    return meaning_.closes.empty() ? condition : join(condition, "||", meaning_.closes);
  }

  /// Before the scope ends, and by the deadline if there is one.
  string in_time(const string& goal) const {
    if (meaning_.closes.empty()) return prefix(bounded("F", sentence_.within), goal);
    const string open = negation(meaning_.closes);
    const string reached = join(open, bounded("U", sentence_.within), join(open, "&&", goal));
    return sentence_.scope == Scope::Before ? or_closed(reached) : reached;  // That scope may be empty.
  }

  string throughout(const string& condition) const {
    if (sentence_.scope == Scope::InMode) return prefix("G", join(meaning_.opens, "->", condition));
    return from_each_opening(until_closed(condition));
  }

  /// The scope opens when its condition first holds, and again the first time after each closing.
  string from_each_opening(const string& body) const {
    if (meaning_.opens.empty()) return body;
    const string opens = sentence_.scope == Scope::Between
                             ? join(meaning_.opens, "&&", negation(meaning_.closes))
                             : meaning_.opens;
    string next_opening = join(negation(opens), "W", join(opens, "&&", body));
    if (meaning_.closes.empty()) return next_opening;
    return join(next_opening, "&&", prefix("G", join(meaning_.closes, "->", next_opening)));
  }

  const Sentence& sentence_;
  Meaning meaning_;
};

}  // namespace

Meaning meaning_of(const Sentence& sentence) { return Translation(sentence).meaning(); }

}  // namespace assay::requirements
