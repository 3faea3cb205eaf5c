#pragma once

#include "kernel/front/word/specification.h"

namespace assay::word {

/// Text in .req that remembers which paragraph each part of it is from.
class Listing {
 public:
  /// Adds to the line, or to a new one if that would be too long and `may_wrap`.
  void put(std::string_view text, const Span& origin, bool may_wrap = false);
  void end_line();
  void line(std::string_view text, const Span& origin);
  /// Unless one is there already.
  void empty_line();

  void indent() { ++depth_; }
  void outdent() { --depth_; }

  void comment(const Span& text);
  void mark(const Mark& mark);
  void remarks(const Remarks& remarks);

  /// After an empty line.
  void append(const Listing& other);
  Source finish(std::string name) &&;

 private:
  Source source_;
  std::size_t line_begin_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace assay::word
