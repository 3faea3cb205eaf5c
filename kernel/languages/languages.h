#pragma once

#include <filesystem>

#include "kernel/front/document.h"

/// Reads a model's files and passes them to the right frontend, which is chosen by the file name's extension.
/// This is the only place that knows every language.
namespace assay::languages {

/// Whether the file is a Word document or a CSV data dictionary. Several such files can form one model.
bool is_word_part(const std::filesystem::path& file);
/// Whether the .req frontend parses the model. This is also true of a model translated from Word.
bool is_read_as_requirements(const Source& model);
/// Decides by the extension, for commands that cannot tell from the position of the argument.
bool is_properties_file(const std::filesystem::path& file);

/// Reads a model and the files that it imports. `files` names the model, and then optionally a property file.
/// For `Purpose::Review`, Word paragraphs that cannot be parsed are marked and skipped. Throws InputError.
front::Input read_files(const std::vector<std::string>& files,
                        front::Purpose purpose = front::Purpose::Simulation);
/// Returns the file names from which `read_files` would read the same input.
std::vector<std::string> files_named(const front::Input& input);
/// Throws InputError if the model contains something that its frontend would silently ignore. `read_files`
/// already checks this, but the model in a result file may come from a release that did not.
void check_is_read_whole(const Source& model);
/// Returns warnings about content that has no effect, and for each Word document a note on how much of it is
/// not read. The input must come directly from `read_files`. Throws InputError.
std::vector<Diagnostic> unread_parts(const front::Input& input);
/// Parses the input with the frontend of its language. Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

/// Parses and instruments the model. Each constant must have a single value. Throws InputError.
front::Anatomy dissect(const front::Input& input, const std::string& component);
/// Like `instrument`, but accepts only a .req or Word model. Its queries are only `extra_properties`.
front::Anatomy dissect_script(front::Input input, const std::string& component,
                              std::vector<Span> clauses = {});

/// Returns the text of the property that no run ends in a fault (in .req) or a deadlock (in PRISM).
std::string never_stuck(const front::Input& input);
/// Returns the hint to show when a model has no property.
std::string how_to_add_a_property(const front::Input& input);
/// Returns a hash of the contents of the input's files. It does not depend on their names.
std::string digest_of_files(const front::Input& input);

}  // namespace assay::languages
