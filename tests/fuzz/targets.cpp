#include "tests/fuzz/targets.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <sstream>

#include "campaign/campaign_file.h"
#include "coordinator/campaign_snapshot.h"
#include "kernel/frontends/instrumented_model.h"
#include "kernel/frontends/languages/languages.h"
#include "kernel/requirements/testgen/suite_file.h"
#include "kernel/simulation/trace/recorded_signals.h"
#include "kernel/smc/check_job.h"
#include "kernel/tesl/observation_reader.h"
#include "kernel/verify/argument/argument_file.h"
#include "storage/journal.h"
#include "tests/support/scratch.h"
#include "tests/support/word_document.h"

namespace assay::fuzz {
namespace {

namespace fs = std::filesystem;
using Texts = std::vector<std::string>;

/// Separates the files within one input, for a parser that takes several files.
const std::string divider = "\n%%\n";

template <std::size_t Count>
std::array<std::string, Count> parts_of(std::string_view bytes) {
  std::array<std::string, Count> parts;
  for (std::string& part : parts) {
    part = bytes.substr(0, bytes.find(divider));
    bytes.remove_prefix(std::min(bytes.size(), part.size() + divider.size()));
  }
  return parts;
}

std::string text_of(const std::string& file) { return read_source(test::source_path(file)).text; }

Texts texts_in(const std::string& folder, std::string_view ending = "") {
  Texts texts;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(test::source_path(folder), missing)) {
    if (file.string().ends_with(ending)) texts.push_back(read_source(file).text);
  }
  return texts;
}

const test::Scratch& scratch() {
  static const test::Scratch folder;
  return folder;
}

/// Does all that `check` and `lint` do before they run the model.
void read_model(frontends::Input input) {
  std::vector<std::uint32_t> horizons;
  if (input.model.name.ends_with(".req")) horizons = {10};
  const smc::CheckJob job({.input = input, .goal = {.precision = {.runs = 1}}, .horizons = horizons});
  if (job.query_set().is_sweep() || input.model.name.ends_with(".jani")) return;
  input.purpose = frontends::Purpose::Review;
  languages::instrument(input, "");
}

void read_model(const char* name, std::string_view bytes) {
  const auto [model, properties, constants] = parts_of<3>(bytes);
  frontends::Input input{{name, model}};
  if (!properties.empty()) input.property_file = Source{"properties", properties};
  if (!constants.empty()) input.constants = {constants};
  languages::check_no_ignored_content(input.model);
  languages::describe_ignored_content(input);
  read_model(std::move(input));
}

Texts prism_examples() {
  const auto with_properties = [](const std::string& stem) {
    return text_of(stem + ".prism") + divider + text_of(stem + ".props");
  };
  return {with_properties("examples/queue") + divider + "N=2:3", with_properties("examples/voter")};
}

/// Each line becomes a paragraph, except that a line beginning with `<` is XML, and one beginning with `|` is
/// a table row.
void read_word(std::string_view bytes) {
  const auto [outline, dictionary, styles] = parts_of<3>(bytes);
  std::string body;
  Texts rows;
  std::istringstream lines(outline + "\n\n");
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('|')) {
      rows.push_back(test::table_row(line.substr(1)));
      continue;
    }
    if (!rows.empty()) body += test::table(std::exchange(rows, {}));
    body += line.starts_with('<') ? line : test::paragraphs(line);
  }
  scratch().write("m.docx", test::docx(body, styles));
  scratch().write("data.csv", dictionary);
  Texts files{scratch().path() / "m.docx"};
  if (!dictionary.empty()) files.push_back(scratch().path() / "data.csv");
  const frontends::Input input = languages::read_files(files, frontends::Purpose::Review);
  languages::describe_ignored_content(input);
  languages::instrument(input, "");
}

void read_tesl(std::string_view bytes) {
  const auto [specification, trace] = parts_of<2>(bytes);
  tesl::TeslScript script;
  tesl::parse_into(script, whole_span({"s.tesl", specification}));
  if (trace.empty()) return;
  std::istringstream text(trace);
  const auto observations = tesl::ObservationReader::open(text, "trace", script);
  for (tesl::InstantScenario instant; observations->read(instant);) instant = {};
}

Texts tesl_examples() {
  Texts texts = texts_in("examples", ".tesl");
  texts.push_back(text_of("examples/autobrake.tesl") + divider + text_of("examples/autobrake-go.csv"));
  return texts;
}

