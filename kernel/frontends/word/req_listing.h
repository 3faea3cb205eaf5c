#pragma once

#include "kernel/frontends/word/specification.h"

/// The output buffer of the translation from Word to .req.
namespace assay::word {

/// Builds .req text, with a source map from each part of it to the paragraph that it came from.
class ReqListing {
 public:
  /// Appends to the current line. With `may_wrap`, it starts a new line if the current one would become too
  /// long.
  void put(std::string_view text, const Span& origin, bool may_wrap = false);
  void end_line();
  void line(std::string_view text, const Span& origin);
  /// Adds an empty line, unless the text is empty or already ends with one.
  void empty_line();

  void indent() { ++depth_; }
  void outdent() { --depth_; }

  void comment(const Span& text);
  void mark(const ReviewMark& mark);
  void annotations(const SectionAnnotations& annotations);

  /// Appends the other listing after an empty line.
  void append(const ReqListing& other);
  Source finish(std::string name) &&;

 private:
  Source source_;
  std::size_t line_begin_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace assay::word
