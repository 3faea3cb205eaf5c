#include "report/text/number_format.h"

#include <fmt/format.h>

namespace assay::report {

std::string format_si(double count) {
  for (const char* suffix : {"", "k", "M", "G", "T"}) {
    if (count < 999.5) return fmt::format("{:.3g}{}", count, suffix);
    count /= 1000;
  }
  return fmt::format("{:.3g}P", count);
}

std::string pluralize(std::uint64_t count, std::string_view noun) {
  if (count != 1 && noun.ends_with("leaf"))
    return fmt::format("{} {}ves", count, noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace assay::report
