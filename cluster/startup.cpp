#include "cluster/startup.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <condition_variable>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <thread>

#include "cluster/launcher.h"
#include "kernel/support/diagnostic.h"
#include "kernel/support/errors.h"
#include "kernel/support/version.h"

namespace assay::cluster {
namespace {

namespace fs = std::filesystem;

constexpr Seconds marker_file_delay{5};
constexpr Seconds time_for_all_ranks{45};
/// If all ranks have started, MPI may only be slow, as in a very large job.
constexpr Seconds time_to_connect{600};

std::string describe_missing(const std::vector<unsigned>& ranks) {
  constexpr std::size_t most_named = 20;
  return fmt::format("rank {}{} has not started within {:.0f} s",
                     fmt::join(std::span(ranks).first(std::min(ranks.size(), most_named)), ", "),
                     ranks.size() > most_named ? ", ..." : "", time_for_all_ranks.count());
}

/// MPI_Init waits for all ranks, and cannot say which is missing. So a rank that has waited a while creates a
/// marker file in the working folder, which the nodes of a cluster share, and the lowest of those ranks
/// reports the ranks that have no marker.
void watch_mpi_init(const std::stop_token& is_connected, unsigned rank, unsigned rank_count,
                    const ErrorReporter& report_error) {
  const auto connects_within = [&](Seconds time) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    return std::condition_variable_any().wait_for(lock, is_connected, time,
                                                  [&] { return is_connected.stop_requested(); });
  };
  if (connects_within(marker_file_delay)) return;
  const fs::path folder = ".assay-start-" + launch_name();
  const auto marker_of = [&](unsigned each) { return folder / std::to_string(each); };
  std::error_code ignored;
  fs::create_directory(folder, ignored);
  const bool has_marker = std::ofstream(marker_of(rank)).is_open();

  if (!connects_within(time_for_all_ranks - marker_file_delay)) {
    std::vector<unsigned> missing;
    for (unsigned each = 0; has_marker && each < rank_count; ++each) {
      if (!fs::exists(marker_of(each), ignored)) missing.push_back(each);
    }
    const bool is_lowest = rank == 0 || (rank <= missing.size() && missing[rank - 1] == rank - 1);
    if (!connects_within(is_lowest && !missing.empty() ? Seconds{0} : time_to_connect)) {
      const int status = report_error(
          MachineError(missing.empty() ? "MPI could not connect the ranks" : describe_missing(missing)));
      // The other ranks may still be reading the marker files. If this rank removed them at once, they would
      // report it as missing.
      std::this_thread::sleep_for(marker_file_delay);
      fs::remove_all(folder, ignored);
      std::_Exit(status);
    }
  }
  fs::remove(marker_of(rank), ignored);
  fs::remove(folder, ignored);
}

void require_equal_ranks(MpiTransport& mpi, const std::string& command_line) {
  const std::string& build = build_fingerprint();
  const std::vector<std::optional<std::string>> texts = mpi.gather(build + command_line, time_for_all_ranks);
  std::vector<unsigned> missing;
  for (unsigned rank = 0; rank < texts.size(); ++rank) {
    const std::optional<std::string>& text = texts[rank];
    if (!text) {
      missing.push_back(rank);
    } else if (!text->starts_with(build)) {
      reject(fmt::format("rank {} runs another build of assay than rank 0", rank),
             "install one build where all nodes can read it");
    } else if (text->substr(build.size()) != command_line) {
      reject(fmt::format("rank {} was given `{}`, but rank 0 `{}`", rank, text->substr(build.size()),
                         command_line),
             "the ranks of one launch work on one command; start separate commands without MPI");
    }
  }
  if (!missing.empty()) throw MachineError(describe_missing(missing));
}

}  // namespace

std::unique_ptr<MpiTransport> connect_ranks(const std::string& command_line,
                                            const ErrorReporter& report_error) try {
  const std::optional<unsigned> rank = launched_rank();
  const std::optional<unsigned> rank_count = launched_rank_count();
  if (!rank || rank_count == 1U) return nullptr;
  std::jthread watcher(watch_mpi_init, *rank, rank_count.value_or(0), report_error);
  auto mpi = std::make_unique<MpiTransport>();
  watcher = {};
  require_equal_ranks(*mpi, command_line);
  return mpi;
} catch (const std::exception& error) {
  MpiTransport::abort(report_error(error));
}

}  // namespace assay::cluster
