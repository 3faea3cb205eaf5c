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

/// A small package of reduced ordered binary decision diagrams (BDDs; Bryant, 1986). It represents the states
/// and transitions of monitor automata.
namespace assay::logic {

/// One construction of a monitor would exceed a size limit. The caller may try another construction.
struct TooLarge : std::exception {};

/// The maximum number of instances of one bounded operator that may be pending at the same time.
inline constexpr std::uint8_t max_timers = 6;

/// A Boolean variable of the BDDs. The comparison operators of this type define the variable order.
struct Question {
  enum class Kind : std::uint8_t {
    Expiry,      ///< Does the oldest timer of the term run out in this step?
    Input,       ///< Does the literal or lookahead hold in this step?
    Obligation,  ///< Does the term hold from the next step on?
    None,
  };
  // An age is a rank, not a duration. The timers that ran before this step have ages 0, 1, ..., oldest first.
  static constexpr std::uint8_t just_started = max_timers;
  static constexpr std::uint8_t untimed = max_timers + 1;  ///< No timer: the whole window is still ahead.

  Kind kind;
  TermId term{};
  std::uint8_t age = untimed;  ///< Used by obligations only.

  auto operator<=>(const Question&) const = default;
};

enum class Diagram : std::uint32_t { False, True };  // NOLINT(performance-enum-size): an index.

/// Owns the nodes. BDDs are canonical, so equal functions have equal Bdd values.
class Diagrams {
 public:
  struct Node {
    Question question;
    Diagram yes, no;

    auto operator<=>(const Node&) const = default;
  };

  /// After `budget` operations, the next one throws MonitorTooLarge.
  explicit Diagrams(std::size_t budget) : budget_(budget) {}

  Node operator[](Diagram diagram) const { return nodes_[static_cast<std::size_t>(diagram)]; }

  Diagram ask(const Question& question) { return intern({question, Diagram::True, Diagram::False}); }
  Diagram choose(Diagram condition, Diagram yes, Diagram no);
  Diagram both(Diagram a, Diagram b) { return choose(a, b, Diagram::False); }
  Diagram either(Diagram a, Diagram b) { return choose(a, Diagram::True, b); }
  Diagram negation(Diagram a) { return choose(a, Diagram::False, Diagram::True); }

  /// Replaces all variables simultaneously (vector composition).
  Diagram substitute(Diagram diagram, const std::function<Diagram(const Question&)>& replacement);
  std::set<Question> questions(Diagram diagram) const;

  /// Converts a BDD to nested conditional expressions. It stops at each node for which `leaf` gives a value.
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
