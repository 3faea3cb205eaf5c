#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"

/// An oracle that evaluates LTL directly by its definition. It has its own syntax tree, so it shares no code
/// with what it tests.
namespace assay::test {

inline constexpr unsigned atom_count = 3;

struct Ltl {
  static constexpr unsigned unbounded = 1U << 30U;

  char op;  ///< An atom from 'a' on, or one of ! & | X F G U W R.
  std::vector<Ltl> operands;
  unsigned earliest = 0, latest = unbounded;
};

/// After its last letter, a word continues at `loop`. Without a loop, the rest of the word is unknown.
struct Word {
  std::vector<unsigned> letters;  ///< A bit for each atom.
  std::optional<std::size_t> loop;
};

/// Returns the formula's value at each letter, in Kleene's three-valued logic. A value is empty if it depends
/// on the unknown rest of the word.
std::vector<std::optional<bool>> judge(const Ltl& formula, const Word& word);
/// Returns the value at the first letter, with unbounded operators ending at the horizon. A word without a
/// loop ends in a fault, whose letter ends no operator.
std::optional<bool> judge(const Ltl& formula, Word word, std::size_t horizon);

/// If `max_bound` is 0, the formula has no time bounds.
Ltl random_ltl(std::mt19937& random, unsigned depth, unsigned max_bound);
std::string to_text(const Ltl& formula);
/// The atoms are the model's first variables.
logic::Formula lower(const Ltl& formula, ir::Model& model);

}  // namespace assay::test
