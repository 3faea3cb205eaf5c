#include "kernel/requirements/testgen/driver_inputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/option.h"

namespace assay::testgen {
namespace {

using Datum = InstrumentedModel::Datum;

struct PortFeed {
  const Datum* from;
  const Datum* to;
  bool is_delayed;
};

/// Returns the port, followed by the chain of ports that leads back to the source of its messages.
std::vector<std::size_t> connection_path(const InstrumentedModel& whole, std::size_t port) {
  std::vector<std::size_t> path{port};
  for (;;) {
    const auto link = std::ranges::find(whole.connections, path.back(), &InstrumentedModel::Connection::to);
    if (link == whole.connections.end()) return path;
    path.push_back(link->from);
  }
}

std::vector<PortFeed> feeds_of(const InstrumentedModel& component, std::size_t component_index,
                               const InstrumentedModel& neighbour, std::size_t neighbour_index,
                               const InstrumentedModel& whole) {
  const auto in_whole = [&](const Datum& datum, std::size_t instance) {
    const std::string name = (instance == 0 ? "" : whole.instances[instance].name + ".") + datum.name;
    return static_cast<std::size_t>(std::ranges::find(whole.data, name, &Datum::name) - whole.data.begin());
  };
  std::vector<PortFeed> feeds;
  for (const Datum& port : component.data) {
    if (port.kind != Datum::Kind::InPort || port.instance != 0) continue;
    const std::vector<std::size_t> path = connection_path(whole, in_whole(port, component_index));
    const auto feeder = std::ranges::find_if(neighbour.data, [&](const Datum& other) {
      const std::size_t datum_index = in_whole(other, neighbour_index);
      if (other.kind == Datum::Kind::OutPort) return std::ranges::count(path, datum_index) > 0;
      return other.kind == Datum::Kind::InPort && connection_path(whole, datum_index).back() == path.back();
    });
    if (feeder != neighbour.data.end())
      feeds.push_back({&*feeder, &port, feeder->kind == Datum::Kind::OutPort});
  }
  return feeds;
}

}  // namespace

std::vector<reachability::InputSequence> driver_inputs_for(const InstrumentedModel& component,
                                                           const std::string& its_name,
                                                           const InstrumentedModel& neighbour,
                                                           const TestSuite& neighbours_suite,
                                                           const InstrumentedModel& whole) {
  const std::vector<PortFeed> feeds = feeds_of(component, find_instance(whole, its_name), neighbour,
                                               find_instance(whole, neighbours_suite.component), whole);
  if (feeds.empty())
    reject(fmt::format("'{}' gets nothing that '{}' sends or gets", its_name, neighbours_suite.component));
  const TestBinding binding(neighbour);
  TestReplayer replay(binding, 1e-9);
  std::vector<reachability::InputSequence> drivers;
  for (const TestCase& test : neighbours_suite.cases) {
    if (test.kind != TestCase::Kind::Sequence) continue;
    reachability::InputSequence& driver = drivers.emplace_back(test.steps.size());
    const TestVerdict verdict =
        replay.run(test, [&](const TestCase&, const TestStep& step, const reachability::BlockRunner& runner) {
          for (const auto& [from, to, is_delayed] : feeds) {
            const std::size_t tick =
                static_cast<std::size_t>(&step - test.steps.data()) + (is_delayed ? 1 : 0);
            if (tick == 0 || tick == driver.size()) continue;
            driver[tick].emplace_back(*to->present, runner[*from->present]);
            for (std::uint32_t i = 0; runner[*from->present] != 0 && i < to->variables.size; ++i)
              driver[tick].emplace_back(to->variables[i], runner[from->variables[i]]);
          }
          return TestVerdict{};
        });
    if (verdict.kind != TestVerdict::Kind::Passed)
      reject(fmt::format("the test {}, which is to drive '{}', fails: {}", test.name, its_name,
                         verdict.message));
  }
  if (drivers.empty())
    reject("the driving suite has no sequences",
           fmt::format("make it with `assay testgen {}`", Option::Sequences));
  return drivers;
}

}  // namespace assay::testgen
