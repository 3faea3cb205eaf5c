#pragma once

#include <map>

#include "kernel/frontends/parsed_model.h"
#include "kernel/logic/annotated_formula.h"
#include "kernel/verify/argument/argument_file.h"

/// Loads the models that an argument's claims refer to, and lowers each one to the IR together with all its
/// formulas. Claims with the same files and constants share one model. An *argument* is a structured proof,
/// and each of its *claims* states some formulas about one model. A *fault* is a run-time error of the model,
/// which ends the run.
namespace assay::argument {

/// The contents of each model's files, keyed by `files_key`.
using ModelFiles = std::map<std::string, frontends::Input>;
/// Returns a text that is equal for two claims exactly if they name the same files.
std::string files_key(const Claim& claim);
/// Throws InputError.
ModelFiles read_model_files(const ArgumentFile& file);

/// One formula or probability query of an argument, lowered to the IR.
struct ClaimStatement {
  logic::AnnotatedFormula annotated;
  logic::Quantifier quantifier;
  std::optional<Threshold> threshold;
  bool mentions_fault;
};

/// A model with fixed values for its constants, and the formulas of all claims about it.
struct ClaimModel {
  std::string name;          ///< Its file name and constants, for messages.
  std::string files_digest;  ///< A digest of the contents of its files.
  std::string identity;      ///< That digest, followed by the constants.
  std::string text;          ///< The text of its files.
  std::shared_ptr<ir::Model> model;
  ir::VarId fault{};  ///< The variable that is true in the last state of a run that ends in a fault.
  std::map<std::string, ClaimStatement, std::less<>> statements;  ///< Keyed by their source text.

  const ClaimStatement& operator[](const Span& written) const {
    return statements.find(written.text())->second;
  }
  ir::ExprPool& pool() const { return model->expressions; }
  /// Returns the variable with that name, or the elements of the array. Throws InputError.
  std::vector<ir::VarId> find_variables(const Span& written) const;
};

/// Returns the model of each claim, with the unused claims last. It is null for a claim without a model.
/// Throws InputError.
std::vector<std::shared_ptr<ClaimModel>> make_claim_models(const ArgumentFile& file,
                                                           const ModelFiles& model_files);

}  // namespace assay::argument
