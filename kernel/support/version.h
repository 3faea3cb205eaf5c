#pragma once

#include <string_view>

/// The version of assay, which the build system sets.
namespace assay {

/// Returns the release number, such as "1.2.3".
std::string_view program_version();

}  // namespace assay
