#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "kernel/logic/nnf_terms.h"

/// A small package of reduced ordered binary decision diagrams (BDDs; Bryant, 1986). It represents the states
/// and transitions of monitor automata. monitor_automaton.h defines their obligations, inputs and timers.
namespace assay::logic {

/// One construction of a monitor would exceed a size limit. The caller may try another construction.
struct MonitorTooLarge : std::exception {};

/// The maximum number of instances of one bounded operator that may be pending at the same time.
inline constexpr std::uint8_t max_timers = 6;

/// A Boolean variable of the BDDs. The comparison operators of this type define the variable order.
struct BddVariable {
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
  NnfTermId term{};
  std::uint8_t age = untimed;  ///< Used by obligations only.

  auto operator<=>(const BddVariable&) const = default;
};

enum class Bdd : std::uint32_t { False, True };  // NOLINT(performance-enum-size): an index.

/// Owns the nodes. BDDs are canonical, so equal functions have equal Bdd values.
class BddManager {
 public:
  struct Node {
    BddVariable variable;
    Bdd yes, no;

    auto operator<=>(const Node&) const = default;
  };

  /// After `budget` operations, the next one throws MonitorTooLarge.
  explicit BddManager(std::size_t budget) : budget_(budget) {}

  Node operator[](Bdd bdd) const { return nodes_[static_cast<std::size_t>(bdd)]; }

  Bdd make_variable(const BddVariable& variable) { return intern({variable, Bdd::True, Bdd::False}); }
  Bdd ite(Bdd condition, Bdd yes, Bdd no);
  Bdd both(Bdd a, Bdd b) { return ite(a, b, Bdd::False); }
  Bdd either(Bdd a, Bdd b) { return ite(a, Bdd::True, b); }
  Bdd negation(Bdd a) { return ite(a, Bdd::False, Bdd::True); }

  /// Replaces all variables simultaneously (vector composition).
  Bdd substitute(Bdd bdd, const std::function<Bdd(const BddVariable&)>& replacement);
  std::set<BddVariable> support(Bdd bdd) const;

  /// Converts a BDD to nested conditional expressions. It stops at each node for which `leaf` gives a value.
  ir::ExprId to_expression(ir::ExprPool& pool, Bdd bdd,
                           const std::function<ir::ExprId(const BddVariable&)>& answer,
                           const std::function<std::optional<ir::ExprId>(Bdd)>& leaf) const;

 private:
  using IteOperands = std::array<Bdd, 3>;
  struct Hash {
    std::size_t operator()(const IteOperands& ite_operands) const;
  };

  Bdd intern(const Node& node);
  void count_operation();

  std::size_t budget_;
  std::vector<Node> nodes_{2, {{BddVariable::Kind::None}}};
  std::map<Node, Bdd> unique_table_;
  std::unordered_map<IteOperands, Bdd, Hash> ite_cache_;
};

}  // namespace assay::logic
