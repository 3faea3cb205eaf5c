#include "kernel/tesl/monitor.h"

#include <cstdio>

#include "kernel/tesl/stop.h"
#include "kernel/tesl/wire.h"

namespace assay::tesl {
namespace {

/// Stores the observations in a temporary file. If writing fails, a violation is still found, but its
/// explanation is not minimized.
class Spool {
 public:
  void add(const Scenario& instant) {
    bytes_.clear();
    Writer writer(bytes_);
    write(writer, instant);
    const std::size_t size = bytes_.size();
    if (file_ && (std::fwrite(&size, sizeof size, 1, file_.get()) != 1 ||
                  std::fwrite(bytes_.data(), 1, size, file_.get()) != size))
      file_.reset();
  }

  bool is_whole() const { return file_ && std::fflush(file_.get()) == 0 && std::ferror(file_.get()) == 0; }

  void replay(const std::function<bool(const Rules&)>& take) {
    if (!file_ || std::fseek(file_.get(), 0, SEEK_SET) != 0) return;
    Rules rules{.is_observed = true};
    for (std::size_t size = 0; std::fread(&size, sizeof size, 1, file_.get()) == 1; ++rules.instant) {
      bytes_.resize(size);
      if (std::fread(bytes_.data(), 1, size, file_.get()) != size) return;
      Reader reader(bytes_);
      rules.scenario = read_scenario(reader);
      if (!take(rules)) return;
    }
  }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{std::tmpfile(), std::fclose};
  std::string bytes_;
};

Conflict explain(const Script& script, const Recipe& whole, Spool& spool, std::uint64_t instant) {
  Replayer replayer(script);
  Conflict conflict{instant};
  const auto dies = [&](const std::vector<std::size_t>& kept) {
    Recipe recipe{{}, whole.dated};
    for (const std::size_t item : kept) recipe.constraints.push_back(whole.constraints[item]);
    return replayer.dies(recipe, [&](const auto& take) { spool.replay(take); });
  };
  for (const std::size_t item : minimal_subset(whole.constraints.size(), dies))
    conflict.statements.push_back(whole.constraints[item].statement);
  conflict.is_minimal = !replayer.has_given_up() && spool.is_whole() && !stop_condition()();
  return conflict;
}

}  // namespace

Watch monitor(const Script& script, ObservationReader& observations, std::uint64_t memory,
              const std::function<bool()>& is_interrupted) {
  Recipe recipe{.dated = observations.dated};
  const std::vector<std::uint64_t> steps = steps_before(script);
  for (std::uint32_t number = 0; number < script.statements.size(); ++number) {
    if (script.statements[number].constrains()) recipe.constraints.push_back({number, steps[number] + 1});
  }
  const StopScope scope(is_interrupted);
  Spool spool;
  Watch watch;
  try {
    Frontier frontier(std::make_shared<Model>(script, recipe));
    for (Rules rules{.is_observed = true}; observations.read(rules.scenario);
         watch.instants = rules.instant++) {
      spool.add(rules.scenario);
      frontier.step(rules, memory);
      if (frontier.size() == 0) return {watch.instants, explain(script, recipe, spool, rules.instant)};
      check_for_stop();
      watch.is_certain = frontier.is_certain();
    }
  } catch (const std::bad_alloc&) {
    watch.is_cut_short = true;
  } catch (const Stopped&) {
    watch.is_cut_short = true;
  }
  return watch;
}

}  // namespace assay::tesl
