#pragma once

#include <filesystem>

#include "kernel/logic/formula.h"
#include "kernel/verify/verification_result.h"

/// Reads an argument file: claims, and the proof rules by which they follow from each other. The method is
/// that of Bourdil et al. (2016).
namespace assay::argument {

enum class ProofRule : std::uint8_t { Check, Smc, Fact, Split, Comp, Induction, Trace, Scope, Formalize };
std::string_view name_of(ProofRule rule);

/// A modelling requirement, and the names of the model elements that meet it.
struct ModellingRequirement {
  std::string text;
  std::vector<std::string> elements;
};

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
  std::vector<Span> assumptions, restrictions, assertions, covers;

  std::vector<std::size_t> premises;  ///< Indices into ArgumentFile::claims.
  std::vector<Span> cases, over;
  ProofRule each = ProofRule::Check;
  std::optional<Span> invariant, round;
  std::optional<std::vector<Span>> observed;
  std::vector<ModellingRequirement> requirements;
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
