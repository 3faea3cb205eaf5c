#include "report/notice_writer.h"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "kernel/support/diagnostic.h"
#include "kernel/support/shell.h"
#include "report/files/output_file.h"

namespace assay::report {

NoticeWriter::NoticeWriter(const ExportOptions& options, Sink output, Sink messages)
    : folder_(options.folder.value_or("")),
      force_(options.force),
      output_(std::move(output)),
      messages_(std::move(messages)) {
  if (options.folder && !is_directory(folder_))
    reject(fmt::format("there is no folder '{}'", folder_.string()));
}

void NoticeWriter::write(const Notice& notice, const std::string& job) {
  switch (notice.kind) {
    case Notice::Kind::Text:
      if (std::exchange(last_job_, job) != job) output_(fmt::format("From job {}:\n", job));
      output_(notice.text);
      break;
    case Notice::Kind::Warning: messages_(notice.text); break;
    case Notice::Kind::File:
    case Notice::Kind::Pdf: save(notice, job); break;
  }
}

bool NoticeWriter::write_new(const coordinator::Campaign& campaign) {
  written_counts_.resize(campaign.jobs.size());
  bool has_written = false;
  for (std::size_t i = 0; i < campaign.jobs.size(); ++i) {
    const std::span<const Notice> notices = campaign.jobs[i].job->notices();
    has_written = has_written || written_counts_[i] < notices.size();
    while (written_counts_[i] < notices.size()) write(notices[written_counts_[i]++], campaign.jobs[i].name);
  }
  return has_written;
}

void NoticeWriter::save(const Notice& notice, const std::string& job) const try {
  static const std::map<std::string, const OutputKind*> kinds{{".csv", &outputs::tesl_csv},
                                                              {".vcd", &outputs::tesl_vcd},
                                                              {".svg", &outputs::tesl_svg},
                                                              {".tex", &outputs::tesl_tex}};
  const OutputFile file{folder_ / (job.empty() ? notice.file : job + '-' + notice.file),
                        *kinds.at(notice.file.substr(notice.file.rfind('.'))), force_};
  const std::string path = file.write(notice.text, [&](std::string_view warning) { warn(warning); });
  messages_(
      fmt::format("assay: wrote {}{}\n", path,
                  notice.kind == Notice::Kind::Pdf ? "; for a PDF, run: pdflatex " + shell_quote(path) : ""));
} catch (const MachineError& error) {
  warn(error.what());  // A picture that cannot be saved must not end the work.
}

void NoticeWriter::warn(std::string_view warning) const {
  messages_(fmt::format("assay: warning: {}\n", warning));
}

}  // namespace assay::report
