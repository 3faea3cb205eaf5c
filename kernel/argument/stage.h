#pragma once

#include <map>

#include "kernel/argument/file.h"
#include "kernel/front/document.h"
#include "kernel/logic/clause.h"

/// Loads the models that an argument's claims refer to, and lowers each one together with all its formulas.
namespace assay::argument {

/// The contents of each model's files, keyed by `files_key`.
using Library = std::map<std::string, front::Input>;
std::string files_key(const Claim& claim);
/// Throws InputError.
Library read_library(const File& file);

/// One formula or probability query of an argument, lowered to the IR.
struct Statement {
  logic::Clause clause;
  logic::Quantifier quantifier;
  std::optional<Threshold> threshold;
  bool speaks_of_fault;
};

/// A model with fixed values for its constants, and the formulas of all claims about it.
struct Stage {
  std::string name;  ///< Its file name and constants, for messages.
  std::string files;  ///< A digest of the contents of its files.
  std::string identity;  ///< That digest, followed by the constants.
  std::string text;  ///< The text of its files.
  std::shared_ptr<ir::Model> model;
  ir::VarId fault{};
  std::map<std::string, Statement, std::less<>> statements;  ///< Keyed by their source text.

  const Statement& operator[](const Span& written) const { return statements.find(written.text())->second; }
  ir::ExprPool& pool() const { return model->expressions; }
  /// Returns the variable with that name, or the elements of the array. Throws InputError.
  std::vector<ir::VarId> find_variables(const Span& written) const;
};

/// Returns the model of each claim, with the unused claims last. It is null for a claim without a model.
/// Throws InputError.
std::vector<std::shared_ptr<Stage>> make_stages(const File& file, const Library& library);

}  // namespace assay::argument
