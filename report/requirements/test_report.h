#pragma once

#include "kernel/requirements/testgen/test_report.h"
#include "report/requirements/coverage_text.h"

/// The results of `assay test`, as text, JSON and JUnit XML.
namespace assay::report {

using testgen::TestReport;

std::string describe(const TestReport& report);
std::string as_json(const TestReport& report);
std::string as_junit(const TestReport& report);

}  // namespace assay::report
