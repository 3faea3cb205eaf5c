#pragma once

#include "campaign/message_sink.h"
#include "kernel/requirements/testgen/suite.h"

/// Loads the test suites that `assay test` replays and that drive `assay testgen`.
namespace assay::campaign {

/// Reads a test suite from a JSON file, a CSV file or a result file. Throws InputError.
testgen::TestSuite load_suite(const std::string& file, MessageSink& messages);

}  // namespace assay::campaign
