#include "kernel/testgen/leads.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/testgen/replay.h"

namespace assay::testgen {
namespace {

using Datum = Anatomy::Datum;

struct Feed {
  const Datum* from;
  const Datum* to;
  bool is_delayed;
};

/// Returns the port, followed by the chain of ports that leads back to the source of its messages.
std::vector<std::size_t> way_to(const Anatomy& whole, std::size_t port) {
  std::vector<std::size_t> way{port};
  for (;;) {
    const auto link = std::ranges::find(whole.connections, way.back(), &Anatomy::Connection::to);
    if (link == whole.connections.end()) return way;
    way.push_back(link->from);
  }
}

std::vector<Feed> feeds_of(const Anatomy& component, std::size_t its_place, const Anatomy& neighbour,
                           std::size_t neighbours_place, const Anatomy& whole) {
  const auto in_whole = [&](const Datum& datum, std::size_t instance) {
    const std::string name = (instance == 0 ? "" : whole.instances[instance].name + ".") + datum.name;
    return static_cast<std::size_t>(std::ranges::find(whole.data, name, &Datum::name) - whole.data.begin());
  };
  std::vector<Feed> feeds;
  for (const Datum& port : component.data) {
    if (port.kind != Datum::Kind::InPort || port.instance != 0) continue;
    const std::vector<std::size_t> way = way_to(whole, in_whole(port, its_place));
    const auto feeder = std::ranges::find_if(neighbour.data, [&](const Datum& other) {
      const std::size_t place = in_whole(other, neighbours_place);
      if (other.kind == Datum::Kind::OutPort) return std::ranges::count(way, place) > 0;
      return other.kind == Datum::Kind::InPort && way_to(whole, place).back() == way.back();
    });
    if (feeder != neighbour.data.end())
      feeds.push_back({&*feeder, &port, feeder->kind == Datum::Kind::OutPort});
  }
  return feeds;
}

}  // namespace

std::vector<reach::Run> leads_for(const Anatomy& component, const std::string& its_name,
                                  const Anatomy& neighbour, const Suite& neighbours_suite,
                                  const Anatomy& whole) {
  const std::vector<Feed> feeds = feeds_of(component, find_instance(whole, its_name), neighbour,
                                           find_instance(whole, neighbours_suite.component), whole);
  if (feeds.empty())
    reject(fmt::format("'{}' gets nothing that '{}' sends or gets", its_name, neighbours_suite.component));
  const Rig rig(neighbour);
  Replay replay(rig, 1e-9);
  std::vector<reach::Run> leads;
  for (const Case& test : neighbours_suite.cases) {
    if (test.kind != Case::Kind::Sequence) continue;
    reach::Run& lead = leads.emplace_back(test.steps.size());
    const Verdict verdict = replay.run(test, [&](const Case&, const Step& step, const reach::Bench& bench) {
      for (const auto& [from, to, is_delayed] : feeds) {
        const std::size_t tick = static_cast<std::size_t>(&step - test.steps.data()) + (is_delayed ? 1 : 0);
        if (tick == 0 || tick == lead.size()) continue;
        lead[tick].emplace_back(*to->present, bench[*from->present]);
        for (std::uint32_t i = 0; bench[*from->present] != 0 && i < to->variables.size; ++i)
          lead[tick].emplace_back(to->variables[i], bench[from->variables[i]]);
      }
      return Verdict{};
    });
    if (verdict.kind != Verdict::Kind::Passed)
      reject(fmt::format("the test {}, which is to drive '{}', fails: {}", test.name, its_name,
                         verdict.message));
  }
  if (leads.empty()) reject("the driving suite has no sequences", "make it with `assay testgen --sequences`");
  return leads;
}

}  // namespace assay::testgen
