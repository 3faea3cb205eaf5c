#pragma once

#include <filesystem>

#include "kernel/logic/formula.h"
#include "kernel/verify/verification_result.h"

/// Reads an argument file, which is the input of `assay argue`. An *argument* is a structured proof. Each
/// *claim* says that the runs of a model that meet some assumptions have some properties. A *proof rule*
/// derives a claim from other claims, its *premises*. The *root* is the claim that the argument sets out to
/// prove. docs/reference/arguments.md describes the format and the rules. The method is that of Bourdil et
/// al. (2016).
namespace assay::argument {

/// The values of a claim's key `by`. `Smc` is statistical model checking, and `Comp` is assume-guarantee
/// composition.
enum class ProofRule : std::uint8_t { Check, Smc, Fact, Split, Comp, Induction, Trace, Scope, Formalize };
std::string_view name_of(ProofRule rule);

/// A modelling requirement, and the names of the model elements that meet it.
struct ModellingRequirement {
  std::string text;
  std::vector<std::string> elements;
};

/// One table `[claim.NAME]` of the file. Formulas are not parsed yet, and are kept as spans of the file's
/// text.
struct Claim {
  std::string name;
  Span span;
  ProofRule rule = ProofRule::Check;
  std::string justification;

  std::string system;  ///< An informal description of the system.
  /// A path relative to the current folder. Without a model, the formulas are informal text.
  std::string model;
  std::vector<std::string> extra_model_files;  ///< The other files of a model that is written in Word.
  std::optional<std::string> properties;
  std::vector<std::string> constants;
  Span model_span, constants_span;
  /// A restriction is an assumption that the author intends to remove later. A cover is a formula that at
  /// least one run must satisfy.
  std::vector<Span> assumptions, restrictions, assertions, covers;

  std::vector<std::size_t> premises;  ///< Indices into ArgumentFile::claims.
  std::vector<Span> cases, over;  ///< For a split: a formula for each case, or the variables to split over.
  ProofRule each = ProofRule::Check;     ///< For a split: the rule for each generated case.
  std::optional<Span> invariant, round;  ///< For an induction. `round` is the condition that ends a round.
  std::optional<std::vector<Span>> observed;       ///< For the rule `trace`: the variables that are compared.
  std::vector<ModellingRequirement> requirements;  ///< For the rule `formalize`.
  logic::Horizon horizon;
  verify::EngineKind engine = verify::EngineKind::Auto;
};

struct ArgumentFile {
  std::vector<Claim> claims;         ///< Each claim comes after its premises, so the root is the last.
  std::vector<Claim> unused_claims;  ///< The root does not depend on these.
};

inline constexpr std::size_t max_claims = 10'000;

/// The given constants replace those at the top of the file. Throws InputError, with all errors in the file's
/// keys and premises.
ArgumentFile read_file(const Source& source, const std::vector<std::string>& constants);

}  // namespace assay::argument
