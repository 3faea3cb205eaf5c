#pragma once

#include <filesystem>

#include "kernel/front/document.h"

/// The only place that knows every language. A model's file name says which it is in.
namespace assay::languages {

/// Whether the name is that of a Word document or of a CSV dictionary. Several of them make one model.
bool is_word_part(const std::filesystem::path& file);
/// Whether it is a .req model, or one in Word.
bool is_read_as_requirements(const Source& model);
/// For commands that cannot tell by its place among their arguments.
bool is_properties_file(const std::filesystem::path& file);

/// A model, with the files that it imports, and after it the file of properties if there is one. For a
/// review, paragraphs of Word documents that cannot be read are left out and marked. Throws InputError.
front::Input read_files(const std::vector<std::string>& files,
                        front::Purpose purpose = front::Purpose::Simulation);
/// What to give `read_files` for the same input.
std::vector<std::string> files_named(const front::Input& input);
/// Throws InputError if the model has anything that its reader would pass over. `read_files` does this, but
/// the model in a result file may be from a release that did not.
void check_is_read_whole(const Source& model);
/// What in the files has no effect: warnings, and for each Word document a note of how much is not read.
/// The input is fresh from `read_files`. Throws InputError.
std::vector<Diagnostic> unread_parts(const front::Input& input);
/// Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

/// For a single value of each constant. Throws InputError.
front::Anatomy dissect(const front::Input& input, const std::string& component);
/// The same of a model that must have a script, with just those clauses as its queries.
front::Anatomy dissect_script(front::Input input, const std::string& component,
                              std::vector<Span> clauses = {});

/// The property that no run comes to a bad end: a fault, or a deadlock.
std::string never_stuck(const front::Input& input);
/// For a model that has none.
std::string how_to_add_a_property(const front::Input& input);
/// Stands for the texts of its files, whatever they are called.
std::string digest_of_files(const front::Input& input);

}  // namespace assay::languages
