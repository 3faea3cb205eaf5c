#include "kernel/support/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace assay {
namespace {

bool same_letter(unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); }

/// The optimal string alignment distance: the number of insertions, deletions, substitutions and swaps of
/// adjacent letters. Letter case is ignored.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = same_letter(a[i - 1], b[j - 1]) ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view typed, const std::vector<std::string>& known) {
  constexpr std::size_t max_name_length = 200;  // The edit distance takes quadratic time.
  if (typed.size() > max_name_length) return {};
  std::size_t best_distance = (typed.size() + 1) / 3 + 1;
  std::string best;
  for (const std::string& name : known) {
    if (name.size() > max_name_length) continue;
    if (const std::size_t distance = edit_distance(typed, name); distance < best_distance) {
      best_distance = distance;
      best = name;
    }
  }
  return best.empty() ? best : fmt::format("did you mean '{}'?", best);
}

}  // namespace assay
