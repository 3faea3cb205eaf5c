#include "tests/support/ltl_oracle.h"

#include <fmt/format.h>

#include <algorithm>

namespace assay::test {
namespace {

/// Ordered, so that "and" is the least and "or" the greatest.
enum class Truth : std::uint8_t { No, Unknown, Yes };
using Row = std::vector<Truth>;

Truth operator!(Truth a) { return static_cast<Truth>(2 - static_cast<int>(a)); }

/// By the top operator, if that starts by `latest_start`.
std::size_t last_step_read(const Ltl& formula, std::size_t latest_start, std::size_t horizon) {
  if (formula.op == 'X') return latest_start + 1;
  if (std::string_view("FGUWR").find(formula.op) == std::string_view::npos) return latest_start;
  if (formula.latest != Ltl::unbounded) return latest_start + formula.latest;
  return std::max(horizon, latest_start + formula.earliest);
}

std::size_t last_step_of_all(const Ltl& formula, std::size_t latest_start, std::size_t horizon) {
  const std::size_t own = last_step_read(formula, latest_start, horizon);
  std::size_t last = own;
  for (const Ltl& operand : formula.operands) last = std::max(last, last_step_of_all(operand, own, horizon));
  return last;
}

class Judge {
 public:
  /// An unknown future is one more letter, which repeats.
  explicit Judge(const Word& word, std::optional<std::size_t> horizon = {})
      : horizon_(horizon),
        letters_(word.letters),
        loop_(word.loop.value_or(letters_.size())),
        size_(letters_.size() + (word.loop ? 0 : 1)) {}

  /// Under a horizon, it is right only up to `latest_start`.
  Row row(const Ltl& formula, std::size_t latest_start = 0) const {
    const std::size_t end = last_step_read(formula, latest_start, horizon_.value_or(0));
    std::vector<Row> rows;
    rows.reserve(formula.operands.size());
    for (const Ltl& operand : formula.operands) rows.push_back(row(operand, end));
    Row result(size_);
    for (std::size_t now = 0; now < size_; ++now) result[now] = value(formula, rows, now, end);
    return result;
  }

 private:
  Truth at(const Row& row, std::size_t time) const {
    return row[time < size_ ? time : loop_ + (time - loop_) % (size_ - loop_)];
  }

  Truth value(const Ltl& formula, const std::vector<Row>& rows, std::size_t now, std::size_t end) const {
    const auto a = [&](std::size_t time) { return at(rows.front(), time); };
    const auto b = [&](std::size_t time) { return at(rows.back(), time); };
    switch (formula.op) {
      case '!': return !a(now);
      case '&': return std::min(a(now), b(now));
      case '|': return std::max(a(now), b(now));
      case 'X': return a(now + 1);
      default: break;
    }
    if (rows.empty()) {
      if (now == letters_.size()) return Truth::Unknown;
      return ((letters_[now] >> static_cast<unsigned>(formula.op - 'a')) & 1U) != 0 ? Truth::Yes : Truth::No;
    }

    // So many steps into the window, the word has nothing new to show.
    std::size_t last = now + std::min<std::size_t>(formula.latest, formula.earliest + size_);
    if (horizon_ && formula.latest == Ltl::unbounded) {
      last = std::max<std::size_t>(now + formula.earliest, end);
      if (loop_ == letters_.size() && last + 1 == letters_.size()) ++last;
    }
    const bool is_universal = formula.op == 'G' || formula.op == 'R';
    Truth all_a = Truth::Yes;
    Truth any_a = Truth::No;
    Truth result = is_universal ? Truth::Yes : Truth::No;
    for (std::size_t time = now; time <= last; ++time) {
      if (time >= now + formula.earliest) {
        if (formula.op == 'F') result = std::max(result, b(time));
        if (formula.op == 'G') result = std::min(result, b(time));
        if (formula.op == 'U' || formula.op == 'W') result = std::max(result, std::min(all_a, b(time)));
        if (formula.op == 'R') result = std::min(result, std::max(any_a, b(time)));
      }
      all_a = std::min(all_a, a(time));
      any_a = std::max(any_a, a(time));
    }
    return formula.op == 'W' ? std::max(result, all_a) : result;
  }

