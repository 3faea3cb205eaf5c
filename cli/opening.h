#pragma once

#include <functional>

#include "cli/answer.h"
#include "cli/options.h"
#include "cli/words/standing.h"

/// Which campaign a command means: a new one, or the one in its result file.
namespace assay::cli {

/// A campaign before its seed is settled, which an existing result file may do.
struct Blueprint {
  std::string stem;                 ///< For the name of a result file.
  std::vector<std::string> inputs;  ///< The files that it is read from, other than those of its jobs.
  std::optional<std::uint64_t> seed;
  /// Throws InputError.
  std::function<std::vector<coordinator::NamedJob>(std::uint64_t seed)> make_jobs;
  std::optional<Source> campaign_file;

  Campaign build(std::uint64_t otherwise_seed) const;
};

Blueprint of_one_job(const std::string& file, const Option& seed,
                     const std::function<std::unique_ptr<jobs::Job>(std::uint64_t)>& make);

Blueprint blueprint_of(const CheckCommand& command);
Blueprint blueprint_of(const VerifyCommand& command);
Blueprint blueprint_of(const ArgueCommand& command);
Blueprint blueprint_of(const TeslCommand& command);
Blueprint blueprint_of(const TestgenCommand& command);
Blueprint blueprint_of(const RunCommand& command);

struct Opened {
  Campaign campaign;
  std::string file;  ///< The one asked for, or a default name.
  bool is_resumed = false;
  bool is_edited = false;   ///< It is resumed, but not as the file has it.
  bool is_damaged = false;  ///< The file is, and the campaign is from its journal.
};

/// The campaign that the result file holds if that is the one wanted or an earlier draft of its arguments,
/// and else a new one. It writes nothing. Throws InputError if the file holds anything else and may not be
/// replaced.
Opened open_campaign(const Blueprint& blueprint, const OutputOptions& output);

/// Throws InputError, as does the next.
Opened open_result_file(const std::string& result_file);
Campaign load_campaign(const std::string& result_file);

/// For the holder of the store: keeps a damaged file under another name, before the campaign takes its place.
void set_damaged_file_aside(const Opened& opened);

/// The same, of a file that another process may be writing.
std::pair<Campaign, Standing> look_at(const std::string& result_file);

/// Gives it the tighter goal or the larger budget that the command names, if any. Throws InputError.
void extend(Campaign& campaign, const ResumeCommand& command);

/// The options of the command, with the suite of a testgen job going where it was first meant to unless they
/// name another place. Throws InputError.
SittingOptions options_for_resuming(const Campaign& campaign, const ResumeCommand& command);

/// Discards the results of an earlier format that would be different today, and tells the user which.
/// Throws InputError if the release that stored a model may have misread it.
void upgrade(Campaign& campaign);

}  // namespace assay::cli
