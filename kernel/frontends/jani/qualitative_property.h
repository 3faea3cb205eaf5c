#pragma once

#include "kernel/frontends/jani/json_tree.h"
#include "kernel/logic/query.h"

/// Recognises the JANI properties that say that all runs, or some run, satisfy a path formula. They are the
/// path quantifiers ∀ and ∃, and some comparisons of a probability with 0 or 1.
///
/// Every finite run has a positive probability. So a safety property has probability 1 exactly if no run
/// violates it, and a co-safety property has probability 0 exactly if no run satisfies it. That is false of
/// other formulas: a coin shows heads eventually with probability 1, but not on every run.
namespace assay::jani {

struct QualitativeProperty {
  logic::Quantifier quantifier;
  const JsonNode* path;
  bool is_negated;  ///< The quantifier applies to the negation of the path formula.
};

/// Which initial states a verdict is about.
enum class VerdictScope : std::uint8_t {
  OnlyState,
  EachState,  ///< Each of several gets a verdict of its own.
  AllStates,  ///< One verdict is about the runs from all of them.
};

struct ModelTraits {
  ir::Time time;
  bool has_nondeterminism;
  VerdictScope scope;
};

bool is_path_quantifier(const JsonNode& node);

/// Throws InputError, which says why, if a search of the model's runs cannot decide the property.
QualitativeProperty parse_qualitative_property(const JsonNode& property, const ModelTraits& traits);

}  // namespace assay::jani
