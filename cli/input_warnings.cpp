#include "cli/input_warnings.h"

#include <fmt/format.h>

#include "cli/terminal.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/frontends/word/review_marks.h"

namespace assay::cli {

void warn_of_unread_input(const frontends::Input& input) {
  constexpr std::size_t max_warnings = 5;
  std::size_t warnings = 0;
  for (const Diagnostic& part : languages::describe_ignored_content(input)) {
    if (part.severity != "warning" || ++warnings <= max_warnings) print_to_stderr(render(part));
  }
  if (warnings > max_warnings) warn(fmt::format("{} more of the same kind", warnings - max_warnings));
}

void print_input_warnings(const frontends::Input& input) {
  warn_of_unread_input(input);
  constexpr std::size_t max_shown = 10;
  std::size_t count = 0;
  const auto warn_of = [&](const Source& source) {
    for (const Diagnostic& mark : word::unwaived_marks(source)) {
      if (++count <= max_shown) print_to_stderr(render(mark));
    }
  };
  warn_of(input.model);
  for (const Source& imported : input.imports) warn_of(imported);
  if (count > max_shown) warn(fmt::format("{} more to review, which `assay lint` lists", count - max_shown));
}

}  // namespace assay::cli
