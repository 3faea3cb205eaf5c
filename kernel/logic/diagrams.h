#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "kernel/logic/terms.h"

namespace assay::logic {

/// One way to monitor a formula would pass a limit. Another may still do.
struct TooLarge : std::exception {};

/// How many times one bounded operator can be under way at once.
inline constexpr std::uint8_t max_timers = 6;

/// What a decision diagram asks. Diagrams ask in the order of this type.
struct Question {
  enum class Kind : std::uint8_t {
    Expiry,      ///< Does the oldest timer of the term run out in this step?
    Input,       ///< Does the literal or preview hold in this step?
    Obligation,  ///< Does the term hold from the next step on?
    None,
  };
  // Lower ages are the timers that were running before this step, the oldest first.
  static constexpr std::uint8_t just_started = max_timers;
  static constexpr std::uint8_t untimed = max_timers + 1;  ///< The whole window is still ahead.

  Kind kind;
  TermId term{};
  std::uint8_t age = untimed;  ///< Of an obligation.

  auto operator<=>(const Question&) const = default;
};

enum class Diagram : std::uint32_t { False, True };  // NOLINT(performance-enum-size): it numbers them all.

/// Reduced, ordered binary decision diagrams (Bryant, 1986): equal functions are equal diagrams.
class Diagrams {
 public:
  struct Node {
    Question question;
    Diagram yes, no;

    auto operator<=>(const Node&) const = default;
  };

  /// Once so many operations are spent, the next throws TooLarge.
  explicit Diagrams(std::size_t budget) : budget_(budget) {}

  Node operator[](Diagram diagram) const { return nodes_[static_cast<std::size_t>(diagram)]; }

  Diagram ask(const Question& question) { return intern({question, Diagram::True, Diagram::False}); }
  Diagram choose(Diagram condition, Diagram yes, Diagram no);
  Diagram both(Diagram a, Diagram b) { return choose(a, b, Diagram::False); }
  Diagram either(Diagram a, Diagram b) { return choose(a, Diagram::True, b); }
  Diagram negation(Diagram a) { return choose(a, Diagram::False, Diagram::True); }

  /// Replaces all questions at once.
  Diagram substitute(Diagram diagram, const std::function<Diagram(const Question&)>& replacement);
  std::set<Question> questions(Diagram diagram) const;

  /// As nested selections, down to the parts to which `leaf` gives a value.
  ir::ExprId express(ir::ExprPool& pool, Diagram diagram,
                     const std::function<ir::ExprId(const Question&)>& answer,
                     const std::function<std::optional<ir::ExprId>(Diagram)>& leaf) const;

 private:
  using Choice = std::array<Diagram, 3>;
  struct Hash {
    std::size_t operator()(const Choice& choice) const;
  };

  Diagram intern(const Node& node);
  void spend();

  std::size_t budget_;
  std::vector<Node> nodes_{2, {{Question::Kind::None}}};
  std::map<Node, Diagram> ids_;
  std::unordered_map<Choice, Diagram, Hash> choices_;
};

}  // namespace assay::logic