  std::optional<std::size_t> horizon_;
  const std::vector<unsigned>& letters_;
  std::size_t loop_, size_;
};

}  // namespace

std::vector<std::optional<bool>> judge(const Ltl& formula, const Word& word) {
  const Row row = Judge(word).row(formula);
  std::vector<std::optional<bool>> truth(word.letters.size());
  for (std::size_t i = 0; i < truth.size(); ++i) {
    if (row[i] != Truth::Unknown) truth[i] = row[i] == Truth::Yes;
  }
  return truth;
}

std::optional<bool> judge(const Ltl& formula, Word word, std::size_t horizon) {
  if (word.loop) {
    // A horizon tells the laps of a loop apart, so all that are read must be written out.
    const std::size_t period = word.letters.size() - *word.loop;
    const std::size_t length = last_step_of_all(formula, 0, horizon) + 1;
    while (word.letters.size() < length) word.letters.push_back(word.letters[word.letters.size() - period]);
    word.letters.resize(length);
    word.loop = word.letters.size() - 1;
  }
  const Truth truth = Judge(word, horizon).row(formula).front();
  return truth == Truth::Unknown ? std::nullopt : std::optional(truth == Truth::Yes);
}

Ltl random_ltl(std::mt19937& random, unsigned depth, unsigned max_bound) {
  const auto below = [&](std::size_t count) { return static_cast<unsigned>(random() % count); };
  if (depth == 0 || below(10) == 0) return {static_cast<char>('a' + below(atom_count))};
  constexpr std::string_view operators = "!XFFGG&&||UUWR";
  const unsigned choice = below(operators.size());
  Ltl formula{operators[choice], {random_ltl(random, depth - 1, max_bound)}};
  if (choice >= operators.find('&')) formula.operands.push_back(random_ltl(random, depth - 1, max_bound));
  if (max_bound == 0 || std::string_view("FGUWR").find(formula.op) == std::string_view::npos) return formula;
  if (formula.op != 'W' && below(3) == 0) formula.earliest = below(max_bound + 1);
  if (below(3) != 0) formula.latest = formula.earliest + below(max_bound + 1);
  return formula;
}

std::string to_text(const Ltl& formula) {
  std::string op(1, formula.op);
  if (formula.operands.empty()) return op;
  if (formula.latest != Ltl::unbounded) {
    op += fmt::format("[{},{}]", formula.earliest, formula.latest);
  } else if (formula.earliest > 0) {
    op += fmt::format(">={}", formula.earliest);
  }
  const std::string left = formula.operands.size() == 2 ? to_text(formula.operands.front()) + " " : "";
  return fmt::format("({}{} {})", left, op, to_text(formula.operands.back()));
}

logic::Formula lower(const Ltl& formula, ir::Model& model) {
  if (formula.operands.empty()) return logic::atom(model.read(static_cast<ir::VarId>(formula.op - 'a')));
  const logic::Formula a = lower(formula.operands.front(), model);
  const logic::Formula b = formula.operands.size() == 2 ? lower(formula.operands.back(), model) : a;
  const logic::Window window{static_cast<double>(formula.earliest),
                             formula.latest == Ltl::unbounded ? ir::infinity : formula.latest};
  switch (formula.op) {
    case '!': return !a;
    case '&': return a && b;
    case '|': return a || b;
    case 'X': return next(a);
    case 'F': return eventually(model.expressions, a, window);
    case 'G': return always(model.expressions, a, window);
    case 'U': return until(a, b, window);
    case 'W': return weak_until(a, b, window);
    default: return release(a, b, window);
  }
}

}  // namespace assay::test
