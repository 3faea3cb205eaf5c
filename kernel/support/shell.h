#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

/// Quotes and splits command lines for a POSIX shell.
namespace assay {

/// Quotes `word` if necessary, so that a shell reads it as one word whatever it contains.
std::string shell_quote(std::string_view word);

std::string shell_join(std::span<const std::string> words);
/// The inverse of `shell_join`. It does not parse other shell syntax.
std::vector<std::string> shell_split(std::string_view command);

}  // namespace assay
