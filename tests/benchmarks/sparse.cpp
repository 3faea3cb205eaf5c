// Prints the nanoseconds that a step of the sparse engine takes, on models of any size: assay itself would
// compile the small ones. It reads the model from standard input, and the query is its argument.

#include <fmt/format.h>

#include <ctime>
#include <iostream>
#include <sstream>

#include "kernel/simulation/bytecode_simulator.h"
#include "tests/support/checking.h"
#include "tests/support/outcomes.h"

int main(int argc, char** argv) try {
  using namespace assay;
  if (argc != 2) return 2;
  std::ostringstream model;
  model << std::cin.rdbuf();
  const smc::QuerySet subject(test::request_for(model.str(), argv[1]));
  const auto instance = subject.make_group(subject.streams().front());
  instance->throw_errors();
  const auto engine = simulation::make_scalar_simulator(instance->program, {});
  const std::clock_t start = std::clock();
  double steps = 0;
  for (const auto& [run, outcomes] : test::simulate(*engine, {true}, 500)) steps += outcomes.front().steps;
  fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / steps * 1e9);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
