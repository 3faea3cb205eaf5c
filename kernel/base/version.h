#pragma once

#include <string_view>

namespace assay {

/// The release, such as "1.2.3".
std::string_view program_version();

}  // namespace assay
