#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace assay::cli {

/// Throws InputError if the name is that of something that is needed, or of no file in a folder that exists.
void require_writable(const std::string& file, const std::vector<std::string>& needed);

/// A crash leaves the old file or all of the new one. Throws MachineError.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace assay::cli
