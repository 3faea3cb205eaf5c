#include "report/html/run_figure.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace assay::report {
namespace {

constexpr std::size_t max_panels = 12;

bool mentions(std::string_view text, std::string_view name) {
  const auto is_of_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!is_of_word(at - 1) && !is_of_word(at + name.size())) return true;
  }
  return false;
}

std::vector<ir::VarId> most_relevant_variables(const trace::RunTrace& trace, std::string_view subject) {
  std::vector<ir::Value> first;
  std::vector<bool> changes;
  trace.for_each_state([&](const simulation::VisitedState& visit) {
    if (first.empty()) first.assign(visit.state.begin(), visit.state.end());
    changes.resize(first.size());
    for (const ir::VarId id : trace.shown) {
      if (visit.state[index(id)] != first[index(id)]) changes[index(id)] = true;
    }
  });
  std::array<std::vector<ir::VarId>, 4> by_rank;
  for (const ir::VarId id : trace.shown)
    by_rank.at((mentions(subject, trace.model()[id].name) ? 0 : 2) + (changes.at(index(id)) ? 0 : 1))
        .push_back(id);
  std::vector<ir::VarId> chosen;
  for (const std::vector<ir::VarId>& some : by_rank) chosen.insert(chosen.end(), some.begin(), some.end());
  chosen.resize(max_panels);
  return chosen;
}

}  // namespace

Html draw_run(trace::RunTrace trace, const trace::ChartOptions& chart, std::string_view subject,
              std::string caption) {
  if (trace.shown.size() > max_panels) {
    caption += fmt::format(" It shows {} of {} variables.", max_panels, trace.shown.size());
    trace.shown = most_relevant_variables(trace, subject);
  }
  std::string drawn;
  write_chart(trace, chart, [&](std::string_view piece) { drawn += piece; });
  return figure(drawn, caption);
}

}  // namespace assay::report
