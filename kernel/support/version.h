#pragma once

#include <string>
#include <string_view>

/// The version of assay, which the build system sets.
namespace assay {

/// Returns the release number, such as "1.2.3".
std::string_view program_version();
/// A digest of this program's file. Two builds of one version may differ in their results.
const std::string& build_fingerprint();

}  // namespace assay
