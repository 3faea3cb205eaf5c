#include "tests/support/group.h"

#include <barrier>
#include <deque>
#include <future>

namespace assay::test {
namespace {

class RecordsReader final : public CheckpointStore::Reader {
 public:
  explicit RecordsReader(std::vector<std::shared_ptr<WordBuffer>> records) : records_(std::move(records)) {}

  std::optional<WordBuffer> next_record() override {
    if (next_ == records_.size()) return std::nullopt;
    WordBuffer copy;
    copy.append(records_[next_++]->words());
    return copy;
  }

 private:
  std::vector<std::shared_ptr<WordBuffer>> records_;
  std::size_t next_ = 0;
};

struct SharedBuffers {
  explicit SharedBuffers(unsigned size) : barrier(size), outgoing(size), received(size) {}

  std::barrier<> barrier;
  std::vector<std::span<WordBuffer>> outgoing;
  std::vector<std::uint64_t> received;
};

class ThreadCommunicator final : public Communicator {
 public:
  ThreadCommunicator(SharedBuffers& shared, unsigned member) : shared_(shared), member_(member) {}

  unsigned member() const override { return member_; }
  unsigned size() const override { return static_cast<unsigned>(shared_.outgoing.size()); }
  void all_to_all(std::span<WordBuffer> outgoing, std::span<WordBuffer> incoming) override {
    shared_.outgoing[member_] = outgoing;
    shared_.barrier.arrive_and_wait();
    for (unsigned sender = 0; sender < size(); ++sender) {
      if (sender == member_) continue;
      std::swap(incoming[sender], shared_.outgoing[sender][member_]);
      shared_.received[member_] += incoming[sender].size();
    }
    shared_.barrier.arrive_and_wait();
  }

 private:
  SharedBuffers& shared_;
  unsigned member_;
};

}  // namespace

std::vector<std::string> CheckpointsInMemory::files_of(const std::string& unit) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  if (const auto found = units_.find(unit); found != units_.end()) {
    for (const auto& [name, records] : found->second) names.push_back(name);
  }
  return names;
}

std::unique_ptr<CheckpointStore::Reader> CheckpointsInMemory::read(const std::string& unit,
                                                                   const std::string& file) const {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<RecordsReader>(units_.at(unit).at(file));
}

void CheckpointsInMemory::append(const std::string& unit, const std::string& file, WordBuffer record) {
  const std::scoped_lock lock(mutex_);
  is_dead_ = is_dead_ || records_left_-- == 0;
  if (!is_dead_) units_[unit][file].push_back(std::make_shared<WordBuffer>(std::move(record)));
}

std::vector<std::uint64_t> work_in_group(Job& job, const GroupSettings& settings) {
  const std::atomic<bool> never = false;
  const std::atomic<bool>& cancelled =
      settings.checkpoints != nullptr ? settings.checkpoints->is_dead() : never;
  SharedBuffers shared(settings.members);
  std::vector<std::unique_ptr<JobRunner>> runners(settings.members);
  std::deque<ThreadTeam> teams;
  for (std::unique_ptr<JobRunner>& runner : runners) {
    runner = make_job_runner(job.kind(), job.description());
    teams.emplace_back(settings.threads);
  }
  for (WorkStreamId stream = 0; stream < job.stream_count(); ++stream) {
    while (job.estimate_work(stream)) {
      const UnitRange unit{job.position(stream), 1};
      const Bytes payload = job.make_payload(stream, unit);
      const auto work = [&](unsigned member) {
        ThreadCommunicator communicator(shared, member);
        WorkerContext context{teams[member], cancelled};
        context.group = {settings.members > 1 ? &communicator : nullptr, settings.checkpoints,
                         settings.members > 1};
        runners[member]->prepare(stream, payload);
        return runners[member]->run(unit, payload, context);
      };
      std::vector<std::future<Bytes>> others;
      for (unsigned member = 1; member < settings.members; ++member)
        others.push_back(std::async(std::launch::async, work, member));
      const Bytes result = work(0);
      for (std::future<Bytes>& other : others) other.get();
      if (cancelled) return shared.received;
      job.merge_result(stream, unit, result);
    }
  }
  return shared.received;
}

}  // namespace assay::test
