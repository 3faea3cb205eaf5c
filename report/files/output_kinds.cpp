#include "report/files/output_kinds.h"

#include <fmt/format.h>

#include "kernel/simulation/trace/draw_choices.h"
#include "kernel/support/checksum.h"

namespace assay::report {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

std::string_view first_line_of(std::string_view text) { return text.substr(0, text.find('\n')); }

bool is_counterexample(std::string_view text) {
  const auto has_column = [&](std::string_view heading) {
    return contains(first_line_of(text), fmt::format(",{}", heading));
  };
  return (text.starts_with("step,") || text.starts_with("#step,")) &&
         (has_column(trace::choices_heading) || has_column(trace::loop_heading));
}

bool is_page(std::string_view text) {
  return text.starts_with("<!DOCTYPE html>\n") && contains(text, "<footer>Written by assay ");
}

bool is_review(std::string_view text) { return is_page(text) && contains(text, "\n<title>Review of "); }

bool is_never_own_output(std::string_view /*text*/) { return false; }

}  // namespace

std::string OutputKind::with_checksum(std::string_view text) const {
  if (is_own_output != nullptr) return std::string(text);
  return fmt::format("{}{} assay replaces this {} only as long as its checksum is {:.16}.{}\n", text,
                     comment_begin, noun, digest(text), comment_end);
}

bool OutputKind::may_replace(std::string_view old_bytes, std::string_view text) const {
  if (old_bytes.empty() || old_bytes == text) return true;
  if (is_own_output != nullptr) return is_own_output(old_bytes);
  const std::size_t last_line = old_bytes.substr(0, old_bytes.size() - 1).rfind('\n') + 1;  // npos + 1 is 0.
  return with_checksum(old_bytes.substr(0, last_line)) == old_bytes;
}

namespace outputs {

const OutputKind counterexample{"counterexample", is_counterexample};
const OutputKind waveforms{"dump of a counterexample", nullptr, "$comment", " $end"};
const OutputKind argument_graph{"graph", nullptr, "//"};

const OutputKind suite_json{.noun = "suite", .is_own_output = is_never_own_output, .has_checksum_file = true};
const OutputKind suite_csv{.noun = "suite", .is_own_output = is_never_own_output, .has_checksum_file = true};
const OutputKind junit{"test report", [](std::string_view text) {
                         return text.starts_with("<?xml") &&
                                contains(text, "\n   <property name=\"coverage.");
                       }};
const OutputKind c_code{"C code", nullptr, "/*", " */"};

const OutputKind report_page{"report",
                             [](std::string_view text) { return is_page(text) && !is_review(text); }};
const OutputKind report_csv{"table of results", [](std::string_view text) {
                              return text.starts_with("job,kind,model,property,query,");
                            }};
const OutputKind review_page{"review", is_review};
const OutputKind diagram_dot{"diagram", nullptr, "//"};
const OutputKind diagram_svg{"diagram", nullptr, "<!--", " -->"};

const OutputKind translation{"translation", nullptr, "//"};
const OutputKind word_template{"template", is_never_own_output};
const OutputKind batch_script{"batch script", nullptr, "#"};

const OutputKind tesl_csv{
    .noun = "TESL run", .is_own_output = is_never_own_output, .has_checksum_file = true};
const OutputKind tesl_vcd{"TESL run", nullptr, "$comment", " $end"};
const OutputKind tesl_svg{"TESL run", nullptr, "<!--", " -->"};
const OutputKind tesl_tex{"TESL run", nullptr, "%"};

}  // namespace outputs
}  // namespace assay::report
