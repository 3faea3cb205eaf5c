#pragma once

#include "campaign/job_options.h"
#include "campaign/message_sink.h"
#include "kernel/frontends/parsed_model.h"

/// Reads the files of a model and its properties, and warns about what a front end has skipped or guessed.
namespace assay::campaign {

/// Throws InputError.
frontends::Input load_input(const InputOptions& options, MessageSink& messages,
                            frontends::Purpose purpose = frontends::Purpose::Simulation);

/// The model of the result is the .req text of these documents and dictionaries. Throws InputError.
frontends::Input translate_word_files(const StringList& files);

/// Reports the parts of the input that have no effect on the model.
void report_ignored_content(const frontends::Input& input, MessageSink& messages);
/// Reports the ignored content, and then the places in a translation from Word that the user should review.
void report_input_warnings(const frontends::Input& input, MessageSink& messages);

}  // namespace assay::campaign
