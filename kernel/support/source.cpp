#include "kernel/support/source.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "kernel/support/diagnostic.h"

namespace assay {

Span whole_span(Source source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.text.starts_with(byte_order_mark)) source.text.erase(0, byte_order_mark.size());
  const std::size_t size = source.text.size();
  return {std::make_shared<const Source>(std::move(source)), 0, size};
}

void reject_utf16(const std::string& name, std::string_view first_bytes) {
  using namespace std::string_view_literals;
  const std::string_view head = first_bytes.substr(0, 4);
  // Without a byte-order mark, UTF-16 is recognised by the zero byte next to each ASCII character.
  std::string zeros;
  for (const char byte : head) zeros += byte == 0 ? '0' : 'x';
  const bool is_utf32 = head == "\xFF\xFE\0\0"sv || head == "\0\0\xFE\xFF"sv;
  if (is_utf32 || head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF") || zeros == "x0x0" ||
      zeros == "0x0x") {
    reject(fmt::format("'{}' is in UTF-{}, which is not supported", name, is_utf32 ? 32 : 16),
           "save it as UTF-8, or in a spreadsheet as \"CSV UTF-8\"");
  }
}

Source read_source(const std::filesystem::path& path) {
  Source source{.name = path.string()};
  std::ifstream file(path, std::ios::binary);
  std::array<char, 65536> chunk{};
  // Read in chunks, because the size of a pipe is not known in advance.
  while (file.read(chunk.data(), chunk.size()) || file.gcount() > 0) {
    source.text.append(chunk.data(), static_cast<std::size_t>(file.gcount()));
    if (source.text.size() > max_source_bytes) {
      reject(fmt::format("'{}' is larger than the limit of {} MiB", source.name, max_source_bytes >> 20U));
    }
  }
  if (!file.eof()) {
    reject(fmt::format("cannot read '{}': {}", source.name, std::generic_category().message(errno)));
  }
  reject_utf16(source.name, source.text);
  return source;
}

}  // namespace assay
