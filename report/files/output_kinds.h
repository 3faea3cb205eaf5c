#pragma once

#include <string>
#include <string_view>

namespace assay::report {

/// A kind of file that a command writes, and how to tell one from a user's own file.
struct OutputKind {
  const char* noun;
  /// Null for the kinds that users edit, or that other programs also write. Those end in a comment with their
  /// checksum, and stop being ours with the first edit.
  bool (*is_own_output)(std::string_view text) = nullptr;
  const char* comment_begin = "";
  const char* comment_end = "";
  /// For a kind that users edit, but that has no place for a comment: a hidden file beside it has its
  /// checksum.
  bool has_checksum_file = false;

  /// The bytes of the file that has this text.
  std::string with_checksum(std::string_view text) const;
  /// Whether `text` may take the place of a file with these bytes. It is empty if it is not known yet.
  bool may_replace(std::string_view old_bytes, std::string_view text) const;
};

namespace outputs {

extern const OutputKind counterexample, waveforms, argument_graph;
extern const OutputKind suite_json, suite_csv, junit, c_code;
extern const OutputKind report_page, report_csv, review_page, diagram_dot, diagram_svg;
extern const OutputKind translation, word_template, batch_script;
extern const OutputKind tesl_csv, tesl_vcd, tesl_svg, tesl_tex;

}  // namespace outputs
}  // namespace assay::report
