#pragma once

#include <string>
#include <vector>

#include "kernel/support/source.h"

/// The entry point of the Word frontend, which translates documents to the text of a .req file. The documents
/// follow a template, in which keywords such as "Mode Name:" and "Guard:" introduce the parts of a model,
/// code is written in a subset of C, and a table (the *data dictionary*) declares the variables.
/// docs/reference/word.md describes it.
///
/// The stages are: docx_content.h extracts the text, outline.h finds the keyword fields, specification.h
/// parses them, inference.h fills in what is implicit, and declarations.h, behaviour.h and properties.h write
/// .req.
namespace assay::word {

enum class OnError : bool {
  Throw,
  Mark,  ///< Leave out what cannot be read, and add a review mark of the kind `error`. See review_marks.h.
};

/// Translates .docx files and CSV dictionaries that together form one model. The result is named after the
/// first file, and its source map leads back to all of them. Throws InputError as `on_error` says, and always
/// for a file that cannot be read at all.
Source translate(const std::vector<std::string>& files, OnError on_error);

}  // namespace assay::word
