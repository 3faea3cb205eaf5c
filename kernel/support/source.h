#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

/// Input files and ranges of text in them, which diagnostics use to point at the cause of an error.
namespace assay {

/// Relates a range of translated text to the original text that the user wrote.
struct SourceMapEntry {
  std::size_t begin = 0;  ///< The range ends where the next entry begins.
  std::string location;   ///< For example, "engine.docx:12:1".
  std::string context;    ///< For example, "mode Idle".
  std::string quote;
};

/// The text of an input, and the name by which messages refer to it.
struct Source {
  std::string name;
  std::string text;
  /// Sorted by `begin`, and empty unless the text is a translation. Messages then cite the original.
  std::vector<SourceMapEntry> source_map;
};

/// A range of bytes in a source. It shares ownership of the source, so it is safe to put in an exception.
struct Span {
  std::shared_ptr<const Source> source;
  std::size_t begin = 0;
  std::size_t end = 0;

  std::string_view text() const { return std::string_view(source->text).substr(begin, end - begin); }
  /// Returns the span from the start of this one to the end of `last`.
  Span through(const Span& last) const { return {source, begin, last.end}; }
};

/// Returns a span of the whole source. A leading byte-order mark is removed.
Span whole_span(Source source);

inline constexpr std::size_t max_source_bytes = std::size_t{64} << 20U;

/// Throws InputError if the first four bytes show that the file is in UTF-16 or UTF-32.
void reject_utf16(const std::string& name, std::string_view first_bytes);

/// Throws InputError if the file is unreadable, in UTF-16, or larger than `max_source_bytes`.
Source read_source(const std::filesystem::path& path);

}  // namespace assay
