#pragma once

#include <map>

#include "kernel/argument/file.h"
#include "kernel/front/document.h"
#include "kernel/logic/clause.h"

namespace assay::argument {

/// The files of a claim's model, by `files_key`.
using Library = std::map<std::string, front::Input>;
std::string files_key(const Claim& claim);
/// Throws InputError.
Library read_library(const File& file);

/// What a clause of an argument says.
struct Statement {
  logic::Clause clause;
  logic::Quantifier quantifier;
  std::optional<Threshold> threshold;
  bool speaks_of_fault;
};

/// A model at some values of its constants, with the formulas of all claims about it.
struct Stage {
  std::string name;      ///< Its file and constants, for the user.
  std::string files;     ///< A digest of their texts.
  std::string identity;  ///< That and the constants.
  std::string text;      ///< Of its files.
  std::shared_ptr<ir::Model> model;
  ir::VarId fault{};
  std::map<std::string, Statement, std::less<>> statements;  ///< By their texts as written.

  const Statement& operator[](const Span& written) const { return statements.find(written.text())->second; }
  ir::ExprPool& pool() const { return model->expressions; }
  /// The variable of that name, or the elements of the array. Throws InputError.
  std::vector<ir::VarId> find_variables(const Span& written) const;
};

/// By claim, the strays last. Null for one with no model. Throws InputError.
std::vector<std::shared_ptr<Stage>> make_stages(const File& file, const Library& library);

}  // namespace assay::argument
