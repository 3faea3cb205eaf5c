#include "report/presenter/job_presenter.h"

namespace assay::report {

Html list_assumptions(const std::vector<std::string>& assumptions) {
  if (assumptions.empty()) return {};
  Html items;
  for (const std::string& assumption : assumptions) items += html("<br><code>{}</code>", assumption);
  return html("<p class=notice>All of this is only about the runs that keep to these assumptions:{}</p>\n",
              items);
}

}  // namespace assay::report
