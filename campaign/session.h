#pragma once

#include "campaign/campaign_loader.h"
#include "campaign/extension.h"
#include "campaign/interruption_source.h"
#include "proto/transport.h"

/// One start of a campaign: it opens the campaign, holds the lock on its result file, runs it, and makes sure
/// that work worth keeping is stored. A front end needs no more than this:
///
///     Session session(make_spec(options, false, messages), {"night.h5"}, command, messages);
///     session.run(workers, {});
///     use(session.campaign());
namespace assay::campaign {

struct SessionEvents {
  /// Called often while the campaign runs.
  std::function<void()> on_progress = [] {};
  /// A campaign that began without a result file has been given this one.
  std::function<void(const std::string&)> on_result_file = [](const std::string&) {};
  /// The work has ended or been interrupted. Storing follows, and must not be cut short.
  std::function<void()> on_stopping = [] {};
};

struct RunOptions {
  unsigned threads = 0;  ///< Threads per worker. 0 means all of the worker's cores.
  InterruptionSource interruptions;
  SessionEvents events;
  /// Writes the caller's own files once the work has stopped, and returns whether it wrote them all. If it
  /// did not, the campaign gets a result file, so that they can be written later without repeating the work.
  std::function<bool()> export_results = [] { return true; };
};

/// What went wrong after the work had stopped. In either case the campaign's results are valid.
struct SessionEnd {
  std::optional<std::string> storage_error;  ///< Why the final write of the result file failed.
  bool has_exported = true;
};

/// A campaign that this process has opened in order to run it.
class Session {
 public:
  /// When a campaign gets a result file if the user has named none, and its spec does not need one.
  enum class Storing : std::uint8_t {
    WhenWorthwhile,  ///< After ten seconds, or when it stops with work that a resumption would reuse.
    AtOnce,          ///< For a process that may be killed without warning.
  };

  // Neither constructor changes a result file. Both throw InputError.
  /// Begins the campaign, or continues it if the result file holds it. `command` is stored with it.
  Session(const CampaignSpec& spec, const ResultFileOptions& output, const std::string& command,
          MessageSink& messages, Storing storing = Storing::WhenWorthwhile);
  /// Continues the campaign in a result file.
  Session(const std::string& file, const CampaignExtension& extension, MessageSink& messages);

  const Campaign& campaign() const { return opened_.campaign; }
  /// Returns the name of the result file, if the campaign has one yet.
  std::optional<std::string> result_file() const {
    return store_ ? std::optional(opened_.file) : std::nullopt;
  }
  /// Returns the files that no output may replace, in addition to the sources of the jobs.
  StringList protected_files() const;

  /// Runs until no work is left, or until it is interrupted, and then stores and exports the results. Throws
  /// InputError before any work, or MachineError, after which the result file can still be resumed.
  SessionEnd run(proto::Transport& workers, const RunOptions& options);

 private:
  void work_and_store(proto::Transport& workers, const RunOptions& options);
  /// Stores a campaign that has no result file yet, under a name that no file has: in the current folder, or
  /// else among the temporary files. It tries only once, and warns if it fails. Returns whether this call
  /// made the file.
  bool create_result_file();
  void warn_if_endless() const;
  void create_under_free_name(const std::filesystem::path& wanted);

  MessageSink& messages_;
  std::unique_ptr<storage::CampaignStore> store_;
  OpenedCampaign opened_;
  StringList inputs_;
  bool has_tried_to_create_ = false;
};

/// Whether the campaign samples until it is stopped.
bool is_endless(const Campaign& campaign);

}  // namespace assay::campaign
