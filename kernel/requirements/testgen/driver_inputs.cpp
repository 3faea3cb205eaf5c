#include "kernel/requirements/testgen/driver_inputs.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/requirements/testgen/test_replayer.h"
#include "kernel/support/option.h"

namespace assay::testgen {
namespace {

/// A variable, an input, a port or a constant. A port has variables for its value, and a flag `present` that
/// says whether a message is on it in this tick.
using DataItem = InstrumentedModel::Datum;

/// Says that the component's in port `to` gets the messages of the neighbour's port `from`.
struct PortLink {
  const DataItem* from;
  const DataItem* to;
  bool is_delayed;  // `from` is an out port, whose messages arrive one tick after they are sent.
};

/// Returns the port, followed by the chain of ports that leads back to the source of its messages.
std::vector<std::size_t> connection_path(const InstrumentedModel& full_model, std::size_t port) {
  std::vector<std::size_t> path{port};
  for (;;) {
    const auto link =
        std::ranges::find(full_model.connections, path.back(), &InstrumentedModel::Connection::to);
    if (link == full_model.connections.end()) return path;
    path.push_back(link->from);
  }
}

/// Finds a link for each in port of the component, if the neighbour has a port with the same messages. The
/// two indices are those of the component and the neighbour among the instances of `full_model`.
std::vector<PortLink> find_port_links(const InstrumentedModel& component, std::size_t component_index,
                                      const InstrumentedModel& neighbour, std::size_t neighbour_index,
                                      const InstrumentedModel& full_model) {
  // In an isolated component a port is named "p", and in the full model "instance.p".
  const auto index_in_full_model = [&](const DataItem& item, std::size_t instance) {
    const std::string name = (instance == 0 ? "" : full_model.instances[instance].name + ".") + item.name;
    return static_cast<std::size_t>(std::ranges::find(full_model.data, name, &DataItem::name) -
                                    full_model.data.begin());
  };
  std::vector<PortLink> links;
  for (const DataItem& port : component.data) {
    // Instance 0 is the isolated component itself. The ports of its inner instances are already connected.
    if (port.kind != DataItem::Kind::InPort || port.instance != 0) continue;
    const std::vector<std::size_t> path =
        connection_path(full_model, index_in_full_model(port, component_index));
    const auto source_port = std::ranges::find_if(neighbour.data, [&](const DataItem& other) {
      const std::size_t item_index = index_in_full_model(other, neighbour_index);
      if (other.kind == DataItem::Kind::OutPort) return std::ranges::count(path, item_index) > 0;
      return other.kind == DataItem::Kind::InPort &&
             connection_path(full_model, item_index).back() == path.back();
    });
    if (source_port != neighbour.data.end())
      links.push_back({&*source_port, &port, source_port->kind == DataItem::Kind::OutPort});
  }
  return links;
}

}  // namespace

std::vector<reachability::InputSequence> driver_inputs_for(const InstrumentedModel& component,
                                                           const std::string& component_name,
                                                           const InstrumentedModel& neighbour,
                                                           const TestSuite& neighbour_suite,
                                                           const InstrumentedModel& full_model) {
  const std::vector<PortLink> links =
      find_port_links(component, find_instance(full_model, component_name), neighbour,
                      find_instance(full_model, neighbour_suite.component), full_model);
  if (links.empty())
    reject(
        fmt::format("'{}' gets nothing that '{}' sends or gets", component_name, neighbour_suite.component));
  const TestBinding binding(neighbour);
  TestReplayer replay(binding, 1e-9);
  std::vector<reachability::InputSequence> drivers;
  for (const TestCase& test : neighbour_suite.cases) {
    if (test.kind != TestCase::Kind::Sequence) continue;
    reachability::InputSequence& driver = drivers.emplace_back(test.steps.size());
    const TestVerdict verdict =
        replay.run(test, [&](const TestCase&, const TestStep& step, const reachability::BlockRunner& runner) {
          for (const auto& [from, to, is_delayed] : links) {
            const std::size_t tick =
                static_cast<std::size_t>(&step - test.steps.data()) + (is_delayed ? 1 : 0);
            // Entry 0 computes the initial state, in which no message arrives. A message that is sent in the
            // last tick would arrive after the end of the sequence.
            if (tick == 0 || tick == driver.size()) continue;
            driver[tick].emplace_back(*to->present, runner[*from->present]);
            for (std::uint32_t i = 0; runner[*from->present] != 0 && i < to->variables.size; ++i)
              driver[tick].emplace_back(to->variables[i], runner[from->variables[i]]);
          }
          return TestVerdict{};
        });
    if (verdict.kind != TestVerdict::Kind::Passed)
      reject(fmt::format("the test {}, which is to drive '{}', fails: {}", test.name, component_name,
                         verdict.message));
  }
  if (drivers.empty())
    reject("the driving suite has no sequences",
           fmt::format("make it with `assay testgen {}`", Option::Sequences));
  return drivers;
}

}  // namespace assay::testgen
