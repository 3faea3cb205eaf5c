#pragma once

#include <string>
#include <vector>

#include "kernel/base/source.h"

/// Reads requirements that were written in Word, by translating them to the text of a .req file.
namespace assay::word {

enum class OnError : bool {
  Throw,
  Mark,  ///< What cannot be read is left out, with a comment of the kind `error`. See marks.h.
};

/// Of .docx files and CSV dictionaries that together are one model. It is named after the first, and its
/// passages lead back to all. Throws InputError, and for a file that cannot be read at all it always does.
Source translate(const std::vector<std::string>& files, OnError on_error);

}  // namespace assay::word
