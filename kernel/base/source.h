#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// What a user wrote, from which a stretch of a source was made.
struct Passage {
  std::size_t begin = 0;  ///< The stretch lasts until the next one begins.
  std::string location;   ///< "engine.docx:12:1"
  std::string context;    ///< "mode Idle"
  std::string quote;
};

/// Text that a user wrote, with the name that messages call it by.
struct Source {
  std::string name;
  std::string text;
  std::vector<Passage> passages;  ///< In order, if the text is a translation. Messages speak of these.
};

/// A stretch of a source. It keeps the source alive, so it can travel in an exception.
struct Span {
  std::shared_ptr<const Source> source;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view text() const { return std::string_view(source->text).substr(begin, end - begin); }
  /// From the start of this span to the end of `last`.
  Span through(const Span& last) const { return {source, begin, last.end}; }
};

/// All of the source but a byte-order mark.
Span whole(Source source);

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

/// Throws InputError if a file that begins with these bytes is in UTF-16 or UTF-32. It looks at four.
void refuse_utf16(const std::string& name, std::string_view first_bytes);

/// Throws InputError if the file is unreadable, in UTF-16, or larger than `max_source_bytes`.
Source read_source(const std::filesystem::path& path);

}  // namespace assay
