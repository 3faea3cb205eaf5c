#pragma once

#include <optional>
#include <random>
#include <string>
#include <vector>

#include "kernel/ir/model.h"
#include "kernel/logic/formula.h"

/// LTL by its definition, with a syntax of its own, so that it shares nothing with what it judges.
namespace assay::test {

inline constexpr unsigned atom_count = 3;

struct Ltl {
  static constexpr unsigned unbounded = 1U << 30U;

  char op;  ///< An atom from 'a' on, or one of ! & | X F G U W R.
  std::vector<Ltl> operands;
  unsigned earliest = 0, latest = unbounded;
};

/// After its last letter, a word goes on at `loop`. Without one, what follows is not known.
struct Word {
  std::vector<unsigned> letters;  ///< A bit for each atom.
  std::optional<std::size_t> loop;
};

/// At each letter. Nothing where Kleene's logic needs more of the word than is known.
std::vector<std::optional<bool>> judge(const Ltl& formula, const Word& word);
/// At the first letter, if the operators without a bound end at the horizon. A word without a loop ends in a
/// fault, whose letter ends no operator.
std::optional<bool> judge(const Ltl& formula, Word word, std::size_t horizon);

/// If `max_bound` is 0, it has no bounds.
Ltl random_ltl(std::mt19937& random, unsigned depth, unsigned max_bound);
std::string spell(const Ltl& formula);
/// The atoms are the model's first variables.
logic::Formula lower(const Ltl& formula, ir::Model& model);

}  // namespace assay::test
