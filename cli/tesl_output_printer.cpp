#include "cli/tesl_output_printer.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "cli/output_file.h"
#include "cli/terminal.h"
#include "kernel/support/shell.h"

namespace assay::cli {

TeslOutputPrinter::TeslOutputPrinter(const SessionOptions& options)
    : folder_(options.exports.folder.value_or("")),
      force_(options.exports.force),
      write_(options.json ? print_to_stderr : print) {
  if (options.exports.folder && !is_directory(folder_))
    reject(fmt::format("there is no folder '{}'", folder_.string()));
}

void TeslOutputPrinter::print_notice(const tesl::TeslNotice& notice, const std::string& job) {
  using enum tesl::TeslNotice::Kind;
  if (notice.kind == Text && std::exchange(last_job_, job) != job) write_(fmt::format("From job {}:\n", job));
  if (notice.kind == Text) write_(notice.text);
  if (notice.kind == Warning) print_to_stderr(notice.text);
  if (notice.kind == File || notice.kind == Pdf) save(notice, job);
}

void TeslOutputPrinter::save(const tesl::TeslNotice& notice, const std::string& job) const try {
  static const std::map<std::string, const OutputKind*> kinds{{".csv", &outputs::tesl_csv},
                                                              {".vcd", &outputs::tesl_vcd},
                                                              {".svg", &outputs::tesl_svg},
                                                              {".tex", &outputs::tesl_tex}};
  const OutputKind& kind = *kinds.at(notice.file.substr(notice.file.rfind('.')));
  const std::string path =
      OutputFile{folder_ / (job.empty() ? notice.file : job + '-' + notice.file), kind, force_}.write(
          notice.text);
  note(notice.kind == tesl::TeslNotice::Kind::Pdf
           ? fmt::format("wrote {}; for a PDF, run: pdflatex {}", path, shell_quote(path))
           : "wrote " + path);
} catch (const MachineError& error) {
  warn(error.what());  // The work is worth more than its picture.
}

void TeslOutputPrinter::print_new_notices(const coordinator::Campaign& campaign) {
  printed_counts_.resize(campaign.jobs.size());
  for (std::size_t i = 0; i < campaign.jobs.size(); ++i) {
    const auto* job = report::job_as<tesl::TeslJob>(campaign.jobs[i]);
    if (job == nullptr || printed_counts_[i] >= job->notices().size()) continue;
    while (printed_counts_[i] < job->notices().size())
      print_notice(job->notices()[printed_counts_[i]++], campaign.jobs[i].name);
    flush_output();
  }
}

}  // namespace assay::cli
