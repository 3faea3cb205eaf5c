#pragma once

#include <string>
#include <string_view>

/// The kinds of file that commands write. A command may overwrite its own earlier output, but not a user's
/// file.
namespace assay::report {

/// A kind of file that a command writes, and how to tell one from a user's own file.
struct OutputKind {
  const char* noun;
  /// Recognises a file that assay wrote, by its contents. It is null for the kinds that users edit, or that
  /// other programs also write. Such a file ends in a comment with its checksum, so after any edit it counts
  /// as the user's file.
  bool (*is_own_output)(std::string_view text) = nullptr;
  const char* comment_begin = "";
  const char* comment_end = "";
  /// Set for a kind that users edit but that has no comment syntax. The checksum is then in a hidden file
  /// beside it.
  bool has_checksum_file = false;

  /// Returns the bytes to write: the text, and a checksum comment if this kind has one.
  std::string with_checksum(std::string_view text) const;
  /// Returns whether `text` may replace a file with these bytes. Pass an empty `text` if it is not known yet.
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
