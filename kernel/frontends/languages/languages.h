#pragma once

#include <filesystem>

#include "kernel/frontends/parsed_model.h"

/// Reads a model's files and passes them to the right frontend, which is chosen by the file name's extension.
/// This is the only place that knows every language.
namespace assay::languages {

/// Whether the file is a Word document or a CSV data dictionary. Several such files can form one model.
bool is_word_file(const std::filesystem::path& file);
/// Whether the .req frontend parses the model. This is also true of a model translated from Word.
bool is_read_as_requirements(const Source& model);
/// Decides by the extension, for commands that cannot tell from the position of the argument.
bool is_properties_file(const std::filesystem::path& file);

/// Reads a model and the files that it imports. `files` names the model, and then optionally a property file.
/// For `Purpose::Review`, Word paragraphs that cannot be parsed are marked and skipped. Throws InputError.
frontends::Input read_files(const std::vector<std::string>& files,
                            frontends::Purpose purpose = frontends::Purpose::Simulation);
/// Returns the file names from which `read_files` would read the same input.
std::vector<std::string> file_arguments(const frontends::Input& input);
/// Throws InputError if the model contains something that its frontend would silently ignore. `read_files`
/// already checks this, but the model in a result file may come from a release that did not.
void check_no_ignored_content(const Source& model);
/// Returns warnings about content that has no effect, and for each Word document a note on how much of it is
/// not read. The input must come directly from `read_files`. Throws InputError.
std::vector<Diagnostic> describe_ignored_content(const frontends::Input& input);
/// Parses the input with the frontend of its language. Throws InputError.
std::unique_ptr<frontends::ParsedModel> load_model(const frontends::Input& input);

/// Parses and instruments the model. Each constant must have a single value. Throws InputError.
frontends::InstrumentedModel instrument(const frontends::Input& input, const std::string& component);
/// Like `instrument`, but accepts only a .req or Word model. Its queries are only `extra_properties`.
frontends::InstrumentedModel instrument_script(frontends::Input input, const std::string& component,
                                               std::vector<Span> extra_properties = {});

/// Returns the text of the property that no run ends in a fault (in .req) or a deadlock (in PRISM).
std::string default_safety_property(const frontends::Input& input);
/// Returns the hint to show when a model has no property.
std::string missing_property_hint(const frontends::Input& input);
/// Returns a hash of the contents of the input's files. It does not depend on their names.
std::string digest_of_files(const frontends::Input& input);

}  // namespace assay::languages
