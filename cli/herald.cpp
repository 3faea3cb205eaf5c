#include "cli/herald.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "cli/output_file.h"
#include "cli/terminal.h"
#include "kernel/base/shell.h"

namespace assay::cli {

Herald::Herald(const SittingOptions& options)
    : folder_(options.exports.folder.value_or("")),
      force_(options.exports.force),
      write_(options.json ? tell : print) {
  if (options.exports.folder && !is_directory(folder_))
    reject(fmt::format("there is no folder '{}'", folder_.string()));
}

void Herald::announce(const tesl::Notice& notice, const std::string& job) {
  using enum tesl::Notice::Kind;
  if (notice.kind == Text && std::exchange(last_job_, job) != job) write_(fmt::format("From job {}:\n", job));
  if (notice.kind == Text) write_(notice.text);
  if (notice.kind == Warning) tell(notice.text);
  if (notice.kind == File || notice.kind == Pdf) save(notice, job);
}

void Herald::save(const tesl::Notice& notice, const std::string& job) const try {
  static const std::map<std::string, const OutputKind*> kinds{{".csv", &outputs::tesl_csv},
                                                              {".vcd", &outputs::tesl_vcd},
                                                              {".svg", &outputs::tesl_svg},
                                                              {".tex", &outputs::tesl_tex}};
  const OutputKind& kind = *kinds.at(notice.file.substr(notice.file.rfind('.')));
  const std::string path =
      OutputFile{folder_ / (job.empty() ? notice.file : job + '-' + notice.file), kind, force_}.write(
          notice.text);
  note(notice.kind == tesl::Notice::Kind::Pdf
           ? fmt::format("wrote {}; for a PDF, run: pdflatex {}", path, shell_word(path))
           : "wrote " + path);
} catch (const MachineError& error) {
  warn(error.what());  // The work is worth more than its picture.
}

void Herald::follow(const coordinator::Campaign& campaign) {
  announced_.resize(campaign.jobs.size());
  for (std::size_t i = 0; i < campaign.jobs.size(); ++i) {
    const auto* job = as<jobs::TeslJob>(campaign.jobs[i]);
    if (job == nullptr || announced_[i] >= job->notices().size()) continue;
    while (announced_[i] < job->notices().size())
      announce(job->notices()[announced_[i]++], campaign.jobs[i].name);
    flush_output();
  }
}

}  // namespace assay::cli
