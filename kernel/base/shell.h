#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// Text that a POSIX shell reads as this one word, whatever is in it.
std::string shell_word(std::string_view word);

std::string shell_command(std::span<const std::string> words);
/// The words again, of what `shell_command` has made.
std::vector<std::string> words_of_shell_command(std::string_view command);

}  // namespace assay