void read_curves(std::string_view bytes) {
  static const ir::Program scripted = [] {
    ir::Model model;
    model.add({"flow", ir::Type::Real, {-5000, 5000}, 0, ir::Role::Input});
    model.add({"on", ir::Type::Bool, {0, 1}, 0, ir::Role::Input});
    model.add({"a[1]", ir::Type::Int, {3, 9}, 3, ir::Role::Input});
    model.add({"T", ir::Type::Real});
    model.behaviour = ir::Script{.tick = {1, 100}};
    return ir::Program(std::move(model));
  }();
  const Span file = whole_span({bytes.starts_with('$') ? "in.vcd" : "in.csv", std::string(bytes)});
  trace::read_recorded_signals(file, scripted, trace::SignalPurpose::Reference, 100'000);
  trace::as_recording(trace::read_recorded_signals(file, scripted, trace::SignalPurpose::Inputs, 100'000),
                      scripted.model);
}

void read_suite(std::string_view bytes) {
  const Span file = whole_span({"suite", std::string(bytes)});
  (bytes.starts_with('{') ? testgen::suite_from_json : testgen::suite_from_csv)(file,
                                                                                [](const Diagnostic&) {});
}

Texts suite_examples() {
  return {text_of("tests/cli/samples/format-1-suite.csv"), text_of("tests/cli/samples/format-1-suite.json")};
}

/// Parses the bytes as a campaign file, an argument file or an option's value. For a value, the first letter
/// selects its type.
void read_settings(std::string_view bytes) {
  const campaign::OptionValue typed{"--option", std::string(bytes.substr(bytes.empty() ? 0 : 1))};
  if (bytes.find("[[job]]") != std::string_view::npos) {
    campaign::read_campaign_file({"night.toml", std::string(bytes)});
  } else if (bytes.find('=') != std::string_view::npos) {
    argument::read_file({"a.argument.toml", std::string(bytes)}, {});
  } else if (bytes.starts_with('w')) {
    typed.as_integer(0, UINT64_MAX);
  } else if (bytes.starts_with('d')) {
    typed.as_duration();
  } else {
    typed.as_bytes();
  }
}

Texts settings_examples() {
  Texts texts = texts_in("examples", ".toml");
  texts.insert(texts.end(), {"w2.5e6", "w1_000", "d1h30m", "d8:00:00", "b1.5 GiB"});
  return texts;
}

Bytes bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

const storage::StoredCampaign& killed_campaign() {
  static const storage::StoredCampaign stored =
      *storage::load(test::source_path("tests/storage/samples/format-1-killed.h5"));
  return stored;
}

/// Parses the bytes as a journal, or else as bare records. Mutated records in a journal would fail their
/// checksums, and never reach the code that decodes them.
void read_journal(std::string_view bytes) {
  if (bytes.starts_with("assay")) {
    storage::read_records(bytes_of(bytes), "journal");
    return;
  }
  storage::StoredCampaign stored{killed_campaign().snapshot};
  for (const std::string& record : parts_of<16>(bytes)) {
    if (!record.empty()) stored.entries.push_back(bytes_of(record));
  }
  try {
    coordinator::restore_campaign(std::move(stored));
  } catch (const std::logic_error& error) {
    reject(error.what());  // The commands also turn this into an InputError, and call the file damaged.
  }
}

Texts journal_examples() {
  std::string records;
  for (const Bytes& entry : killed_campaign().entries)
    records += std::string(entry.begin(), entry.end()) + divider;
  const fs::path path = scratch().path() / "journal";
  storage::PosixFile journal = storage::PosixFile::open(path);
  journal.clear();
  storage::write_journal_header(journal);
  for (const Bytes& entry : killed_campaign().entries) storage::write_record(journal, entry);
  return {records, read_source(path).text};
}

}  // namespace

Texts Target::seeds() const {
  Texts all = texts_in("tests/fuzz/seeds/" + name);
  std::ranges::move(examples(), std::back_inserter(all));
  return all;
}

std::string Target::refusal_of(std::string_view bytes) const try {
  read(bytes);
  return {};
} catch (const InputError& error) {
  return error.what();
}

const std::vector<Target>& targets() {
  static const std::vector<Target> all{
      {"prism", [](std::string_view bytes) { read_model("m.prism", bytes); }, prism_examples},
      {"req", [](std::string_view bytes) { read_model("m.req", bytes); },
       [] { return texts_in("examples", ".req"); }},
      {"jani", [](std::string_view bytes) { read_model("m.jani", bytes); }},
      {"word", read_word},
      {"tesl", read_tesl, tesl_examples},
      {"curves", read_curves},
      {"suite", read_suite, suite_examples},
      {"settings", read_settings, settings_examples},
      {"journal", read_journal, journal_examples}};
  return all;
}

}  // namespace assay::fuzz
