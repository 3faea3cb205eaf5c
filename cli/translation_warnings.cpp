#include "cli/translation_warnings.h"

#include <fmt/format.h>

#include "cli/terminal.h"
#include "kernel/front/word/marks.h"
#include "kernel/languages/languages.h"

namespace assay::cli {

void tell_what_is_unread(const front::Input& input) {
  constexpr std::size_t most_warnings = 5;
  std::size_t warnings = 0;
  for (const Diagnostic& part : languages::unread_parts(input)) {
    if (part.severity != "warning" || ++warnings <= most_warnings) tell(render(part));
  }
  if (warnings > most_warnings) warn(fmt::format("{} more of the same kind", warnings - most_warnings));
}

void warn_of_marks(const front::Input& input) {
  tell_what_is_unread(input);
  constexpr std::size_t most_shown = 10;
  std::size_t count = 0;
  const auto warn_of = [&](const Source& source) {
    for (const Diagnostic& mark : word::unwaived_marks(source)) {
      if (++count <= most_shown) tell(render(mark));
    }
  };
  warn_of(input.model);
  for (const Source& imported : input.imports) warn_of(imported);
  if (count > most_shown)
    warn(fmt::format("{} more to review, which `assay lint` lists", count - most_shown));
}

}  // namespace assay::cli
