#pragma once

#include <filesystem>

#include "kernel/front/document.h"

/// The only place that knows every language. A model's file name says which it is in.
namespace assay::languages {

/// The model's file and those that it imports, and the file of properties. Throws InputError.
front::Input read_files(const std::filesystem::path& model, const std::optional<std::string>& properties);
/// Throws InputError.
std::unique_ptr<front::Document> read_document(const front::Input& input);

/// The property that no run comes to a bad end: a fault, or a deadlock.
std::string never_stuck(const front::Input& input);
/// Stands for the texts of its files, whatever they are called.
std::string digest_of_files(const front::Input& input);

}  // namespace assay::languages
