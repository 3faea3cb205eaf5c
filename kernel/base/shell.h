#pragma once

#include <span>
#include <string>
#include <string_view>

namespace assay {

/// Text that a POSIX shell reads as this one word, whatever is in it.
std::string shell_word(std::string_view word);

std::string shell_command(std::span<const std::string> words);

}  // namespace assay
